"""The backtests that are compared with freqtrade's, and their candles."""

import random
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import pandas as pd

STRATEGIES = Path(__file__).parents[2] / "strategies/freqtrade"
EXPECTED = Path(__file__).with_name("expected")
SIGNALS = ["enter_long", "exit_long", "enter_short", "exit_short"]
PAIR, LEADER = "ABC/USDT", "XYZ/USDT"
START, STEP = pd.Timestamp("2024-01-01", tz="UTC"), pd.Timedelta(minutes=5)
ROWS = 4 * 288
NOTHING = MappingProxyType({})


class Case(NamedTuple):
    file: str
    name: str
    settings: Mapping = NOTHING
    """What follows the strategy's name in Lockstep, and is configuration in freqtrade."""
    params: Mapping = NOTHING
    """What Lockstep is given by --set."""
    has_detail: bool = False


TRAILING = {
    "trailing_stop": True,
    "trailing_stop_positive": 0.012,
    "trailing_stop_positive_offset": 0.013,
    "trailing_only_offset_is_reached": True,
    "use_exit_signal": False,
    "minimal_roi": {"0": 1},
    "timeframe": "15m",
}
PATIENT = {
    "exit_profit_only": True,
    "exit_profit_offset": 0.006,
    "ignore_roi_if_entry_signal": True,
    "minimal_roi": {"0": 0.012, "30": 0, "120": -1},
}
CASES = {
    "old_names": Case("old_names", "OldNames"),
    "informed": Case("informed", "Informed"),
    "tuned": Case("tuned", "Tuned"),
    "retuned": Case(
        "tuned", "Tuned", params={"buy_fast": 9, "trigger": "dip", "buy_guarded": False}
    ),
    "patient": Case("swings", "Swings", PATIENT),
    "shorts": Case("swings", "Swings", {"can_short": True}),
    "trailing": Case("swings", "Swings", TRAILING, has_detail=True),
    "reentry": Case(
        "swings", "Swings", {"timeframe": "30m", "minimal_roi": {"0": 0.002}}, has_detail=True
    ),
    "custom_exit": Case("exits", "CustomExit"),
    "entry_candle": Case("exits", "EntryCandle"),
    "confirmed": Case("exits", "Confirmed"),
    "since_entry": Case("exits", "SinceEntry"),
    "counting": Case("exits", "Counting"),
    "custom_data": Case("exits", "CustomData"),
    "tightened": Case("stops", "Tightened"),
    "timed": Case("stops", "Timed"),
    "after_fill": Case("stops", "AfterFill"),
    "sized": Case("stakes", "Sized"),
    "priced": Case("stakes", "Priced"),
    "adjusted": Case("stakes", "Adjusted"),
    "refreshed": Case("stakes", "Refreshed"),
}


def write_candles(folder):
    """Each opens at the close before it, so that both programs show a callback the same rate."""
    files = {}
    for seed, pair in enumerate((PAIR, LEADER)):
        draw, close, rows = random.Random(seed).random, 100.0, []
        for row in range(ROWS):
            start, close = close, round(close * (1 + (draw() - draw()) / 130), 5)
            high = round(max(start, close) + draw() / 8, 5)
            low = round(min(start, close) - draw() / 8, 5)
            time = int((START + row * STEP).timestamp()) * 1000
            rows.append([time, start, high, low, close, round(1e5 + 1e5 * draw())])
        files[pair] = folder / f"{pair.replace('/', '_')}-5m.csv"
        columns = ["timestamp", "open", "high", "low", "close", "volume"]
        pd.DataFrame(rows, columns=columns).to_csv(files[pair], index=False)
    return files


def row_of(time):
    return (pd.Timestamp(time) - START) // STEP
