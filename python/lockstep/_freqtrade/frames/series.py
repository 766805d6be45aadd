"""Stands for pandas' Series and for NumPy's arrays: one value for each candle."""

import functools
import math
import operator
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NoReturn, Self

from lockstep._freqtrade.frames import cells, entry_rows, row_loops
from lockstep._freqtrade.frames import rows as row_rules
from lockstep._freqtrade.frames.accessors import Dates, Groups, Texts, ascending
from lockstep._freqtrade.frames.rows import (
    NAN,
    Ahead,
    Length,
    RowNumber,
    Rows,
    candles_ago,
    changes_in_time,
    common_rows,
    looks_ahead,
)
from lockstep._freqtrade.notes import note
from lockstep._tracing import candles, graph
from lockstep._tracing.branches import UNSET, Either, identity_of, merge, touch
from lockstep._tracing.graph import Node
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.language.keys import Changes, lookup, substituted
from lockstep._tracing.language.operations import contains
from lockstep._tracing.moments import Duration, Moment, traced_time
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import (
    Number,
    Unavailable,
    Value,
    is_number,
    is_refused,
    node_of,
    plain,
)


def _windows() -> Any:
    from lockstep._freqtrade.libraries import windows

    return windows


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    """Applies a function of cells to Series, DataFrames and single values, as NumPy broadcasts."""
    for operand in operands:
        if hasattr(type(operand), "_each_column"):
            return operand._each_column(function, operands)
    for operand in operands:
        if isinstance(operand, list | tuple):
            return Unavailable(
                "a list cannot be paired with the candles, whose number is not fixed"
            )
    series = [operand for operand in operands if isinstance(operand, Series)]
    given = [one._cell if isinstance(one, Series) else one for one in operands]
    if series and any(isinstance(one, Ahead) for one in given):
        result: Any = Ahead.calculated(function, given, series[0].rows.clock)
    else:
        result = function(*given)
    if not series:
        return plain(result) if isinstance(result, Value) else result
    rows = common_rows(one.rows for one in series)
    if isinstance(rows, Unavailable):
        return series[0].like(rows)
    if any(changes_in_time(one) for one in operands):
        return series[0].like(
            Unavailable("a column cannot be combined with a value of this moment")
        )
    return Series.on(rows, result, series[0].name)


