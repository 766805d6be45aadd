"""Statistics of the latest values of a series."""

from lockstep._tracing.indicators import indicator
from lockstep._tracing.values import Number, Value


def _normalise(sample: bool) -> list[str]:
    return ["Normalise::sample"] if sample else []


def lag(series: Number, period: Number = 1) -> Value:
    """The value `period` candles earlier, as `series[period]` is."""
    return indicator("lag.Lag", [series], [period], picks_an_input=True)


def highest(series: Number, period: Number = 30) -> Value:
    """The highest of the last `period` values, including this one. TA-Lib: MAX."""
    return indicator("extremes.Highest", [series], [period], picks_an_input=True)


def lowest(series: Number, period: Number = 30) -> Value:
    """The lowest of the last `period` values, including this one. TA-Lib: MIN."""
    return indicator("extremes.Lowest", [series], [period], picks_an_input=True)


def variance(series: Number, period: Number = 5, *, sample: bool = False) -> Value:
    """The population variance, or the sample's. TA-Lib: VAR."""
    return indicator("variance.Variance", [series], [period], options=_normalise(sample))


def std_dev(series: Number, period: Number = 5, *, sample: bool = False) -> Value:
    """The population standard deviation, or the sample's. TA-Lib: STDDEV."""
    return indicator("variance.StdDev", [series], [period], options=_normalise(sample))
