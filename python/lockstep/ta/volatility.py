"""Ranges, bands and channels."""

from typing import NamedTuple

from lockstep._tracing.indicators import indicator, lines
from lockstep._tracing.values import Number, Value
from lockstep.strategy import Candle


class Band(NamedTuple):
    lower: Value
    middle: Value
    upper: Value


def true_range(candle: Candle) -> Value:
    """The high minus the low, widened to take in the previous close. TA-Lib: TRANGE."""
    return indicator("atr.TrueRange", [candle.high, candle.low, candle.close])


def atr(candle: Candle, period: Number = 14) -> Value:
    """The average true range, by Wilder's smoothing. TA-Lib: ATR."""
    return indicator("atr.Atr", [candle.high, candle.low, candle.close], [period])


def bollinger(series: Number, period: Number = 20, deviations: Number = 2) -> Band:
    """The mean, and so many population standard deviations to each side. TA-Lib: BBANDS."""
    return lines(Band, indicator("bands.Bollinger", [series], [period, deviations]))


def donchian(candle: Candle, period: Number = 20) -> Band:
    """The range of the last `period` candles, including this one. TA-Lib: DONCHIAN."""
    return lines(Band, indicator("bands.Donchian", [candle.high, candle.low], [period]))


def keltner(
    candle: Candle, period: Number = 20, atr_period: Number = 10, multiple: Number = 2
) -> Band:
    """The EMA of the typical price, and `multiple` ATRs to each side. TA-Lib: KC."""
    prices = [candle.high, candle.low, candle.close]
    return lines(Band, indicator("bands.Keltner", prices, [period, atr_period, multiple]))


def natr(candle: Candle, period: Number = 14) -> Value:
    """The ATR in percent of the close. TA-Lib: NATR."""
    return indicator("trends/ranges.Natr", [candle.high, candle.low, candle.close], [period])


def choppiness(candle: Candle, period: Number = 14) -> Value:
    """From 0 for a straight run to 100 for candles that go nowhere. TA-Lib: CHOP."""
    return indicator("trends/ranges.Choppiness", [candle.high, candle.low, candle.close], [period])
