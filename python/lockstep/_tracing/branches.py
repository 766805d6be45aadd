"""Runs both sides of a condition that is not known yet, and merges what they did.

Each side runs in a transaction: whatever dict, list or set it changes is put back afterwards. The
two versions of each are then merged. Numbers become a select(), and other things an Either.
"""

import dataclasses
import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeAlias

from lockstep._tracing import budget, forks, graph
from lockstep._tracing.graph import Node
from lockstep._tracing.reasoning import is_possible
from lockstep._tracing.refusal import Refusal, cursor, despite_bare_except, refusal_for
from lockstep._tracing.values import Value, hole_for, is_number, is_refused, node_of, plain

MOST_PATHS = 2048

UNSET: Any = object()
"""What a variable or a key holds on a path that has not set it."""
IMPOSSIBLE: Any = object()
"""The result of a path that is never taken. Merging drops it."""

Container: TypeAlias = Any
Action: TypeAlias = Callable[[], Any]


@dataclasses.dataclass(frozen=True, eq=False)
class Maybe:
    """An item that is in its list only where the condition holds."""

    condition: Node
    item: Any


class Either:
    """One of two things that are not both numbers, such as two tags, or a price and None."""

    __slots__ = ("_condition", "_no", "_token", "_yes")

    def __init__(self, condition: Node, yes: object, no: object) -> None:
        self._condition, self._yes, self._no = condition, yes, no
        self._token = graph.make("either", detail=(condition, identity_of(yes), identity_of(no)))

    def _identity(self) -> Hashable:
        return self._token

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return distribute(getattr, self, name)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return distribute(lambda function: function(*args, **kwargs), self)

    def __bool__(self) -> bool:
        return bool(settled(self))

    def __iter__(self) -> Iterator[Any]:
        return iter(list(settled(self)))

    def __format__(self, spec: str) -> str:
        return hole_for(self, spec)

    def __str__(self) -> str:
        return hole_for(self, "")

    def __hash__(self) -> int:
        return hash(settled(self))

    def __deepcopy__(self, memo: object) -> Any:
        return settled(self)


def _add_operators() -> None:
    def forward(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *operands: distribute(function, *operands)

    def reflected(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda right, left: distribute(function, left, right)

    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or"):
        function = getattr(operator, f"__{name}__")
        setattr(Either, f"__{name}__", forward(function))
        setattr(Either, f"__r{name}__", reflected(function))
    for name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "invert", "getitem"):
        setattr(Either, f"__{name}__", forward(getattr(operator, name)))


_add_operators()


def settled(value: object) -> Any:
    """The case that applies on this path, for code that on_each_path() runs."""
    while isinstance(value, Either):
        value = value._yes if forks.decide(value._condition) else value._no
    return value


def identity_of(value: object) -> Hashable:
    """Equal for things that no program can tell apart."""
    if isinstance(value, Value) and not hasattr(type(value), "_identity"):
        return value.node
    if isinstance(value, str | int | float):
        return type(value).__name__, repr(value)
    own: Hashable = getattr(type(value), "_identity", id)(value)
    return own


def merge(condition: Node, yes: Any, no: Any) -> Any:
    if condition is graph.TRUE or no is IMPOSSIBLE or identity_of(yes) == identity_of(no):
        return yes
    if condition is graph.FALSE or yes is IMPOSSIBLE:
        return no
    if condition.op == "not":
        return merge(condition.args[0], no, yes)
    if is_number(yes) and is_number(no):
        return plain(Value(graph.select(condition, node_of(yes), node_of(no))))
    if type(yes) is type(no):
        if isinstance(yes, tuple) and len(yes) == len(no):
            items = [merge(condition, *pair) for pair in zip(yes, no, strict=True)]
            return getattr(yes, "_make", tuple)(items)
        if hasattr(yes, "_merged") and (merged := yes._merged(condition, no)) is not None:
            return merged
    if isinstance(yes, Either) and yes._condition is condition:
        return merge(condition, yes._yes, no)
    if isinstance(no, Either) and no._condition is condition:
        return merge(condition, yes, no._no)
    return Either(condition, yes, no)


def cases_of(value: object) -> list[Any]:
    """The distinct things that a value may be."""
    found: dict[Hashable, object] = {}
    map_cases(value, lambda case: found.setdefault(identity_of(case), case), join=False)
    return list(found.values())


def map_cases(
    value: object,
    change: Callable[[Any], Any],
    *,
    on_conditions: Callable[[Node], Node] | None = None,
    join: bool = True,
) -> Any:
    """Applies a function that has no effects, and cannot fail, to each case of a value."""
    # Equal parts are often distinct objects, and their number can double with each step.
    done: dict[Node, Any] = {}

    def visit(part: object) -> Any:
        if not isinstance(part, Either):
            return change(part)
        if part._token not in done:
            yes, no = visit(part._yes), visit(part._no)
            condition = on_conditions(part._condition) if on_conditions else part._condition
            done[part._token] = merge(condition, yes, no) if join else None
        return done[part._token]

    return visit(value)


def where_case(value: object, test: Callable[[Any], object]) -> Node:
    """The condition under which the value is a case that passes the test."""
    return node_of(map_cases(value, test))


class Change(NamedTuple):
    container: Container
    before: Container
    after: Container


class Outcome(NamedTuple):
    result: Any
    changes: dict[int, Change]


_transactions: list[dict[int, tuple[Container, Container]]] = []
# The conditions under which the current code runs. Few are ever needed, so each is a function.
_guards: list[Callable[[], Node]] = []


def touch(container: Container) -> None:
    """Call this before changing a dict, a list or a set, so that the change can be undone."""
    if _transactions and id(container) not in _transactions[-1]:
        _transactions[-1][id(container)] = (container, container.copy())


def _fill(container: Container, contents: Container) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)


