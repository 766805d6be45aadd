"""Makes candle files: seeded markets, and larger versions of a given one."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .candles import Candles, Integers

START = 1_672_531_200_000


class Timeframe(NamedTuple):
    name: str
    milliseconds: int
    volatility: float
    """About that of a large coin's candles."""


FIVE_MINUTES = Timeframe("5m", 300_000, 0.0012)
HOURLY = Timeframe("1h", 3_600_000, 0.009)


def generated_pair(
    folder: Path,
    seed: int,
    length: int,
    hole_share: float = 0.0,
    timeframe: Timeframe = FIVE_MINUTES,
) -> Path:
    """A random walk."""
    random = np.random.default_rng(seed)
    # Calm and wild spells, so that volatility filters and stops have something to do.
    spells = np.repeat(random.lognormal(0, 0.5, length // 500 + 1), 500)[:length]
    volatility = timeframe.volatility * spells
    path = 20_000 * np.exp(np.cumsum(volatility * random.standard_normal(length)))
    opens, closes = np.concatenate(([20_000], path[:-1])), path
    highs = np.maximum(opens, closes) * (1 + volatility * random.exponential(0.4, length))
    lows = np.minimum(opens, closes) * (1 - volatility * random.exponential(0.4, length))

    kept = random.random(length) >= hole_share
    volumes = 100 * spells * random.lognormal(0, 0.5, length)
    times = START + timeframe.milliseconds * np.arange(length)
    columns = (column[kept].round(2) for column in (opens, highs, lows, closes, volumes))
    candles = Candles(times[kept], *columns)
    return _write(folder / f"WALK{seed}_USDT-{timeframe.name}.csv", candles.time, _cells(candles))


def repeated(folder: Path, candles: Candles, repeats: int) -> Path:
    span = candles.time[-1] - candles.time[0] + np.diff(candles.time).min()
    times = np.concatenate([candles.time + span * repeat for repeat in range(repeats)])
    return _write(folder / "REPEATED_USDT.csv", times, _cells(candles) * repeats)


def rotated_copies(folder: Path, candles: Candles, count: int) -> tuple[Path, ...]:
    """Pairs with the same times, whose prices start at different points, so they trade apart."""
    cells = _cells(candles)
    starts = (copy * len(cells) // count for copy in range(count))
    return tuple(
        _write(folder / f"COPY{copy}_USDT.csv", candles.time, cells[start:] + cells[:start])
        for copy, start in enumerate(starts)
    )


def _cells(candles: Candles) -> list[str]:
    return [",".join(map(repr, row)) for row in np.column_stack(candles[1:]).tolist()]


def _write(path: Path, times: Integers, cells: Iterable[str]) -> Path:
    rows = zip(times.tolist(), cells, strict=True)
    with path.open("w") as file:
        file.write("timestamp,open,high,low,close,volume\n")
        file.writelines(f"{time},{rest}\n" for time, rest in rows)
    return path
