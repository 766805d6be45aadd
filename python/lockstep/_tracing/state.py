"""Finds what a strategy keeps from one candle to the next, and gives it `state` nodes.

One candle is rehearsed again and again. A dict that two rehearsals both change must be older than
they are, so each key that changes in it is state. Rehearsals end when they show nothing new.
"""

import collections
import enum
import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from lockstep._tracing import graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    Change,
    Outcome,
    cases_of,
    identity_of,
    map_cases,
    merge,
    rehearse,
    touch,
    where_case,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.moments import Duration, Moment, traced_time
from lockstep._tracing.reasoning import is_flag, is_possible
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Unavailable, Value, is_number, node_of

_Result = TypeVar("_Result")
MOST_REHEARSALS = 300


class _Record:
    """A dict that one candle makes and a later one finds, as it is at the end of a candle."""

    def __init__(self, items: dict[Any, Any]) -> None:
        self.items = items


def _kind_of(case: Any) -> Any:
    case = traced_time(case)
    if is_number(case):
        return bool if node_of(case).is_bool else float
    if isinstance(case, Moment | Duration | _Record):
        return type(case)
    if isinstance(case, tuple):
        return type(case), len(case)
    if case is None or case is UNSET or isinstance(case, str | enum.Enum):
        return identity_of(case)
    return object


def _item(kind: Hashable, index: int, case: Any) -> Any:
    return case[index] if _kind_of(case) == kind else IMPOSSIBLE


def _field(key: Any, case: Any) -> Any:
    return case.items.get(key, UNSET) if isinstance(case, _Record) else IMPOSSIBLE


# Whether a dict has been made yet may be known where its contents may not.
_HOLDERS = {_Record, identity_of(None), identity_of(UNSET)}


