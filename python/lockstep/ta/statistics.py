"""Statistics of the latest values of a series."""

from typing import NamedTuple

from lockstep._tracing.indicators import asked_of, indicator, lines
from lockstep._tracing.values import Number, Value


class FittedLine(NamedTuple):
    value: Value
    slope: Value
    intercept: Value
    forecast: Value
    angle: Value


class Comovement(NamedTuple):
    correlation: Value
    covariance: Value
    slope: Value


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


def mean_and_variance(
    series: Number, period: Number = 5, *, sample: bool = False
) -> tuple[Value, Value]:
    """The mean and the variance, for the price of the variance alone."""
    spread = variance(series, period, sample=sample)
    return asked_of(spread, "mean"), spread


def std_dev(series: Number, period: Number = 5, *, sample: bool = False) -> Value:
    """The population standard deviation, or the sample's. TA-Lib: STDDEV."""
    return indicator("variance.StdDev", [series], [period], options=_normalise(sample))


def regression(series: Number, period: Number = 14) -> FittedLine:
    """The least-squares line through the last `period` values.

    TA-Lib: LINEARREG, LINEARREG_SLOPE, LINEARREG_INTERCEPT, TSF, LINEARREG_ANGLE.
    """
    return lines(FittedLine, indicator("statistics/regression.Regression", [series], [period]))


def cti(series: Number, period: Number = 20) -> Value:
    """The correlation of the last `period` values with a rising line. TA-Lib: CTI."""
    return indicator("statistics/regression.Cti", [series], [period])


def correlation(first: Number, second: Number, period: Number = 30) -> Comovement:
    """Pearson's correlation of two series, their covariance and their slope. TA-Lib: CORREL."""
    found = indicator("statistics/correlation.Correlation", [first, second], [period])
    return lines(Comovement, found)


def beta(first: Number, second: Number, period: Number = 5) -> Value:
    """The slope of the second series' returns against those of the first. TA-Lib: BETA."""
    return indicator("statistics/correlation.Beta", [first, second], [period])
