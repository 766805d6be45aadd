"""Rewrites a graph into one that gives the same values, and of which more can be shared.

No arithmetic is reordered or folded, and fixed nodes stay as they are.
"""

import collections
import functools
from collections.abc import Callable, Iterable, Sequence

from lockstep._tracing import graph
from lockstep._tracing.cpp.dependence import LOGIC, SLOW, STATELESS, in_lanes, inputs_of
from lockstep._tracing.graph import Node

_PASS_ON_EMPTY = ("and", "below", "at_most", "equal", "add", "subtract", "multiply", "divide")


class Pass:
    """Builds a graph again, from the arguments up. A subclass changes nodes on the way."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.roots = roots
        self.nodes = graph.reachable(roots)
        self.lanes = in_lanes(self.nodes)
        self.new: dict[Node, Node] = {}

    def run(self) -> dict[Node, Node]:
        for node in self.nodes:
            self.new[node] = self.change(node) if node in self.lanes else node
        for node in self.nodes:
            if node.op == "state":
                self.new[node].detail.next = self.new[node.detail.next]
        return self.new

    def change(self, node: Node) -> Node:
        if node.op == "state":
            assert node.clock is not None
            return graph.state(self.new[node.detail.initial], node.clock)
        args = tuple(self.new[arg] for arg in node.args)
        if node.op == "hold":
            # The argument may have become a constant.
            assert node.args[0].clock is not None
            args = (graph.pinned(args[0], node.args[0].clock),)
        return _on(node.clock, node, args)


def _on(clock: Node | None, node: Node, args: tuple[Node, ...]) -> Node:
    if node.op in LOGIC:
        return graph.rebuilt(node, args)
    return graph.make(node.op, args, node.detail, is_bool=node.is_bool, clock=clock)


class AssumeSwitches(Pass):
    """In `switch and rest`, where parameters alone decide the switch, `rest` may take it as true.

    A list of conditions that is built under `if self.trigger.value == ...` tests it many times.
    """

    MOST_STEPS_A_NODE = 10

    def __init__(self, roots: Sequence[Node]) -> None:
        super().__init__(roots)
        self._assumed: dict[tuple[Node, Node], Node] = {}

    def run(self) -> dict[Node, Node]:
        new = super().run()
        # A part that several conditions had in common may now be there once for each.
        is_smaller = len(graph.reachable(new[root] for root in self.roots)) < len(self.nodes)
        return new if is_smaller else {node: node for node in self.nodes}

    def change(self, node: Node) -> Node:
        if node.op == "and" and node.clock is not None:
            first, second = (self.new[arg] for arg in node.args)
            if first.clock is None:
                return graph.both(first, self._assume(first, second))
            if second.clock is None:
                return graph.both(self._assume(second, first), second)
        return super().change(node)

    def _assume(self, switch: Node, node: Node) -> Node:
        if node.clock is None:
            return {switch: graph.TRUE, graph.negation(switch): graph.FALSE}.get(node, node)
        if node.op not in LOGIC:
            return node
        if (switch, node) not in self._assumed:
            if len(self._assumed) > self.MOST_STEPS_A_NODE * len(self.nodes):
                return node
            args = tuple(self._assume(switch, arg) for arg in node.args)
            self._assumed[switch, node] = node if args == node.args else graph.rebuilt(node, args)
        return self._assumed[switch, node]


class GatherFixedTerms(Pass):
    """Turns a chain of `and` into `fixed and (switches and rest)`, and likewise one of `or`."""

    def __init__(self, roots: Sequence[Node]) -> None:
        super().__init__(roots)
        uses = collections.Counter([*roots, *(a for node in self.nodes for a in inputs_of(node))])
        self._links = {
            arg
            for node in self.nodes
            if node.op in ("and", "or")
            for arg in node.args
            if arg.op == node.op and uses[arg] == 1 and arg.clock is not None and arg in self.lanes
        }
        self._implied: dict[Node, Node] = {}

    def change(self, node: Node) -> Node:
        if node.op not in ("and", "or") or node.clock is None or node in self._links:
            return super().change(node)
        join: Callable[[Node, Node], Node] = graph.both if node.op == "and" else graph.either
        neutral = graph.TRUE if node.op == "and" else graph.FALSE
        fixed: dict[Node, None] = {}
        switches: dict[Node, None] = {}

        def rest_of(term: Node) -> Node:
            if term is node or term in self._links:
                return join(*map(rest_of, term.args))
            if term not in self.lanes or term.clock is None:
                (switches if term in self.lanes else fixed)[self.new[term]] = None
                return neutral
            # A chain that others use too stays whole, but lends its fixed term to this one.
            if term.op == node.op == "and":
                fixed[self._implied[term]] = None
            return self.new[term]

        rest = rest_of(node)
        self._implied[node] = functools.reduce(join, fixed, neutral)
        return join(self._implied[node], join(functools.reduce(join, switches, neutral), rest))


class LowerHolds(Pass):
    """Turns the latest `a < b` of a higher timeframe into the latest `a` < the latest `b`.

    Lanes then need no loop over the closed candles, and keep nothing from one to the next.
    """

    def __init__(self, roots: Sequence[Node]) -> None:
        super().__init__(roots)
        self._lowered: dict[Node, Node] = {}
        self._varying: dict[Node, bool] = {}
        # Once lowered, these are false or undefined until a candle has closed, as a hold is.
        self._empty_at_first: set[Node] = set()

    def change(self, node: Node) -> Node:
        if node.op != "hold":
            return super().change(node)
        clock, held = node.args[0].clock, self.new[node.args[0]]
        assert clock is not None
        if not self._can_lower(held):
            return super().change(node)
        has_closed = graph.on_clock(graph.pinned(graph.TRUE, clock), node.clock)
        lowered = self._lower(held)
        if node.is_bool:
            return lowered if held in self._empty_at_first else graph.both(has_closed, lowered)
        return graph.make("select", [has_closed, lowered, graph.UNDEFINED], clock=node.clock)

    def _varies(self, node: Node) -> bool:
        """Like `node in self.lanes`, but for new nodes too."""
        if node in self.new and (node not in self.lanes or self.new[node] is node):
            return node in self.lanes
        if node not in self._varying:
            self._varying[node] = node.op in ("state", "source") or any(
                map(self._varies, node.args)
            )
        return self._varying[node]

    def _can_lower(self, node: Node) -> bool:
        is_cheap = node.op in STATELESS and node.op not in SLOW
        return is_cheap and node.clock is not None and self._varies(node)

    def _lower(self, node: Node) -> Node:
        if node.clock is None:
            return node
        if node not in self._lowered:
            below = node.clock.clock
            if self._can_lower(node):
                self._lowered[node] = _on(below, node, tuple(map(self._lower, node.args)))
                empty = [arg in self._empty_at_first for arg in node.args]
                if all(empty) if node.op == "or" else (node.op in _PASS_ON_EMPTY and any(empty)):
                    self._empty_at_first.add(node)
            else:
                self._lowered[node] = graph.on_clock(node, below)
                self._empty_at_first.add(node)
        return self._lowered[node]


class GateChoices(Pass):
    """Marks a `select` whose condition needs a fixed term or a switch, which are cheap to test.

    A `gated` node of (gate, choice, otherwise) is the choice, and says that this is `otherwise`
    wherever the gate is false. skipping.py can then skip the condition too.
    """

    def __init__(self, roots: Sequence[Node]) -> None:
        super().__init__(roots)
        self._gates: dict[Node, Node] = {}

    def change(self, node: Node) -> Node:
        new = super().change(node)
        if node.op == "and" and node.clock is not None:
            cheap = [arg for arg in node.args if arg.clock is None or arg not in self.lanes]
            if gates := cheap or [self._gates[arg] for arg in node.args if arg in self._gates]:
                self._gates[node] = gates[0]
        if node.op == "select" and node.args[0] in self._gates:
            gate = self.new[self._gates[node.args[0]]]
            return graph.make("gated", [gate, new, new.args[2]], clock=node.clock)
        return new


def rewritten(roots: Sequence[Node], followed: Iterable[Node]) -> dict[Node, Node]:
    """What takes the place of each root, and of each of `followed` while the roots need it."""
    places = {node: node for node in (*roots, *followed)}
    for kind in (AssumeSwitches, GatherFixedTerms, LowerHolds, GatherFixedTerms, GateChoices):
        new = kind([places[root] for root in roots]).run()
        places = {traced: new.get(node, node) for traced, node in places.items()}
    return places
