"""Candles and trial tables, to and from files."""

import io
import json
import os
import pathlib
from collections.abc import Iterable
from typing import Any, Unpack

import pandas as pd

from lockstep import _arrays, _keywords, _native
from lockstep._calls import InputError, run
from lockstep._frames import Data, candle_frame, refuse_overwriting
from lockstep._options import Path
from lockstep._signatures import lists_keywords
from lockstep._sources import call_with


@lists_keywords("read_candles")
def read_candles(data: Data = None, **options: Unpack[_keywords.ReadCandles]) -> pd.DataFrame:
    """Reads one pair's candles, checked and oldest first, with their opens in UTC as the index.

    With no `data`, they are the store's candles of `pairs`.
    """
    call = call_with("read_candles", data, options)
    found = run(call, lambda: _native.read(call))
    if len(found) > 1:
        held = ", ".join(f"{pair} {timeframe}" for pair, timeframe, _ in found)
        raise InputError(f"there are candles of {held}; choose one with `pairs` and `timeframe`")
    return candle_frame(*found[0])


def write_candles(data: Data, path: Path) -> None:
    """Writes the six columns alone, as .zarr, .h5, .parquet, .feather, .csv or .csv.gz."""
    refuse_overwriting(data, path)
    _write_table(read_candles(data).reset_index(names="date"), pathlib.Path(path), "candles")


def frame_of_csv(source: io.StringIO | pathlib.Path, texts: Iterable[str]) -> pd.DataFrame:
    """Only an empty cell is undefined, whatever a pair or a tag is called."""
    # Before 3.1, pandas loses a last bit unless it is asked not to.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    exactly: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    frame: pd.DataFrame = pd.read_csv(
        source, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""], **exactly
    )
    return frame


def _trials_of_study(file: pathlib.Path) -> pd.DataFrame:
    text, named_values = _native.trials_csv(os.fsencode(file))
    named = json.loads(named_values)
    trials = frame_of_csv(io.StringIO(text), ["failure", *named])
    for name, values in named.items():
        # CSV has an apostrophe before text that a spreadsheet would take for a formula.
        cells = {f"'{cell}": value for cell, value in values.items()} | values
        trials[name] = trials[name].fillna("").map(cells)
    return trials


def read_trials(path: Path) -> pd.DataFrame:
    """Reads the trials of a study, or a table that write_trials() wrote."""
    file = pathlib.Path(path)
    if _arrays.is_array_file(file):
        return _arrays.read(file)
    if file.suffix == ".parquet":
        return pd.read_parquet(file)
    if file.suffix == ".feather":
        return pd.read_feather(file)
    if file.name.endswith((".csv", ".csv.gz")):
        trials = frame_of_csv(file, ["failure"])
    else:
        trials = _trials_of_study(file)
    if "failure" in trials:
        trials["failure"] = trials["failure"].fillna("")
    return trials


def write_trials(table: pd.DataFrame, path: Path) -> None:
    """Writes a study's or a sweep's table, without its index, in the formats of write_candles()."""
    _write_table(table.reset_index(drop=True), pathlib.Path(path), "trials")


def _write_table(frame: pd.DataFrame, path: pathlib.Path, kind: str) -> None:
    with _arrays.replacing(path, kind) as partial:
        if _arrays.is_array_file(path):
            _arrays.write(frame, partial, kind)
        elif path.suffix == ".parquet":
            frame.to_parquet(partial)
        elif path.suffix == ".feather":
            frame.to_feather(partial)
        elif path.name.endswith((".csv", ".csv.gz")):
            frame.to_csv(partial, index=False)
        else:
            raise InputError(f"{path} must end in .zarr, .h5, .parquet, .feather, .csv or .csv.gz")
