"""Oscillators."""

from typing import NamedTuple

from lockstep._tracing.indicators import indicator, lines
from lockstep._tracing.values import Number, Value
from lockstep.strategy import Candle


class MacdLines(NamedTuple):
    line: Value
    signal: Value
    histogram: Value


class StochasticLines(NamedTuple):
    k: Value
    d: Value


def rsi(series: Number, period: Number = 14) -> Value:
    """The relative strength index. It is 50 until the series first changes. TA-Lib: RSI."""
    return indicator("rsi.Rsi", [series], [period])


def roc(series: Number, period: Number = 10) -> Value:
    """The change over `period` candles, in percent. TA-Lib: ROC."""
    return indicator("lag.Roc", [series], [period])


def macd(series: Number, fast: Number = 12, slow: Number = 26, signal: Number = 9) -> MacdLines:
    """The fast EMA minus the slow one, an EMA of that, and their difference. TA-Lib: MACD."""
    return lines(MacdLines, indicator("macd.Macd", [series], [fast, slow, signal]))


def fast_stochastic(candle: Candle, period: Number = 5, d_period: Number = 3) -> StochasticLines:
    """The close's place in the range of `period` candles, and its mean. TA-Lib: STOCHF."""
    prices = [candle.high, candle.low, candle.close]
    return lines(
        StochasticLines, indicator("stochastic.FastStochastic", prices, [period, d_period])
    )


def slow_stochastic(
    candle: Candle, period: Number = 5, k_period: Number = 3, d_period: Number = 3
) -> StochasticLines:
    """The fast stochastic smoothed over `k_period`, and the mean of that. TA-Lib: STOCH."""
    prices = [candle.high, candle.low, candle.close]
    periods = [period, k_period, d_period]
    return lines(StochasticLines, indicator("stochastic.SlowStochastic", prices, periods))


def cci(candle: Candle, period: Number = 14) -> Value:
    """The commodity channel index. TA-Lib: CCI."""
    return indicator("cci.Cci", [candle.high, candle.low, candle.close], [period])
