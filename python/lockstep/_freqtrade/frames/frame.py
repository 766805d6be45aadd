"""Stands for pandas' DataFrame: named columns on the same rows."""

import functools
import operator
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn, Self

from lockstep._freqtrade.frames import cells, row_loops
from lockstep._freqtrade.frames.indexing import FrameGroups, Indexer, Row
from lockstep._freqtrade.frames.rows import NAN, RowNumber, Rows, looks_ahead
from lockstep._freqtrade.frames.series import (
    Index,
    Series,
    WrittenColumn,
    cell_for,
    elementwise,
    select_rows,
)
from lockstep._tracing import graph
from lockstep._tracing.branches import UNSET, Either, distribute, map_cases, touch, without_unset
from lockstep._tracing.graph import Node
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.language.keys import lookup
from lockstep._tracing.moments import Moment
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.text import Text, with_holes
from lockstep._tracing.values import Unavailable, Value, is_refused, select


class Columns(list[Any]):
    """`frame.columns`."""

    def _as_mapping(self) -> dict[Any, Any]:
        return self.of  # type: ignore[attr-defined,no-any-return]

    def tolist(self) -> list[Any]:
        return list(self)

    to_list = tolist

    @property
    def values(self) -> Self:
        return self

    def intersection(self, others: Any) -> list[Any]:
        return [name for name in self if isinstance(name, str) and name in others]

    def difference(self, others: Any) -> list[Any]:
        return [name for name in self if not isinstance(name, str) or name not in others]


def _names(key: Any) -> list[Any]:
    return [with_holes(name) for name in (key if isinstance(key, list) else [key])]