class Series(row_loops.Loopable):
    __array_ufunc__ = None
    ndim = 1

    def __init__(
        self,
        data: Any = NAN,
        index: Any = None,
        dtype: Any = None,
        name: Any = None,
        copy: Any = None,
    ) -> None:
        if not isinstance(data, Series) and not isinstance(index, Series):
            if is_refused(data):
                graph.check(data.node)
            raise Refusal("a Series needs one value for each candle; give it index=dataframe.index")
        made = data if index is None else elementwise(lambda own, _: own, data, index)
        if is_refused(made):
            graph.check(made.node)
        self.rows: Rows = made.rows
        self._cell: Any = NAN if data is None else made._cell
        if dtype is not None:
            self._cell = cells.converted(self._cell, dtype)
        self.name = made.name if name is None else name

    @classmethod
    def on(cls, rows: Rows, cell: Any, name: Any = None) -> Self:
        made = cls.__new__(cls)
        made.rows, made._cell, made.name = rows, cell, name
        return made

    def like(self, value: Any) -> "Series":
        """Another Series on the same rows."""
        return Series.on(self.rows, value, self.name)

    def number(self) -> Value:
        """The value that an indicator is fed."""
        if self.rows.mask is not graph.TRUE or self.rows.tail is not None:
            return Unavailable("earlier rows cannot be used once rows have been filtered out")
        return Value(graph.pinned(graph.as_real(cells.number(self._cell).node), self.rows.clock))

    def _map(self, function: Callable[..., Any], *others: Any) -> "Series":
        result = elementwise(function, self, *others)
        return result if isinstance(result, Series) else self.like(result)

    def _changed(self, result: "Series", inplace: bool) -> "Series":
        if not inplace:
            return result
        if "_is_column" in vars(self):
            note("changes a copy of a column, so as in pandas 3 the dataframe stays as it was")
        touch(vars(self))
        self._cell = result._cell
        return self

    def _identity(self) -> Hashable:
        return (
            self.rows,
            identity_of(self._cell),
            id(self) if is_number(self._cell) and not isinstance(self._cell, Value) else 0,
        )

    def _merged(self, condition: Node, other: "Series") -> "Series | None":
        return (
            self.like(merge(condition, self._cell, other._cell))
            if self.rows == other.rows
            else None
        )

    def _substituted(self, changes: Changes) -> "Series":
        return self.like(substituted(self._cell, changes))

    def _length(self) -> Any:
        return self.rows.length()

    def _as_loop(self) -> row_loops.RowLoop:
        return row_loops.RowLoop(self.rows, 0, self.__getitem__)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("rows", "name"):
            raise AttributeError(name)
        if name in ("crossed", "crossed_above", "crossed_below"):
            # Importing qtpylib adds these to pandas.
            from lockstep._freqtrade.libraries import qtpylib

            return functools.partial(getattr(qtpylib, name), self)
        return Unavailable(f"Series.{name} is not supported")

    def __bool__(self) -> NoReturn:
        raise ValueError("a whole Series is neither true nor false; use & and | for its rows")

    def __repr__(self) -> str:
        return f"<Series {self.name}>"

    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> "Series":
        if is_number(self._cell) and cells.number(self._cell).node.is_bool:
            return ~self
        return self._map(lambda cell: -cells.traced(cell))

    def __pos__(self) -> Self:
        return self

    def __invert__(self) -> "Series":
        return self._map(cells.inverted)

    def __abs__(self) -> "Series":
        return self._map(lambda cell: abs(cells.traced(cell)))

    abs = __abs__

    def __floor__(self) -> "Series":
        return self._map(lambda cell: math.floor(cells.number(cell)))

    def __round__(self, decimals: Number = 0) -> "Series":
        return self._map(lambda cell: cells.number(cell).__round__(decimals))

    round = __round__

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, RowNumber):
            return row_loops.read(vars(self), "_cell", self._cell, self.rows, key)
        if row_loops.is_written(vars(self), "_cell"):
            return Unavailable(row_loops.ONLY_ROWS)
        if isinstance(key, Series | slice):
            rows = select_rows(self.rows, key)
            return (
                self.like(rows)
                if isinstance(rows, Unavailable)
                else Series.on(rows, self._cell, self.name)
            )
        if isinstance(key, Moment):
            return looks_ahead("taking a row by its time, from a table of the whole history,")
        if vars(self).get("_is_column") == "by label" and isinstance(key, int) and key < 0:
            return Unavailable(f"pandas takes {key} for a label and fails; write .iloc[{key}]")
        return row_rules.cell(self._cell, self.rows, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, RowNumber) and "_is_column" not in vars(self):
            row_loops.write(vars(self), "_cell", key, value)
        elif isinstance(key, RowNumber):
            raise Refusal(
                "this assigns to a copy of a column, which since pandas 3 has no effect; write "
                "dataframe.at[i, 'name'] = ..."
            )
        else:
            self._changed(self.like(assigned(self._cell, self.rows, key, value)), True)

    @property
    def loc(self) -> Self:
        return self

    @property
    def iloc(self) -> Self:
        if "_is_column" not in vars(self):
            return self
        view = self.on(self.rows, self._cell, self.name)
        vars(view)["_is_column"] = "by position"
        return view

    at, iat = loc, iloc

    def copy(self, deep: bool = True) -> "Series":
        return self.like(self._cell)

    def __deepcopy__(self, memo: object) -> "Series":
        return self.copy()

    @property
    def values(self) -> "Series":
        return self.copy()

    def to_numpy(self, dtype: Any = None, copy: bool = False) -> "Series":
        return self.copy() if dtype is None else self.astype(dtype)

    def tolist(self) -> "Series":
        return self.copy()

    to_list = flatten = ravel = tolist

    def infer_objects(self, copy: Any = None) -> "Series":
        return self.copy()

    def reset_index(self, drop: bool = False) -> Any:
        is_whole = self.rows.mask is graph.TRUE
        return self.copy() if drop and is_whole else Unavailable("this renumbers the rows")

    def rename(self, name: Any) -> "Series":
        return Series.on(self.rows, self._cell, name)

    def to_frame(self, name: Any = None) -> Any:
        from lockstep._freqtrade.frames.frame import DataFrame

        return DataFrame({name or self.name or 0: self})

    def squeeze(self) -> Any:
        return self.iloc[-1] if self.rows.is_single else self

    item = squeeze

    @property
    def index(self) -> "Series":
        return Index.on(self.rows, Unavailable("a row's number depends on where the data begins"))

    @property
    def size(self) -> Any:
        return self._length()

    @property
    def shape(self) -> tuple[Any]:
        return (self._length(),)

    @property
    def empty(self) -> Any:
        return self._length() == 0

    def tail(self, n: int = 5) -> Any:
        return self[-n:]

    @property
    def dt(self) -> Dates:
        return Dates(self)

    @property
    def str(self) -> Texts:
        return Texts(self)

    def astype(self, dtype: Any, copy: Any = None) -> "Series":
        return self._map(lambda cell: cells.converted(cell, dtype))

    def isna(self) -> "Series":
        return self._map(cells.is_missing)

    def notna(self) -> "Series":
        return ~self.isna()

    isnull, notnull = isna, notna

    def isin(self, values: Any) -> "Series":
        return self._map(lambda cell: contains(list(values), cell))

    def between(self, left: Any, right: Any, inclusive: Any = "both") -> "Series":
        inclusive = {True: "both", False: "neither"}.get(inclusive, inclusive)
        above = operator.ge if inclusive in ("both", "left") else operator.gt
        below = operator.le if inclusive in ("both", "right") else operator.lt
        both: Series = above(self, left) & below(self, right)
        return both

    def clip(self, lower: Any = None, upper: Any = None, inplace: bool = False) -> Any:
        return self._changed(
            self._map(cells.clipped, self._aligned(lower), self._aligned(upper)), inplace
        )

    def where(self, cond: Any, other: Any = NAN, inplace: bool = False) -> Any:
        return self._chosen(lambda own, keep, its: merge(keep, own, its), cond, other, inplace)

    def mask(self, cond: Any, other: Any = NAN, inplace: bool = False) -> Any:
        return self._chosen(lambda own, drop, its: merge(drop, its, own), cond, other, inplace)

    def _chosen(self, choose: Callable[..., Any], cond: Any, other: Any, inplace: bool) -> Any:
        cond, other = (
            call(one, self) if callable(one) and not isinstance(one, Value | Either) else one
            for one in (cond, other)
        )
        if isinstance(cond, Series) and cond.rows.mask is not self.rows.mask:
            cond = Unavailable("this condition is on other rows than the column")
        result = self._map(
            lambda own, test, its: choose(own, cells.mask(test), its), cond, self._aligned(other)
        )
        return self._changed(result, inplace)

    def _aligned(self, other: Any) -> Any:
        """A Series with NaN in those of these rows that were filtered out of it."""
        return self.like(cell_for(self.rows, other)) if isinstance(other, Series) else other

    def fillna(
        self, value: Any = None, method: Any = None, inplace: bool = False, limit: Any = None
    ) -> Any:
        if method is not None:
            fill = self.ffill if method in ("ffill", "pad") else self.bfill
            return fill(inplace=inplace, limit=limit)
        if limit is not None:
            return self._changed(
                self.like(Unavailable("fillna() with a limit is not supported")), inplace
            )
        return self._changed(self._map(cells.filled, self._aligned(value)), inplace)

    def combine(self, other: Any, func: Any) -> "Series":
        def combined(*given: Any) -> Any:
            return row_loops.for_each_row(lambda: call(func, *map(cells.traced, given)))

        return self._map(combined, other)

    def combine_first(self, other: "Series") -> Any:
        if self.rows.mask is graph.TRUE:
            return self.fillna(other)
        if other.rows.mask is graph.TRUE:
            return other._aligned(self).fillna(other)
        return self.like(Unavailable("two sets of filtered rows cannot be combined"))

    def ffill(self, inplace: bool = False, limit: Any = None) -> Any:
        if is_refused(whole := self.like(0).number()):
            return self._changed(self.like(whole), inplace)
        if limit is not None:
            is_near = self.notna().rolling(limit + 1, 1).max() > 0
            return self._changed(self.ffill().where(is_near), inplace)

        def last_defined(node: Node) -> Node:
            if node.is_bool or node.op == "constant":
                return node
            return graph.latch(is_there, node, self.rows.clock)

        is_there = graph.negation(cells.is_missing(self._cell).node)
        if is_there is graph.TRUE:
            return self._changed(self.copy(), inplace)
        if is_number(self._cell) or isinstance(self._cell, Moment | Duration):
            return self._changed(self.like(row_rules.map_nodes(self._cell, last_defined)), inplace)
        kept = row_rules.map_nodes(
            self._cell,
            lambda node: (
                graph.as_bool(graph.latch(is_there, node, self.rows.clock))
                if node.is_bool
                else last_defined(node)
            ),
        )
        has_begun = graph.as_bool(graph.latch(is_there, graph.TRUE, self.rows.clock))
        return self._changed(self.like(merge(has_begun, kept, NAN)), inplace)

    pad = ffill

    def bfill(self, inplace: bool = False, **options: Any) -> Any:
        return self._changed(self.like(looks_ahead("filling a row from a later one")), inplace)

    def interpolate(self, *args: Any, inplace: bool = False, **options: Any) -> Any:
        return self._changed(self.like(looks_ahead("interpolating between two rows")), inplace)

    def replace(self, to_replace: Any, value: Any = None, inplace: bool = False) -> Any:
        if isinstance(to_replace, Mapping) and value is not None:
            raise ValueError("replace() takes either a dict or a value")
        if isinstance(to_replace, Mapping):
            pairs = list(to_replace.items())
        else:
            olds = to_replace if isinstance(to_replace, list | tuple) else [to_replace]
            news = value if isinstance(value, list | tuple) else [value] * len(olds)
            pairs = list(zip(olds, news, strict=True))
        result = self._cell
        for old, new in reversed(pairs):
            is_nan = old is None or (isinstance(old, float) and math.isnan(old))
            result = merge(cells.mask((self.isna() if is_nan else self == old)._cell), new, result)
        return self._changed(self.like(result), inplace)

    def apply(self, func: Any, args: tuple[Any, ...] = (), **kwargs: Any) -> "Series":
        cell = cells.traced(self._cell)
        return self.like(
            row_loops.for_each_row(lambda: call(func, cell, *args, **kwargs), self.rows)
        )

    def map(self, arg: Any) -> "Series":
        return (
            self.like(cells.or_nan(lookup(arg, cells.traced(self._cell))))
            if isinstance(arg, dict)
            else self.apply(arg)
        )

    def shift(self, periods: Any = 1, fill_value: Any = None) -> "Series":
        if is_refused(whole := self.like(0).number()):
            return self.like(whole)
        shifted = row_rules.shifted(self._cell, self.rows.clock, periods)
        if fill_value is None:
            return self.like(shifted)
        has_row = cells.mask(candles_ago(True, self.rows.clock, periods))
        result = self.like(merge(has_row, shifted, fill_value))
        stays_bool = cells.is_condition(self._cell) and isinstance(fill_value, bool)
        return result.astype(bool) if stays_bool else result

    def diff(self, periods: Any = 1) -> "Series":
        if is_number(self._cell) and cells.number(self._cell).node.is_bool:
            return self._map(
                lambda now, before: abs(cells.number(now) - before), self.shift(periods)
            )
        return self._map(functools.partial(cells.calculate, operator.sub), self.shift(periods))

    def pct_change(self, periods: Any = 1, fill_method: None = None) -> "Series":
        if fill_method is not None:
            return self.ffill().pct_change(periods)
        return self._map(lambda now, before: cells.number(now) / before - 1, self.shift(periods))

    def rolling(
        self, window: Any, min_periods: Any = None, center: bool = False, **others: Any
    ) -> Any:
        given = [name for name, value in others.items() if value is not None]
        if given or not is_number(window):
            return Unavailable(
                f"rolling() with {given[0] if given else 'such a window'} is not supported"
            )
        return _windows().Rolling(self, window, min_periods, center)

    def ewm(self, *args: Any, ignore_na: bool = False, **kwargs: Any) -> Any:
        if ignore_na:
            return Unavailable("ewm() with ignore_na is not supported")
        return _windows().Ewm(self, *args, **kwargs)

    def expanding(self, min_periods: Any = 1) -> Any:
        return _windows().Expanding(self, min_periods)

    def cumsum(self) -> Any:
        total = _windows().cumulative(self, "sum")
        if isinstance(total, Series) and not is_refused(Value(cells.mask(self._cell))):
            ascending.add(cells.number(total._cell).node)
        return total

    def cummax(self) -> Any:
        return _windows().cumulative(self, "max")

    def cummin(self) -> Any:
        return _windows().cumulative(self, "min")

    def cumprod(self) -> Any:
        return _windows().cumulative(self, "prod")

    def groupby(self, by: Any) -> Any:
        return Groups.of(self, by)

    def _reduced(self, how: Any, *args: Any, **kwargs: Any) -> Any:
        if not self.rows.ends_now:
            return looks_ahead(f"a whole column's {how}()")
        if self.rows.span is not None and how in ("max", "min"):
            return self.rows.span.extreme(how, cells.number(self._cell))
        if self.rows.tail is None or self.rows.mask is not graph.TRUE:
            return Unavailable(f"{how}() needs a fixed number of rows; take them with tail(n)")
        whole = Series.on(Rows(self.rows.clock), self._cell)
        if how in ("any", "all"):
            flags = whole.astype(bool).astype(float).rolling(self.rows.tail, 1)
            result = (flags.max() if how == "any" else flags.min()) > 0
        else:
            least = 0 if how == "sum" else 1
            result = getattr(whole.rolling(self.rows.tail, least), how)(*args, **kwargs)
        return (
            result
            if is_refused(result)
            else candles_ago(result._cell, self.rows.clock, self.rows.skipped)
        )


