"""Undefined values, which each library treats in its own way."""

import math

from lockstep._tracing import graph
from lockstep._tracing.values import Number, Value, is_defined, select

# Whatever is built from these alone is undefined only at its start, and never infinite.
_GAPLESS = {"candles", "field", "other", "param", "timeframe", "resample", "sample", "hold"}
_GAPLESS |= {"add", "subtract", "multiply", "negate", "absolute", "lesser", "greater", "floor"}
_GAPLESS |= {"below", "at_most", "equal", "is_defined", "and", "or", "not", "select"}
_GAPLESS |= {"previous", "member"}
_INDICATORS_WITH_GAPS = {"Choppiness", "Cti", "Vwma"}


def _is_gapless(node: graph.Node) -> bool:
    if node.op == "constant":
        return math.isfinite(float(node.detail))
    if node.op == "divide":
        return bool(node.args[1].constant)
    if node.op == "indicator":
        return node.detail.name not in _INDICATORS_WITH_GAPS
    return node.op in _GAPLESS


def may_have_gaps(value: Value) -> bool:
    """Whether a value may be undefined or infinite after it was first defined."""
    return not all(map(_is_gapless, graph.reachable([value.node])))


def keeps_a_gap(node: graph.Node) -> bool:
    """Whether a node is a TA-Lib indicator that a gap in its input may end for good."""
    is_talibs = node.op == "indicator" and "/talib/" in f"/{node.detail.header}"
    return is_talibs and may_have_gaps(Value(node.args[0]))


def defined_with(value: Number, other: Number) -> Value:
    return select(is_defined(other), value, math.nan)


def filled(value: Value, filling: Number) -> Value:
    return select(is_defined(value), value, filling)


def finite(value: Value) -> Value:
    """Makes an infinity undefined."""
    return select(abs(value) < math.inf, value, math.nan) if may_have_gaps(value) else value
