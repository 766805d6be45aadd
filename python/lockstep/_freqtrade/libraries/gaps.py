"""Undefined values, which each library treats in its own way."""

import math
from collections.abc import Iterable

from lockstep._tracing import graph
from lockstep._tracing.refusal import Place, here
from lockstep._tracing.values import Number, Value, is_defined, node_of, select

# Whatever is built from these alone is undefined only at its start, and never infinite.
_GAPLESS = {"candles", "field", "other", "param", "timeframe", "resample", "sample", "hold"}
_GAPLESS |= {"add", "subtract", "multiply", "negate", "absolute", "lesser", "greater", "floor"}
_GAPLESS |= {"below", "at_most", "equal", "is_defined", "and", "or", "not", "select"}
_GAPLESS |= {"previous", "member"}
_INDICATORS_WITH_GAPS = {"Choppiness", "Cti", "Vwma"}


_KEEPS_SIGN = {"sample", "hold", "previous", "add", "multiply", "divide", "lesser", "greater"}
_AVERAGES = {"Sma", "Ema", "Wma", "RunningMean", "RollingMean", "Highest", "Lowest"}

# The results of TA-Lib's functions whose input may have a gap, each with its name and its line.
exposed: dict[graph.Node, tuple[str, Place | None]] = {}


def _is_positive(node: graph.Node, depth: int = 8) -> bool:
    """Whether it is sure to be above 0 where it is defined, as a price is."""
    if node.op in ("field", "other"):
        return "volume" not in (node.detail, node.detail[-1])
    if node.op == "indicator" and node.detail.name in _AVERAGES:
        return _is_positive(node.args[0], depth)
    if node.op in _KEEPS_SIGN and depth > 0:
        return all(_is_positive(arg, depth - 1) for arg in node.args)
    return (node.constant or 0) > 0


def _is_gapless(node: graph.Node) -> bool:
    if node.op == "constant":
        return math.isfinite(float(node.detail))
    if node.op == "divide":
        return bool(node.args[1].constant) or _is_positive(node.args[1])
    if node.op == "indicator":
        return node.detail.name not in _INDICATORS_WITH_GAPS
    return node.op in _GAPLESS


def may_have_gaps(value: Value) -> bool:
    """Whether a value may be undefined or infinite after it was first defined."""
    return not all(map(_is_gapless, graph.reachable([value.node])))


def note_exposed(name: str, inputs: Iterable[Value], results: Iterable[Value]) -> None:
    if any(map(may_have_gaps, inputs)):
        for result in results:
            exposed.setdefault(node_of(result), (name, here()))


def defined_with(value: Number, other: Number) -> Value:
    return select(is_defined(other), value, math.nan)


def filled(value: Value, filling: Number) -> Value:
    return select(is_defined(value), value, filling)


def finite(value: Value) -> Value:
    """Makes an infinity undefined."""
    return select(abs(value) < math.inf, value, math.nan) if may_have_gaps(value) else value
