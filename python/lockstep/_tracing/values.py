"""Value, the number or condition that a strategy calculates with."""

import math
import numbers
from typing import Any, NoReturn, Self, SupportsFloat, TypeAlias, Union

from lockstep._tracing import forks, graph
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal

Number: TypeAlias = Union["Value", float]

# Python's own formatting must return a str. A Value puts its number in `formatted` between these
# two private characters, and text.py takes the result apart again.
HOLE_START, HOLE_END = "\ue000", "\ue001"
formatted: list[tuple[object, str]] = []


def hole_for(value: object, spec: str) -> str:
    formatted.append((value, spec))
    return f"{HOLE_START}{len(formatted) - 1}{HOLE_END}"


def is_number(value: object) -> bool:
    return isinstance(value, Value | numbers.Real)


def node_of(value: object) -> Node:
    if isinstance(value, Value):
        return value.node
    if isinstance(value, numbers.Real):
        return graph.constant(value if isinstance(value, bool) else float(value))
    raise Refusal(f"a number is needed here, and this is {describe(value)}")


def describe(value: object) -> str:
    return repr(value) if value is None or isinstance(value, str) else f"a {type(value).__name__}"


def apply(op: str, *values: object) -> "Value":
    return Value(graph.apply(op, *map(node_of, values)))


def _arithmetic(op: str, a: object, b: object) -> "Value":
    return apply(op, a, b) if is_number(a) and is_number(b) else NotImplemented


def condition_of(value: object) -> Node:
    return graph.as_bool(node_of(value))


def select(condition: "Value | bool", yes: Number, no: Number) -> "Value":
    """`yes` where the condition holds, and otherwise `no`. `yes if condition else no` works too."""
    return Value(graph.select(condition_of(condition), node_of(yes), node_of(no)))


def is_defined(value: Number) -> "Value":
    """False for a missing value, such as an indicator's during its warm-up."""
    return apply("is_defined", value)


