"""Loops over the rows, such as `for i in range(1, len(df))`, whose body becomes one candle's work.

The body may read any earlier row, and write the current one.
"""

import abc
import ast
import functools
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NoReturn

from lockstep._freqtrade.frames import streaks
from lockstep._freqtrade.frames.cells import traced
from lockstep._freqtrade.frames.rows import NAN, RowNumber, Rows, candles_ago, kept_from
from lockstep._freqtrade.notes import note
from lockstep._tracing import graph
from lockstep._tracing.branches import (
    UNSET,
    Action,
    Change,
    branch,
    has_maybes,
    merge,
    rehearse,
    touch,
)
from lockstep._tracing.refusal import Refusal, at, here
from lockstep._tracing.state import differences, with_state
from lockstep._tracing.values import Unavailable, is_number, is_refused, node_of

Holder = dict[Any, Any]
ONLY_ROWS = "a loop can read only single rows of a column that it writes"
_ONCE = "a loop over the rows must append to a list exactly once in each round"


class _Running:
    """The columns that the loop writes, and what it wrote in the row before."""

    def __init__(self) -> None:
        self.written: dict[Hashable, tuple[Holder, Any]] = {}
        self.above: dict[Hashable, Any] = {}
        self.before: dict[Hashable, Any] = {}
        """What those columns held before the loop."""


_running: list[_Running] = []


def is_written(holder: Holder, key: Any) -> bool:
    return bool(_running) and (id(holder), key) in _running[-1].above


def read(holder: Holder, key: Any, value: Any, rows: Rows, row: RowNumber) -> Any:
    """Reads a cell of the column that `holder[key]` holds. `value` is its cell
    in the current row.
    """
    if row.rows.clock is not rows.clock:
        return Unavailable("this row's number belongs to another timeframe")
    if rows != Rows(rows.clock):
        return Unavailable("a row's number cannot be used on filtered or sliced rows")
    if node_of(row.back).constant == 0:
        return traced(value)
    if not is_written(holder, key) and node_of(row.back).clock is not None:
        taken = streaks.where_taken(node_of(row.back))
        if taken is not None:
            return traced(kept_from(taken, rows.clock, value))
    if not is_written(holder, key):
        found = candles_ago(value, rows.clock, row.back)
    elif node_of(row.back).constant is None:
        return Unavailable("a loop can read only a fixed number of rows back in what it writes")
    else:
        found = candles_ago(_running[-1].above[id(holder), key], rows.clock, row.back - 1)
        value = _running[-1].before[id(holder), key]
    if is_refused(found) or row.exists():
        return traced(found)
    # Above the first row, Python goes on from the last.
    if is_number(value) and node_of(value).clock is None:
        return traced(merge((row >= 0).node, found, value))
    if node_of(row.back).constant is not None:
        note(
            "may read a row before the first, which is undefined here; pandas would take one of "
            "the last rows, which looks ahead"
        )
    return traced(found)


def write(holder: Holder, key: Any, row: RowNumber, value: Any) -> None:
    if node_of(row.back).constant != 0 or not _running:
        raise Refusal("this changes another row than the loop's own, which may look ahead")
    _running[-1].written[id(holder), key] = (holder, key)
    touch(holder)
    holder[key] = value


def _forget_assigned(changes: Iterable[Change]) -> None:
    """A variable that each row has assigned is left with the value of the last row of all."""
    for change in changes:
        if isinstance(change.container, dict):
            touch(change.container)
            for key in differences(change):
                change.container[key] = Unavailable(
                    "this looks ahead: after the loop, the variable holds the last row's value"
                )


def for_each_row(action: Action, rows: Rows | None = None) -> Any:
    """Traces a function that pandas or NumPy calls once for each row, as in `apply`.

    It may keep values from row to row, such as in a global, only if it is given all of `rows`.
    """
    first, second = rehearse(action).changes, rehearse(action).changes
    lasting = [change for at, change in second.items() if at in first and differences(change)]
    if not lasting:
        return action()
    if rows is None or rows != Rows(rows.clock) or _running:
        raise Refusal("this function keeps a value from row to row; write a `for` loop instead")
    result = with_state(action, clock=rows.clock)
    _forget_assigned(lasting)
    return result


class _Growing:
    """Stands, during a loop, for a list to which each round appends one item."""

    def __init__(self, items: list[Any], row: RowNumber) -> None:
        self._row, self._has_grown = row, False
        self._cell: Any = NAN
        for index, item in enumerate(items):
            self._cell = merge((row == index).node, item, self._cell)

    def _own_item(self) -> bool:
        if not isinstance(self._has_grown, bool):
            raise Refusal(_ONCE)
        return self._has_grown

    def append(self, item: Any) -> None:
        if self._own_item():
            raise Refusal(_ONCE)
        write(vars(self), "_cell", self._row, item)
        self._has_grown = True

    def end_round(self) -> None:
        if not self._own_item():
            raise Refusal(_ONCE)
        touch(vars(self))
        self._has_grown = False

    def _length(self) -> RowNumber:
        return self._row + self._own_item()

    def __bool__(self) -> bool:
        return bool(self._length() > 0)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int) and key < 0:
            key = self._length() + key
        if not isinstance(key, RowNumber):
            return Unavailable(
                "a growing list can be read only from its end, as in [-1] or [i - 1]"
            )
        return read(vars(self), "_cell", self._cell, self._row.rows, key)

    def __iter__(self) -> NoReturn:
        raise Refusal("a list that grows with the rows cannot be gone through inside its loop")


