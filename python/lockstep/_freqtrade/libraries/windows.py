"""pandas' windows: what Series.rolling(), .ewm() and .expanding() give, and the running totals."""

import math
from collections.abc import Callable
from typing import Any, Literal

from lockstep import ta
from lockstep._freqtrade.frames.row_loops import for_each_row
from lockstep._freqtrade.frames.rows import Ahead, looks_ahead
from lockstep._freqtrade.frames.series import Series
from lockstep._freqtrade.frames.short_arrays import ShortArray
from lockstep._freqtrade.libraries.gaps import defined_with, finite
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.values import (
    Number,
    Unavailable,
    Value,
    apply,
    is_defined,
    node_of,
    select,
)

# apply() hands its function every value of the window, each of which costs a variable.
LONGEST_APPLIED = 64


class _Windows:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unavailable(f"{type(self).__name__.lower()}().{name} is not supported")

    def agg(self, name: object) -> Any:
        if not isinstance(name, str):
            return Unavailable("agg() of a window takes one name, such as 'mean'")
        return getattr(self, name)()

    aggregate = agg


class _Centred(Series):
    """A centred window whose length is a parameter. It looks ahead by its later half."""

    _trailing: Value
    _later: Number

    @staticmethod
    def of(series: Series, trailing: Value, later: Number) -> Series:
        cell = looks_ahead("rolling(center=True)")
        if isinstance(later, int):
            return series.like(Ahead(cell.node, trailing, later))
        made = _Centred.on(series.rows, cell, series.name)
        made._trailing, made._later = trailing, later
        return made

    def shift(self, periods: Any = 1, fill_value: Any = None) -> Series:
        if not periods >= self._later:
            return self
        has_row = is_defined(self.like(0).number()[periods])
        filling = math.nan if fill_value is None else fill_value
        return self.like(select(has_row, self._trailing[periods - self._later], filling))


