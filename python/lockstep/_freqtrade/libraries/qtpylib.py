"""Stands in for qtpylib's indicators, which both freqtrade and technical carry."""

from collections.abc import Callable
from typing import Any

from lockstep import ta
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.frames.series import Series
from lockstep._freqtrade.libraries.columns import (
    candle_of,
    frame_like,
    own_names,
    true_range_from_first,
)
from lockstep._freqtrade.libraries.gaps import finite
from lockstep._freqtrade.libraries.windows import Ewm, Rolling
from lockstep._tracing.values import Number, Unavailable, apply, is_number

_HLC = ("high", "low", "close")


def _refusing(reason: str) -> Callable[..., Unavailable]:
    return lambda *args, **kwargs: Unavailable(reason)


cci = _refusing("qtpylib.cci looks ahead: it divides by the deviation of the whole column")
vwap = _refusing("qtpylib.vwap raises an error, since it would look ahead; use rolling_vwap")
rsi = tdi = _refusing("qtpylib's RSI looks ahead for its first values; use TA-Lib's")


def typical_price(bars: Any) -> Any:
    return (bars["high"] + bars["low"] + bars["close"]) / 3


def mid_price(bars: Any) -> Any:
    return (bars["high"] + bars["low"]) / 2


def ibs(bars: Any) -> Any:
    high, low, close = (bars[name].number() for name in _HLC)
    return bars["close"].like(round((close - low) / (high - low), 2))


def heikinashi(bars: Any) -> DataFrame:
    names = ("open", *_HLC)
    smooth = ta.heikin_ashi(candle_of(bars, *names))
    return frame_like(bars["close"], {name: getattr(smooth, name) for name in names})


def crossed(series1: Any, series2: Any, direction: str | None = None) -> Any:
    before1, before2 = series1.shift(1), series2 if is_number(series2) else series2.shift(1)
    above = (series1 > series2) & (before1 <= before2)
    below = (series1 < series2) & (before1 >= before2)
    return above | below if direction is None else {"above": above, "below": below}[direction]


def crossed_above(series1: Any, series2: Any) -> Any:
    return crossed(series1, series2, "above")


def crossed_below(series1: Any, series2: Any) -> Any:
    return crossed(series1, series2, "below")


def rolling_mean(series: Series, window: Number = 200, min_periods: Number | None = None) -> Any:
    if min_periods is None:
        return series.like(ta.sma(series.number(), window))
    return Rolling(series, window, min_periods).mean()


def rolling_std(series: Series, window: Number = 200, min_periods: Number | None = None) -> Any:
    return Rolling(series, window, min_periods).std()


def rolling_min(series: Series, window: Number = 14, min_periods: Number | None = None) -> Any:
    return Rolling(series, window, min_periods).min()


def rolling_max(series: Series, window: Number = 14, min_periods: Number | None = None) -> Any:
    return Rolling(series, window, min_periods).max()


def rolling_weighted_mean(
    series: Series, window: Number = 200, min_periods: Number | None = None
) -> Any:
    """It is exponential, in spite of its name."""
    return Ewm(
        series, span=window, min_periods=window if min_periods is None else min_periods
    ).mean()


def hull_moving_average(
    series: Series, window: Number = 200, min_periods: Number | None = None
) -> Any:
    least = window if min_periods is None else min_periods
    ahead = 2 * wma(series, window / 2, least) - wma(series, window, least)
    return wma(ahead, apply("sqrt", window), least)


sma, wma, hma = rolling_mean, rolling_weighted_mean, hull_moving_average


def zlma(
    series: Any, window: Number = 20, min_periods: Number | None = None, kind: str = "ema"
) -> Any:
    lag = (window - 1) // 2
    average = {"ewm": wma, "ema": wma, "hma": hma}.get(kind, sma)
    return average(
        2 * series - series.shift(lag), lag, window if min_periods is None else min_periods
    )


def zlema(series: Series, window: Number, min_periods: Number | None = None) -> Any:
    return zlma(series, window, min_periods, "ema")


