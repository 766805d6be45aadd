"""What the stand-ins share: mostly the step from a frame's columns to values, and back."""

from collections.abc import Mapping
from typing import Any

from lockstep import ta
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.frames.series import Series
from lockstep._freqtrade.libraries.gaps import filled
from lockstep._tracing.values import Value
from lockstep.strategy import Candle


def candle_of(frame: Any, *names: str) -> Candle:
    """A candle of the named columns, and of no others, since a frame need not have them."""
    parts = {name: frame[name].number() for name in names}
    return Candle.of(parts.pop("close") if "close" in parts else parts["high"], **parts)


def frame_like(series: Series, columns: Mapping[Any, Value]) -> DataFrame:
    return DataFrame({name: series.like(value) for name, value in columns.items()})


def true_range_from_first(candle: Candle) -> Value:
    """The true range, which for the first candle is its high minus its low."""
    return filled(ta.true_range(candle), candle.high - candle.low)


def own_names(names: Mapping[str, Any]) -> list[str]:
    """What `import *` may bring of a stand-in. Its own `ta`, say, would hide the user's."""
    homes = (names["__name__"], "functools", "lockstep._freqtrade.libraries.qtpylib")
    return [
        name
        for name, value in names.items()
        if not name.startswith("_") and getattr(value, "__module__", "") in homes
    ]
