"""The rows of a Series or a DataFrame: one for each candle, of which there is no fixed number."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lockstep._tracing import graph
from lockstep._tracing.branches import map_cases, merge
from lockstep._tracing.graph import Node
from lockstep._tracing.indicators import earlier
from lockstep._tracing.moments import Duration, Moment
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Unavailable, Value, is_number, node_of, plain

NAN = float("nan")
CALLBACK_ROWS = 1000
"""How many candles freqtrade shows a callback."""


class Rows(NamedTuple):
    clock: Node
    mask: Node = graph.TRUE
    """Rows for which this is false have been filtered out."""
    ends_now: bool = False
    """True in a callback. The populate methods are given the whole history, its future included."""
    tail: int | None = None
    """Only so many rows are kept, up to the one that is `skipped` before the last."""
    skipped: int = 0

    def length(self) -> Any:
        if self.mask is not graph.TRUE:
            if self.ends_now:
                return FilteredLength(self)
            return looks_ahead("counting rows")
        if not self.ends_now:
            return Length(self)
        seen = graph.apply(
            "lesser", graph.count(self.clock), graph.constant(self.tail or CALLBACK_ROWS)
        )
        return Value(seen)

    def back_from(self, position: object) -> Any:
        """How many candles ago the row at a position was. It is Unavailable if
        that is not known.
        """
        if isinstance(position, RowNumber):
            return position.back
        if not self.ends_now:
            return looks_ahead("taking one row of the whole history")
        if self.mask is not graph.TRUE:
            if position in (-1, 0) and is_one_candle(self.mask):
                return 0
            return Unavailable("a row cannot be taken from filtered rows")
        if isinstance(position, int) and position >= 0:
            if self.tail is None:
                return Unavailable(
                    "a row can be found only by its distance from the last, as in iloc[-1]"
                )
            position -= self.tail
        return -1 - position + self.skipped  # type: ignore[operator]

    def sliced(self, part: slice) -> "Rows | Unavailable":
        if (part.start, part.stop, part.step) == (None, None, None):
            return self
        if not self.ends_now:
            return looks_ahead("taking some rows of the whole history")
        stop = part.stop or 0
        is_fixed = isinstance(part.start, int) and isinstance(stop, int) and part.step is None
        if not is_fixed or not part.start < stop <= 0 or self.mask is not graph.TRUE:
            return Unavailable(
                "rows can be sliced only by fixed distances from the last, as in [-5:]"
            )
        first = max(part.start, -(self.tail or CALLBACK_ROWS))
        return self._replace(tail=stop - first, skipped=self.skipped - stop)


def looks_ahead(what: str) -> Unavailable:
    return Unavailable(f"this looks ahead: {what} uses candles that have not closed yet")


def map_nodes(value: Any, change: Callable[[Node], Node]) -> Any:
    """Changes every node of a cell's value, which may be a number, a time, or one of some texts."""

    def of_case(case: Any) -> Any:
        if isinstance(case, Moment | Duration):
            return type(case)(Value(change(case.millis.node)))
        return plain(Value(change(node_of(case)))) if is_number(case) else case

    return map_cases(value, of_case, on_conditions=change)


def on_clock(value: Any, clock: Node) -> Any:
    return map_nodes(value, lambda node: graph.on_clock(node, clock))


def candles_ago(value: Any, clock: Node, back: Any) -> Any:
    """A cell's value so many rows up. It is NaN above the first row."""
    if isinstance(back, Value) and back.node.op == "refused":
        return plain(back)
    if isinstance(back, Value) and back.node.clock is not None:
        return Unavailable("the number of candles to look back cannot change from candle to candle")
    if node_of(back).constant == 0:
        return value

    def shifted(node: Node) -> Node:
        return earlier(Value(graph.pinned(node, clock)), back).node

    if is_number(value):
        return plain(Value(shifted(graph.as_real(node_of(value)))))
    if isinstance(value, Moment | Duration):
        return map_nodes(value, shifted)
    return merge(shifted(graph.TRUE), map_nodes(value, shifted), NAN)


