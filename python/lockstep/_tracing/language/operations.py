"""What Python's operators do with traced values, where a special method cannot say it."""

import collections
import functools
import itertools
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any

from lockstep._tracing import forks, graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    Action,
    Either,
    branch,
    distribute,
    has_maybes,
    identity_of,
    map_cases,
    on_each_path,
    presence,
    touch,
    where_case,
    without_unset,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.language.keys import for_each_value, lookup
from lockstep._tracing.reasoning import possible_values
from lockstep._tracing.refusal import Refusal, cursor, is_users_file
from lockstep._tracing.text import Text, concatenate, is_text, with_holes
from lockstep._tracing.values import Value, is_refused, node_of, plain, truth_of_number

MOST_ITEMS = 100_000
CONTAINERS = (dict, list, set, collections.deque)


def pure(action: Action) -> Any:
    """Like on_each_path(), and quicker, for an action that changes nothing."""
    raised_before = cursor.raised
    try:
        return action()
    except forks.Undecided:
        cursor.raised = raised_before
    return on_each_path(action)


def truth(value: Any) -> Node:
    if isinstance(value, Value):
        return truth_of_number(value)
    if has_maybes(value):
        return any_of(presence(item)[0] for item in value)
    if isinstance(value, Either):
        found = distribute(lambda case: Value(truth(case)), value)
    else:
        found = pure(lambda: bool(value))
    return graph.FALSE if found is IMPOSSIBLE else node_of(found)


def any_of(conditions: Iterable[Node]) -> Node:
    return functools.reduce(graph.either, conditions, graph.FALSE)


def as_value(condition: Node) -> Any:
    return plain(Value(condition))


def present_items(value: Any) -> Any:
    """A list as it is on this path, for code that on_each_path() runs."""
    if not has_maybes(value):
        return value
    return [item for present, item in map(presence, value) if forks.decide(present)]


def items_of(value: Any) -> Any:
    """What a loop goes through: a list whose items may be Maybes, or an Either of such lists."""

    def listed() -> list[Any]:
        items = list(itertools.islice(value, MOST_ITEMS + 1))
        if len(items) > MOST_ITEMS:
            raise Refusal(
                f"a loop is written out in full, so it can have {MOST_ITEMS} rounds at most"
            )
        return items

    return distribute(items_of, value) if isinstance(value, Either) else pure(listed)


def binary(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    if function is operator.add and is_text(left) and is_text(right):
        return concatenate(left, right)
    if is_refused(left) or is_refused(right):
        refused = left if is_refused(left) else right
        if not hasattr(type(left), "like") and not hasattr(type(right), "like"):
            return plain(refused)
    return with_holes(distribute(lambda a, b: pure(lambda: function(a, b)), left, right))


def is_same(left: Any, right: Any) -> Node:
    def test(a: Any, b: Any) -> Any:
        for own, other in ((a, b), (b, a)):
            if is_refused(own):
                return own
            if isinstance(own, Value) and isinstance(other, bool):
                return own == other if own.node.is_bool else False
        return a is b or (isinstance(a, str) and identity_of(a) == identity_of(b))

    return where_case(left, lambda a: map_cases(right, lambda b: test(a, b)))


def contains(container: Any, item: Any) -> Any:
    if isinstance(container, Either):
        return distribute(contains, container, item)
    if is_refused(container) or is_refused(item):
        return plain(container if is_refused(container) else item)
    if isinstance(container, type({}.keys())):
        container = container.mapping
    elif hasattr(type(container), "_as_mapping"):
        container = container._as_mapping()
    if isinstance(container, dict | type(type.__dict__)):
        found = lookup(container, item)
        return as_value(where_case(found, lambda case: case is not UNSET))
    if isinstance(container, list | tuple | set | frozenset | range):
        pairs = map(presence, items_of(container))
        tests = (graph.both(p, truth(binary(operator.eq, item, one))) for p, one in pairs)
        return as_value(any_of(tests))
    if isinstance(container, Text):
        return container.__getattr__("find")
    return distribute(lambda case: pure(lambda: case in container), item)


def _with_cases_of_key(function: Callable[[Any, Any], Any], container: Any, key: Any) -> Any:
    if type(key) is tuple:
        return distribute(lambda one, *parts: function(one, parts), container, *key)
    return distribute(function, container, key)


def get_item(container: Any, key: Any) -> Any:
    return _with_cases_of_key(_get_item, container, key)


def _get_item(container: Any, key: Any) -> Any:
    if isinstance(container, dict):
        if hasattr(container, "__missing__") and lookup(container, key) is UNSET:
            touch(container)
            return container[key]
        return without_unset(lookup(container, key), lambda: KeyError(key))
    if isinstance(key, Value) and isinstance(container, list | tuple | str):
        return _at_index(container, key)
    return pure(lambda: present_items(container)[key])


def _at_index(items: Any, index: Value) -> Any:
    if is_refused(index):
        return plain(index)
    if possible_values(index.node) is not None or index.node.clock is None:
        return for_each_value(index, lambda number: _get_item(items, number))
    # An index that comes from the candles cannot be checked, so one out of range gives the last.
    found = _get_item(items, -1)
    for at in range(len(items) - 1):
        here = (index == at) | (index == at - len(items))
        found = branch(here.node, functools.partial(_get_item, items, at), lambda f=found: f)  # type: ignore[misc]
    return found


def set_item(container: Any, key: Any, value: Any) -> None:
    def assign(one: Any, its_key: Any) -> None:
        if isinstance(one, list) and isinstance(its_key, Value):
            for_each_value(its_key, lambda number: assign(one, number))
            return
        if has_maybes(one):
            raise Refusal("an item cannot be replaced in a list that was built under a condition")
        if isinstance(one, CONTAINERS):
            touch(one)
        on_each_path(lambda: operator.setitem(one, its_key, value))

    _with_cases_of_key(assign, container, key)


def call_natively(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Calls what cannot be interpreted, with plain arguments as far as possible."""
    owner = getattr(function, "__self__", None)
    is_users_method = (
        isinstance(function, types.MethodType)
        and is_users_file(function.__code__.co_filename)
        and isinstance(getattr(owner, "__dict__", None), dict)
    )

    def once(*values: Any) -> Any:
        def run() -> Any:
            if isinstance(owner, CONTAINERS):
                touch(owner)
            elif is_users_method:
                touch(vars(owner))
            given = [present_items(value) for value in values]
            return function(
                *given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True))
            )

        return map_cases(on_each_path(run), with_holes)

    return distribute(once, *args, *kwargs.values())
