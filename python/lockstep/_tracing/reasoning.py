"""What can be known of a node without any candles."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping

from lockstep._tracing import graph
from lockstep._tracing.graph import Node

MOST_VALUES = 2048
MOST_TRIES = 200


def is_possible(condition: Node) -> bool:
    """False if `and`, `or` and `not` alone show that the condition never holds."""

    def search(node: Node, choice: int, tries: Iterator[int]) -> bool:
        repeated = _repeated_parts(node)
        if not repeated or next(tries) > MOST_TRIES:
            return node is not graph.FALSE
        cases = (_assume(node, repeated[choice], truth) for truth in (graph.TRUE, graph.FALSE))
        return any(search(case, choice, tries) for case in cases)

    # Trying the large parts is quick, and trying the smallest ones is thorough.
    return all(search(condition, choice, itertools.count()) for choice in (-1, 0))


def _repeated_parts(root: Node) -> list[Node]:
    """The conditions that occur more than once in a formula, each after its own parts."""
    uses: dict[Node, int] = {}

    def visit(node: Node) -> None:
        if node.op == "not":
            node = node.args[0]
        if node not in uses and node.op in ("and", "or"):
            for arg in node.args:
                visit(arg)
        uses[node] = uses.get(node, 0) + 1

    visit(root)
    return [node for node, count in uses.items() if count > 1]


def _assume(root: Node, atom: Node, truth: Node) -> Node:
    done = {atom: truth}

    def visit(node: Node) -> Node:
        if node not in done and node.op in ("and", "or", "not"):
            done[node] = graph.rebuilt(node, tuple(map(visit, node.args)))
        return done.get(node, node)

    return visit(root)


def _parameter_sets(*nodes: Node) -> list[Mapping[Node, Node]] | None:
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


@functools.lru_cache(maxsize=1024)
def possible_values(node: Node) -> list[float] | None:
    """The numbers that a node can be, in order, or None if they cannot be listed."""
    if node.is_table:
        seen, waiting = {node}, [node]
        for each in waiting:
            arms = [arm for arm in each.args[1:] if arm not in seen]
            seen.update(arms)
            waiting += arms
        return sorted({each.constant for each in seen if each.constant is not None})
    sets = _parameter_sets(node)
    if sets is None:
        return None
    return sorted({float(graph.substitute(node, chosen).detail) for chosen in sets})


def is_flag(node: Node) -> bool:
    """Whether a node is always 0, 1 or undefined."""
    if node.is_bool or node.op == "refused":
        return True
    if node.op == "constant":
        return node.detail in ("0.0", "1.0", "nan")
    if node.op == "state":
        return bool(node.detail.is_flag)
    if node.op == "select":
        return is_flag(node.args[1]) and is_flag(node.args[2])
    passes_on = node.op in ("previous", "hold", "sample") or (
        node.op == "indicator" and node.detail.picks_an_input
    )
    return passes_on and is_flag(node.args[0])