class Rolling(_Windows):
    def __init__(
        self,
        series: Series,
        window: Number,
        min_periods: Number | None = None,
        center: bool = False,
    ) -> None:
        self._series, self._value, self._center = series, series.number(), center
        self._window = window
        self._least = self._window if min_periods is None else min_periods
        self._needs_all = node_of(self._least) is node_of(self._window)

    def _result(self, value: Value, of_nothing: float = math.nan) -> Any:
        value = select(self._window >= 1, value, of_nothing)
        if self._center:
            return _Centred.of(self._series, value, (self._window - 1) // 2)
        return self._series.like(value)

    def count(self) -> Any:
        flags = is_defined(self._value)
        return self._result(ta.rolling_sum(flags, self._window, self._least), 0)

    def sum(self) -> Any:
        return self._result(ta.rolling_sum(self._value, self._window, self._least), 0)

    def mean(self) -> Any:
        return self._result(ta.rolling_mean(self._value, self._window, self._least))

    def max(self) -> Any:
        if self._needs_all:
            return self._result(ta.highest(finite(self._value), self._window))
        return self._result(ta.rolling_max(self._value, self._window, self._least))

    def min(self) -> Any:
        if self._needs_all:
            return self._result(ta.lowest(finite(self._value), self._window))
        return self._result(ta.rolling_min(self._value, self._window, self._least))

    def _variance(self, ddof: int) -> Value:
        if ddof not in (0, 1):
            return Unavailable("ddof must be 0 or 1")
        moments = ta.rolling_moments(self._value, self._window, self._least, sample=bool(ddof))
        return moments.variance

    def var(self, ddof: int = 1) -> Any:
        return self._result(self._variance(ddof))

    def std(self, ddof: int = 1) -> Any:
        return self._result(apply("sqrt", self._variance(ddof)))

    def quantile(self, q: Number, interpolation: str = "linear") -> Any:
        if interpolation != "linear":
            return Unavailable("rolling().quantile() supports only linear interpolation")
        return self._result(ta.rolling_quantile(self._value, self._window, q, self._least))

    def median(self) -> Any:
        return self.quantile(0.5)

    def _with(self, other: Series) -> ta.Comovement:
        if not self._needs_all:
            lacking = Unavailable("corr() and cov() of a window do not support min_periods")
            return ta.Comovement(lacking, lacking, lacking)
        return ta.correlation(self._value, other.number(), self._window)

    def cov(self, other: Series, *, ddof: int = 1) -> Any:
        return self._result(self._with(other).covariance * self._window / (self._window - ddof))

    def corr(self, other: Series) -> Any:
        spreads = ta.variance(self._value, self._window) * ta.variance(other.number(), self._window)
        return self._result(select(spreads > 0, self._with(other).correlation, math.nan))

    def apply(
        self,
        func: Callable[..., Any],
        raw: bool = False,
        *,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        length = node_of(self._window).constant
        if length is None or not 1 <= length <= LONGEST_APPLIED or not self._needs_all:
            return Unavailable(
                f"rolling().apply() needs a fixed window of at most {LONGEST_APPLIED} candles, "
                "and no min_periods"
            )
        value = finite(self._value) + 0.0
        latest = ShortArray(value[age] for age in reversed(range(int(length))))
        result = for_each_row(lambda: call(func, latest, *args, **kwargs or {}))
        return self._result(defined_with(result, latest.sum()))


class Ewm(_Windows):
    def __init__(
        self,
        series: Series,
        com: Number | None = None,
        span: Number | None = None,
        halflife: Number | None = None,
        alpha: Number | None = None,
        min_periods: Number | None = 0,
        adjust: bool = True,
    ) -> None:
        # pandas goes by way of the centre of mass, which rounds alpha in its own way.
        centres = [] if com is None else [com]
        if span is not None:
            centres.append((span - 1) / 2)
        if halflife is not None:
            centres.append(1 / (1 - apply("exp", math.log(0.5) / halflife)) - 1)
        if alpha is not None:
            centres.append((1 - alpha) / alpha)
        if len(centres) != 1:
            raise ValueError("ewm() takes exactly one of com, span, halflife and alpha")
        self._series, self._alpha, self._adjust = series, 1 / (1 + centres[0]), bool(adjust)
        self._least = 0 if min_periods is None else min_periods // 1

    def mean(self) -> Any:
        mean = ta.ewm(self._series.number(), self._alpha, self._least, adjust=self._adjust)
        return self._series.like(mean)


class Expanding(_Windows):
    def __init__(self, series: Series, min_periods: Number = 1) -> None:
        self._series, self._least = series, min_periods
        self._value = finite(series.number())
        self._all = ta.expanding(self._value)

    def _result(self, value: Value) -> Series:
        return self._series.like(select(self._all.size >= self._least, value, math.nan))

    def count(self) -> Series:
        return Expanding(self._series.like(is_defined(self._series.number())), self._least).sum()

    def sum(self) -> Series:
        return self._result(ta.cumulative_sum(select(is_defined(self._value), self._value, 0)))

    def mean(self) -> Series:
        return self._result(self._all.mean)

    def max(self) -> Series:
        return self._result(ta.last_defined(ta.cumulative_max(self._value)))

    def min(self) -> Series:
        return self._result(ta.last_defined(ta.cumulative_min(self._value)))

    def var(self, ddof: int = 1) -> Series:
        size = self._all.size
        return self._result(
            select(size > ddof, self._all.variance * size / (size - ddof), math.nan)
        )

    def std(self, ddof: int = 1) -> Series:
        return self._result(apply("sqrt", self.var(ddof).number()))


def cumulative(series: Series, kind: Literal["sum", "max", "min", "prod"]) -> Series:
    folds = {
        "sum": ta.cumulative_sum,
        "max": ta.cumulative_max,
        "min": ta.cumulative_min,
        "prod": ta.cumulative_product,
    }
    return series.like(folds[kind](series.number()))