def zlhma(series: Series, window: Number, min_periods: Number | None = None) -> Any:
    return zlma(series, window, min_periods, "hma")


def zlsma(series: Series, window: Number, min_periods: Number | None = None) -> Any:
    return zlma(series, window, min_periods, "sma")


def bollinger_bands(series: Series, window: Number = 20, stds: Number = 2) -> DataFrame:
    mean, variance = ta.rolling_moments(series.number(), window, 1, sample=True)
    reach = apply("sqrt", variance) * stds
    # A price can tie with the middle line, so that one is rounded as pandas rounds it. The outer
    # lines do without, which saves a second sum in the many strategies that use only them.
    middle = ta.rolling_mean(series.number(), window, 1)
    return frame_like(series, {"upper": mean + reach, "mid": middle, "lower": mean - reach})


def _band(middle: Any, reach: Any) -> DataFrame:
    return DataFrame({"upper": middle + reach, "mid": middle, "lower": middle - reach})


def weighted_bollinger_bands(series: Series, window: Number = 20, stds: Number = 2) -> DataFrame:
    return _band(wma(series, window), rolling_std(series, window) * stds)


def true_range(bars: Any) -> Any:
    return bars["close"].like(true_range_from_first(candle_of(bars, *_HLC)))


def atr(bars: Any, window: Number = 14, exp: bool = False) -> Any:
    return (wma if exp else sma)(true_range(bars), window)


def keltner_channel(bars: Any, window: Number = 14, atrs: Number = 2) -> DataFrame:
    return _band(sma(typical_price(bars), window), atr(bars, window) * atrs)


def chopiness(bars: Any, window: Number = 14) -> Any:
    return bars["close"].like(ta.choppiness(candle_of(bars, *_HLC), window))


def awesome_oscillator(df: Any, weighted: bool = False, fast: Number = 5, slow: Number = 34) -> Any:
    if weighted:
        quick, steady = (Ewm(mid_price(df), com=com).mean() for com in (fast, slow))
        return quick - steady
    return df["high"].like(ta.awesome(candle_of(df, "high", "low"), fast, slow))


def macd(series: Series, fast: Number = 3, slow: Number = 10, smooth: Number = 16) -> DataFrame:
    line = wma(series, fast) - wma(series, slow)
    signal = wma(line, smooth)
    return DataFrame({"macd": line, "signal": signal, "histogram": line - signal})


def stoch(
    df: Any, window: Number = 14, d: Number = 3, k: Number = 3, fast: bool = False
) -> DataFrame:
    lowest = rolling_min(df["low"], window)
    raw = 100 * (df["close"] - lowest) / (rolling_max(df["high"], window) - lowest)
    if fast:
        return DataFrame({"fast_k": raw, "fast_d": Rolling(raw, d).mean()})
    slow = Rolling(raw, k).mean()
    return DataFrame({"slow_k": slow, "slow_d": Rolling(slow, d).mean()})


def rolling_vwap(bars: Any, window: Number = 200, min_periods: Number | None = None) -> Any:
    money = Rolling(bars["volume"] * typical_price(bars), window, min_periods).sum()
    price = money / Rolling(bars["volume"], window, min_periods).sum()
    return price.like(ta.last_defined(finite(price.number())))


def roc(series: Any, window: Number = 14) -> Any:
    return (series - series.shift(window)) / series.shift(window)


def returns(series: Series) -> Any:
    value = series.number()
    return series.like(finite(value / value[1] - 1))


def log_returns(series: Series) -> Any:
    value = series.number()
    return series.like(finite(apply("log", value / value[1])))


def implied_volatility(series: Series, window: Number = 252) -> Any:
    return rolling_std(log_returns(series), window) * apply("sqrt", window)


def zscore(bars: Any, window: Number = 20, stds: Number = 1, col: str = "close") -> Any:
    return (bars[col] - sma(bars[col], window)) / (rolling_std(bars[col], window) * stds)


def pvt(bars: Any) -> Any:
    flow = roc(bars["close"], 1) * bars["volume"]
    return flow.like(ta.cumulative_sum(flow.number()))


__all__ = own_names(globals())
