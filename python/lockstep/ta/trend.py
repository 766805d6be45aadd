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


class AroonLines(NamedTuple):
    down: Value
    up: Value
    oscillator: Value


class IchimokuLines(NamedTuple):
    conversion: Value
    base: Value
    span_a: Value
    span_b: Value
    leading_a: Value
    leading_b: Value


class _Prices(NamedTuple):
    open: Value
    high: Value
    low: Value
    close: Value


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


def movement(candle: Candle, period: Number = 14) -> Directions:
    """The smoothed sums of the upward and the downward movement. TA-Lib: PLUS_DM, MINUS_DM."""
    found = indicator("trends/movement.Movement", [candle.high, candle.low], [period])
    return lines(Directions, found)


def dx(candle: Candle, period: Number = 14) -> Value:
    """The directional index, of which the ADX is the average. TA-Lib: DX."""
    return indicator("trends/movement.Dx", [candle.high, candle.low, candle.close], [period])


def adxr(candle: Candle, period: Number = 14) -> Value:
    """The mean of the ADX and that of `period` - 1 candles earlier. TA-Lib: ADXR."""
    return indicator("trends/movement.Adxr", [candle.high, candle.low, candle.close], [period])


def aroon(candle: Candle, period: Number = 14) -> AroonLines:
    """How recent the lowest low and the highest high are. TA-Lib: AROON, AROONOSC."""
    return lines(AroonLines, indicator("trends/aroon.Aroon", [candle.high, candle.low], [period]))


def ichimoku(
    candle: Candle, conversion: Number = 9, base: Number = 26, span: Number = 52, shift: Number = 26
) -> IchimokuLines:
    """Ichimoku's lines. The spans are the leading ones of `shift` candles ago. TA-Lib: ICHIMOKU."""
    periods = [conversion, base, span, shift]
    found = indicator("trends/ichimoku.Ichimoku", [candle.high, candle.low], periods)
    return lines(IchimokuLines, found)


def band_flip(price: Number, lower: Number, upper: Number) -> Trend:
    """Supertrend's rule on a band of your own. It starts as falling."""
    return lines(Trend, indicator("trends/band_flip.BandFlip", [price, lower, upper]))


def band_break(price: Number, lower: Number, upper: Number) -> Trend:
    """Like band_flip(), but it turns on leaving the candle before's band, and starts as rising."""
    return lines(Trend, indicator("trends/band_flip.BandBreak", [price, lower, upper]))


def heikin_ashi(candle: Candle) -> Candle:
    """The Heikin-Ashi candle, with the same time and volume. TA-Lib: HA."""
    prices = [candle.open, candle.high, candle.low, candle.close]
    smooth = lines(_Prices, indicator("trends/heikin_ashi.HeikinAshi", prices))
    return Candle(candle.time, *smooth, candle.volume)