class Value:
    """A number or a condition, which stands for its value on every candle.

    Calculate with it and compare it as with a float, and use it in `if`, `and`, `or` and `not`.
    `value[1]` is its value one candle earlier. A missing value is neither above, below nor equal
    to anything.
    """

    __slots__ = ("node",)
    # Makes NumPy's numbers leave arithmetic with a Value to the Value.
    __array_ufunc__ = None

    def __init__(self, node: Node) -> None:
        self.node = node

    def __getitem__(self, candles: Number) -> "Value":
        """The value so many candles earlier. It is missing, or false, before the first candle."""
        from lockstep._tracing.indicators import earlier

        return earlier(self, candles)

    def __add__(self, other: Number) -> "Value":
        return _arithmetic("add", self, other)

    def __radd__(self, other: float) -> "Value":
        return _arithmetic("add", other, self)

    def __sub__(self, other: Number) -> "Value":
        return _arithmetic("subtract", self, other)

    def __rsub__(self, other: float) -> "Value":
        return _arithmetic("subtract", other, self)

    def __mul__(self, other: Number) -> "Value":
        return _arithmetic("multiply", self, other)

    def __rmul__(self, other: float) -> "Value":
        return _arithmetic("multiply", other, self)

    def __truediv__(self, other: Number) -> "Value":
        return _arithmetic("divide", self, other)

    def __rtruediv__(self, other: float) -> "Value":
        return _arithmetic("divide", other, self)

    def __pow__(self, other: Number) -> "Value":
        return _arithmetic("power", self, other)

    def __rpow__(self, other: float) -> "Value":
        return _arithmetic("power", other, self)

    def __floordiv__(self, other: Number) -> "Value":
        return divmod(self, other)[0] if is_number(other) else NotImplemented

    def __rfloordiv__(self, other: float) -> "Value":
        return divmod(other, self)[0] if is_number(other) else NotImplemented

    def __mod__(self, other: Number) -> "Value":
        return divmod(self, other)[1] if is_number(other) else NotImplemented

    def __rmod__(self, other: float) -> "Value":
        return divmod(other, self)[1] if is_number(other) else NotImplemented

    def __divmod__(self, other: Number) -> "tuple[Value, Value]":
        return _divided(self, Value(node_of(other)))

    def __rdivmod__(self, other: float) -> "tuple[Value, Value]":
        return _divided(Value(node_of(other)), self)

    def __neg__(self) -> "Value":
        return apply("negate", self)

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> "Value":
        return apply("absolute", self)

    def __floor__(self) -> "Value":
        return apply("floor", self)

    def __ceil__(self) -> "Value":
        return 0 - apply("floor", -self)

    def __trunc__(self) -> "Value":
        return select(self < 0, self.__ceil__(), self.__floor__())

    def __round__(self, digits: Number = 0) -> "Value":
        """Rounds as NumPy does, which multiplies first. rounded() has Python's way."""
        scale = 10.0**digits
        scaled = self * scale
        below = scaled.__floor__()
        rest = scaled - below
        return select((rest > 0.5) | ((rest == 0.5) & (below % 2 == 1)), below + 1, below) / scale

    def __lt__(self, other: Number) -> "Value":
        return _arithmetic("below", self, other)

    def __le__(self, other: Number) -> "Value":
        return _arithmetic("at_most", self, other)

    def __gt__(self, other: Number) -> "Value":
        return _arithmetic("below", other, self)

    def __ge__(self, other: Number) -> "Value":
        return _arithmetic("at_most", other, self)

    def __eq__(self, other: object) -> "Value":  # type: ignore[override]
        return _arithmetic("equal", self, other)

    def __ne__(self, other: object) -> "Value":  # type: ignore[override]
        return ~(self == other) if is_number(other) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.node)

    def __and__(self, other: "Value | bool") -> "Value":
        if not is_number(other):
            return NotImplemented
        return Value(graph.both(_flag(self), _flag(other)))

    def __or__(self, other: "Value | bool") -> "Value":
        if not is_number(other):
            return NotImplemented
        return Value(graph.either(_flag(self), _flag(other)))

    def __xor__(self, other: "Value | bool") -> "Value":
        return (self | other) & ~(self & other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def __invert__(self) -> "Value":
        return Value(graph.negation(_flag(self)))

    def __bool__(self) -> bool:
        return forks.decide(truth_of_number(self))

    def __float__(self) -> float:
        known = graph.check(self.node).constant
        if known is None:
            what = "a parameter" if self.node.clock is None else "the candles"
            raise Refusal(
                f"a plain number is needed here, and this one depends on {what}, so it is not "
                "known until the strategy runs"
            )
        return known

    def __index__(self) -> int:
        known = float(self)
        if not known.is_integer():
            raise TypeError(f"a whole number is needed here, and this is {known}")
        return int(known)

    def __iter__(self) -> NoReturn:
        graph.check(self.node)
        raise Refusal("this is one number on each candle, and no list; x[1] is the one before")

    def __format__(self, spec: str) -> str:
        return hole_for(self, spec)

    def __str__(self) -> str:
        return hole_for(self, "")

    def __repr__(self) -> str:
        return "<a condition>" if self.node.is_bool else "<a number>"

    def __deepcopy__(self, memo: object) -> Self:
        return self


def is_whole(value: Value) -> bool:
    """Whether it is certain to be a whole number."""
    node = value.node
    if node.constant is not None:
        return node.constant.is_integer()
    return node.is_bool or (node.op == "param" and node.detail.whole)


def _lost_in_product(a: Value, b: Value) -> Value:
    """What rounding takes from a * b, exactly, by Dekker's method."""

    def halves(number: Value) -> tuple[Value, Value]:
        spread = number * (2**27 + 1)
        high = spread - (spread - number)
        return high, number - high

    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low


def _divided(a: Value, b: Value) -> tuple[Value, Value]:
    """Python's divmod(). 1 // 0.1 is 9 there, although 1 / 0.1 rounds to 10."""
    times = (a / b).__floor__()
    if is_whole(b):
        return times, a - times * b

    def rest(times: Value) -> Value:
        return a - times * b - _lost_in_product(times, b)

    times = select(rest(times) / b < 0, times - 1, times)
    return times, rest(times)


def rounded(number: Number, ndigits: Number | None = None) -> Value:
    """Python's round(), for which 2.675 is no tie, since the nearest float is a little less."""
    value, digits = Value(node_of(number)), Value(node_of(0 if ndigits is None else ndigits))
    if digits.node.constant is not None and digits.node.constant <= 0:
        step = 10.0**-digits
        return round(value / step) * step
    scale = 10.0**digits
    scaled, lost = value * scale, _lost_in_product(value, scale)
    below = scaled.__floor__()
    is_false_tie = (scaled - below == 0.5) & (lost != 0)
    return select(is_false_tie, below + (lost > 0), round(scaled)) / scale


def truth_of_number(value: Value) -> Node:
    """As in Python, every number but 0 is true, even an undefined one."""
    return value.node if value.node.is_bool else (value != 0).node


def _flag(value: object) -> Node:
    from lockstep._tracing.reasoning import is_flag

    node = node_of(value)
    if is_flag(node):
        return graph.as_bool(node)
    raise Refusal("&, | and ~ join conditions, and this is a number; write (a > b) & (c > d)")


class Unavailable(Value):
    """What something that Lockstep lacks gives. So does all that is done with it.

    A strategy is refused only if its orders depend on it, and not if it is merely logged or
    plotted.
    """

    def __init__(self, reason: str | Node) -> None:
        super().__init__(graph.refused(reason) if isinstance(reason, str) else reason)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> Self:
        return self

    def __getitem__(self, key: object) -> Self:
        return self

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return self

    __ne__ = __eq__
    __hash__ = Value.__hash__


def is_refused(value: object) -> bool:
    return isinstance(value, Value) and value.node.op == "refused"


def plain(value: Value) -> Number:
    """A Python number for a constant, so that ordinary code can use it."""
    known = value.node.constant
    if known is None:
        return (
            Unavailable(value.node)
            if is_refused(value) and not isinstance(value, Unavailable)
            else value
        )
    return bool(known) if value.node.is_bool else known


def as_written(number: SupportsFloat) -> float:
    """An int for a whole number, so that it can be an index or a part of a name."""
    value = float(number)
    return int(value) if math.isfinite(value) and value.is_integer() else value
