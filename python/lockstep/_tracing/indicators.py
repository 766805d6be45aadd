"""Makes the nodes that call a class of strategy/: an indicator, or an exit helper."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar, get_type_hints

from lockstep._tracing import forks, graph
from lockstep._tracing.graph import Node
from lockstep._tracing.reasoning import possible_values
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Number, Unavailable, Value, node_of

_Lines = TypeVar("_Lines", bound=tuple[Value, ...])


class CppClass(NamedTuple):
    """The detail of an `indicator` node, whose arguments are its inputs and then its settings."""

    header: str
    name: str
    inputs: int
    options: tuple[str, ...] = ()
    """Further arguments of the constructor, as C++."""
    template_options: tuple[str, ...] = ()
    """Further arguments of the template, after Real."""
    call: str = "({})"
    """What follows the member's name to call it, with {} for the inputs."""
    is_table: bool = False
    """The constructor takes its settings as one table of pairs."""
    picks_an_input: bool = False
    """Its result is always one of the values of its first input, or undefined."""

    @property
    def uses_position(self) -> bool:
        return self.header.startswith("exits/")


def call(
    cpp: CppClass, inputs: Sequence[Node], settings: Sequence[object], *, is_bool: bool = False
) -> Node:
    fixed = [graph.as_real(node_of(setting)) for setting in settings]
    if any(node.clock is not None for node in fixed):
        raise Refusal(
            "a period or another setting cannot change from candle to candle; give numbers, "
            "parameters, or something that is calculated from those"
        )
    return forks.with_history(
        graph.clocked("indicator", [*inputs, *fixed], cpp, is_bool=is_bool, default=graph.CANDLES)
    )


def indicator(
    name: str,
    inputs: Sequence[Number],
    settings: Sequence[Number] = (),
    *,
    options: Sequence[str] = (),
    template_options: Sequence[str] = (),
    picks_an_input: bool = False,
) -> Value:
    """Calls an indicator. "averages.Sma" is the class Sma in strategy/indicators/averages.hpp.

    Its constructor gets a Setup if it takes one, then the settings, and then the options.
    """
    header, _, class_name = name.rpartition(".")
    cpp = CppClass(
        f"indicators/{header}",
        class_name,
        len(inputs),
        tuple(options),
        tuple(template_options),
        picks_an_input=picks_an_input,
    )
    return Value(call(cpp, [graph.as_real(node_of(value)) for value in inputs], settings))


class Condition(Value):
    """Marks a field of an indicator's result as a condition, and not a number."""


def lines(kind: type[_Lines], result: Value) -> _Lines:
    """Takes apart an indicator's struct, whose members have the names of the tuple's fields."""
    return kind(
        *(
            Value(graph.clocked("member", [result.node], name, is_bool=hint is Condition))
            for name, hint in get_type_hints(kind).items()
        )
    )


def asked_of(result: Value, method: str) -> Value:
    """What another method of an indicator says, just after the call that gave `result`."""
    return Value(graph.clocked("method", [result.node], method))


def as_millis(time: Value) -> Value:
    """For an indicator's input of the type Millis."""
    return Value(graph.clocked("millis", [time.node]))


def _least(node: Node) -> float:
    """Of a parameter with too many values to list, or of its negation."""
    if node.op == "negate" and node.args[0].op == "param":
        return float(-node.args[0].detail.high)
    return float(node.detail.low) if node.op == "param" else 0


def earlier(value: Value, candles: Number) -> Value:
    if isinstance(candles, slice):
        raise Refusal("there are no slices of earlier values; use ta.highest, ta.sma and the like")
    count = node_of(candles).constant
    if count is not None and not count.is_integer():
        raise Refusal(f"the number of candles to go back must be whole, and this is {count}")
    if min(possible_values(node_of(candles)) or [_least(node_of(candles))]) < 0:
        return Unavailable("this looks ahead: a negative number of candles reads the future")
    if count is not None and count <= 3:
        node = value.node
        for _ in range(int(count)):
            node = graph.previous(node)
        return Value(forks.with_history(node))
    lagged = indicator("lag.Lag", [value], [candles], picks_an_input=True)
    return lagged == 1 if value.node.is_bool else lagged
