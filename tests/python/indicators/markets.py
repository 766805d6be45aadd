"""The candles on which the indicators are compared with their originals."""

import random
from pathlib import Path

import pandas as pd

PATTERNS = Path(__file__).with_name("patterns.txt")
# Ten of these come before each pattern, and set what counts as long, short or near.
ORDINARY = [[0, 14, -6, 8], [8, 14, -6, 0]] * 5


def hours(count):
    return pd.date_range("2000-01-01", periods=count, freq="1h", tz="UTC")


def frame_of(rows):
    """Each row has a candle's prices in ticks, and its volume."""
    frame = pd.DataFrame(rows, columns=["open", "high", "low", "close", "volume"], dtype=float)
    frame.iloc[:, :4] = (frame.iloc[:, :4] + 6000) / 10_000
    frame.insert(0, "date", hours(len(frame)))
    return frame


def coarse_market():
    """Its ticks are large, so that ties are common. It has gaps, and a flat stretch."""
    draw = random.Random(1).random
    rows, close = [], 0
    for row in range(3000):
        reach = 0 if 2000 <= row < 2025 else 5
        start = close + round((2 * draw() - 1) * reach) * (row % 7 == 0)
        close = start + round((2 * draw() - 1) * reach)
        high = max(start, close) + int(draw() * reach)
        low = min(start, close) - int(draw() * reach)
        rows.append([start, high, low, close, round(100 * draw(), 2) + 1 if reach else 0])
    return frame_of(rows)


def pattern_market():
    """It has each pattern at least once."""
    rows = []
    for line in PATTERNS.read_text().splitlines():
        ticks = list(map(int, line.split()))
        rows += [*ORDINARY, *(ticks[at : at + 4] for at in range(0, len(ticks), 4))]
    return frame_of([[*row, 1] for row in rows])


def market_for(suite):
    if suite != "pattern":
        return coarse_market()
    both = pd.concat([pattern_market(), coarse_market()], ignore_index=True)
    return both.assign(date=hours(len(both)))