def common_rows(all_rows: Iterable[Rows]) -> Rows | Unavailable:
    first, *others = all_rows
    if any(other.clock is not first.clock for other in others):
        return Unavailable(
            "this pairs the rows of two timeframes by their numbers and not by their times, so it "
            "may look ahead; use merge_informative_pair"
        )
    for other in others:
        if (other.tail, other.skipped) != (first.tail, first.skipped):
            return Unavailable("this pairs different slices of rows")
        first = first._replace(
            mask=graph.both(first.mask, other.mask), ends_now=first.ends_now and other.ends_now
        )
    return first


_dates: set[Node] = set()


def note_one_candle(mask: Node) -> None:
    """Notes a mask that compares the rows' dates with a time that the trade gives."""
    _dates.add(mask)


def is_one_candle(mask: Node) -> bool:
    return mask in _dates


def cell(value: Any, rows: Rows, position: object) -> Any:
    """A column's value in the row at a position."""
    back = rows.back_from(position)
    if rows.mask is graph.TRUE or isinstance(back, Unavailable):
        return candles_ago(value, rows.clock, back)

    def remembered(node: Node) -> Node:
        kept = graph.latch(rows.mask, node)
        return graph.as_bool(kept) if node.is_bool else kept

    return map_nodes(value, remembered)


class FilteredLength(Value):
    """The number of rows that have a given date: 1 once that candle has closed, and 0 before."""

    def __init__(self, rows: Rows) -> None:
        if not is_one_candle(rows.mask):
            super().__init__(graph.refused("filtered rows cannot be counted"))
            return
        date, wanted = rows.mask.args
        super().__init__(graph.as_real(graph.apply("equal", graph.latch(rows.mask, date), wanted)))


class Length:
    """The length of the whole history, which is taken to be more than any number."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def _compare(self, test: Callable[[float, Any], Any], other: object) -> Any:
        return test(0, 0) if isinstance(other, Length) else test(float("inf"), other)

    def __lt__(self, other: object) -> Any:
        return self._compare(operator.lt, other)

    def __le__(self, other: object) -> Any:
        return self._compare(operator.le, other)

    def __gt__(self, other: object) -> Any:
        return self._compare(operator.gt, other)

    def __ge__(self, other: object) -> Any:
        return self._compare(operator.ge, other)

    def __eq__(self, other: object) -> Any:
        return self._compare(operator.eq, other)

    def _calculate(self, other: object) -> Any:
        return looks_ahead("calculating with the number of rows")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __truediv__ = __rtruediv__ = (
        __floordiv__
    ) = _calculate

    def __rmul__(self, other: object) -> Any:
        from lockstep._freqtrade.frames.series import Series

        if isinstance(other, list) and len(other) == 1:
            return Series.on(self.rows, other[0])
        return self._calculate(other)

    def __index__(self) -> int:
        raise Refusal("the number of rows is not fixed, so it cannot be used here")

    def _range(self, *args: Any) -> Any:
        from lockstep._freqtrade.frames.row_loops import RowLoop

        start, stop = (0, args[0]) if len(args) == 1 else args[:2]
        if stop is not self or args[2:] not in ((), (1,)):
            raise Refusal("a loop over the rows must go forward, one row at a time")
        return RowLoop(self.rows, start, lambda row: row)


class RowNumber:
    """The `i` of a loop over the rows, or `i - back`."""

    def __init__(self, rows: Rows, back: Any = 0) -> None:
        self.rows, self.back = rows, back

    def __sub__(self, other: Any) -> "RowNumber":
        return RowNumber(self.rows, self.back + other)

    def __add__(self, other: Any) -> "RowNumber":
        return RowNumber(self.rows, self.back - other)

    __radd__ = __add__

    @property
    def _number(self) -> Value:
        number: Value = Value(graph.count(self.rows.clock)) - 1 - self.back
        return number

    def __lt__(self, other: Any) -> Any:
        return isinstance(other, Length) or self._number < other

    def __le__(self, other: Any) -> Any:
        return isinstance(other, Length) or self._number <= other

    def __gt__(self, other: Any) -> Any:
        return not isinstance(other, Length) and self._number > other

    def __ge__(self, other: Any) -> Any:
        return not isinstance(other, Length) and self._number >= other

    def __eq__(self, other: Any) -> Any:
        return not isinstance(other, Length) and self._number == other

    def __index__(self) -> int:
        raise Refusal("a row's number can index only a column or an array of all the rows")
