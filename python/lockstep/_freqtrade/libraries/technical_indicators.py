"""Stands in for `technical.indicators`."""

import math
from typing import Any

from lockstep import ta
from lockstep._freqtrade.frames.rows import Ahead
from lockstep._freqtrade.libraries import qtpylib, talib_abstract
from lockstep._freqtrade.libraries.columns import candle_of, own_names
from lockstep._freqtrade.libraries.gaps import defined_with, filled
from lockstep._freqtrade.libraries.windows import Rolling
from lockstep._tracing import branches
from lockstep._tracing.values import Number, Unavailable, select

_HLC = ("high", "low", "close")

atr = qtpylib.atr


def _talib(name: str, series: Any, period: Number) -> Any:
    return talib_abstract.Function(name)(series, period)


def sma(dataframe: Any, period: Number, field: str = "close") -> Any:
    return _talib("SMA", dataframe[field], period)


def ema(dataframe: Any, period: Number, field: str = "close") -> Any:
    return _talib("EMA", dataframe[field], period)


def dema(dataframe: Any, period: Number, field: str = "close") -> Any:
    return _talib("DEMA", dataframe[field], period)


# It is no zero-lag EMA, in spite of its name.
zema = dema


def tema(dataframe: Any, period: Number, field: str = "close") -> Any:
    return _talib("TEMA", dataframe[field], period)


def hull_moving_average(dataframe: Any, period: Number, field: str = "close") -> Any:
    return qtpylib.hma(dataframe[field], period)


def vwma(df: Any, window: Number, price: str = "close") -> Any:
    candle = candle_of({"close": df[price], "volume": df["volume"]}, "close", "volume")
    return df[price].like(ta.vwma(candle, window))


def VIDYA(dataframe: Any, length: Number = 9, select: bool = True) -> Any:  # noqa: N802
    if not select:
        return Unavailable("VIDYA with select=False is not supported")
    close = dataframe["close"]
    return close.like(filled(ta.vidya(close.number(), length, length, from_zero=True), 0))


def RMI(dataframe: Any, *, length: Number = 20, mom: Number = 5) -> Any:  # noqa: N802
    return dataframe["close"].like(ta.rmi(dataframe["close"].number(), length, mom))


def williams_percent(dataframe: Any, period: Number = 14) -> Any:
    highest = Rolling(dataframe["high"], period).max()
    return (
        (highest - dataframe["close"]) / (highest - Rolling(dataframe["low"], period).min()) * -100
    )


def atr_percent(dataframe: Any, period: Number = 14) -> Any:
    return atr(dataframe, period) / dataframe["close"] * 100


def chopiness(dataframe: Any, period: Number = 14) -> Any:
    """Unlike qtpylib's, it leaves out the first candle."""
    candle = candle_of(dataframe, *_HLC)
    return dataframe["close"].like(
        defined_with(ta.choppiness(candle, period), candle.close[period])
    )


def chaikin_money_flow(dataframe: Any, period: Number = 21) -> Any:
    """It is undefined while the window holds a candle with no range, or no volume at all."""
    candle = candle_of(dataframe, *_HLC, "volume")
    has_ranges = ta.lowest(candle.high - candle.low, period) > 0
    is_known = has_ranges & (ta.highest(candle.volume, period) > 0)
    return dataframe["close"].like(select(is_known, ta.cmf(candle, period), math.nan))


cmf = chaikin_money_flow


def vpci(dataframe: Any, period_short: Number = 5, period_long: Number = 20) -> Any:
    confirmation = vwma(dataframe, period_long) - sma(dataframe, period_long)
    ratio = vwma(dataframe, period_short) / sma(dataframe, period_short)
    surge = sma(dataframe, period_short, "volume") / sma(dataframe, period_long, "volume")
    return confirmation * ratio * surge


def bollinger_bands(
    dataframe: Any,
    period: Number = 21,
    stdv: Number = 2,
    field: str = "close",
    colum_prefix: str = "bb",
    ma_type: str = "sma",
) -> Any:
    average = {"ema": ema, "dema": dema, "tema": tema}.get(ma_type.lower(), sma)
    middle = average(dataframe, period, field)
    reach = Rolling(dataframe[field], period).std() * stdv
    result = dataframe.copy()
    for name, line in (("lower", middle - reach), ("middle", middle), ("upper", middle + reach)):
        result[f"{colum_prefix}_{name}"] = line
    return result


def SSLChannels(dataframe: Any, length: Number = 10, mode: str = "sma") -> Any:  # noqa: N802
    averages = {
        "sma": lambda name: Rolling(dataframe[name], length).mean(),
        "ema": lambda name: ema(dataframe, length, name),
    }
    high, low = (averages[mode.lower()](name).number() for name in ("high", "low"))
    close = dataframe["close"]
    side = select(close.number() > high, 1, select(close.number() < low, -1, math.nan))
    is_down = ta.last_defined(side) < 0
    return close.like(select(is_down, high, low)), close.like(select(is_down, low, high))


def _chikou(close: Any, rows: Number) -> Any:
    reason = "the chikou span looks ahead: it is the close of a later candle"
    if isinstance(rows, int) and rows > 0:
        return close.like(Ahead(reason, close.number(), rows))
    return Unavailable(reason)


def ichimoku(
    dataframe: Any,
    conversion_line_period: Number = 9,
    base_line_periods: Number = 26,
    laggin_span: Number = 52,
    displacement: Number = 26,
) -> dict[str, Any]:
    periods = (conversion_line_period, base_line_periods, laggin_span, displacement - 1)
    found = ta.ichimoku(candle_of(dataframe, "high", "low"), *periods)
    like = dataframe["high"].like
    return {
        "tenkan_sen": like(found.conversion),
        "kijun_sen": like(found.base),
        "senkou_span_a": like(found.span_a),
        "senkou_span_b": like(found.span_b),
        "leading_senkou_span_a": like(found.leading_a),
        "leading_senkou_span_b": like(found.leading_b),
        "chikou_span": _chikou(dataframe["close"], displacement - 1),
        "cloud_green": like(found.span_a > found.span_b),
        "cloud_red": like(found.span_b > found.span_a),
    }


def supertrend(dataframe: Any, period: Number = 10, multiplier: Number = 3) -> tuple[Any, Any]:
    """Unlike TA-Lib's, it takes the plain mean of the true range, and starts as falling."""
    candle = candle_of(dataframe, *_HLC)
    middle = (candle.high + candle.low) / 2
    reach = multiplier * ta.rolling_mean(ta.true_range(candle), period)
    level = filled(ta.band_flip(candle.close, middle - reach, middle + reach).level, 0)
    side = branches.merge((candle.close < level).node, "down", "up")
    like = dataframe["close"].like
    return like(level), like(branches.merge((level > 0).node, side, None))


__all__ = own_names(globals())
