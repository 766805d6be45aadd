"""Writes a strategy's warmup()."""

import functools
from collections.abc import Iterable, Mapping

from lockstep._tracing.cpp.expressions import literal
from lockstep._tracing.graph import Node
from lockstep._tracing.program import Program


def _length(clock: Node | None) -> str:
    return literal(clock.detail.length) if clock and clock.op == "resample" else "step"


def warmup(program: Program, indicators: Mapping[Node, str]) -> list[str]:
    """Adds up, along each path of the graph, the milliseconds that each step looks back.

    `indicators` gives the C++ object of each indicator that does not use the position.
    """
    lines: dict[str, int] = {}
    history: dict[Node, frozenset[int]] = {}

    def named(expression: str) -> int:
        return lines.setdefault(expression, len(lines))

    def longest(sums: Iterable[int]) -> int:
        return functools.reduce(
            lambda a, b: named(f"greater(w{a}, w{b})"), sorted(sums) or [named("Real(0.0)")]
        )

    for node in program.decisions.nodes:
        behind = [*node.args, *([node.clock] if node.op == "field" and node.clock else [])]
        before = frozenset[int]().union(*(history[arg] for arg in behind))
        own = None
        if node.op == "previous":
            own = _length(node.clock)
        elif node.op == "resample":
            own = f"(2.0 * {_length(node)} - {_length(node.clock)})"
        elif node in indicators:
            own = f"earlier_inputs({indicators[node]}) * {_length(node.clock)}"
        history[node] = frozenset([named(f"w{longest(before)} + {own}")]) if own else before
    least = named(f"Real({literal(program.least_warmup)} * {program.timeframe or 'step'})")
    total = longest({least}.union(*history.values()))
    return [
        "template <class Indicator>",
        "LOCKSTEP_FN static Real earlier_inputs([[maybe_unused]] const Indicator& indicator) {",
        "  if constexpr (requires { indicator.warmup(); }) return Real(indicator.warmup() - 1.0);",
        "  else return Real(1.0);",
        "}",
        "LOCKSTEP_FN Real warmup() const {",
        "  const auto step = static_cast<double>(timeframe);",
        *(f"  const Real w{name} = {expression};" for expression, name in lines.items()),
        f"  return 1.0 - round_down(-w{total} / step);",
        "}",
    ]
