"""Frames, arrays and Arrow tables, as the columns that the engine reads."""

import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lockstep import _arrays, _native
from lockstep._calls import InputError
from lockstep._options import Path

# A frame, an array, an Arrow table, a path, several paths, or frames by their pairs.
Data: TypeAlias = Any

_BY_PLACE = ("timestamp", "open", "high", "low", "close", "volume")
CANDLE = np.dtype([("timestamp", "i8"), *((name, "f8") for name in _BY_PLACE[1:])])
# What pandas itself calls an index in Arrow files, so the engine knows it as a time.
_INDEX = "__index_level_0__"
UNNAMED_PAIR = "DATA"


class Times(NamedTuple):
    """A column of times, for the engine."""

    millis: bytes
    is_zoned: bool
    zone: str
    """The name of a zone other than UTC, which tells to which date a candle belongs."""


class Table:
    """A frame as the engine reads it. A column is converted only when the engine asks for it."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._columns: list[pd.Series[Any] | pd.Index[Any]] = [
            frame.iloc[:, place] for place in range(frame.shape[1])
        ]
        self.names = [str(name) for name in frame.columns.get_level_values(0)]
        self.rows = len(frame)
        index = frame.index
        if isinstance(index, pd.MultiIndex):
            self._columns += [index.get_level_values(level) for level in range(index.nlevels)]
            self.names += [str(name or _INDEX) for name in index.names]
        elif not isinstance(index, pd.RangeIndex):
            self._columns.append(index)
            self.names.append(_INDEX)

    def column(self, place: int) -> Times | bytes | list[str]:
        """Returns times, or numbers as the bytes of doubles, or else texts."""
        values = pd.Series(self._columns[place])
        if isinstance(values.dtype, pd.PeriodDtype):
            values = values.dt.start_time
        if values.dtype.kind == "M":
            times = pd.DatetimeIndex(values)
            zone = "" if times.tz is None or str(times.tz) == "UTC" else str(times.tz)
            return Times(times.to_numpy("datetime64[ms]").tobytes(), times.tz is not None, zone)
        if values.dtype.kind in "iuf":
            return values.to_numpy(np.float64, na_value=np.nan).tobytes()
        return ["" if pd.isna(value) else str(value) for value in values]


def frame_of(data: Data) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, np.ndarray):
        if data.dtype.names:
            return pd.DataFrame(data)
        if data.ndim != 2 or data.shape[1] not in (5, 6):
            raise InputError(
                f"an array of shape {data.shape} is no candles; give it the columns "
                "time, open, high, low, close and, if you have it, volume"
            )
        if data.dtype.kind == "f" and data.dtype.itemsize < 8:
            raise InputError(f"{data.dtype} cannot hold a time exactly; give an array of float64")
        return pd.DataFrame(data, columns=list(_BY_PLACE[: data.shape[1]]))
    if isinstance(data, Mapping):
        return pd.DataFrame(dict(data))
    if isinstance(data, str | os.PathLike):
        raise InputError(
            f"{data} is a path; give a list of paths, or read_candles() of each by pair"
        )
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        frame: pd.DataFrame = _arrays.need("pyarrow", "arrow").table(data).to_pandas()
        return frame
    raise InputError(
        f"a {type(data).__name__} is no candles; give a frame, an array, an Arrow table or a path"
    )


def read_arrow_file(file: bytes, is_parquet: bool) -> Table:
    arrow = _arrays.need("pyarrow", "arrow")
    path = os.fsdecode(file)
    try:
        with arrow.OSFile(path) as source:
            if is_parquet:
                table = _arrays.need("pyarrow.parquet", "arrow").ParquetFile(source).read()
            else:
                table = arrow.ipc.open_file(source).read_all()
        return Table(table.to_pandas(ignore_metadata=True))
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: Arrow cannot read it ({error})") from None


def is_by_pair(data: Data) -> bool:
    """Tells a mapping of pairs to their candles from a mapping of columns."""
    return isinstance(data, Mapping) and not any(str(key).lower() == "close" for key in data)


def sources_of(data: Data) -> tuple[list[str], dict[str, pd.DataFrame]]:
    """The files for the engine to read, or else the frames by their pairs."""
    if data is None:
        return [], {}
    if is_by_pair(data):
        if not data:
            raise InputError("`data` has no pair")
        return [], {str(pair): frame_of(one) for pair, one in data.items()}
    if isinstance(data, str | os.PathLike):
        data = [data]
    if not isinstance(data, Sequence) or not all(isinstance(x, str | os.PathLike) for x in data):
        frame = frame_of(np.asarray(data) if isinstance(data, list) else data)
        return [], {str(frame.attrs.get("pair", UNNAMED_PAIR)): frame}
    paths = [os.fspath(path) for path in data]
    if not any(map(_arrays.is_array_file, paths)):
        return paths, {}
    if not all(map(_arrays.is_array_file, paths)):
        raise InputError("Zarr and HDF5 do not mix with other files; pass read_candles() of each")
    frames: dict[str, pd.DataFrame] = {}
    for path in paths:
        frame = _arrays.read(path)
        pair = frame.attrs.get("pair") or _native.pair_of_file(os.fsencode(path.rstrip("/")))
        if frames.setdefault(pair, frame) is not frame:
            raise InputError(f"{path}: {pair} is given twice; keep one")
    return [], frames


def refuse_overwriting(data: Data, output: Path) -> None:
    """The engine cannot check this where Python reads the input or writes the output."""
    target = pathlib.Path(output)
    for source in data if isinstance(data, list | tuple) else [data]:
        is_there = isinstance(source, str | os.PathLike) and pathlib.Path(source).exists()
        if is_there and target.exists() and target.samefile(source):
            raise InputError(f"{output} is also an input; choose another name for the output")


def times_of(millis: Any) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(millis.astype("datetime64[ms]"), name="timestamp").tz_localize("UTC")


def candle_frame(pair: str, timeframe: str, candles: bytes) -> pd.DataFrame:
    rows = np.frombuffer(candles, CANDLE)
    frame = pd.DataFrame({name: rows[name] for name in _BY_PLACE[1:]}, times_of(rows["timestamp"]))
    frame.attrs = {"pair": pair, "timeframe": timeframe}
    return frame
