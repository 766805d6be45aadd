"""Finds the slow calculations that can be skipped on a candle where no lane needs them.

In `a and b` and in `select(a, b, otherwise)`, b matters only where a holds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from lockstep._tracing import graph
from lockstep._tracing.graph import Node

# A calculation is written out again for each condition that guards it.
MOST_COPIES = 2
MOST_NODES = 24
_STATELESS = {*graph.OPERATIONS, "and", "or", "not", "select"}


def _is_slow(node: Node, in_lanes: Collection[Node]) -> bool:
    """One plain division takes less time than a mispredicted branch."""
    return node.op in ("exp", "log", "power") or (node.op == "divide" and node in in_lanes)


def _guards(user: Node, node: Node) -> bool:
    places = [at for at, arg in enumerate(user.args) if arg is node]
    return user.op in ("and", "select") and places == [1]


def skippable(
    nodes: Sequence[Node], results: Iterable[Node], in_lanes: Collection[Node]
) -> set[Node]:
    """The slow nodes that are needed only under a condition, and all between them and it."""
    always = {*results, *(node.detail.next for node in nodes if node.op == "state")}
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in nodes:
        for arg in node.args:
            users[arg].append(node)

    def up_to_conditions(slow: Node) -> list[Node]:
        between, guards = [slow], set()
        for node in between:
            if node in always or node.op not in _STATELESS or len(between) > MOST_NODES:
                return []
            for user in users[node]:
                if _guards(user, node):
                    guards.add(user)
                elif user not in between:
                    between.append(user)
        return between if len(guards) <= MOST_COPIES else []

    slow = [node for node in nodes if node.clock is not None and _is_slow(node, in_lanes)]
    return {node for one in slow for node in up_to_conditions(one)}
