"""Moving averages."""

from lockstep._tracing.indicators import indicator
from lockstep._tracing.values import Number, Value


def sma(series: Number, period: Number = 30) -> Value:
    """The simple moving average. TA-Lib: SMA."""
    return indicator("averages.Sma", [series], [period])


def ema(series: Number, period: Number = 30) -> Value:
    """The exponential moving average, started from the mean of `period` values. TA-Lib: EMA."""
    return indicator("ema.Ema", [series], [period])


def wilder(series: Number, period: Number = 14) -> Value:
    """Wilder's smoothing: like ema(), with the weight 1 / period. TA-Lib: RMA."""
    return indicator("detail/smoothing.Wilder", [series], [period])


def wma(series: Number, period: Number = 30) -> Value:
    """The mean with weights from 1 to `period`, the newest heaviest. TA-Lib: WMA."""
    return indicator("averages.Wma", [series], [period])


def hull(series: Number, period: Number = 20) -> Value:
    """Hull's moving average. TA-Lib: HMA."""
    return indicator("averages.Hull", [series], [period])
