"""Finds the calculations that can be skipped on a candle where no lane needs them.

In `a and b` and in `select(a, b, otherwise)`, b matters only where a holds. Such a node is a guard
if what only b needs takes longer than a branch.
"""

import collections
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

from lockstep._tracing.cpp.dependence import SLOW, STATELESS, inputs_of
from lockstep._tracing.cpp.sharing import Part
from lockstep._tracing.graph import Node

Scope: TypeAlias = tuple[Node, ...]
"""The guards around a statement, from the outermost."""

# A slow calculation is written out again for each guard that needs it, and so is what lies near it.
MOST_COPIES = 2
MOST_COPIED_STEPS = 6
MOST_NESTED = 12
# These costs count operations on lanes. A branch that the lanes' values decide is hard to predict.
SLOW_COST = 12
GUARDED_COST = 4
BRANCH_ON_LANES = 12
BRANCH_ON_PARAMETERS = 4
BRANCH_ON_FIXED = 2


def _is_slow(node: Node, lanes: Collection[Node]) -> bool:
    """One plain division takes less time than a mispredicted branch."""
    return node.op in SLOW or (node.op == "divide" and node in lanes)


def _cost(node: Node, lanes: Collection[Node]) -> int:
    if _is_slow(node, lanes):
        return SLOW_COST
    return int(node in lanes and node.op != "gated")


def _branch_cost(guard: Node, lanes: Collection[Node]) -> int:
    condition = guard.args[0]
    if condition not in lanes:
        return BRANCH_ON_FIXED
    return BRANCH_ON_PARAMETERS if condition.clock is None else BRANCH_ON_LANES


def _outermost(scopes: Collection[Scope]) -> list[Scope]:
    """Leaves out the scopes that lie within another, and so see what it has computed."""
    return [one for one in scopes if not any(one[:size] in scopes for size in range(len(one)))]


def _around(scopes: Collection[Scope]) -> Scope:
    common = []
    for guards in zip(*scopes, strict=False):
        if len(set(guards)) > 1:
            break
        common.append(guards[0])
    return tuple(common)


def _near_slow(movable: Sequence[Node], lanes: Collection[Node]) -> set[Node]:
    before = after = {node for node in movable if _is_slow(node, lanes)}
    for _ in range(MOST_COPIED_STEPS):
        before = before | {arg for node in before if node.op in STATELESS for arg in node.args}
        after = after | {node for node in movable if not after.isdisjoint(node.args)}
    return before | after


class _Placing:
    def __init__(self, part: Part, results: Iterable[Node], lanes: Collection[Node]) -> None:
        self.movable = [n for n in part.computed if n.op in STATELESS and n.clock is not None]
        self._lanes = lanes
        self._copied = _near_slow(self.movable, lanes)
        others = set(part.computed).difference(self.movable)
        self._always = {*results, *(arg for node in others for arg in inputs_of(node))}

    def scopes(self, guards: Collection[Node]) -> dict[Scope, list[Node]]:
        """Puts each node into the narrowest scope that all its readers can see."""
        uses: dict[Node, dict[Scope, None]] = collections.defaultdict(dict)
        inside: dict[Scope, list[Node]] = collections.defaultdict(list)
        for node in reversed(self.movable):
            own = [()] if node in self._always else _outermost(uses[node])
            if len(own) > (MOST_COPIES if node in self._copied else 1):
                own = [_around(own)]
            for scope in own:
                inside[scope].append(node)
                is_guard = node in guards and len(scope) < MOST_NESTED
                for place, arg in enumerate(node.args):
                    uses[arg][(*scope, node) if is_guard and place == 1 else scope] = None
        return {scope: nodes[::-1] for scope, nodes in inside.items() if scope}

    def paying_guards(self, scopes: Mapping[Scope, Sequence[Node]]) -> set[Node]:
        found = set()
        within: dict[Scope, int] = collections.defaultdict(int)
        for scope in sorted(scopes, key=len, reverse=True):
            cost = within[scope] + sum(_cost(node, self._lanes) for node in scopes[scope])
            if cost >= _branch_cost(scope[-1], self._lanes):
                found.add(scope[-1])
                cost = min(cost, GUARDED_COST)
            within[scope[:-1]] += cost
        return found


def guarded_scopes(
    part: Part, results: Iterable[Node], lanes: Collection[Node]
) -> dict[Scope, list[Node]]:
    """The nodes that are computed in each guard's branch, in order. All others are in none."""
    placing = _Placing(part, results, lanes)
    guards = {node for node in placing.movable if node.op in ("and", "select", "gated")}
    # When a guard is given up, what it had in common with another leaves that one too.
    while True:
        scopes = placing.scopes(guards)
        paying = placing.paying_guards(scopes)
        if paying == guards:
            return scopes
        guards = paying
