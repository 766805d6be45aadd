"""The rows of a Series or a DataFrame: one for each candle, of which there is no fixed number."""

import functools
import operator
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from lockstep._freqtrade.frames import entry_rows
from lockstep._freqtrade.frames.entry_rows import CALLBACK_ROWS
from lockstep._freqtrade.notes import note
from lockstep._tracing import graph
from lockstep._tracing.branches import Either, identity_of, map_cases, merge, reached_where
from lockstep._tracing.comparable import Comparable
from lockstep._tracing.graph import Node
from lockstep._tracing.indicators import earlier
from lockstep._tracing.moments import Duration, Moment
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import (
    Unavailable,
    Value,
    apply,
    is_number,
    is_refused,
    node_of,
    plain,
)

NAN = float("nan")


class Rows(NamedTuple):
    clock: Node
    mask: Node = graph.TRUE
    """Rows for which this is false have been filtered out."""
    ends_now: bool = False
    """True in a callback. The populate methods are given the whole history, its future included."""
    tail: int | None = None
    """Only so many rows are kept, up to the one that is `skipped` before the last."""
    skipped: int = 0

    @property
    def span(self) -> entry_rows.Span | None:
        """Which rows these are, if they were found by the date of the trade's entry."""
        return entry_rows.spans.get(self.mask) if self.ends_now and self.tail is None else None

    @property
    def is_single(self) -> bool:
        span = self.span
        return self.tail == 1 or (span is not None and span.first == span.last)

    def length(self) -> Any:
        if self.span is not None:
            return self.span.length()
        if self.mask is not graph.TRUE:
            if self.ends_now:
                return Unavailable("filtered rows cannot be counted")
            return looks_ahead("counting rows")
        if not self.ends_now:
            return Length(self)
        seen = Value(graph.count(self.clock)) - self.skipped
        return apply("lesser", seen, self.tail or CALLBACK_ROWS)

    def back_from(self, position: object) -> Any:
        """How many candles ago the row at a position was. It is Unavailable if
        that is not known.
        """
        if self.mask is not graph.TRUE:
            if self.span is not None and self.span.last is None and position == -1:
                return 0
            return Unavailable("a row cannot be taken from filtered rows")
        if isinstance(position, RowNumber):
            return position.back
        if not self.ends_now:
            return looks_ahead("taking one row of the whole history")
        if isinstance(position, Value) and position.node.op == "subtract":
            whole, less = position.node.args
            if whole is self.length().node:
                # `len(dataframe) - 1` is the same row as -1.
                position = plain(-Value(less))
        if isinstance(position, int) and position >= 0:
            if self.tail is None:
                return Unavailable(
                    "a row can be found only by its distance from the last, as in iloc[-1]"
                )
            position -= self.tail
        return -1 - position + self.skipped  # type: ignore[operator]

    def sliced(self, part: slice) -> "Rows | Unavailable":
        if part.start is None and part.stop is None and part.step is None:
            return self
        if isinstance(part.stop, RowNumber):
            return self._window(part)
        if not self.ends_now:
            if (
                part.stop is None
                and part.step is None
                and isinstance(part.start, int)
                and part.start >= 0
            ):
                return Unavailable("the first rows cannot be cut off")
            return looks_ahead("taking some rows of the whole history")
        stop = 0 if part.stop is None else part.stop
        is_fixed = isinstance(part.start, int) and isinstance(stop, int) and part.step is None
        is_fixed = is_fixed and (part.stop is None or stop < 0)
        if not is_fixed or not part.start < stop or self.mask is not graph.TRUE:
            return Unavailable(
                "rows can be sliced only by fixed distances from the last, as in [-5:]"
            )
        first = max(part.start, -(self.tail or CALLBACK_ROWS))
        return self._replace(tail=stop - first, skipped=self.skipped - stop)

    def _window(self, part: slice) -> "Rows | Unavailable":
        """`[i - 5 : i]` in a loop over the rows."""
        start, stop = getattr(part.start, "back", None), part.stop.back
        is_fixed = isinstance(start, int) and isinstance(stop, int) and start > stop
        if not is_fixed or part.step is not None or self != Rows(part.stop.rows.clock):
            return Unavailable("a loop can slice the rows only by fixed distances, as in [i - 5:i]")
        if stop < -1:
            return looks_ahead("a slice that ends after the loop's own row")
        if not part.start.exists():
            return Unavailable("this slice may begin before the first row; start the loop later")
        return self._replace(ends_now=True, tail=start - stop, skipped=stop + 1)


