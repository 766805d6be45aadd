"""Forms that keep TA-Lib's rounding and its way with gaps, for signals that must equal its own."""

from lockstep._tracing.indicators import indicator
from lockstep._tracing.values import Number, Value


def running_sum(series: Number, period: Number = 30) -> Value:
    """The sum of the last `period` values, to the last bit. TA-Lib: SUM."""
    return indicator("talib/running_sum.RunningSum", [series], [period])


def running_mean(series: Number, period: Number = 30) -> Value:
    """The simple moving average, to the last bit. TA-Lib: SMA."""
    return indicator("talib/running_sum.RunningMean", [series], [period])


def running_rsi(series: Number, period: Number = 14) -> Value:
    """The relative strength index, to the last bit. TA-Lib: RSI."""
    return indicator("talib/running_rsi.RunningRsi", [series], [period])


def until_gap(series: Number) -> Value:
    """The series, but in a backtest undefined for good after its first gap."""
    return indicator("talib/until_gap.UntilGap", [series], picks_an_input=True)