class Index(Series):
    """The rows' labels, which can be passed on or looped over."""

    def _as_loop(self) -> row_loops.RowLoop:
        return row_loops.RowLoop(self.rows, 0, lambda row: row)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, RowNumber):
            return key
        if isinstance(key, int) and key < 0 and self.rows == Rows(self.rows.clock):
            return Length(self.rows) + key
        if (
            isinstance(key, slice)
            and isinstance(key.start, int)
            and key.start >= 0
            and key.stop is None
            and key.step is None
        ):
            return row_loops.RowLoop(self.rows, key.start, lambda row: row)
        return super().__getitem__(key)


class WrittenColumn(Series):
    """A column, inside the loop that writes it. Only its single rows are known there."""

    _read: Callable[[RowNumber], Any]

    @staticmethod
    def of(rows: Rows, read: Callable[[RowNumber], Any]) -> Series:
        made = WrittenColumn.on(rows, Unavailable(row_loops.ONLY_ROWS))
        vars(made).update(_read=read, _is_column=True)
        return made

    def __getitem__(self, key: Any) -> Any:
        return self._read(key) if isinstance(key, RowNumber) else self._cell

    @property
    def iloc(self) -> Self:
        return self

    loc = iat = at = values = iloc


_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)


def _is_search_by_date(dates: Series, time: Any) -> bool:
    return (
        isinstance(time, Moment)
        and isinstance(dates._cell, Moment)
        and dates._cell.millis.node is candles.time_on(dates.rows.clock)
        and dates.rows.ends_now
        and changes_in_time(time)
    )