def looks_ahead(what: str) -> Unavailable:
    return Unavailable(f"this looks ahead: {what} uses candles that have not closed yet")


class Ahead(Unavailable):
    """A cell that is known only `by` rows later, as `later`. It can be shifted that far back."""

    def __init__(self, reason: str | Node, later: Any, by: int) -> None:
        super().__init__(reason)
        self.later, self.by = later, by

    def __getattr__(self, name: str) -> Any:
        return getattr(Unavailable(self.node), name)

    def _identity(self) -> Hashable:
        return self.node, identity_of(self.later), self.by

    @staticmethod
    def calculated(function: Callable[..., Any], given: list[Any], clock: Node) -> "Ahead":
        furthest = max((one for one in given if isinstance(one, Ahead)), key=lambda one: one.by)

        def late(one: Any) -> Any:
            if isinstance(one, Ahead):
                return candles_ago(one.later, clock, furthest.by - one.by)
            if is_number(one) and node_of(one).is_bool:
                return Value(graph.as_bool(node_of(candles_ago(one, clock, furthest.by))))
            is_fixed = (
                one is None
                or isinstance(one, str)
                or (is_number(one) and node_of(one).clock is None)
            )
            return one if is_fixed else candles_ago(one, clock, furthest.by)

        return Ahead(furthest.node, function(*map(late, given)), furthest.by)


def shifted(value: Any, clock: Node, periods: Any) -> Any:
    """Like candles_ago(), but what looks ahead can be shifted back into the past."""
    if not isinstance(value, Ahead):
        found = candles_ago(value, clock, periods)
        is_ahead = isinstance(periods, int) and periods < 0 and is_refused(found)
        return Ahead(found.node, value, -periods) if is_ahead else found
    if not isinstance(periods, int):
        return Unavailable(value.node)
    has_row = (Value(graph.count(clock)) > max(periods, value.by)).node
    if periods < value.by:
        return Ahead(value.node, merge(has_row, value.later, NAN), value.by - periods)
    return merge(has_row, candles_ago(value.later, clock, periods - value.by), NAN)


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

    def moved(node: Node) -> Node:
        return earlier(Value(graph.pinned(node, clock)), back).node

    if is_number(value):
        return plain(Value(moved(graph.as_real(node_of(value)))))
    if isinstance(value, Moment | Duration):
        return map_nodes(value, moved)
    return merge(moved(graph.TRUE), map_nodes(value, moved), NAN)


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


def kept_from(condition: Node, clock: Node, value: Any) -> Any:
    """A cell's value in the last row in which the condition held."""

    def keep(node: Node) -> Node:
        kept = graph.latch(condition, node, clock)
        return graph.as_bool(kept) if node.is_bool else kept

    return map_nodes(value, keep)


_firsts: set[Node] = set()


def _first(clock: Node, node: Node) -> Node:
    kept = graph.latch((Value(graph.count(clock)) == 1).node, node, clock)
    _firsts.add(kept)
    return graph.as_bool(kept) if node.is_bool else kept


def changes_in_time(operand: object) -> bool:
    """Whether a single value belongs to one moment, and so cannot apply to all rows."""
    if isinstance(operand, Either):
        return changes_in_time(Value(operand._condition)) or any(
            map(changes_in_time, (operand._yes, operand._no))
        )
    value = operand.millis if isinstance(operand, Moment | Duration) else operand
    waiting, seen = [value.node] if isinstance(value, Value) else [], set(_firsts)
    for node in waiting:
        if node.clock is not None and node not in seen:
            if node.op not in (*graph.OPERATIONS, "select", "and", "or", "not"):
                return True
            seen.add(node)
            waiting += node.args
    return False


