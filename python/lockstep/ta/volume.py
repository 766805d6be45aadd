"""Indicators that use the volume."""

from lockstep._tracing.candles import millis_of
from lockstep._tracing.indicators import as_millis, indicator
from lockstep._tracing.values import Number, Value
from lockstep.strategy import Candle


def mfi(candle: Candle, period: Number = 14) -> Value:
    """The money flow index. TA-Lib: MFI."""
    return indicator("mfi.Mfi", [candle.high, candle.low, candle.close, candle.volume], [period])


def obv(candle: Candle) -> Value:
    """On-balance volume. TA-Lib: OBV."""
    return indicator("obv.Obv", [candle.close, candle.volume])


def vwap(candle: Candle, length: str = "1d") -> Value:
    """The volume-weighted typical price since the UTC day, or `length`, began. TA-Lib: VWAP."""
    inputs = [as_millis(candle.time), candle.typical_price, candle.volume]
    return indicator("vwap.Vwap", inputs, options=[f"Millis{{{millis_of(length)}}}"])


def accumulation(candle: Candle) -> Value:
    """Chaikin's accumulation/distribution line. TA-Lib: AD."""
    parts = [candle.high, candle.low, candle.close, candle.volume]
    return indicator("volume/chaikin.Accumulation", parts)


def chaikin_oscillator(candle: Candle, fast: Number = 3, slow: Number = 10) -> Value:
    """A fast average of accumulation() minus a slow one. TA-Lib: ADOSC."""
    parts = [candle.high, candle.low, candle.close, candle.volume]
    return indicator("volume/chaikin.ChaikinOscillator", parts, [fast, slow])


def cmf(candle: Candle, period: Number = 20) -> Value:
    """Chaikin money flow, from -1 to 1. TA-Lib: CMF."""
    parts = [candle.high, candle.low, candle.close, candle.volume]
    return indicator("volume/chaikin.Cmf", parts, [period])


def vwma(candle: Candle, period: Number = 30) -> Value:
    """The mean of the close, weighted by volume. TA-Lib: VWMA."""
    return indicator("volume/weighted.Vwma", [candle.close, candle.volume], [period])


def force_index(candle: Candle, period: Number = 13) -> Value:
    """The EMA of the close's change times the volume. TA-Lib: EFI."""
    return indicator("volume/weighted.ForceIndex", [candle.close, candle.volume], [period])
