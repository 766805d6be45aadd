"""Loops over the rows, such as `for i in range(1, len(df))`, whose body becomes one candle's work.

The body may read any earlier row, and write the current one.
"""

from collections.abc import Callable, Hashable
from typing import Any

from lockstep._freqtrade.frames.cells import traced
from lockstep._freqtrade.frames.rows import RowNumber, Rows, candles_ago
from lockstep._tracing import graph
from lockstep._tracing.branches import UNSET, Action, branch, identity_of, rehearse, touch
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.state import with_state
from lockstep._tracing.values import Unavailable, Value, node_of

Holder = dict[Any, Any]


class _Running:
    """The columns that the loop writes, and what it wrote in the row before."""

    def __init__(self) -> None:
        self.written: dict[Hashable, tuple[Holder, Any]] = {}
        self.above: dict[Hashable, Any] = {}


_running: list[_Running] = []


def read(holder: Holder, key: Any, value: Any, rows: Rows, row: RowNumber) -> Any:
    """Reads a cell of the column that `holder[key]` holds. `value` is its cell
    in the current row.
    """
    if row.rows.clock is not rows.clock:
        return Unavailable("this row's number belongs to another timeframe")
    place = (id(holder), key)
    if node_of(row.back).constant == 0 or not _running or place not in _running[-1].above:
        return traced(candles_ago(value, rows.clock, row.back))
    if node_of(row.back).constant is None or row.back < 0:
        return Unavailable("a loop can read only a fixed number of rows back in what it writes")
    return traced(candles_ago(_running[-1].above[place], rows.clock, row.back - 1))


def write(holder: Holder, key: Any, row: RowNumber, value: Any) -> None:
    if node_of(row.back).constant != 0 or not _running:
        raise Refusal("this changes another row than the loop's own, which may look ahead")
    _running[-1].written[id(holder), key] = (holder, key)
    touch(holder)
    holder[key] = value


class RowLoop:
    def __init__(self, rows: Rows, start: Any, item: Callable[[RowNumber], Any]) -> None:
        self.rows, self.start, self.item = rows, start, item

    def __iter__(self) -> Any:
        raise Refusal("the rows can be gone through only by a plain `for` loop")

    def _loop(self, body: Callable[[Any], None]) -> None:
        if _running or self.rows.ends_now or self.rows.mask is not graph.TRUE:
            raise Refusal("a loop over the rows cannot be nested, filtered, or in a callback")
        row = RowNumber(self.rows)
        has_begun = (Value(graph.count(self.rows.clock)) > self.start).node
        _running.append(_Running())
        try:
            self._trace(_running[-1], lambda: branch(has_begun, lambda: body(self.item(row))))
        finally:
            _running.pop()

    def _trace(self, loop: _Running, body: Action) -> None:
        changes = rehearse(body).changes
        loop.above.update(dict.fromkeys(loop.written, float("nan")))

        def one_row() -> dict[Hashable, Any]:
            before = {
                place: holder.get(key, UNSET) for place, (holder, key) in loop.written.items()
            }
            body()
            cells = {}
            for place, (holder, key) in loop.written.items():
                if place not in loop.above:
                    raise Refusal("this loop writes a column that it makes anew in each round")
                cells[place] = holder.get(key, float("nan"))
                touch(holder)
                holder[key] = before[place]
            touch(loop.above)
            loop.above.update(cells)
            return cells

        cells = with_state(one_row, clock=self.rows.clock)
        # What else the body has assigned now holds the value of the last row of all.
        for change in changes.values():
            if isinstance(change.container, dict):
                touch(change.container)
                for key, value in change.after.items():
                    if identity_of(value) != identity_of(change.before.get(key, UNSET)):
                        change.container[key] = Unavailable(
                            "this looks ahead: after the loop, the variable holds the last "
                            "row's value"
                        )
        for place, (holder, key) in loop.written.items():
            touch(holder)
            holder[key] = cells[place]
