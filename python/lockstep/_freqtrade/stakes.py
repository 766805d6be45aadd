"""Turns the stake that a callback returns into a size of Lockstep's.

A strategy does not see the account, so the amounts that come from it are placeholders. A stake must
be a multiple of one of them, or an amount of its own.
"""

from typing import Any

from lockstep._tracing import graph
from lockstep._tracing.branches import merge
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Value, node_of

REASON = (
    "this depends on the account's money; a stake can be a multiple of the proposed stake or of "
    "the total, and nothing else can use them"
)


PROPOSED, EQUITY, LEAST, MOST = (
    graph.placeholder(REASON, name) for name in ("proposed", "equity", "least", "most")
)
_SIZES = {PROPOSED: "scale", EQUITY: "size"}


def within_limits(root: Node) -> Node:
    """Takes a stake to lie between LEAST and MOST. The fill rules apply both limits themselves."""
    decided = {}
    for node in graph.reachable([root]):
        if node.op in ("below", "at_most") and {LEAST, MOST} & set(node.args):
            decided[node] = graph.constant(node.args[0] is LEAST or node.args[1] is MOST)
        elif node.op == "equal" and node.args[0] in (LEAST, MOST) and node.args[1].constant == 0:
            decided[node] = graph.FALSE
    # Settling `min_stake or 0` brings another comparison to light.
    return within_limits(graph.substitute(root, decided)) if decided else root


def as_size(stake: Node) -> Any:
    """The name of the call on Orders, and its argument. The name may be an Either."""
    if stake in _SIZES:
        return _SIZES[stake], Value(graph.constant(1))
    if _is_plain(stake):
        return "stake", Value(stake)
    if stake.op == "select":
        return merge(stake.args[0], as_size(stake.args[1]), as_size(stake.args[2]))
    if stake.op in ("multiply", "divide", "negate"):
        for index, arg in enumerate(stake.args[: 2 if stake.op == "multiply" else 1]):
            if all(map(_is_plain, stake.args[:index] + stake.args[index + 1 :])):
                name, factor = as_size(arg)
                args = (*stake.args[:index], node_of(factor), *stake.args[index + 1 :])
                return name, Value(graph.apply(stake.op, *args))
    raise Refusal(REASON)


def _is_plain(node: Node) -> bool:
    return not any(one.op == "placeholder" for one in graph.reachable([node]))
