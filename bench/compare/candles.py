"""Reads a candle file for the rivals."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .workload import BenchmarkError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

PRICES = ("open", "high", "low", "close")
TIME_COLUMNS = ("timestamp", "open_time", "datetime", "date", "time")


class Candles(NamedTuple):
    time: Integers
    """Milliseconds since 1970."""
    open: Floats
    high: Floats
    low: Floats
    close: Floats
    volume: Floats

    @property
    def prices(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.open, self.high, self.low, self.close


def read_candles(path: Path) -> Candles:
    try:
        frame = _read_table(path)
        times, rows = np.unique(_milliseconds(frame), return_index=True)
        if "volume" not in frame:
            frame = frame.assign(volume=0.0)
        columns = (frame[name].to_numpy(np.float64)[rows] for name in (*PRICES, "volume"))
        return Candles(times, *columns)
    except (OSError, EOFError, KeyError, ValueError) as error:
        raise BenchmarkError(
            f"cannot read {path} ({error!r}). The rivals need CSV with decimal points, whose first"
            f" line names a time column and {', '.join(PRICES)}."
        ) from error


def _read_table(path: Path) -> pd.DataFrame:
    separator = max(",;\t|", key=lambda mark: pd.read_csv(path, sep=mark, nrows=0).shape[1])
    # The default parser can get the last bit wrong, and one bit can flip a trade.
    frame = pd.read_csv(path, sep=separator, float_precision="round_trip")
    return frame.rename(columns=lambda name: name.strip().lower()).dropna(how="all")


def _milliseconds(frame: pd.DataFrame) -> Integers:
    names = [name for name in TIME_COLUMNS if name in frame]
    if not names:
        raise KeyError("no time column")
    column = frame["date"] + " " + frame["time"] if names == ["date", "time"] else frame[names[0]]
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_datetime(column, utc=True).dt.as_unit("ms").astype(np.int64)
        return np.asarray(column, np.int64)

    times = np.asarray(column, np.int64)
    year_5000_in_seconds = 10**11
    if times.max() < year_5000_in_seconds:
        return times * 1000
    while times.max() >= 1000 * year_5000_in_seconds:
        times = times // 1000
    return times
