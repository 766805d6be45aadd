"""The C++ name, type and expression of each node.

What no parameter and no position touches is a plain double, which all SIMD lanes share.
"""

import math
from collections.abc import Sequence

from lockstep._tracing import graph
from lockstep._tracing.cpp.dependence import in_lanes
from lockstep._tracing.graph import Node

_LOGIC = {"and": "{} && {}", "or": "{} || {}", "not": "!{}", "select": "select({}, {}, {})"}


def literal(number: float) -> str:
    if math.isfinite(number):
        return repr(float(number))
    return "undefined" if math.isnan(number) else f"{'-' if number < 0 else ''}__builtin_inf()"


class Expressions:
    def __init__(
        self, nodes: Sequence[Node], other_pairs: Sequence[str], columns: Sequence[str]
    ) -> None:
        self.lanes = in_lanes(nodes)
        self._numbers = {node: index for index, node in enumerate(nodes)}
        self._other_pairs = other_pairs
        self._columns = columns

    def numbered(self, word: str, node: Node) -> str:
        return f"{word}{self._numbers[node]}"

    def name(self, node: Node) -> str:
        if node.op == "sample":
            return self.name(node.args[0])
        if node.constant is None:
            return self.numbered("v", node)
        if node.is_bool:
            return "true" if node.constant else "false"
        text = literal(node.constant)
        return f"({text})" if text.startswith("-") else text

    def member(self, node: Node) -> str:
        """The name of what the node keeps from one candle to the next."""
        return self.numbered(node.op, node)

    def type(self, node: Node) -> str:
        if node in self.lanes:
            return "Mask<Real>" if node.is_bool else "Real"
        return "bool" if node.is_bool else "double"

    def candle_on(self, clock: Node | None) -> str:
        if clock is graph.CANDLES or clock is None:
            return "candle"
        return self.numbered("closed", clock)

    def of(self, node: Node) -> str:
        args = [self.name(arg) for arg in node.args]
        match node.op:
            case "param":
                return f"p_{node.detail.name}"
            case "timeframe":
                return "static_cast<double>(setup.timeframe())"
            case "field" | "other":
                if node.op == "other":
                    pair, name = node.detail
                    owner = f"candle.other(OtherPair{{{self._other_pairs.index(pair)}}})"
                else:
                    owner, name = self.candle_on(node.clock), node.detail
                return f"static_cast<double>({owner}.time)" if name == "time" else f"{owner}.{name}"
            case "context":
                return f"static_cast<double>(candle.{node.detail})"
            case "column":
                return f"candle.column(Column{{{self._columns.index(node.detail)}}})"
            case "source":
                return str(node.detail.format(*args))
            case "millis":
                return f"static_cast<Millis>({args[0]})"
            case "member":
                return f"{args[0]}.{node.detail}"
            case "method":
                return f"{self.member(node.args[0])}.{node.detail}()"
            case "carry":
                return f"{self.member(node)} = " + str(
                    node.detail.format(*args, before=self.member(node))
                )
            case "gated":
                return args[1]
            case "state" | "previous":
                return self.member(node)
            case "indicator":
                inputs = args[: node.detail.inputs]
                call: str = node.detail.call
                return self.member(node) + call.format(
                    *([", ".join(inputs)] if call == "({})" else inputs)
                )
        return (_LOGIC.get(node.op) or graph.OPERATIONS[node.op].cpp).format(*args)
