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


class Spread(NamedTuple):
    absolute: Value
    percent: Value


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


def momentum(series: Number, period: Number = 10) -> Value:
    """The change over `period` candles. TA-Lib: MOM."""
    return indicator("oscillators/change.Momentum", [series], [period])


def rocr(series: Number, period: Number = 10) -> Value:
    """The series divided by its value `period` candles earlier. TA-Lib: ROCR."""
    return indicator("oscillators/change.Rocr", [series], [period])


def trix(series: Number, period: Number = 30) -> Value:
    """The change, in percent, of the third of three EMAs in a row. TA-Lib: TRIX."""
    return indicator("oscillators/change.Trix", [series], [period])


def cmo(series: Number, period: Number = 14) -> Value:
    """Chande's momentum oscillator, from -100 to 100. TA-Lib: CMO."""
    return indicator("oscillators/strength.Cmo", [series], [period])


def stoch_rsi(
    series: Number, period: Number = 14, k_period: Number = 5, d_period: Number = 3
) -> StochasticLines:
    """The fast stochastic of the RSI. TA-Lib: STOCHRSI."""
    periods = [period, k_period, d_period]
    return lines(StochasticLines, indicator("oscillators/strength.StochRsi", [series], periods))


def rmi(series: Number, period: Number = 20, momentum: Number = 5) -> Value:
    """The relative momentum index: like the RSI, of the changes over `momentum` candles."""
    return indicator("oscillators/strength.Rmi", [series], [period, momentum])


def price_oscillator(series: Number, fast: Number = 12, slow: Number = 26) -> Spread:
    """The fast EMA minus the slow one, and that in percent of the slow one. TA-Lib: APO, PPO."""
    return lines(Spread, indicator("oscillators/spread.PriceOscillator", [series], [fast, slow]))


def awesome(candle: Candle, fast: Number = 5, slow: Number = 34) -> Value:
    """The fast mean of the candle's midpoint minus the slow one. TA-Lib: AO."""
    return indicator("oscillators/spread.Awesome", [candle.high, candle.low], [fast, slow])


def williams_r(candle: Candle, period: Number = 14) -> Value:
    """The close's place in the range of `period` candles, from -100 to 0. TA-Lib: WILLR."""
    prices = [candle.high, candle.low, candle.close]
    return indicator("oscillators/pressure.WilliamsR", prices, [period])


def ultimate(candle: Candle, first: Number = 7, second: Number = 14, third: Number = 28) -> Value:
    """Williams' ultimate oscillator, over three periods. TA-Lib: ULTOSC."""
    prices = [candle.high, candle.low, candle.close]
    return indicator("oscillators/pressure.Ultimate", prices, [first, second, third])


def balance_of_power(candle: Candle) -> Value:
    """The candle's body as a share of its range, from -1 to 1. TA-Lib: BOP."""
    prices = [candle.open, candle.high, candle.low, candle.close]
    return indicator("oscillators/pressure.BalanceOfPower", prices)
