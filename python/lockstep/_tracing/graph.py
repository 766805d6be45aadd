"""The graph of operations on one candle that a strategy is turned into.

Equal operations are one Node. Each node has a clock, which says on which candles it is computed:
CANDLES for the traded ones, a `resample` node for a higher timeframe, or None if it depends only on
constants and parameters.
"""

import math
import operator
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lockstep._tracing import budget
from lockstep._tracing.refusal import Place, Refusal, here


class Node:
    __slots__ = ("__weakref__", "args", "clock", "detail", "is_bool", "is_table", "op")

    def __init__(
        self, op: str, args: "tuple[Node, ...]", detail: Any, is_bool: bool, clock: "Node | None"
    ) -> None:
        self.op = op
        self.args = args
        self.detail = detail
        self.is_bool = is_bool
        self.clock = clock
        # A table is a constant, or a choice among constants.
        self.is_table: bool = op == "constant" or (
            op == "select" and args[1].is_table and args[2].is_table
        )

    @property
    def constant(self) -> float | None:
        return float(self.detail) if self.op == "constant" else None


_known: "weakref.WeakValueDictionary[Hashable, Node]" = weakref.WeakValueDictionary()


def make(
    op: str,
    args: Iterable[Node] = (),
    detail: Hashable = None,
    *,
    is_bool: bool = False,
    clock: Node | None = None,
) -> Node:
    args = tuple(args)
    for arg in args:
        if arg.op == "refused":
            return arg
    key = (op, args, detail, is_bool, clock)
    node = _known.get(key)
    if node is None:
        budget.spend()
        node = _known[key] = Node(op, args, detail, is_bool, clock)
    return node


def constant(value: float) -> Node:
    # The text tells 0.0 from -0.0, and makes all NaNs one node.
    return make("constant", detail=repr(float(value)), is_bool=isinstance(value, bool))


TRUE = constant(True)
FALSE = constant(False)
UNDEFINED = constant(math.nan)
CANDLES = make("candles")


def refused(reason: str, place: Place | None = None) -> Node:
    """A value that cannot be computed. It is an error only if an order comes to depend on it."""
    return make("refused", detail=(reason, place or here()))


def check(node: Node) -> Node:
    if node.op in ("refused", "placeholder"):
        raise Refusal(*node.detail[:2])
    return node


class Range(NamedTuple):
    """The detail of a `param` node."""

    name: str
    low: float
    high: float
    whole: bool


@dataclass(eq=False)
class State:
    """The detail of a `state` node, which gives what `next` was on the candle before."""

    initial: Node
    is_flag: bool = False
    """It is only ever 0, 1 or undefined."""
    next: Node = UNDEFINED


def state(initial: Node, clock: Node = CANDLES, *, is_flag: bool = False) -> Node:
    return make("state", detail=State(initial, is_flag), is_bool=initial.is_bool, clock=clock)


def set_next(node: Node, value: Node) -> None:
    assert node.clock is not None
    node.detail.next = on_clock(as_bool(value) if node.is_bool else as_real(value), node.clock)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _or_undefined(function: Callable[..., float]) -> Callable[..., float]:
    def guarded(*values: float) -> float:
        try:
            return function(*values)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return guarded


class Operation(NamedTuple):
    cpp: str
    compute: Callable[..., float]
    gives_bool: bool = False


OPERATIONS: dict[str, Operation] = {
    "add": Operation("{} + {}", operator.add),
    "subtract": Operation("{} - {}", operator.sub),
    "multiply": Operation("{} * {}", operator.mul),
    "divide": Operation("{} / {}", _divide),
    "negate": Operation("-{}", operator.neg),
    "absolute": Operation("absolute({})", abs),
    "lesser": Operation("lesser({}, {})", lambda a, b: a if a < b else b),
    "greater": Operation("greater({}, {})", lambda a, b: a if a > b else b),
    "floor": Operation("round_down({})", lambda a: float(math.floor(a)) if math.isfinite(a) else a),
    "sqrt": Operation("square_root({})", _or_undefined(math.sqrt)),
    "log": Operation("natural_log({})", _or_undefined(lambda a: math.log(a) if a else -math.inf)),
    "exp": Operation("exponential({})", _or_undefined(math.exp)),
    "power": Operation("to_the_power({}, {})", _or_undefined(math.pow)),
    "below": Operation("{} < {}", operator.lt, True),
    "at_most": Operation("{} <= {}", operator.le, True),
    "equal": Operation("{} == {}", operator.eq, True),
    "is_defined": Operation("is_defined({})", lambda a: a == a, True),
}