class DataFrame:
    __array_ufunc__ = None
    _rows: Rows | None
    _cells: dict[Any, Any]

    def __init__(
        self,
        data: Any = None,
        index: Any = None,
        columns: Any = None,
        dtype: Any = None,
        copy: Any = None,
    ) -> None:
        vars(self).update(_rows=index.rows if isinstance(index, Series) else None, _cells={})
        if is_refused(data):
            graph.check(data.node)
        if isinstance(data, Series):
            data = {data.name if columns is None else columns[0]: data}
        elif isinstance(data, DataFrame):
            data = {name: data[name] for name in (data._cells if columns is None else columns)}
        elif not isinstance(data, Mapping):
            if isinstance(data, list | tuple):
                raise Refusal("a DataFrame must be made of Series, with one row for each candle")
            data = dict.fromkeys(columns or (), NAN if data is None else data)
        # Were the first column to set them, a frame made under a condition would have none
        # elsewhere.
        rows = (one.rows for one in (index, *data.values()) if isinstance(one, Series))
        vars(self)["_rows"] = next(rows, None)
        for name, value in data.items():
            self[0 if name is None else name] = value

    @staticmethod
    def on(rows: Rows, columns: Mapping[Any, Any]) -> "DataFrame":
        """A frame of these cells."""
        made = DataFrame()
        vars(made).update(_rows=rows, _cells=dict(columns))
        return made

    @property
    def rows(self) -> Rows:
        if self._rows is None:
            raise Refusal("this DataFrame has no rows; give it index=dataframe.index")
        return self._rows

    def _as_mapping(self) -> dict[Any, Any]:
        return self._cells

    def _length(self) -> Any:
        return 0 if self._rows is None else self._rows.length()

    def _each_column(self, function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
        if any(isinstance(one, Series) for one in operands):
            return Unavailable("a DataFrame cannot be combined with a Series")
        return self._with(
            lambda name: elementwise(
                function,
                *(one._whole(name) if isinstance(one, DataFrame) else one for one in operands),
            )
        )

    def _whole(self, name: Any) -> Series:
        return Series.on(self.rows, cells.or_nan(self._cells.get(name, NAN)), name)

    def _with(self, column: Callable[[Any], Any], inplace: bool = False) -> Any:
        return self._result(
            {name: cell_for(self.rows, column(name)) for name in self._cells}, inplace
        )

    def _result(self, columns: dict[Any, Any], inplace: bool) -> Any:
        if not inplace:
            return DataFrame.on(self.rows, columns)
        touch(self._cells)
        self._cells.clear()
        self._cells.update(columns)
        return self

    def _cell(self, name: Any) -> Any:
        if name in vars(self).get("_repeated", ()):
            return Unavailable(f"concat() has left two columns with the name {_shown(name)}")
        return without_unset(lookup(self._cells, with_holes(name)), lambda: KeyError(_shown(name)))

    def __getitem__(self, key: Any) -> Any:
        if is_refused(key):
            return Unavailable(key.node)
        if isinstance(key, Series | slice):
            return self._on_rows(key)
        if isinstance(key, list):
            return DataFrame.on(self.rows, {name: self[name]._cell for name in _names(key)})
        if row_loops.is_written(self._cells, key):
            return WrittenColumn.of(self.rows, lambda row: Row(self, row)[key])
        column = Series.on(self.rows, self._cell(key), key)
        vars(column)["_is_column"] = "by label"
        return column

    def _on_rows(self, key: Any) -> Any:
        rows = select_rows(self.rows, key)
        return rows if isinstance(rows, Unavailable) else DataFrame.on(rows, self._whole_cells())

    def _whole_cells(self) -> dict[Any, Any]:
        unknown = Unavailable(row_loops.ONLY_ROWS)
        return {
            name: unknown if row_loops.is_written(self._cells, name) else cell
            for name, cell in self._cells.items()
        }

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._rows is None and isinstance(value, Series):
            touch(vars(self))
            vars(self)["_rows"] = value.rows
        for name, part in self._paired(key, value):
            self._store(name, cell_for(self._rows, part) if self._rows else part)

    def _paired(self, key: Any, value: Any) -> list[tuple[Any, Any]]:
        if isinstance(key, Series | slice | tuple) or is_refused(key):
            raise Refusal("only columns can be assigned in this way; use .loc[condition, column]")
        names = _names(key)
        if isinstance(value, DataFrame):
            value = [value._whole(name) for name in value._cells]
        elif not isinstance(key, list) or not isinstance(value, list | tuple):
            value = [value] * len(names)
        return list(zip(names, value, strict=True))

    def _store(self, name: Any, cell: Any) -> None:
        def store(one: Any) -> None:
            touch(self._cells)
            self._cells[one] = cell

        distribute(store, name)

    def __delitem__(self, key: Any) -> None:
        self.drop(columns=key, inplace=True)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._cells:
            return self[name]
        return Unavailable(f"there is no column {name}, and DataFrame.{name} is not supported")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "columns":
            self._result(dict(zip(_names(list(value)), self._cells.values(), strict=True)), True)
        elif name in self._cells:
            self[name] = value
        elif name != "index" or not isinstance(value, Index) or value.rows != self.rows:
            raise Refusal(f"a DataFrame's {name} cannot be assigned")

    def __bool__(self) -> NoReturn:
        raise ValueError("a whole DataFrame is neither true nor false; use .empty")

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._cells))

    def __contains__(self, name: object) -> bool:
        return bool(map_cases(lookup(self._cells, name), lambda case: case is not UNSET))

    def __repr__(self) -> str:
        return "<DataFrame>"

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy()

    __hash__ = None  # type: ignore[assignment]

    @property
    def columns(self) -> Columns:
        names = Columns(self._cells)
        vars(names)["of"] = self._cells
        return names

    def keys(self) -> Columns:
        return self.columns

    def items(self) -> list[tuple[Any, Series]]:
        return [(name, self[name]) for name in self._cells]

    def get(self, key: Any, default: Any = None) -> Any:
        found = lookup(self._cells, key)
        return map_cases(
            found, lambda case: default if case is UNSET else Series.on(self.rows, case, key)
        )

    @property
    def index(self) -> Series:
        return Series.on(self.rows, NAN).index

    @property
    def empty(self) -> Any:
        return self._length() == 0

    @property
    def shape(self) -> tuple[Any, int]:
        return self._length(), len(self._cells)

    @property
    def loc(self) -> Indexer:
        return Indexer(self, by_label=True)

    at = loc

    @property
    def iloc(self) -> Indexer:
        return Indexer(self, by_label=False)

    iat = iloc

    def copy(self, deep: bool = True) -> Any:
        return DataFrame() if self._rows is None else DataFrame.on(self.rows, self._whole_cells())

    def infer_objects(self, copy: Any = None) -> Any:
        return self.copy()

    def tail(self, n: int = 5) -> Any:
        last = self[-n:]
        is_whole = self.rows == Rows(self.rows.clock)
        return _LastRow(last.node, self.index) if is_whole and n == 1 else last

    def replace(self, to_replace: Any, value: Any = None, inplace: bool = False) -> Any:
        is_by_column = isinstance(to_replace, Mapping) and (
            value is not None or any(isinstance(one, Mapping) for one in to_replace.values())
        )

        def replaced(name: Any) -> Any:
            if not is_by_column:
                return self._whole(name).replace(to_replace, value)
            return self._whole(name).replace(to_replace.get(name, []), value)

        return self._with(replaced, inplace)

    def squeeze(self) -> Any:
        if self.rows.is_single:
            return Row(self, -1)
        return self[next(iter(self._cells))] if len(self._cells) == 1 else self

    def assign(self, **columns: Any) -> Any:
        made = self.copy()
        for name, value in columns.items():
            made[name] = (
                call(value, made)
                if callable(value) and not isinstance(value, Value | Either)
                else value
            )
        return made

    def join(self, other: Any) -> Any:
        if is_refused(other):
            return other
        made = self.copy()
        for name, column in DataFrame(other).items():
            if name in made:
                raise ValueError(f"both sides of join() have the column {_shown(name)}")
            made[name] = column
        return made

    def insert(self, loc: int, column: Any, value: Any) -> None:
        self[column] = value

    def pop(self, name: Any) -> Any:
        column = self[name]
        del self[name]
        return column

    def drop(
        self,
        labels: Any = None,
        axis: Any = 0,
        columns: Any = None,
        inplace: bool = False,
        errors: str = "raise",
    ) -> Any:
        if columns is None and axis not in (1, "columns"):
            return Unavailable("rows cannot be dropped")
        given = labels if columns is None else columns
        kept = dict(self._cells)
        for name in _names(list(given) if isinstance(given, tuple | set) else given):
            if kept.pop(name, UNSET) is UNSET and errors == "raise":
                raise KeyError(_shown(name))
        return self._result(kept, inplace)

    def rename(
        self, mapper: Any = None, *, columns: Any = None, axis: Any = 0, inplace: bool = False
    ) -> Any:
        if columns is None and axis not in (1, "columns"):
            return Unavailable("rows cannot be renamed")
        change = mapper if columns is None else columns

        def renamed(name: Any) -> Any:
            return (
                change.get(name, name)
                if isinstance(change, Mapping)
                else with_holes(call(change, name))
            )

        return self._result({renamed(name): cell for name, cell in self._cells.items()}, inplace)

    def add_suffix(self, suffix: str) -> Any:
        return self.rename(columns=lambda name: f"{name}{suffix}")

    def add_prefix(self, prefix: str) -> Any:
        return self.rename(columns=lambda name: f"{prefix}{name}")

    def set_index(self, keys: Any, drop: bool = True, inplace: bool = False) -> Any:
        """Rows are paired by their candle here, whatever their labels, so the
        dates change nothing.
        """
        if not isinstance(keys._cell if isinstance(keys, Series) else self._cell(keys), Moment):
            return Unavailable("only the date can be the index")
        return self._result(dict(self._cells), inplace)

    def reset_index(self, drop: bool = False, inplace: bool = False) -> Any:
        if self.rows.mask is not graph.TRUE:
            return Unavailable("filtered rows cannot be renumbered")
        return self._result(dict(self._cells), inplace)

    def sort_index(self, inplace: bool = False) -> Any:
        return self._result(dict(self._cells), inplace)

    def sort_values(self, by: Any, inplace: bool = False, ascending: bool = True) -> Any:
        if not ascending:
            return looks_ahead("putting later rows first")
        return self.set_index(by, inplace=inplace)

    def fillna(self, value: Any = None, method: Any = None, inplace: bool = False) -> Any:
        def filled(name: Any) -> Any:
            if isinstance(value, Mapping):
                return self._whole(name).fillna(value[name]) if name in value else self._whole(name)
            is_date = isinstance(self._cells[name], Moment)
            return self._whole(name) if is_date else self._whole(name).fillna(value, method)

        return self._with(filled, inplace)

    def astype(self, dtype: Any) -> Any:
        kinds = dtype if isinstance(dtype, Mapping) else dict.fromkeys(self._cells, dtype)
        return self._with(lambda name: self._whole(name).astype(kinds.get(name, object)))

    def apply(self, func: Any, axis: Any = 0, args: tuple[Any, ...] = (), **kwargs: Any) -> Any:
        if axis in (1, "columns"):
            cell = row_loops.for_each_row(
                lambda: call(func, Row(self, RowNumber(self.rows)), *args, **kwargs), self.rows
            )
            return Series.on(self.rows, cell)
        return self._with(lambda name: call(func, self._whole(name), *args, **kwargs))

    def iterrows(self) -> row_loops.RowLoop:
        # Each row is a copy of how the frame was before the loop.
        before = self.copy()
        return row_loops.RowLoop(self.rows, 0, lambda row: (row, Row(before, row)))

    def itertuples(self, index: bool = True, name: str = "") -> row_loops.RowLoop:
        before = self.copy()
        return row_loops.RowLoop(self.rows, 0, lambda row: Row(before, row))

    def groupby(self, by: Any) -> Any:
        key = by if isinstance(by, Series) or not isinstance(by, str) else self[by]
        return FrameGroups(self, key)

    def resample(self, *args: Any, **kwargs: Any) -> Any:
        return _Resampled(
            "DataFrame.resample is not supported; use resample_to_interval or an "
            "informative timeframe"
        )

    def _across(self, how: str, axis: Any = 0, skipna: bool = True) -> Any:
        if axis not in (1, "columns"):
            if self.rows.ends_now:
                return Unavailable(f"{how}() can be taken of only one column at a time")
            return looks_ahead(f"a whole column's {how}()")
        values = [cells.or_nan(cell) for cell in self._cells.values()]
        return Series.on(self.rows, across(how, values, skipna=skipna))


