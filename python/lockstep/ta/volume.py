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