def apply(op: str, *args: Node) -> Node:
    """One of OPERATIONS."""
    operation = OPERATIONS[op]
    args = tuple(map(as_real, args))
    unknown = [index for index, arg in enumerate(args) if arg.op != "constant"]
    if not unknown:
        return constant(operation.compute(*(arg.constant for arg in args)))
    if op in ("multiply", "divide") and args[1].constant == 1:
        return args[0]
    if op == "multiply" and args[0].constant == 1:
        return args[1]
    if op == "equal" and args[0] is args[1] and args[0].op == "param":
        return TRUE
    if operation.gives_bool and len(unknown) == 1 and args[unknown[0]].is_table:
        at = unknown[0]
        return _map_table(args[at], lambda leaf: apply(op, *args[:at], leaf, *args[at + 1 :]))
    return clocked(op, args, is_bool=operation.gives_bool)


def _map_table(table: Node, change: Callable[[Node], Node]) -> Node:
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            if node.op == "select":
                done[node] = select(node.args[0], visit(node.args[1]), visit(node.args[2]))
            else:
                done[node] = change(node)
        return done[node]

    return visit(table)


def as_real(node: Node) -> Node:
    return select(node, constant(1), constant(0)) if node.is_bool else node


def as_bool(node: Node) -> Node:
    """Whether a number is neither 0 nor undefined."""
    if node.is_bool:
        return node
    return either(apply("below", constant(0), node), apply("below", node, constant(0)))


def negation(a: Node) -> Node:
    if a.op == "constant":
        return FALSE if a is TRUE else TRUE
    return a.args[0] if a.op == "not" else clocked("not", [a], is_bool=True)


def _are_opposite(a: Node, b: Node) -> bool:
    return (a.op == "not" and a.args[0] is b) or (b.op == "not" and b.args[0] is a)


def _join(op: str, neutral: Node, a: Node, b: Node) -> Node:
    decisive = negation(neutral)
    if decisive in (a, b) or _are_opposite(a, b):
        return decisive
    if a is neutral or a is b or (b.op == op and a in b.args):
        return b
    if b is neutral or (a.op == op and b in a.args):
        return a
    if b.op == ("and" if op == "or" else "or") and _are_opposite(a, b.args[0]):
        return _join(op, neutral, a, b.args[1])
    return clocked(op, [a, b], is_bool=True)


def both(a: Node, b: Node) -> Node:
    return _join("and", TRUE, a, b)


def either(a: Node, b: Node) -> Node:
    return _join("or", FALSE, a, b)


def select(condition: Node, yes: Node, no: Node) -> Node:
    if condition is TRUE or yes is no:
        return yes
    if condition is FALSE:
        return no
    if condition.op == "not":
        return select(condition.args[0], no, yes)
    if yes.is_bool and no.is_bool:
        if yes is TRUE or yes is condition:
            return either(condition, no)
        if no is FALSE or no is condition:
            return both(condition, yes)
        if no is TRUE:
            return either(negation(condition), yes)
        return either(both(condition, yes), both(negation(condition), no))
    yes, no = as_real(yes), as_real(no)
    if yes.op == "select" and yes.args[0] is condition:
        return select(condition, yes.args[1], no)
    if no.op == "select" and no.args[0] is condition:
        return select(condition, yes, no.args[2])
    return clocked("select", [condition, yes, no])


def _ancestry(clock: Node | None) -> list[Node]:
    return [] if clock is None else [clock, *_ancestry(clock.clock)]


def common_clock(clocks: Iterable[Node | None]) -> Node | None:
    """The highest timeframe from which all of these were resampled."""
    distinct = {clock for clock in clocks if clock is not None}
    if len(distinct) < 2:
        return next(iter(distinct), None)
    lines = [_ancestry(clock) for clock in distinct]
    return next(clock for clock in lines[0] if all(clock in line for line in lines))