def cell(value: Any, rows: Rows, position: object) -> Any:
    """A column's value in the row at a position."""
    if isinstance(position, int) and position == 0 and rows == Rows(rows.clock):
        note("takes the first row, so it depends on where the data begins")
        return map_nodes(value, functools.partial(_first, rows.clock))
    place = rows.span.place_of(position) if rows.span else None
    back = rows.back_from(position) if place is None else None
    if isinstance(back, Value) and back.node.clock is not None:
        place = entry_rows.place_of_distance(back.node, rows.clock)
        if place is not None and place >= 0:
            note(
                "takes a row by the trade's age; it is undefined until its candle has closed, "
                "where freqtrade would give an old row"
            )
    if place is None:
        return candles_ago(value, rows.clock, back)
    return map_nodes(value, functools.partial(entry_rows.remembered_at, place, rows.clock))


class Length(Comparable):
    """The length of the whole history, which is taken to be more than any number."""

    def __init__(self, rows: Rows, less: int = 0) -> None:
        self.rows, self.less = rows, less

    def _compare(self, test: Callable[[float, Any], Any], other: object) -> Any:
        if isinstance(other, RowNumber):
            return NotImplemented
        if isinstance(other, Length):
            return test(other.less, self.less)
        return test(float("inf"), other)

    def _calculate(self, other: object) -> Any:
        return looks_ahead("calculating with the number of rows")

    __rsub__ = __truediv__ = __rtruediv__ = __floordiv__ = _calculate

    def __sub__(self, other: object) -> Any:
        return self + -other if isinstance(other, int) else self._calculate(other)

    def __add__(self, other: object) -> Any:
        if isinstance(other, int):
            return Length(self.rows, self.less - other)
        return self._calculate(other)

    __radd__ = __add__

    def __rmul__(self, other: object) -> Any:
        from lockstep._freqtrade.frames.series import Series

        if isinstance(other, list) and len(other) == 1 and self.less == 0:
            return Series.on(self.rows, other[0])
        return self._calculate(other)

    __mul__ = __rmul__

    def __index__(self) -> int:
        raise Refusal("the number of rows is not fixed, so it cannot be used here")

    def _range(self, *args: Any) -> Any:
        from lockstep._freqtrade.frames.row_loops import RowLoop

        start, stop = (0, args[0]) if len(args) == 1 else args[:2]
        if stop is not self or start is self or args[2:] not in ((), (1,)):
            raise Refusal("a loop over the rows must go forward, one row at a time")
        return RowLoop(self.rows, start, lambda row: row, self.less)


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

    def exists(self) -> bool:
        """Whether the code that is being traced is sure not to have gone above the first row."""
        least = node_of(self.back).constant
        return least is not None and not any(
            _is_reached_at(self.rows.clock, count) for count in range(1, int(least) + 1)
        )

    def _compare(self, test: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, Length):
            if self.back >= other.less:
                return test(0, 1)
            return looks_ahead("asking whether a row is among the last")
        return test(self._number, other._number if isinstance(other, RowNumber) else other)

    __lt__ = functools.partialmethod(_compare, operator.lt)
    __le__ = functools.partialmethod(_compare, operator.le)
    __gt__ = functools.partialmethod(_compare, operator.gt)
    __ge__ = functools.partialmethod(_compare, operator.ge)
    __eq__ = functools.partialmethod(_compare, operator.eq)
    __ne__ = functools.partialmethod(_compare, operator.ne)

    def __bool__(self) -> bool:
        return bool(self._number != 0)

    def __mod__(self, other: Any) -> Any:
        return Unavailable("a row's number depends on where the data begins")

    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __floordiv__ = __mod__

    def __index__(self) -> int:
        raise Refusal("a row's number can index only a column or an array of all the rows")


def _is_reached_at(clock: Node, count: int) -> bool:
    number = {graph.count(clock): graph.constant(count)}
    return graph.substitute(reached_where(), number) is not graph.FALSE
