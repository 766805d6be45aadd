"""Stands for `numpy`. An array with one value for each candle is a Series here."""

import builtins
import contextlib
import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from lockstep._freqtrade.frames import cells
from lockstep._freqtrade.frames.frame import DataFrame, across
from lockstep._freqtrade.frames.row_loops import for_each_row
from lockstep._freqtrade.frames.rows import Length, looks_ahead
from lockstep._freqtrade.frames.series import Series, elementwise
from lockstep._freqtrade.frames.short_arrays import ShortArray
from lockstep._tracing import values
from lockstep._tracing.branches import merge
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.values import Unavailable, Value, apply, is_defined, is_number, is_refused

nan = NaN = NAN = math.nan
inf = Inf = math.inf
pi, e = math.pi, math.e
ndarray = Series
floating = number = float
integer = int
bool_ = bool


def float64(value: Any) -> Any:
    return elementwise(lambda cell: cells.converted(cell, float), value)


def int64(value: Any) -> Any:
    return elementwise(lambda cell: cells.converted(cell, int), value)


double, int32, int8 = float64, int64, int64


def seterr(**settings: Any) -> None:
    pass


def errstate(**settings: Any) -> Any:
    return contextlib.nullcontext()


class _Function:
    """A function of numbers that NumPy applies to each row."""

    def __init__(self, function: Callable[..., Any], running: str = "") -> None:
        self._function, self._running = function, running

    def __call__(self, *operands: Any) -> Any:
        return elementwise(lambda *given: self._function(*map(cells.number, given)), *operands)

    def reduce(self, operands: Any, axis: int = 0) -> Any:
        if axis != 0 or not isinstance(operands, list | tuple):
            return Unavailable("reduce() is supported only on a list of columns")
        return functools.reduce(self, operands)

    def accumulate(self, series: Series) -> Any:
        if not self._running:
            return Unavailable("accumulate() is supported only for maximum and minimum")
        # Unlike pandas' cummax(), it stays NaN for ever after the first NaN.
        return getattr(series, self._running)().where(series.isna().cumsum() == 0)


def _true(value: Value) -> Value:
    return Value(cells.is_true(value))


sqrt = _Function(functools.partial(apply, "sqrt"))
exp = _Function(functools.partial(apply, "exp"))
log = _Function(functools.partial(apply, "log"))
log10 = _Function(lambda x: apply("log", x) / math.log(10))
log2 = _Function(lambda x: apply("log", x) / math.log(2))
log1p = _Function(lambda x: apply("log", 1 + x))
tanh = _Function(lambda x: 1 - 2 / (apply("exp", 2 * x) + 1))
arctanh = _Function(lambda x: 0.5 * apply("log", (1 + x) / (1 - x)))
absolute = fabs = abs = _Function(Value.__abs__)
sign = _Function(lambda x: values.select(x > 0, 1, values.select(x < 0, -1, x * 0)))
square = _Function(lambda x: x * x)
floor = _Function(math.floor)
ceil = _Function(math.ceil)
trunc = _Function(math.trunc)
rint = _Function(Value.__round__)
degrees = rad2deg = _Function(lambda x: x * (180 / pi))
radians = deg2rad = _Function(lambda x: x * (pi / 180))
add = _Function(operator.add)
subtract = _Function(operator.sub)
multiply = _Function(operator.mul)
divide = true_divide = _Function(operator.truediv)
power = _Function(operator.pow)
mod = _Function(operator.mod)
negative = _Function(operator.neg)
greater = _Function(operator.gt)
greater_equal = _Function(operator.ge)
less = _Function(operator.lt)
less_equal = _Function(operator.le)
equal = _Function(operator.eq)
not_equal = _Function(operator.ne)
maximum = _Function(cells.maximum, "cummax")
minimum = _Function(cells.minimum, "cummin")
fmax = _Function(cells.skipping_nan(cells.maximum))
fmin = _Function(cells.skipping_nan(cells.minimum))
isnan = _Function(lambda x: ~is_defined(x))
isinf = _Function(lambda x: x.__abs__() == inf)
isfinite = _Function(lambda x: x.__abs__() < inf)
logical_and = _Function(lambda a, b: _true(a) & _true(b))
logical_or = _Function(lambda a, b: _true(a) | _true(b))
logical_xor = _Function(lambda a, b: _true(a) ^ _true(b))
logical_not = _Function(lambda a: ~_true(a))
invert = _Function(cells.inverted)
bitwise_and = _Function(functools.partial(cells.calculate, operator.and_))
bitwise_or = _Function(functools.partial(cells.calculate, operator.or_))


def round(a: Any, decimals: Any = 0) -> Any:
    return elementwise(lambda cell: cells.number(cell).__round__(decimals), a)


