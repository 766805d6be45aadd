"""Puts the nodes of one clock in the order in which they can be computed."""

from lockstep._tracing import graph
from lockstep._tracing.cpp.sharing import Part
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal


def resamplings(clock: Node | None) -> list[Node]:
    """The loops that surround the code of a clock, from the outermost to its own."""
    if clock is None or clock is graph.CANDLES:
        return []
    return [*resamplings(clock.clock), clock]


def read_from_outside(part: Part, clock: Node) -> list[Node]:
    """The values of lower timeframes that are read while a candle of `clock` is handled."""
    read = [n.args[0] for n in part.nodes if n.op == "sample" and clock in resamplings(n.clock)]
    return list({n: 0 for n in read if n.clock is not None and clock not in resamplings(n.clock)})


def in_order(part: Part, clock: Node) -> list[Node]:
    """A `resample` node among them stands for the loop over the candles that it closes."""
    done: dict[Node, None] = {}
    begun: set[Node] = set()

    def visit(node: Node | None) -> None:
        if node is None or node.clock is not clock or node in done:
            return
        if node in begun:
            raise Refusal("two timeframes each depend on the other; merge only into the lower")
        begun.add(node)
        for arg in part.args_of(node):
            visit(arg.clock if node.op == "hold" else arg)
        for needed in read_from_outside(part, node) if node.op == "resample" else ():
            visit(needed)
        done[node] = None

    for node in part.nodes:
        visit(node)
    return list(done)


def refuse_circles(nodes: list[Node]) -> None:
    """It takes the whole graph, so that what is refused does not depend on what is shared."""
    for clock in nodes:
        if clock.op in ("candles", "resample"):
            in_order(Part("", nodes), clock)