def _appended_lists(loop: ast.For, variables: Holder) -> list[str]:
    """The names of the lists that were made before a loop, and that it appends to."""
    nodes = list(ast.walk(loop))
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names = {
        node.value.id: None
        for node in nodes
        if isinstance(node, ast.Attribute)
        and node.attr == "append"
        and isinstance(node.value, ast.Name)
    }
    return [name for name in names if name not in assigned and type(variables.get(name)) is list]


def _writes_later_row(loop: ast.For) -> bool:
    return any(
        isinstance(part, ast.Add)
        for node in ast.walk(loop)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        for part in ast.walk(
            node.slice.elts[0] if isinstance(node.slice, ast.Tuple) else node.slice
        )
    )


class Loopable(abc.ABC):
    """What a `for` goes through row by row."""

    @abc.abstractmethod
    def _as_loop(self) -> "RowLoop": ...

    def _loop(self, body: Callable[[Any], None], node: ast.For, variables: Holder) -> None:
        self._as_loop().run(body, node, variables)

    def _enumerated(self, start: Any) -> "RowLoop":
        loop = self._as_loop()
        return RowLoop(
            loop.rows,
            loop.start,
            lambda row: (row + (start - loop.start), loop.item(row)),
            loop.less,
        )

    def _zipped(self, others: tuple["Loopable", ...]) -> "RowLoop":
        loops = [one._as_loop() for one in others]
        first = loops[0]
        if any(
            (one.rows, one.start, one.less) != (first.rows, first.start, first.less)
            for one in loops
        ):
            raise Refusal("zip() can pair only columns of the same rows")
        return RowLoop(
            first.rows, first.start, lambda row: tuple(one.item(row) for one in loops), first.less
        )

    def __iter__(self) -> NoReturn:
        raise Refusal("the rows can be gone through only by a plain `for` loop")


class RowLoop(Loopable):
    def __init__(
        self, rows: Rows, start: Any, item: Callable[[RowNumber], Any], less: int = 0
    ) -> None:
        """The loop ends `less` rows before the last."""
        self.rows, self.start, self.item, self.less = rows, start, item, less

    def _as_loop(self) -> "RowLoop":
        return self

    def run(self, body: Callable[[Any], None], node: ast.For, variables: Holder) -> None:
        from lockstep._freqtrade.frames.series import Series

        if _running or self.rows.ends_now or self.rows.mask is not graph.TRUE:
            raise Refusal("a loop over the rows cannot be nested, filtered, or in a callback")
        # The row that is written, such as `i + 1`, is the one whose candle has just closed.
        lead = self.less if self.less < 0 or _writes_later_row(node) else 0
        if lead != self.less:
            note("leaves out the last rows; here they are computed like all the others")
        row = RowNumber(self.rows)
        lists = {name: variables[name] for name in _appended_lists(node, variables)}
        growing = {name: _Growing(items, row) for name, items in lists.items()}
        for name, items in lists.items():
            if has_maybes(items) or node_of(self.start + lead).constant != len(items):
                raise Refusal(f"{name} must have one item for each row that this loop skips")
            # Another name for the list would otherwise show it as it was.
            touch(items)
            items[:] = [Unavailable(f"this list has grown under the name {name}; use that name")]
        touch(variables)
        variables.update(growing)

        def one_round() -> None:
            with at(here()):
                body(self.item(row - lead))
            for one in growing.values():
                one.end_round()

        has_begun = (row - lead >= self.start).node
        _running.append(_Running())
        try:
            self._trace(_running[-1], functools.partial(branch, has_begun, one_round))
        finally:
            _running.pop()
        variables.update({name: Series.on(self.rows, one._cell) for name, one in growing.items()})

    def _trace(self, loop: _Running, body: Action) -> None:
        changes = rehearse(body).changes
        loop.above.update(dict.fromkeys(loop.written, NAN))
        loop.before.update(
            {place: holder.get(key, UNSET) for place, (holder, key) in loop.written.items()}
        )

        def one_row() -> dict[Hashable, Any]:
            before = {
                place: holder.get(key, UNSET) for place, (holder, key) in loop.written.items()
            }
            body()
            cells = {}
            for place, (holder, key) in loop.written.items():
                if place not in loop.above:
                    raise Refusal("this loop writes a column that it makes anew in each round")
                cells[place] = holder.get(key, NAN)
                touch(holder)
                holder[key] = before[place]
            touch(loop.above)
            loop.above.update(cells)
            return cells

        cells = with_state(one_row, clock=self.rows.clock)
        _forget_assigned(changes.values())
        for place, (holder, key) in loop.written.items():
            touch(holder)
            holder[key] = cells[place]
