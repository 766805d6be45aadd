"""What Python's operators do with traced values, where a special method cannot say it."""

import contextlib
import functools
import itertools
import operator
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lockstep._tracing import forks, graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    Action,
    Either,
    Maybe,
    branch,
    cases_of,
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
from lockstep._tracing.language import dialect, unseen
from lockstep._tracing.language.keys import MOST_ALTERNATIVES, for_each_value, lookup
from lockstep._tracing.language.unseen import CONTAINERS
from lockstep._tracing.reasoning import possible_values
from lockstep._tracing.refusal import Refusal, cursor, is_users_file
from lockstep._tracing.text import Text, concatenate, is_text, with_holes
from lockstep._tracing.values import Value, is_refused, node_of, plain, truth_of_number

MOST_ITEMS = 100_000
_ENDLESS = (itertools.count, itertools.cycle, itertools.repeat)
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_TAKE_A_KEY = ("__getitem__", "__delitem__", "pop", "setdefault")
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)


class Generated(list[Any]):
    """The items of an iterator, taken at once, since it could not be run again for another path."""

    is_used: Any = False

    def use(self) -> None:
        if dialect.is_native and self.is_used is not False and self.is_used is not UNSET:
            raise Refusal("this iterator has been gone through already; make a list of it first")
        touch(vars(self))
        self.is_used = True

    def __next__(self) -> Any:
        if has_maybes(self):
            raise Refusal("next() cannot be used on items that depend on a condition; use a loop")
        if not self:
            raise StopIteration
        touch(self)
        return self.pop(0)


def has_gaps(value: object) -> bool:
    """Whether it is a dict with a key that only some paths have set."""
    return isinstance(value, dict) and any(
        case is UNSET
        for one in value.values()
        if one is UNSET or isinstance(one, Either)
        for case in cases_of(one)
    )


def entries_of(mapping: dict[Any, Any], pick: Callable[[Any, Any], Any]) -> list[Any]:
    """What `pick` makes of each key and its value, as a list whose items may be Maybes."""
    entries = []
    for key, value in mapping.items():
        present = where_case(value, lambda case: case is not UNSET)
        item = pick(key, map_cases(value, lambda case: IMPOSSIBLE if case is UNSET else case))
        if present is not graph.FALSE:
            entries.append(item if present is graph.TRUE else Maybe(present, item))
    return entries


def refuse_set_of_values(value: object) -> None:
    if not dialect.is_native or not isinstance(value, set | frozenset):
        return
    if any(isinstance(one, Value) for one in value):
        raise Refusal("it is not known yet which numbers in this set are equal; use a list")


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
    if has_maybes(value) or has_gaps(value):
        return any_of(presence(item)[0] for item in items_of(value))
    if isinstance(value, tuple) and type(value).__module__.startswith("lockstep.ta."):
        fields = " or ".join(f".{name}" for name in getattr(value, "_fields", ()))
        raise Refusal(f"this has several parts, and so is always true; test {fields}")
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
    """A list or a dict as it is on this path, for code that on_each_path() runs."""
    if has_gaps(value):
        return dict(present_items(entries_of(value, lambda *pair: pair)))
    if not has_maybes(value):
        return value
    return [item for present, item in map(presence, value) if forks.decide(present)]


def items_of(value: Any) -> Any:
    """What a loop goes through: a list whose items may be Maybes, or an Either of such lists."""
    if isinstance(value, Either):
        return distribute(items_of, value)
    if has_gaps(value):
        return entries_of(value, lambda key, _: key)
    if isinstance(value, Generated):
        value.use()
    refuse_set_of_values(value)
    return pure(lambda: _listed(value))


