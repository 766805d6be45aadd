"""The curves that only `traces` and plots need. The engine runs again when they are first used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from lockstep import _native
from lockstep._frames import CANDLE, times_of

_Value = TypeVar("_Value")


class Lazy(Generic[_Value]):
    """A value that is made on first use. Pickling makes it, since the engine cannot be pickled."""

    def __init__(self, make: Callable[[], _Value]) -> None:
        self._make: Callable[[], _Value] | None = make
        self._value: _Value

    def get(self) -> _Value:
        if make := self._make:
            self._value = make()
            self._make = None
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        return {"_make": None, "_value": self.get()}


@dataclass(frozen=True)
class Curves:
    traces: pd.DataFrame
    candles: pd.DataFrame
    """The pair, open, high, low and close of each row of `traces`."""
    is_on_price: dict[str, bool]
    """For each trace, whether it belongs on the price chart, as an average does."""
    account: pd.DataFrame
    """The equity, its drawdown, and the equity of buying and holding."""


def curves_of(replay: _native.Replay, pairs: list[str], times: bytes, equity: bytes) -> Curves:
    candle_bytes, traces, traced, falls, held = replay.curves()
    opens = times_of(np.frombuffer(times, np.int64))
    candles = np.frombuffer(candle_bytes, CANDLE)
    values = np.frombuffer(traced).reshape(len(candles), len(traces))
    present = np.flatnonzero(~np.isnan(candles["open"]))
    rows, places = np.divmod(present, len(pairs))
    prices = {name: candles[name][present] for name in ("open", "high", "low", "close")}
    names = np.array(pairs, object)[places]
    columns = {"pair": names, "close": prices["close"], "equity": np.frombuffer(equity)[rows]}
    columns |= {name: values[present, place] for place, (name, _) in enumerate(traces)}
    account = {"equity": equity, "drawdown": falls, "held": held}
    return Curves(
        pd.DataFrame(columns, opens[rows]),
        pd.DataFrame({"pair": names, **prices}, opens[rows]),
        dict(traces),
        pd.DataFrame({name: np.frombuffer(one) for name, one in account.items()}, opens),
    )


@dataclass(frozen=True)
class Fan:
    paths: int
    """How many of the paths it is made of."""
    bands: pd.DataFrame
    """Equity through time, with a column for each percentile."""
    real: "pd.Series[float]"


def fan_of(replay: _native.Replay) -> Fan:
    paths, times, bands, real = replay.fan()
    opens = times_of(np.frombuffer(times, np.int64))
    columns = {percent: np.frombuffer(band) for percent, band in bands.items()}
    return Fan(paths, pd.DataFrame(columns, opens), pd.Series(np.frombuffer(real), opens))
