"""What can be known of a node without any candles."""

import itertools
import math
from collections.abc import Mapping

from lockstep._tracing import graph
from lockstep._tracing.graph import Node

MOST_VALUES = 2048


def is_possible(condition: Node) -> bool:
    """False if `and`, `or` and `not` alone show that the condition never holds."""
    tries = itertools.count()

    def search(node: Node) -> bool:
        if node.op == "constant" or next(tries) > 200:
            return node is not graph.FALSE
        atom = node
        while atom.op in ("and", "or", "not"):
            atom = atom.args[-1]
        return any(search(_assume(node, atom, truth)) for truth in (graph.TRUE, graph.FALSE))

    return search(condition)


def _assume(root: Node, atom: Node, truth: Node) -> Node:
    done = {atom: truth}

    def visit(node: Node) -> Node:
        if node not in done and node.op in ("and", "or", "not"):
            done[node] = graph.rebuilt(node, tuple(map(visit, node.args)))
        return done.get(node, node)

    return visit(root)


def parameter_sets(*nodes: Node) -> list[Mapping[Node, Node]] | None:
    """Every combination of the parameters behind the nodes, or None if they cannot be listed."""
    if any(node.clock is not None or node.op == "refused" for node in nodes):
        return None
    behind = graph.reachable(nodes)
    if any(node.op in ("timeframe", "placeholder") for node in behind):
        return None
    params = [node for node in behind if node.op == "param"]
    ranges = [param.detail for param in params]
    if not all(one.whole for one in ranges):
        return None
    if math.prod(one.high - one.low + 1 for one in ranges) > MOST_VALUES:
        return None
    values = [map(graph.constant, range(int(one.low), int(one.high) + 1)) for one in ranges]
    return [dict(zip(params, chosen, strict=True)) for chosen in itertools.product(*values)]


def possible_values(node: Node) -> list[float] | None:
    """The numbers that a node can be, in order, or None if they cannot be listed."""
    if node.is_table:
        seen, waiting = {node}, [node]
        for each in waiting:
            arms = [arm for arm in each.args[1:] if arm not in seen]
            seen.update(arms)
            waiting += arms
        return sorted({each.constant for each in seen if each.constant is not None})
    sets = parameter_sets(node)
    if sets is None:
        return None
    return sorted({float(graph.substitute(node, chosen).detail) for chosen in sets})


def is_flag(node: Node) -> bool:
    """Whether a node is always 0, 1 or undefined."""
    if node.is_bool:
        return True
    if node.op == "constant":
        return node.detail in ("0.0", "1.0", "nan")
    if node.op == "select":
        return is_flag(node.args[1]) and is_flag(node.args[2])
    passes_on = node.op in ("previous", "hold", "sample") or (
        node.op == "indicator" and node.detail.picks_an_input
    )
    return passes_on and is_flag(node.args[0])