around = round


def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return _Function(lambda x, y: ((x - y).__abs__() <= atol + rtol * y.__abs__()) | (x == y))(a, b)


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    return elementwise(cells.clipped, a, a_min, a_max)


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    largest = math.nextafter(inf, 0)

    def replaced(value: Value) -> Value:
        value = values.select(value == inf, largest if posinf is None else posinf, value)
        value = values.select(value == -inf, -largest if neginf is None else neginf, value)
        return values.select(is_defined(value), value, nan)

    return _Function(replaced)(x) if copy else Unavailable("nan_to_num in place is not supported")


def where(condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        return Unavailable("np.where needs its two choices; positions of rows are not supported")
    return elementwise(
        lambda test, yes, no: merge(cells.is_true(test), yes, no), condition, *choices
    )


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = where(condition, choice, default)
    return default


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    length = shape[0] if isinstance(shape, tuple) and len(shape) == 1 else shape
    if not isinstance(length, Length) or length.less:
        return Unavailable("an array must have one value for each candle")
    return array(Series.on(length.rows, fill_value), dtype)


def zeros(shape: Any, dtype: Any = None) -> Any:
    return full(shape, 0.0, dtype)


def ones(shape: Any, dtype: Any = None) -> Any:
    return full(shape, 1.0, dtype)


def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    if is_refused(a):
        return a
    return array(a.like(fill_value), dtype or (bool if cells.is_condition(a._cell) else None))


def zeros_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 0.0, dtype)


def ones_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 1.0, dtype)


empty, empty_like = zeros, zeros_like


def array(data: Any, dtype: Any = None, copy: Any = None) -> Any:
    if isinstance(data, Series):
        return data.to_numpy(dtype)
    if isinstance(data, list | tuple) and builtins.all(map(is_number, data)):
        made = ShortArray(data)
        return made if dtype is None else elementwise(lambda one: cells.converted(one, dtype), made)
    return data if is_refused(data) else Unavailable("an array must have one value for each candle")


asarray = ascontiguousarray = copy = array


def cumsum(a: Any) -> Any:
    return a.cumsum() + a.where(a.isna().cumsum() == 0) * 0


def arange(*ends: Any) -> Any:
    if not builtins.all(isinstance(one, int) for one in ends):
        return Unavailable("np.arange() is supported only for fixed whole numbers")
    return ShortArray(range(*ends))


def _of_short_array(name: str) -> Callable[..., Any]:
    def function(a: Any, *others: Any) -> Any:
        made = array(a)
        return made if is_refused(made) else getattr(made, name)(*others)

    return function


dot, argmax, argmin = map(_of_short_array, ("dot", "argmax", "argmin"))


def interp(x: Any, xp: Any, fp: Any) -> Any:
    def between(value: Value) -> Value:
        result = values.select(value >= xp[-1], fp[-1], nan)
        for (x0, y0), (x1, y1) in reversed(list(itertools.pairwise(zip(xp, fp, strict=True)))):
            result = values.select(value < x1, (y1 - y0) / (x1 - x0) * (value - x0) + y0, result)
        return values.select(value < xp[0], fp[0], result)

    return _Function(between)(x)


def roll(a: Any, shift: Any) -> Any:
    return looks_ahead("np.roll(), which moves the last rows to the start,")


def vectorize(function: Any, otypes: Any = None) -> Any:
    def on_row(*given: Any) -> Any:
        return for_each_row(lambda: call(function, *given))

    return lambda *operands: elementwise(on_row, *operands)


def _reduction(how: str, *, skipna: bool = False, **options: Any) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, **given: Any) -> Any:
        if is_refused(a):
            return a
        if isinstance(a, Series):
            return getattr(a, how)(**(options | given))
        if isinstance(a, DataFrame):
            return a._across(how, axis)
        columns = list(a)
        is_plain = all(map(is_number, columns))
        if how in ("std", "var", "median") or given or not (is_plain or axis == 0):
            return Unavailable(f"np.{how} is not supported on this")
        return elementwise(lambda *parts: across(how, list(parts), skipna=skipna), *columns)

    return reduce


max = amax = _reduction("max")
min = amin = _reduction("min")
mean = average = _reduction("mean")
sum = _reduction("sum")
any = _reduction("any")
median = _reduction("median")
std = _reduction("std", ddof=0)
var = _reduction("var", ddof=0)
nanmax = _reduction("max", skipna=True)
nanmin = _reduction("min", skipna=True)
nanmean = _reduction("mean", skipna=True)
nansum = _reduction("sum", skipna=True)
all_ = _reduction("all")

RENAMED = {"all": all_, "math": math}
"""What the module offers under a name that it needs for something else here."""
