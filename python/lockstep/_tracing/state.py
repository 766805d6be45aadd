"""Finds what a strategy keeps from one candle to the next, and gives it `state` nodes.

One candle is rehearsed again and again. A dict that two rehearsals both change must be older than
they are, so each key that changes in it is state. Rehearsals end when they show nothing new.
"""

import enum
import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from lockstep._tracing import graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    Change,
    cases_of,
    identity_of,
    map_cases,
    merge,
    rehearse,
    touch,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.moments import Duration, Moment, traced_time
from lockstep._tracing.reasoning import is_flag
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Unavailable, Value, is_number, node_of

_Result = TypeVar("_Result")
MOST_REHEARSALS = 300


def _kind_of(case: Any) -> Any:
    case = traced_time(case)
    if is_number(case):
        return bool if node_of(case).is_bool else float
    if isinstance(case, Moment | Duration):
        return type(case)
    if isinstance(case, tuple):
        return type(case), len(case)
    if case is None or case is UNSET or isinstance(case, str | enum.Enum):
        return identity_of(case)
    return object


def _item(kind: Hashable, index: int, case: Any) -> Any:
    return case[index] if _kind_of(case) == kind else IMPOSSIBLE


class Kept:
    """A variable that lasts. It may be of several kinds, such as None at first and then a price."""

    def __init__(self, name: str, initial: Any) -> None:
        self.name = name
        self.initial = initial
        self.examples: dict[Hashable, Any] = {}
        self.parts: dict[Hashable, list[Kept]] = {}
        self.states: dict[Hashable, Node] = {}
        self.is_flag = True
        self.learn(initial)

    def learn(self, value: Any) -> bool:
        """Returns whether the value can be something that the variable has not been yet."""
        known = len(self.examples)
        is_new = False
        for case in cases_of(value):
            kind = _kind_of(case)
            self.examples.setdefault(kind, case)
            if kind is float and self.is_flag and not is_flag(node_of(case)):
                self.is_flag, is_new = False, True
            if isinstance(case, tuple):
                if kind not in self.parts:
                    self.parts[kind] = [Kept(self.name, item) for item in case]
                for part, item in zip(self.parts[kind], case, strict=True):
                    is_new |= part.learn(item)
        return is_new or len(self.examples) > known

    def _number(self, kind: Hashable, value: Any) -> Node:
        """The number that a value has where it is of this kind, or else the kind's own number."""

        def number(case: Any) -> Any:
            if kind == "kind":
                return list(self.examples).index(_kind_of(case))
            if _kind_of(case) != kind:
                return IMPOSSIBLE
            return getattr(traced_time(case), "millis", case)

        found = map_cases(value, number)
        if found is IMPOSSIBLE:
            return graph.FALSE if kind is bool else graph.UNDEFINED
        return node_of(found)

    def _state(self, kind: Hashable, clock: Node) -> Value:
        initial = self._number(kind, self.initial)
        if initial.clock is not None:
            initial = graph.FALSE if initial.is_bool else graph.UNDEFINED
        self.states[kind] = graph.state(initial, clock, is_flag=kind is float and self.is_flag)
        return Value(self.states[kind])

    def read(self, clock: Node = graph.CANDLES) -> Any:
        """The value at the start of a candle."""
        which = self._state("kind", clock)
        value = IMPOSSIBLE
        for index, (kind, example) in enumerate(self.examples.items()):
            if kind in (bool, float):
                example = self._state(kind, clock)
            elif kind in (Moment, Duration):
                example = kind(self._state(kind, clock))
            elif kind in self.parts:
                items = [part.read(clock) for part in self.parts[kind]]
                example = getattr(example, "_make", tuple)(items)
            elif kind is object:
                example = Unavailable(
                    f"{self.name} would have to keep a {type(example).__name__} until the next "
                    "candle; only numbers, times, text, None and tuples of them can be kept"
                )
            value = merge((which == index).node, example, value)
        return value

    def write(self, value: Any) -> None:
        """Takes the value at the end of the candle."""
        for kind, node in self.states.items():
            graph.set_next(node, self._number(kind, value))
        for kind, parts in self.parts.items():
            for index, part in enumerate(parts):
                item = map_cases(value, functools.partial(_item, kind, index))
                if item is not IMPOSSIBLE:
                    part.write(item)


def _differences(change: Change) -> list[Any]:
    before, after = change.before, change.after
    if isinstance(before, dict):
        return [
            key
            for key in {**before, **after}
            if identity_of(before.get(key, UNSET)) != identity_of(after.get(key, UNSET))
        ]
    if list(map(identity_of, before)) != list(map(identity_of, after)):
        raise Refusal(
            f"a {type(before).__name__} that lasts from candle to candle is changed; keep single "
            "values, or use x[n] and the indicators for earlier ones"
        )
    return []


def with_state(
    one_candle: Callable[[], _Result],
    objection: Callable[[dict[Any, Any], Any], str] = lambda holder, key: "",
    clock: Node = graph.CANDLES,
) -> _Result:
    """Traces `one_candle`. `objection` gives the reason why a key of a dict cannot be state, if
    any.

    Such a key may still be written, as long as no order depends on what it was on an earlier
    candle.
    """
    kept: list[tuple[dict[Any, Any], Any, Kept]] = []

    def from_state() -> _Result:
        for holder, key, variable in kept:
            touch(holder)
            reason = objection(holder, key)
            holder[key] = Unavailable(reason) if reason else variable.read(clock)
        return one_candle()

    earlier = rehearse(from_state)
    for _ in range(MOST_REHEARSALS):
        latest = rehearse(from_state)
        known = {(id(holder), key): variable for holder, key, variable in kept}
        is_new = False
        for place in [place for place in latest.changes if place in earlier.changes]:
            change = latest.changes[place]
            for key in _differences(change):
                if (place, key) not in known:
                    known[place, key] = Kept(str(key), change.before.get(key, UNSET))
                    kept.append((change.container, key, known[place, key]))
                    is_new = True
                is_new |= known[place, key].learn(change.after.get(key, UNSET))
        if not is_new:
            for holder, key, variable in kept:
                variable.write(latest.changes[id(holder)].after.get(key, UNSET))
            result: _Result = latest.result
            return result
        earlier = rehearse(from_state)
    raise Refusal(
        "an attribute takes ever new kinds of value, so it cannot be kept between candles"
    )
