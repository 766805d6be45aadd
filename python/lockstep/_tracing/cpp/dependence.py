"""Finds what each node of a graph depends on: parameters, the position, and costly work."""

from collections.abc import Callable, Sequence

from lockstep._tracing import graph
from lockstep._tracing.graph import Node

LOGIC = ("and", "or", "not")
STATELESS = frozenset({*graph.OPERATIONS, *LOGIC, "select", "gated"})
SLOW = ("exp", "log", "power")


def inputs_of(node: Node) -> tuple[Node, ...]:
    return (node.detail.initial, node.detail.next) if node.op == "state" else node.args


def settings_of(indicator: Node) -> tuple[Node, ...]:
    return indicator.args[indicator.detail.inputs :]


def reads_position(node: Node) -> bool:
    return node.op == "source" or (node.op == "indicator" and node.detail.uses_position)


def inherited(nodes: Sequence[Node], own: Callable[[Node], int]) -> dict[Node, int]:
    """Gives each node its own bits and those of all that it depends on."""
    bits = {node: own(node) for node in nodes}
    # A state comes before its next value, so one pass may not be enough.
    has_changed = True
    while has_changed:
        has_changed = False
        for node in nodes:
            for earlier in inputs_of(node):
                if bits[earlier] & ~bits[node]:
                    bits[node] |= bits[earlier]
                    has_changed = True
    return bits


def one_bit_each(nodes: Sequence[Node], has_bit: Callable[[Node], bool]) -> dict[Node, int]:
    return {node: 1 << at for at, node in enumerate(filter(has_bit, nodes))}


def in_lanes(nodes: Sequence[Node]) -> set[Node]:
    """The nodes that may differ between parameter sets. The others are called fixed."""
    varies = inherited(nodes, lambda node: node.op == "param" or reads_position(node))
    return {node for node in nodes if varies[node]}