def on_clock(node: Node, clock: Node | None) -> Node:
    """The latest value of `node` as it is seen on the candles of `clock`."""
    if node.clock is None or node.clock is clock:
        return node
    if node.clock in _ancestry(clock):
        return make("sample", [node], is_bool=node.is_bool, clock=clock)
    return on_clock(make("hold", [node], is_bool=node.is_bool, clock=node.clock.clock), clock)


def pinned(node: Node, clock: Node) -> Node:
    """Like on_clock(), but a constant gets the clock too, so that an indicator on it has one."""
    if node.clock is None:
        return make("sample", [node], is_bool=node.is_bool, clock=clock)
    return on_clock(node, clock)


def clocked(
    op: str,
    args: Iterable[Node],
    detail: Hashable = None,
    *,
    is_bool: bool = False,
    default: Node | None = None,
) -> Node:
    """Makes a node on the clock that its arguments have in common."""
    args = tuple(args)
    clock = common_clock(arg.clock for arg in args) or default
    return make(op, (on_clock(arg, clock) for arg in args), detail, is_bool=is_bool, clock=clock)


def source(cpp: str, *args: Node, is_bool: bool = False) -> Node:
    """Something that on_candle() is given, or that its position or orders work out."""
    on_candles = [on_clock(as_real(arg), CANDLES) for arg in args]
    return make("source", on_candles, cpp, is_bool=is_bool, clock=CANDLES)


def previous(node: Node) -> Node:
    """The value one candle earlier. Before the first it is undefined, or false."""
    return clocked("previous", [node], is_bool=node.is_bool, default=CANDLES)


def latch(condition: Node, value: Node, clock: Node = CANDLES) -> Node:
    """What the value was when the condition last held, which may be now."""
    args = [pinned(condition, clock), on_clock(as_real(value), clock)]
    return make("carry", args, "select({0}, {1}, {before})", clock=clock)


def running(op: str, restarts: Node, value: Node, clock: Node = CANDLES) -> Node:
    """Joins the values since `restarts` last held by one of OPERATIONS, such as "add"."""
    args = [pinned(restarts, clock), on_clock(as_real(value), clock)]
    joined = OPERATIONS[op].cpp.format("{before}", "{1}")
    return make(
        "carry", args, f"select({{0}} || !is_defined({{before}}), {{1}}, {joined})", clock=clock
    )


def count(clock: Node) -> Node:
    """How many candles of a clock have closed, this one included."""
    return running("add", FALSE, constant(1), clock)


def placeholder(reason: str, name: str = "") -> Node:
    """A number that is never known. Like refused(), but it can be calculated
    with and found again.
    """
    return make("placeholder", detail=(reason, None, name))


def substitute(root: Node, changes: Mapping[Node, Node]) -> Node:
    """Builds the same calculation with some nodes replaced."""
    done = dict(changes)

    def visit(node: Node) -> Node:
        if node not in done:
            args = tuple(map(visit, node.args))
            done[node] = node if args == node.args else rebuilt(node, args)
        return done[node]

    return visit(root)


def rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
    """The same operation on other arguments."""
    if node.op in OPERATIONS:
        return apply(node.op, *args)
    logic: dict[str, Callable[..., Node]] = {
        "and": both,
        "or": either,
        "not": negation,
        "select": select,
    }
    if node.op in logic:
        return logic[node.op](*args)
    return make(node.op, args, node.detail, is_bool=node.is_bool, clock=node.clock)


def reachable(roots: Iterable[Node]) -> list[Node]:
    """All that the roots depend on, with each node after its arguments."""
    found: dict[Node, None] = {}
    waiting = list(roots)

    def visit(node: Node) -> None:
        if node in found:
            return
        if node.clock is not None:
            visit(node.clock)
        for arg in node.args:
            visit(arg)
        if node.op == "state":
            visit(node.detail.initial)
            waiting.append(node.detail.next)
        found[node] = None

    for node in waiting:
        visit(node)
    return list(found)