def _add_operators() -> None:
    def forward(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
        def method(self: Series, other: Any, fill_value: Any = None) -> Any:
            if fill_value is not None:
                neither = self.isna() & elementwise(cells.is_missing, other)
                filled = elementwise(cells.filled, other, fill_value)
                return method(self.fillna(fill_value), filled).mask(neither)
            if function in _COMPARISONS and _is_search_by_date(self, other):
                return self.like(entry_rows.compare_dates(function, self.rows.clock, other.millis))
            is_union = function in (operator.or_, operator.xor) and isinstance(other, Series)
            if is_union and other.rows.mask is not self.rows.mask:
                return self.like(Unavailable("| cannot join conditions on different rows"))
            return elementwise(functools.partial(cells.calculate, function), self, other)

        return method

    def reflected(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
        return lambda self, other: elementwise(
            functools.partial(cells.calculate, function), other, self
        )

    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"):
        function = getattr(operator, f"__{name}__")
        for prefix, method in (("", forward(function)), ("r", reflected(function))):
            setattr(Series, f"__{prefix}{name}__", method)
            setattr(Series, f"{prefix}{name}", method)
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        setattr(Series, f"__{name}__", forward(getattr(operator, name)))
        setattr(Series, name, forward(getattr(operator, name)))
    for alias, name in (
        ("div", "truediv"),
        ("divide", "truediv"),
        ("rdiv", "rtruediv"),
        ("multiply", "mul"),
        ("subtract", "sub"),
    ):
        setattr(Series, alias, getattr(Series, name))
    for name in (
        "min",
        "max",
        "mean",
        "median",
        "std",
        "var",
        "sum",
        "quantile",
        "any",
        "all",
        "count",
    ):
        setattr(Series, name, functools.partialmethod(Series._reduced, name))
    for name in (
        "rank",
        "nlargest",
        "nsmallest",
        "idxmax",
        "idxmin",
        "argmax",
        "argmin",
        "sort_values",
    ):
        setattr(
            Series,
            name,
            lambda self, *args, name=name, **kwargs: (
                Unavailable(f"Series.{name} is not supported")
                if self.rows.ends_now
                else looks_ahead(f"a whole column's {name}()")
            ),
        )


_add_operators()


def select_rows(rows: Rows, key: Any) -> Rows | Unavailable:
    if isinstance(key, slice):
        return rows.sliced(key)
    if is_refused(key):
        return Unavailable(key.node)
    if isinstance(key, tuple | list) and not key:
        return rows._replace(mask=graph.FALSE)
    if not isinstance(key, Series):
        if is_number(key) and cells.number(key).node.is_bool:
            raise Refusal(
                "this selects rows by a single True or False, which pandas takes for a label"
            )
        return Unavailable("rows can be selected only by a condition")
    common = common_rows([rows, key.rows])
    if isinstance(common, Unavailable) or isinstance(key, Index):
        return common
    mask = graph.both(common.mask, cells.mask(key._cell))
    return Unavailable(mask) if mask.op == "refused" else common._replace(mask=mask)


def cell_for(rows: Rows, value: Any) -> Any:
    """What a cell of these rows gets when a Series or a single value is assigned to it."""
    if isinstance(value, list | tuple | dict) or hasattr(type(value), "_each_column"):
        return Unavailable(f"a {type(value).__name__} cannot be assigned to one column")
    if isinstance(value, Length) or changes_in_time(value):
        if rows.ends_now:
            return Unavailable("a value of this moment cannot be given to earlier rows")
        return looks_ahead("giving all rows one value")
    if not isinstance(value, Series):
        return traced_time(value)
    common = common_rows([rows, value.rows])
    if isinstance(common, Unavailable):
        return value._cell if is_refused(value._cell) else common
    return value._cell if value.rows.mask is rows.mask else merge(value.rows.mask, value._cell, NAN)


def assigned(cell: Any, rows: Rows, key: Any, value: Any) -> Any:
    """A cell after `series[key] = value`."""
    before = NAN if cell is UNSET else cells.or_nan(cell)
    is_first_rows = (
        isinstance(key, slice) and not key.start and is_number(key.stop) and key.step is None
    )
    if isinstance(key, Length) or (is_number(key) and node_of(key).constant == -1):
        return Unavailable("the last row is another one on each candle, so it cannot be set")
    if isinstance(key, int) and key >= 0 and not isinstance(key, bool):
        return merge(
            (Value(graph.count(rows.clock)) == key + 1).node, cell_for(rows, value), before
        )
    if is_first_rows and not rows.ends_now and key.stop >= 0:
        return merge(
            (Value(graph.count(rows.clock)) <= key.stop).node, cell_for(rows, value), before
        )
    chosen = select_rows(rows, key)
    if isinstance(chosen, Unavailable):
        return chosen
    if chosen.tail != rows.tail:
        return Unavailable("a slice of the rows cannot be assigned to")
    return merge(chosen.mask, cell_for(chosen, value), before)
