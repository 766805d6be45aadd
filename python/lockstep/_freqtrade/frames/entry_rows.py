"""The rows that a callback finds by the time of its trade's entry.

There is no history to search, so such a row is remembered as its candle goes by. That needs its
distance from the entry's candle, which is called its place here, to be fixed.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from lockstep._freqtrade.trade import entry_time, is_new_position
from lockstep._tracing import candles, graph
from lockstep._tracing.graph import Node
from lockstep._tracing.indicators import earlier
from lockstep._tracing.values import Unavailable, Value, apply, is_defined, select

CALLBACK_ROWS = 1000
"""How many candles freqtrade shows a callback."""
_EXAMPLE_DAY = 20_000 * candles.DAY


class Span(NamedTuple):
    """The places of the first and of the last row. None leaves that end open."""

    clock: Node
    first: int | None
    last: int | None

    def length(self) -> Value:
        latest = _latest_place(self.clock)
        oldest = latest + 1 - apply("lesser", Value(graph.count(self.clock)), CALLBACK_ROWS)
        first = oldest if self.first is None else apply("greater", oldest, self.first)
        last = latest if self.last is None else apply("lesser", latest, self.last)
        return apply("greater", last - first + 1, 0)

    def place_of(self, position: object) -> int | None:
        if isinstance(position, int) and position >= 0 and self.first is not None:
            return self.first + position
        if isinstance(position, int) and position < 0 and self.last is not None:
            return self.last + 1 + position
        return None

    def extreme(self, how: str, value: Value) -> Value:
        if self.first is None or self.first < 0 or self.last is not None:
            return Unavailable(f"{how}() of rows that were found by date needs all since the entry")
        op, none = ("greater", -math.inf) if how == "max" else ("lesser", math.inf)
        counts = (_latest_place(self.clock) >= self.first) & is_defined(value)
        found = Value(graph.running(op, is_new_position().node, select(counts, value, none).node))
        return select(found == none, math.nan, found)


spans: dict[Node, Span] = {}
"""What each condition on the dates selects."""


def _latest_place(clock: Node) -> Value:
    length = Value(candles.length_on(clock))
    return Value(candles.time_on(clock)) // length - entry_time() // length


def remembered_at(place: int, clock: Node, node: Node) -> Node:
    """A column's value in the row at a place."""
    value, latest = Value(graph.pinned(graph.as_real(node), clock)), _latest_place(clock)
    if place >= 0:
        kept = select(
            latest >= place, Value(graph.latch((latest == place).node, value.node)), math.nan
        )
    else:
        # The entry's candle is still open before the fill, and on finer candles after it too.
        then = select(latest == 0, earlier(value, -place), earlier(value, -place - 1))
        kept = Value(graph.latch(is_new_position().node, then.node))
    return graph.as_bool(kept.node) if node.is_bool else kept.node


def _examples(node: Node, clock: Node) -> list[tuple[int, int, float]]:
    """The entry's time, the trade's age in candles, and what the node then is, for every age."""
    length = candles.length_on(clock).constant
    entry, now, date = entry_time().node, candles.close_time(), candles.time_on(clock)

    def evaluate(one: Node, known: dict[Node, float]) -> float:
        if one not in known:
            logic: dict[str, Callable[..., Any]] = {
                "constant": lambda: one.constant,
                "select": lambda condition, yes, no: yes if condition else no,
                "not": operator.not_,
                "hold": float,
            }
            compute = logic.get(one.op) or graph.OPERATIONS[one.op].compute
            known[one] = compute(*(evaluate(arg, known) for arg in one.args))
        return known[one]

    found = []
    for age in range(CALLBACK_ROWS if length else 0):
        step = int(length or 0)
        opened = (_EXAMPLE_DAY // step + 7 * age) * step
        times = {entry: opened, now: opened + age * step, date: opened + (age - 1) * step}
        try:
            found.append((opened, age, evaluate(node, dict(times))))
        except KeyError:
            # It depends on something else than these times.
            return []
    return found


def _only(places: set[float]) -> int | None:
    return int(min(places)) if len(places) == 1 and float(min(places)).is_integer() else None


@functools.cache
def _place_of_time(time: Node, clock: Node) -> int | None:
    if time is entry_time().node:
        return 0
    length = candles.length_on(clock).constant or 1
    return _only({(value - opened) / length for opened, _, value in _examples(time, clock)})


@functools.cache
def place_of_distance(back: Node, clock: Node) -> int | None:
    """The place of the row that is `back` before the last, if that grows with the trade's age."""
    return _only({age - 1 - value for _, age, value in _examples(back, clock) if value >= 0})


def compare_dates(test: Callable[[Any, Any], Any], clock: Node, time: Value) -> Value:
    """A condition such as `dataframe["date"] < time`."""
    place = _place_of_time(graph.check(time.node), clock)
    if place is None or test is operator.ne:
        return Unavailable(
            "rows can be found by date only at a fixed number of candles from the trade's entry"
        )
    ends = {
        operator.eq: (place, place),
        operator.lt: (None, place - 1),
        operator.le: (None, place),
        operator.gt: (place + 1, None),
        operator.ge: (place, None),
    }
    condition: Value = test(Value(candles.time_on(clock)), time)
    spans[condition.node] = Span(clock, *ends[test])
    return condition
