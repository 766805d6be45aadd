"""Stands in for `pandas_ta`. That calls TA-Lib where it can, since freqtrade installs it."""

import functools
import inspect
import math
import sys
from collections.abc import Callable
from typing import Any

from lockstep import ta
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.libraries import talib_abstract
from lockstep._freqtrade.libraries.columns import frame_like, own_names
from lockstep._freqtrade.libraries.windows import Ewm, Rolling
from lockstep._tracing import text
from lockstep._tracing.values import Number, Unavailable, Value, is_defined, select
from lockstep.strategy import Candle


def _indicator(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds what the originals share: `offset`, and a default for a setting that is None or 0."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Any, offset: Number | None = None, **kwargs: Any) -> Any:
        given = {name: value for name, value in kwargs.items() if value is not None}
        if given.get("talib") is True:
            del given["talib"]
        try:
            arguments = signature.bind(*args, **given).arguments
        except TypeError:
            known = ", ".join([*signature.parameters, "offset"])
            return Unavailable(f"pandas_ta.{function.__name__} supports only the arguments {known}")
        result = function(**{name: value for name, value in arguments.items() if _is_set(value)})
        return result if offset is None else result.shift(offset)

    return call


def _is_set(setting: object) -> bool:
    return setting > 0 if isinstance(setting, int | float) else setting is not None


def _talib(name: str, *arguments: Any) -> Any:
    """pandas_ta rounds periods down."""
    whole = [int(one) if isinstance(one, float) else one for one in arguments]
    return talib_abstract.Function(name)(*whole)


def _named(prefix: str, *settings: Number) -> Any:
    return text.with_holes("_".join([prefix, *map(format, settings)]))


def _as_float(setting: Number) -> Any:
    """A setting as it appears in a column's name, where 2 is written 2.0."""
    return setting if isinstance(setting, Value) else float(setting)


def _candle(high: Any, low: Any, close: Any) -> Candle:
    return Candle.of(close.number(), high=high.number(), low=low.number())


def _range(high: Any, low: Any) -> Any:
    """The original adds 2e-16 to every row if any is 0. Only on those rows does that matter."""
    height = (high - low).number()
    return high.like(select(height == 0, sys.float_info.epsilon, height))


def _of_close(name: str, default: int) -> Callable[..., Any]:
    def function(close: Any, length: Number = default) -> Any:
        return _talib(name, close, length)

    function.__name__ = name.lower()
    return _indicator(function)


def _of_candles(name: str) -> Callable[..., Any]:
    def function(high: Any, low: Any, close: Any, length: Number = 14) -> Any:
        return _talib(name, high, low, close, length)

    function.__name__ = name.lower()
    return _indicator(function)


sma, ema, wma = _of_close("SMA", 10), _of_close("EMA", 10), _of_close("WMA", 10)
dema, tema, hma = _of_close("DEMA", 10), _of_close("TEMA", 10), _of_close("HMA", 10)
rsi, roc, mom = _of_close("RSI", 14), _of_close("ROC", 10), _of_close("MOM", 10)
atr, cci, willr = _of_candles("ATR"), _of_candles("CCI"), _of_candles("WILLR")


@_indicator
def rma(close: Any, length: Number = 10) -> Any:
    return Ewm(close, alpha=1 / (length // 1), min_periods=length).mean()


def _average(mode: str, series: Any, length: Number) -> Any:
    averages = {one.__name__: one for one in (sma, ema, wma, dema, tema, hma, rma)}
    lacking = Unavailable(f"mamode must be one of {', '.join(averages)}")
    return averages.get(mode.lower(), lacking)(series, length)


@_indicator
def zlma(close: Any, length: Number = 10, mamode: str = "ema") -> Any:
    return _average(mamode, 2 * close - close.shift((length // 1 - 1) // 2), length)


@_indicator
def vwma(close: Any, volume: Any, length: Number = 10) -> Any:
    return sma(close * volume, length) / sma(volume, length)


@_indicator
def cti(close: Any, length: Number = 12) -> Any:
    return close.like(ta.cti(close.number(), length))


@_indicator
def slope(close: Any, length: Number = 1) -> Any:
    return _talib("MOM", close, length) / (length // 1)


@_indicator
def efi(close: Any, volume: Any, length: Number = 13, mamode: str = "ema") -> Any:
    return _average(mamode, _talib("MOM", close, 1) * volume, length)


@_indicator
def mfi(high: Any, low: Any, close: Any, volume: Any, length: Number = 14) -> Any:
    return _talib("MFI", high, low, close, volume, length)


@_indicator
def true_range(high: Any, low: Any, close: Any) -> Any:
    return _talib("TRANGE", high, low, close)


@_indicator
def macd(close: Any, fast: Number = 12, slow: Number = 26, signal: Number = 9) -> DataFrame:
    if slow < fast:
        fast, slow = slow, fast
    line, smooth, histogram = _talib("MACD", close, fast, slow, signal)
    columns = {"MACD": line, "MACDh": histogram, "MACDs": smooth}
    return DataFrame({_named(name, fast, slow, signal): one for name, one in columns.items()})


@_indicator
def bbands(close: Any, length: Number = 5, std: Number = 2.0) -> DataFrame:
    upper, middle, lower = talib_abstract.Function("BBANDS")(close, length, std, std)
    height = _range(upper, lower)
    columns = {"BBL": lower, "BBM": middle, "BBU": upper}
    columns |= {"BBB": 100 * height / middle, "BBP": _range(close, lower) / height}
    return DataFrame({_named(name, length, _as_float(std)): one for name, one in columns.items()})


def _stochastic(high: Any, low: Any, close: Any, length: Number) -> Any:
    lowest = Rolling(low, length).min()
    return 100 * (close - lowest) / _range(Rolling(high, length).max(), lowest)


@_indicator
def stoch(
    high: Any,
    low: Any,
    close: Any,
    k: Number = 14,
    d: Number = 3,
    smooth_k: Number = 3,
    mamode: str = "sma",
) -> DataFrame:
    line = _average(mamode, _stochastic(high, low, close, k), smooth_k)
    columns = {"STOCHk": line, "STOCHd": _average(mamode, line, d)}
    return DataFrame({_named(name, k, d, smooth_k): one for name, one in columns.items()})


@_indicator
def stochrsi(
    close: Any,
    length: Number = 14,
    rsi_length: Number = 14,
    k: Number = 3,
    d: Number = 3,
    mamode: str = "sma",
) -> DataFrame:
    strength = rsi(close, rsi_length)
    line = _average(mamode, _stochastic(strength, strength, strength, length), k)
    columns = {"STOCHRSIk": line, "STOCHRSId": _average(mamode, line, d)}
    return DataFrame({_named(name, length, rsi_length, k, d): one for name, one in columns.items()})


@_indicator
def supertrend(
    high: Any, low: Any, close: Any, length: Number = 7, multiplier: Number = 3.0
) -> DataFrame:
    candle = _candle(high, low, close)
    middle, reach = (candle.high + candle.low) / 2, multiplier * ta.atr(candle, length)
    level, rising = ta.band_break(candle.close, middle - reach, middle + reach)
    falling = ~rising & is_defined(level)
    columns = {
        "SUPERT": select(is_defined(candle.close[1]), level, 0),
        "SUPERTd": select(falling, -1, 1),
        "SUPERTl": select(rising, level, math.nan),
        "SUPERTs": select(falling, level, math.nan),
    }
    settings = (length, _as_float(multiplier))
    return frame_like(close, {_named(name, *settings): one for name, one in columns.items()})


__all__ = own_names(globals())