def reached_where() -> Node:
    """The condition under which the current code runs."""
    return functools.reduce(graph.both, (guard() for guard in _guards), graph.TRUE)


def can_be_reached(condition: Node = graph.TRUE) -> bool:
    """Whether the current code may run while the condition holds."""
    return is_possible(graph.both(reached_where(), condition))


def rehearse(action: Action) -> Outcome:
    """Runs an action, and undoes its changes."""
    _transactions.append({})
    try:
        result = action()
    finally:
        changes = {}
        for key, (container, before) in _transactions.pop().items():
            changes[key] = Change(container, before, container.copy())
            _fill(container, before)
    return Outcome(result, changes)


def _attempt(guard: Callable[[], Node], action: Action) -> Outcome:
    budget.spend()
    _guards.append(guard)
    raised_before = cursor.raised
    try:
        return rehearse(action)
    except (Exception, Refusal, SystemExit) as error:
        if not budget.is_spent() and not can_be_reached():
            cursor.raised = raised_before
            return Outcome(IMPOSSIBLE, {})
        graph.check(guard())
        # An `except` outside this branch would take the error for one that is always raised.
        refusal = error if isinstance(error, Refusal) else refusal_for(error)
        if "_is_deliberate" in vars(error):
            refusal.reason += "; a strategy cannot raise an error under a condition"
        raise refusal from None
    finally:
        _guards.pop()


def _merge_contents(condition: Node, yes: Container, no: Container) -> Container:
    if isinstance(yes, dict):
        keys = {**no, **yes}
        return {key: merge(condition, yes.get(key, UNSET), no.get(key, UNSET)) for key in keys}
    if not isinstance(yes, list):
        if list(map(identity_of, yes)) == list(map(identity_of, no)):
            return yes
        raise Refusal(
            f"a {type(yes).__name__} cannot change under a condition; use a list or a dict"
        )
    if len(yes) == len(no) and not has_maybes([*yes, *no]):
        return [merge(condition, *pair) for pair in zip(yes, no, strict=True)]
    shared = 0
    while shared < min(len(yes), len(no)) and yes[shared] is no[shared]:
        shared += 1
    return [
        *yes[:shared],
        *(only_where(condition, item) for item in yes[shared:]),
        *(only_where(graph.negation(condition), item) for item in no[shared:]),
    ]


def has_maybes(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, Maybe) for item in value)