class Kept:
    """A variable that lasts. It may be of several kinds, such as None at first and then a price."""

    def __init__(self, name: str, initial: Any) -> None:
        self.name = name
        self.initial = initial
        self.examples: dict[Hashable, Any] = {}
        self.parts: dict[Hashable, list[Kept]] = {}
        self.fields: dict[Any, Kept] = {}
        self.states: dict[Hashable, Node] = {}
        self.is_flag = True
        self.learn(initial)

    def learn(self, value: Any) -> bool:
        """Returns whether the value can be something that the variable has not been yet."""
        known = len(self.examples)
        is_new = False
        for case in () if value is IMPOSSIBLE else cases_of(value):
            kind = _kind_of(case)
            self.examples.setdefault(kind, case)
            if kind is float and self.is_flag and not is_flag(node_of(case)):
                self.is_flag, is_new = False, True
            if isinstance(case, tuple):
                if kind not in self.parts:
                    self.parts[kind] = [Kept(self.name, item) for item in case]
                for part, item in zip(self.parts[kind], case, strict=True):
                    is_new |= part.learn(item)
            elif isinstance(case, _Record):
                is_new |= self._learn_fields(case, is_first=self.examples[kind] is case)
        return is_new or len(self.examples) > known

    def _learn_fields(self, record: _Record, *, is_first: bool) -> bool:
        new = [key for key in record.items if key not in self.fields]
        for key in new:
            self.fields[key] = Kept(self.name, record.items[key] if is_first else UNSET)
        learnt = [field.learn(_field(key, record)) for key, field in self.fields.items()]
        return bool(new) or any(learnt)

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

    def read(self, clock: Node, objection: Callable[[Any], str] = lambda key: "") -> Any:
        """The value at the start of a candle. `objection` is asked about the keys of a dict."""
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
            elif kind is _Record:
                example = {
                    key: Unavailable(objection(key)) if objection(key) else field.read(clock)
                    for key, field in self.fields.items()
                }
            elif kind is object:
                example = Unavailable(
                    f"{self.name} would have to keep a {type(example).__name__} until the next "
                    "candle; only numbers, times, text, None, and tuples and new dicts of them can "
                    "be kept"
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
        for key, field in self.fields.items():
            item = map_cases(value, functools.partial(_field, key))
            if item is not IMPOSSIBLE:
                field.write(item)


def differences(change: Change) -> list[Any]:
    """The keys that have changed. Only a dict may change, if it outlasts a candle."""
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


def _dicts_in(value: Any, changes: dict[int, Change]) -> list[dict[Any, Any]]:
    """The dicts that a value may be or hold, once for each place in which they lie."""
    found = []
    for case in cases_of(value):
        if type(case) is dict:
            found.append(case)
            for item in _contents(case, changes).values():
                found += _dicts_in(item, changes)
    return found


def _contents(made: dict[Any, Any], changes: dict[int, Change]) -> dict[Any, Any]:
    return changes[id(made)].after if id(made) in changes else made


def _final_values(
    places: list[tuple[int, Any]], earlier: Outcome, latest: Outcome
) -> dict[tuple[int, Any], Any]:
    """What the keys hold at the end of the candle.

    A dict is kept by its contents, which is right only if it is new and lies in one place.
    """

    def value_at(place: tuple[int, Any], outcome: Outcome) -> Any:
        change = outcome.changes.get(place[0])
        return UNSET if change is None else change.after.get(place[1], UNSET)

    uses = collections.Counter(
        id(found)
        for outcome in (earlier, latest)
        for place in places
        for found in _dicts_in(value_at(place, outcome), outcome.changes)
    )

    def recorded(value: Any, where: Node) -> Any:
        def of_case(case: Any) -> Any:
            if case is not UNSET and (type(case) is not dict or uses[id(case)] > 1):
                return case
            here = graph.both(where, where_case(value, lambda one: one is case))
            if case is UNSET:
                # What a branch puts into its own new dict seems to be unset on the other paths.
                return UNSET if where is graph.TRUE or is_possible(here) else IMPOSSIBLE
            items = _contents(case, latest.changes)
            return _Record({key: recorded(item, here) for key, item in items.items()})

        return map_cases(value, of_case)

    return {place: recorded(value_at(place, latest), graph.TRUE) for place in places}


def _can_be_replaced(before: Any, after: Any) -> bool:
    """Whether a dict that was there at the start of a candle may be gone at its end."""
    made = next((case for case in cases_of(before) if type(case) is dict), None)
    was_there = where_case(before, lambda case: type(case) is dict)
    return is_possible(graph.both(was_there, where_case(after, lambda case: case is not made)))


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
    shared: dict[tuple[int, Any], tuple[Any, str]] = {}

    def from_state() -> _Result:
        for holder, key, variable in kept:
            touch(holder)
            reason = objection(holder, key)
            if not reason:
                holder[key] = variable.read(clock)
            elif _Record in variable.examples and variable.examples.keys() <= _HOLDERS:
                holder[key] = variable.read(clock, functools.partial(objection, {}))
                shared[id(holder), key] = (holder[key], reason)
            else:
                holder[key] = Unavailable(reason)
        return one_candle()

    earlier = rehearse(from_state)
    for _ in range(MOST_REHEARSALS):
        latest = rehearse(from_state)
        known = {(id(holder), key): variable for holder, key, variable in kept}
        is_new = False
        changed = []
        for place in [place for place in latest.changes if place in earlier.changes]:
            change = latest.changes[place]
            for key in differences(change):
                if (place, key) not in known:
                    known[place, key] = Kept(
                        key if isinstance(key, str) else f"[{key!r}]", change.before.get(key, UNSET)
                    )
                    kept.append((change.container, key, known[place, key]))
                    is_new = True
                changed.append((place, key))
        final = _final_values(list(known), earlier, latest)
        for one in changed:
            is_new |= known[one].learn(final[one])
        if not is_new:
            for (place, key), (before, reason) in shared.items():
                if _can_be_replaced(before, latest.changes[place].after.get(key, UNSET)):
                    raise Refusal(reason)
            for one, variable in known.items():
                variable.write(final[one])
            result: _Result = latest.result
            return result
        earlier = rehearse(from_state)
    raise Refusal(
        "an attribute takes ever new kinds of value, so it cannot be kept between candles"
    )
