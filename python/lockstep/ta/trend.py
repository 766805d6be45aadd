"""The direction and the strength of a trend."""

from typing import NamedTuple

from lockstep._tracing.indicators import Condition, indicator, lines
from lockstep._tracing.values import Number, Value
from lockstep.strategy import Candle


class Crossed(NamedTuple):
    above: Condition
    below: Condition


class Directions(NamedTuple):
    plus: Value
    minus: Value


class AdxLines(NamedTuple):
    adx: Value
    plus: Value
    minus: Value


class Trend(NamedTuple):
    level: Value
    rising: Condition


def cross(series: Number, other: Number) -> Crossed:
    """Whether `series` has crossed above or below `other` on this candle."""
    return lines(Crossed, indicator("cross.Cross", [series, other]))


def directional(candle: Candle, period: Number = 14) -> Directions:
    """+DI and -DI. TA-Lib: PLUS_DI, MINUS_DI."""
    prices = [candle.high, candle.low, candle.close]
    return lines(Directions, indicator("adx.Directional", prices, [period]))


def adx(candle: Candle, period: Number = 14) -> AdxLines:
    """The average directional index, with +DI and -DI. TA-Lib: ADX."""
    return lines(AdxLines, indicator("adx.Adx", [candle.high, candle.low, candle.close], [period]))


def sar(candle: Candle, step: Number = 0.02, most: Number = 0.2) -> Trend:
    """The parabolic stop and reverse. TA-Lib: SAR."""
    return lines(Trend, indicator("sar.Sar", [candle.high, candle.low], [step, most]))


def supertrend(candle: Candle, period: Number = 10, multiple: Number = 3) -> Trend:
    """A level that trails the candle's midpoint by `multiple` ATRs. TA-Lib: SUPERTREND."""
    prices = [candle.high, candle.low, candle.close]
    return lines(Trend, indicator("supertrend.Supertrend", prices, [period, multiple]))
