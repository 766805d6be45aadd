"""Statistics that skip undefined values, as pandas' do.

A rolling one is defined where `min_count` of the last `period` values are, which by default is all.
"""

from typing import NamedTuple

from lockstep._tracing.indicators import indicator, lines
from lockstep._tracing.values import Number, Value


class Moments(NamedTuple):
    mean: Value
    variance: Value


class MomentsSoFar(NamedTuple):
    size: Value
    mean: Value
    variance: Value


def _least(period: Number, min_count: Number | None) -> Number:
    return period // 1 if min_count is None else min_count


def rolling_sum(series: Number, period: Number, min_count: Number | None = None) -> Value:
    """The sum of the last `period` values. TA-Lib: SUM."""
    settings = [period, _least(period, min_count)]
    return indicator("statistics/rolling_sum.RollingSum", [series], settings)


def rolling_mean(series: Number, period: Number, min_count: Number | None = None) -> Value:
    """The mean of the last `period` values."""
    settings = [period, _least(period, min_count)]
    return indicator("statistics/rolling_sum.RollingMean", [series], settings)


def rolling_moments(
    series: Number, period: Number, min_count: Number | None = None, *, sample: bool = False
) -> Moments:
    """The mean of the last `period` values, and their population variance or the sample's."""
    found = indicator(
        "statistics/rolling_moments.RollingMoments",
        [series],
        [period, _least(period, min_count)],
        options=["Normalise::sample"] if sample else [],
    )
    return lines(Moments, found)


def rolling_max(series: Number, period: Number, min_count: Number | None = None) -> Value:
    """The highest of the last `period` values."""
    settings = [period, _least(period, min_count)]
    return indicator(
        "statistics/rolling_extremes.RollingMax", [series], settings, picks_an_input=True
    )


def rolling_min(series: Number, period: Number, min_count: Number | None = None) -> Value:
    """The lowest of the last `period` values."""
    settings = [period, _least(period, min_count)]
    return indicator(
        "statistics/rolling_extremes.RollingMin", [series], settings, picks_an_input=True
    )


def rolling_quantile(
    series: Number, period: Number, share: Number = 0.5, min_count: Number | None = None
) -> Value:
    """A quantile of the last `period` values, by default their median. TA-Lib: MEDIAN."""
    settings = [period, share, _least(period, min_count)]
    return indicator("statistics/rolling_quantile.RollingQuantile", [series], settings)


def cumulative_sum(series: Number) -> Value:
    """The sum of all values so far. TA-Lib: CUMSUM."""
    return indicator("statistics/cumulative.CumulativeSum", [series])


def cumulative_product(series: Number) -> Value:
    """The product of all values so far."""
    return indicator("statistics/cumulative.CumulativeProduct", [series])


def cumulative_max(series: Number) -> Value:
    """The highest value so far."""
    return indicator("statistics/cumulative.CumulativeMax", [series], picks_an_input=True)


def cumulative_min(series: Number) -> Value:
    """The lowest value so far."""
    return indicator("statistics/cumulative.CumulativeMin", [series], picks_an_input=True)


def expanding(series: Number) -> MomentsSoFar:
    """The number of defined values so far, their mean and their population variance."""
    return lines(MomentsSoFar, indicator("statistics/cumulative.Expanding", [series]))


def last_defined(series: Number) -> Value:
    """The latest value that was defined."""
    return indicator("statistics/last_defined.LastDefined", [series], picks_an_input=True)