def _listed(value: Iterable[Any]) -> list[Any]:
    items = list(itertools.islice(value, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise Refusal(f"a loop is written out in full, so it can have {MOST_ITEMS} rounds at most")
    return items


def binary(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    if function is operator.add and is_text(left) and is_text(right):
        return concatenate(left, right)
    if is_refused(left) or is_refused(right):
        refused = left if is_refused(left) else right
        if not hasattr(type(left), "like") and not hasattr(type(right), "like"):
            return plain(refused)

    def of(a: Any, b: Any) -> Any:
        if function in _DIVISIONS and isinstance(b, Value) and not isinstance(a, str):
            dialect.would_raise(ZeroDivisionError, lambda: b == 0)
        if unseen.is_users_code(type(a)) or unseen.is_users_code(type(b)):
            return call_natively(function, [a, b], {}, runs_users_code=True)
        if function in _COMPARISONS:
            return pure(lambda: function(present_items(a), present_items(b)))
        return pure(lambda: function(a, b))

    def explained(a: Any, b: Any) -> Any:
        try:
            return of(a, b)
        except TypeError:
            if dialect.is_native and (a is None or b is None):
                raise Refusal(
                    "this may be None here; test it with `is not None` first, or use "
                    "lockstep.undefined for a missing number"
                ) from None
            raise

    return with_holes(distribute(explained, left, right))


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
        pairs = map(presence, _listed(container))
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
        if hasattr(container, "__missing__"):
            return call_natively(container.__getitem__, [key], {})
        return without_unset(lookup(container, key), lambda: KeyError(key))
    if isinstance(key, Value) and isinstance(container, list | tuple | str):
        return _at_index(container, key)
    if dialect.is_native and isinstance(container, int | float):
        raise Refusal(
            "state and plain numbers have no earlier values; keep the one that you need in a "
            "second attribute"
        )
    return pure(lambda: present_items(container)[key])


def _at_index(items: Any, index: Value) -> Any:
    if is_refused(index):
        return plain(index)
    if possible_values(index.node) is not None or index.node.clock is None:
        return for_each_value(index, lambda number: _get_item(items, number))
    # An index that comes from the candles cannot be checked, so one out of range gives the last.
    if has_maybes(items):
        return distribute(_at_index, pure(lambda: present_items(items)), index)
    dialect.would_raise(IndexError, lambda: (index >= len(items)) | (index < -len(items)))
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
        if unseen.is_array(one):
            raise Refusal("an array cannot be changed; use a list, or attributes")
        if has_maybes(one):
            raise Refusal("an item cannot be replaced in a list that was built under a condition")
        if isinstance(one, CONTAINERS):
            touch(one)
        on_each_path(lambda: operator.setitem(one, its_key, value))

    _with_cases_of_key(assign, container, key)


def store_item(container: Any, key: Any, value: Any) -> None:
    """Like set_item(), for a container that may hold the key already under another form."""

    def store(one: Any, its_key: Any) -> None:
        if unseen.is_users_code(type(one)):
            call_natively(one.__setitem__, [its_key, value], {})
        elif dialect.is_native and isinstance(one, dict) and isinstance(its_key, Value):
            _for_each_key(its_key, lambda number: set_item(one, number, value))
        else:
            set_item(one, its_key, value)

    distribute(store, container, key)


def _for_each_key(key: Value, action: Callable[[Any], Any]) -> Any:
    if key.node.is_bool:
        return branch(key.node, lambda: action(True), lambda: action(False))
    if not 0 < len(possible_values(graph.check(key.node)) or ()) <= MOST_ALTERNATIVES:
        raise Refusal(
            "a dict cannot be changed at a key that is not known yet; loop over its keys, and "
            "compare each"
        )
    return for_each_value(key, action)


def call_natively(
    function: Callable[..., Any],
    args: list[Any],
    kwargs: dict[str, Any],
    *,
    runs_users_code: bool = False,
) -> Any:
    """Calls what cannot be interpreted, with plain arguments as far as possible."""
    owner = getattr(function, "__self__", None)
    is_users = runs_users_code or unseen.is_users_code(function)
    if dialect.is_native and _is_numpy(function) and _holds_value([*args, *kwargs.values()]):
        raise Refusal(
            "NumPy cannot take a value that is not known until the strategy runs; use math, "
            "min(), max(), abs() or lockstep.ta"
        )
    is_keyed = isinstance(owner, dict) and function.__name__ in _TAKE_A_KEY
    if dialect.is_native and is_keyed and args and isinstance(args[0], Value):
        return _for_each_key(args[0], lambda key: call_natively(function, [key, *args[1:]], kwargs))

    def once(*values: Any) -> Any:
        def run() -> Any:
            for one in (owner, *values):
                if isinstance(one, CONTAINERS):
                    touch(one)
            if is_users:
                unseen.prepare([function, *values])
            elif is_keyed and args:
                unseen.settle(owner, values[:1])  # type: ignore[arg-type]
            elif has_gaps(owner):
                unseen.settle(owner)  # type: ignore[arg-type]
            given = [present_items(value) for value in values]
            with contextlib.ExitStack() as stack:
                if is_users:
                    stack.enter_context(unseen.limited())
                    stack.enter_context(forks.comparing_histories(histories))
                named = dict(zip(kwargs, given[len(args) :], strict=True))
                try:
                    return _taken_at_once(function(*given[: len(args)], **named))
                except (AttributeError, TypeError):
                    # An argument that cannot be had is the true reason.
                    refused = next(filter(is_refused, given), None)
                    if refused is None or is_users:
                        raise
                    return plain(refused)

        histories: forks.Histories = {}
        return map_cases(on_each_path(run), with_holes)

    return distribute(once, *args, *kwargs.values())


def _is_numpy(function: object) -> bool:
    modules = (type(function).__module__, getattr(function, "__module__", None))
    return any(str(module).partition(".")[0] == "numpy" for module in modules)


def _holds_value(thing: object) -> bool:
    if isinstance(thing, list | tuple):
        return any(_holds_value(presence(item)[1]) for item in thing)
    return isinstance(thing, Value)


def _taken_at_once(result: Any) -> Any:
    if isinstance(result, types.GeneratorType):
        is_lazy = is_users_file(result.gi_code.co_filename)
    else:
        is_lazy = isinstance(result, Iterator) and not isinstance(result, _ENDLESS)
        is_lazy &= type(result).__module__ in ("builtins", "itertools")
    return Generated(_listed(result)) if is_lazy else result