def across(how: str, values: list[Any], *, skipna: bool) -> Any:
    """Reduces some cells to one."""
    numbers = [Value(graph.as_real(cells.number(value).node)) for value in values]
    known = [~cells.is_missing(one) if skipna else Value(graph.TRUE) for one in numbers]
    if how in ("any", "all"):
        truths = [
            Value(graph.select(k.node, cells.is_true(v), graph.constant(how == "all")))
            for k, v in zip(known, values, strict=True)
        ]
        return functools.reduce(operator.or_ if how == "any" else operator.and_, truths)
    if how in ("max", "min"):
        join = cells.maximum if how == "max" else cells.minimum
        return functools.reduce(cells.skipping_nan(join) if skipna else join, numbers)
    total = functools.reduce(
        operator.add, [select(k, one, 0) for k, one in zip(known, numbers, strict=True)]
    )
    return total if how == "sum" else total / sum(known)


def _add_methods() -> None:
    def for_each_column(name: str) -> Callable[..., Any]:
        def method(self: DataFrame, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
            return self._with(lambda one: getattr(self._whole(one), name)(*args, **kwargs), inplace)

        return method

    def operation(
        function: Callable[[Any, Any], Any], *, reflected: bool = False
    ) -> Callable[..., Any]:
        calculate = functools.partial(cells.calculate, function)
        return lambda self, other: elementwise(
            calculate, *((other, self) if reflected else (self, other))
        )

    def named(name: str) -> Callable[..., Any]:
        def method(self: DataFrame, other: Any, axis: Any = "columns") -> Any:
            if isinstance(other, Series) and axis not in (0, "index"):
                return Unavailable("a DataFrame can be combined with a Series only by axis=0")
            return self._with(
                lambda one: getattr(self._whole(one), name)(
                    other._whole(one) if isinstance(other, DataFrame) else other
                )
            )

        return method

    for name in ("add", "sub", "mul", "div", "lt", "le", "gt", "ge", "eq", "ne"):
        setattr(DataFrame, name, named(name))
    names = """ffill bfill interpolate shift diff pct_change round abs clip isna notna
        isnull notnull __invert__ __neg__ __abs__"""
    for name in names.split():
        setattr(DataFrame, name, for_each_column(name))
    for name in ("max", "min", "sum", "mean", "any", "all"):
        setattr(DataFrame, name, functools.partialmethod(DataFrame._across, name))
    for name in ("add", "sub", "mul", "truediv", "pow", "and", "or"):
        setattr(DataFrame, f"__{name}__", operation(getattr(operator, f"__{name}__")))
        setattr(
            DataFrame, f"__r{name}__", operation(getattr(operator, f"__{name}__"), reflected=True)
        )
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        setattr(DataFrame, f"__{name}__", operation(getattr(operator, name)))


_add_methods()


def _shown(name: Any) -> Any:
    return name.label() if isinstance(name, Text) else name


class _LastRow(Unavailable):
    """The last row of the whole history, of which only the number can be used."""

    def __init__(self, reason: Node, index: Series) -> None:
        super().__init__(reason)
        self.index = types.SimpleNamespace(item=lambda: index[-1])


class _Resampled(Unavailable):
    def interpolate(self, *args: Any, **kwargs: Any) -> Unavailable:
        """Old strategies do this, and the graver reason is the one to tell."""
        return looks_ahead("interpolating between two resampled candles")
