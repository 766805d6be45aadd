"""Looks up keys that hold a parameter, such as the column f"ema_{period}"."""

import functools
import itertools
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from lockstep._tracing import graph
from lockstep._tracing.branches import (
    UNSET,
    Either,
    branch,
    distribute,
    identity_of,
    map_cases,
    merge,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.reasoning import MOST_VALUES, possible_values
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.text import Text
from lockstep._tracing.values import Value, as_written, is_number, is_refused, node_of, plain

Changes = Mapping[Node, Node]
# Each alternative is computed on every candle, whichever is chosen.
MOST_ALTERNATIVES = 128


def for_each_value(number: Value, action: Callable[[float], Any]) -> Any:
    """Runs an action on each plain number that a value can be, and merges the results."""
    values = possible_values(number.node)
    if values is None:
        return action(float(number))

    def from_index(index: int) -> Any:
        value = as_written(values[index])
        if index + 1 == len(values):
            return action(value)
        return branch((number == value).node, lambda: action(value), lambda: from_index(index + 1))

    return from_index(0)


def substituted(value: Any, changes: Changes) -> Any:
    def change(case: Any) -> Any:
        if isinstance(case, Value):
            return plain(Value(graph.substitute(case.node, changes)))
        return case._substituted(changes) if hasattr(type(case), "_substituted") else case

    return map_cases(value, change, on_conditions=lambda node: graph.substitute(node, changes))


def _holes(key: object) -> list[Node]:
    if isinstance(key, Text):
        return key.holes
    return [key.node] if isinstance(key, Value) else []


def _can_be(hole: Node, number: float) -> bool:
    values = possible_values(hole)
    return values is None or number in values


def _agreement(template: object, other: object) -> Changes | None:
    """What the holes of a key must be for it to equal another key, or None if it never does."""
    if isinstance(template, Value):
        others = [node_of(other)] if is_number(other) else None
    elif isinstance(template, Text) and isinstance(other, Text):
        others = other.holes if other.label() == template.label() else None
    elif isinstance(template, Text) and isinstance(other, str):
        parts = [re.escape(p) if isinstance(p, str) else r"(-?\d+\.?\d*)" for p in template.parts]
        found = re.fullmatch("".join(parts), other)
        others = [graph.constant(float(text)) for text in found.groups()] if found else None
    else:
        return None
    if others is None:
        return None
    pairs = list(zip(_holes(template), others, strict=True))
    if any(its.constant is not None and not _can_be(own, its.constant) for own, its in pairs):
        return None
    return dict(pairs)


def _where(changes: Changes) -> Node:
    tests = [graph.apply("equal", *pair) for pair in changes.items()]
    return functools.reduce(graph.both, tests, graph.TRUE)


def lookup(mapping: Mapping[Any, Any], key: Any) -> Any:
    """The value of a key. It is UNSET, always or under some condition, where there is none."""
    if isinstance(key, Either):
        return distribute(functools.partial(lookup, mapping), key)
    if isinstance(key, Value):
        key = plain(key)
        if is_refused(key):
            return key
    if hasattr(type(key), "_check_as_key"):
        key._check_as_key(mapping)
    rivals = [
        (other, changes)
        for other in mapping
        if (isinstance(key, Text | Value) or isinstance(other, Text | Value))
        and (changes := _agreement(key, other) or _agreement(other, key)) is not None
    ]
    own = next((other for other, _ in rivals if identity_of(other) == identity_of(key)), UNSET)
    if own is UNSET and not _holes(key) and key in mapping:
        own = key
    if own is UNSET:
        return _among(mapping, key, rivals)
    for other, changes in rivals:
        twins = [identity_of(substituted(mapping[one], changes)) for one in (own, other)]
        if twins[0] != twins[1]:
            raise Refusal("for some values of a parameter, two different things get this one name")
    return mapping[own]


def _among(mapping: Mapping[Any, Any], key: Any, rivals: list[tuple[Any, Changes]]) -> Any:
    """Finds a key that is not there as it is written, but may equal one of those that are."""
    plain_rivals = [(other, changes) for other, changes in rivals if not _holes(other)]
    found: Any = UNSET
    missing = (
        _missing(_holes(key), [changes for _, changes in plain_rivals]) if plain_rivals else None
    )
    if missing is not None and (not missing or len(plain_rivals) == len(rivals)):
        general = _general_form([(mapping[other], changes) for other, changes in plain_rivals])
        if general is not None and len(missing) < len(rivals):
            return merge(
                functools.reduce(graph.either, map(_where, missing), graph.FALSE), UNSET, general
            )
        if not missing:
            rivals = plain_rivals
            found = mapping[rivals.pop()[0]]
    if len(rivals) > MOST_ALTERNATIVES:
        raise Refusal(f"this chooses among more than {MOST_ALTERNATIVES} different things")
    for other, changes in rivals:
        found = merge(_where(changes), mapping[other], found)
    return found


def _missing(holes: list[Node], cases: list[Changes]) -> list[Changes] | None:
    """The values of the holes that are not among the cases, or None if they cannot be listed."""
    each = [possible_values(hole) or () for hole in holes]
    if not 0 < math.prod(map(len, each)) <= MOST_VALUES:
        return None
    covered = {tuple(changes[hole].constant for hole in holes) for changes in cases}
    return [
        dict(zip(holes, map(graph.constant, values), strict=True))
        for values in itertools.product(*each)
        if values not in covered
    ]


def _general_form(cases: list[tuple[Any, Changes]]) -> Any:
    """Turns the columns ema_5 to ema_30 into one average whose period is the parameter."""
    for example, changes in cases[:: max(1, len(cases) // 4)]:
        guess = substituted(example, {number: hole for hole, number in changes.items()})
        if all(identity_of(substituted(guess, its)) == identity_of(value) for value, its in cases):
            return guess
    return None