def presence(item: object) -> tuple[Node, Any]:
    """The condition under which an item is in its list, and the item itself."""
    return (item.condition, item.item) if isinstance(item, Maybe) else (graph.TRUE, item)


def only_where(condition: Node, item: object) -> Maybe:
    present, bare = presence(item)
    return Maybe(graph.both(condition, present), bare)


def _commit(paths: list[tuple[Callable[[], Node], Outcome]]) -> None:
    """Applies the changes of paths of which exactly one is taken."""
    paths = [(guard, outcome) for guard, outcome in paths if outcome.result is not IMPOSSIBLE]
    changed = {key: change for _, outcome in paths for key, change in outcome.changes.items()}
    for key, change in changed.items():
        versions = [
            (guard, outcome.changes[key].after if key in outcome.changes else change.before)
            for guard, outcome in paths
        ]
        contents = versions.pop()[1]
        for guard, version in reversed(versions):
            contents = _merge_contents(guard(), version, contents)
        touch(change.container)
        _fill(change.container, contents)


def branch(condition: Node, if_true: Action, if_false: Action = lambda: None) -> Any:
    if condition.op == "constant":
        return if_true() if condition is graph.TRUE else if_false()
    guards = (lambda: condition, lambda: graph.negation(condition))
    yes, no = _attempt(guards[0], if_true), _attempt(guards[1], if_false)
    _commit([(guards[0], yes), (guards[1], no)])
    return merge(condition, yes.result, no.result)


def only_effects_where(condition: Node, action: Action) -> Any:
    """Runs an action once. Its result holds everywhere, and its changes where
    the condition does.
    """
    outcome = rehearse(action)
    _commit([(lambda: condition, outcome), (lambda: graph.negation(condition), Outcome(None, {}))])
    return outcome.result


def distribute(function: Callable[..., Any], *operands: object) -> Any:
    """Calls a function once for each case of its operands, and merges what the calls did."""
    at = next((index for index, one in enumerate(operands) if isinstance(one, Either)), None)
    if at is None:
        return function(*operands)

    def path(case: object) -> tuple[Callable[[], Node], Outcome]:
        own = identity_of(case)
        guard = functools.cache(
            lambda: where_case(operands[at], lambda other: identity_of(other) == own)
        )
        chosen = (*operands[:at], case, *operands[at + 1 :])
        return guard, _attempt(guard, lambda: distribute(function, *chosen))

    paths = {identity_of(case): path(case) for case in cases_of(operands[at])}
    _commit(list(paths.values()))
    return map_cases(operands[at], lambda case: paths[identity_of(case)][1].result)


def on_each_path(action: Action) -> Any:
    """Runs code that is not interpreted, once for each way in which its conditions can turn out."""
    paths = itertools.count()

    def explore() -> Any:
        raised_before = cursor.raised
        try:
            with despite_bare_except():
                outcome = rehearse(action)
        except forks.Undecided as undecided:
            condition = undecided.condition
            if next(paths) >= MOST_PATHS:
                raise Refusal(
                    f"there are more than {MOST_PATHS} ways through this code; simplify it",
                    undecided.as_refusal().place,
                ) from None
        else:
            _commit([(lambda: graph.TRUE, outcome)])
            return outcome.result
        cursor.raised = raised_before
        return branch(
            condition, lambda: assuming(condition, True), lambda: assuming(condition, False)
        )

    def assuming(condition: Node, truth: bool) -> Any:
        forks.assumed[condition] = truth
        try:
            return explore()
        finally:
            del forks.assumed[condition]

    return explore()


def without_unset(value: Any, error: Callable[[], Exception]) -> Any:
    """Reads a variable or a key, which must have been set on every path that comes here."""
    if value is UNSET:
        raise error()
    if not isinstance(value, Either):
        return value
    if not any(case is UNSET for case in cases_of(value)):
        return value
    unset = where_case(value, lambda case: case is UNSET)
    if is_refused(Value(unset)):
        return plain(Value(unset))
    if can_be_reached(unset):
        refusal = refusal_for(error())
        raise Refusal(f"{refusal.reason} on some of the paths that come here")
    return map_cases(value, lambda case: IMPOSSIBLE if case is UNSET else case)
