"""Divides a graph between on_candle() and the shared series, which strategy/shared_series.hpp runs.

One series holds all that is fixed. Each of the others is keyed by some parameters, and holds the
indicators that depend on just those. A series sees only the candles, so it computes again whatever
it needs of another.
"""

import collections
import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from lockstep._tracing import graph
from lockstep._tracing.cpp import dependence
from lockstep._tracing.cpp.dependence import SLOW, STATELESS, inherited, inputs_of, one_bit_each
from lockstep._tracing.graph import Node

MOST_SETTINGS = 12
MOST_KEYED_SERIES = 48
# How many costly nodes with a smaller key a keyed series may compute again for one indicator.
MOST_REPEATED = 2
# Fixed work that has fewer operations than this, and nothing costly, gets no series.
LEAST_FIXED_OPERATIONS = 6
_FROM_THE_CANDLE = ("field", "other", "context", "column")
_READS_AN_INDICATOR = ("member", "method")


@dataclasses.dataclass(eq=False)
class Part:
    """The share of the graph that one C++ struct computes: the strategy, or a series."""

    name: str
    nodes: list[Node]
    """Each comes after its arguments. The imports are among them, but not their arguments."""
    params: list[Node] = dataclasses.field(default_factory=list)
    """The key of a series."""
    exports: list[Node] = dataclasses.field(default_factory=list)
    imports: dict[Node, "Part"] = dataclasses.field(default_factory=dict)

    @property
    def computed(self) -> list[Node]:
        return [node for node in self.nodes if node not in self.imports]

    def args_of(self, node: Node) -> tuple[Node, ...]:
        return () if node in self.imports else node.args


def _is_costly(node: Node) -> bool:
    if node.op == "indicator":
        return bool(node.detail.header != "indicators/cross")
    return node.clock is not None and node.op in (*SLOW, "state")


def _needs_no_export(node: Node) -> bool:
    if node.op in _FROM_THE_CANDLE:
        return node.clock is graph.CANDLES
    return node.clock is None or node.op in ("sample", "millis")


def _needed(roots: Iterable[Node], given: Mapping[Node, int]) -> set[Node]:
    """What it takes to compute the roots, if the nodes in `given` come from elsewhere."""
    found: set[Node] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if node not in found:
            found.add(node)
            waiting += [node.clock] if node.clock else []
            waiting += () if node in given else inputs_of(node)
    return found


class _Keys:
    """Chooses the nodes for keyed series. A key has one bit for each parameter."""

    def __init__(self, nodes: Sequence[Node], roots: Sequence[Node]) -> None:
        self.params = one_bit_each(nodes, lambda node: node.op == "param")
        self._nodes = nodes
        self._key = inherited(nodes, lambda node: self.params.get(node, 0))
        self._reads_position = inherited(nodes, dependence.reads_position)
        self._periods = inherited(nodes, self._own_periods)
        self._costly = one_bit_each(nodes, _is_costly)
        self._work = inherited(nodes, lambda node: self._costly.get(node, 0))
        self._work_with_key: dict[int, int] = collections.defaultdict(int)
        for node, bit in self._costly.items():
            self._work_with_key[self._key[node]] |= bit
        self._readers = collections.Counter(
            [*roots, *(arg for node in nodes for arg in set(inputs_of(node)))]
        )

    def _own_periods(self, node: Node) -> int:
        key = 0
        for setting in dependence.settings_of(node) if node.op == "indicator" else ():
            key |= self._key[setting]
        return key

    def _deserves_a_series(self, node: Node) -> bool:
        key = self._key[node]
        if not key or key.bit_count() > MOST_SETTINGS or self._reads_position[node]:
            return False
        repeated = (self._work[node] & ~self._work_with_key[key]).bit_count()
        if key & ~self._periods[node]:
            # The key holds a threshold or a factor, for which nothing costly is to be repeated.
            return node.op == "indicator" and repeated == 0
        return repeated <= MOST_REPEATED

    def homes(self) -> dict[Node, int]:
        """The key of the series that gives each node, for those that one gives."""
        founders: dict[int, list[Node]] = collections.defaultdict(list)
        for node in filter(self._deserves_a_series, self._costly):
            founders[self._key[node]].append(node)
        homes: dict[Node, int] = {}
        work: dict[int, int] = collections.defaultdict(int)
        for key in sorted(founders, key=int.bit_count)[:MOST_KEYED_SERIES]:
            for node in _needed(founders[key], {}):
                work[key] |= self._costly.get(node, 0)
                if self._key[node] == key and not _needs_no_export(node):
                    homes[node] = key
        for node in self._nodes:
            key = self._key[node]
            is_at_hand = not self._reads_position[node] and not self._work[node] & ~work[key]
            if is_at_hand and self._joins(node, [a for a in node.args if homes.get(a) == key]):
                homes[node] = key
        return homes

    def _joins(self, node: Node, args_there: Sequence[Node]) -> bool:
        """Whether a cheap node is best computed by the series that has some of its arguments."""
        if not args_there:
            return False
        if node.op in (*_READS_AN_INDICATOR, "hold"):
            return True
        if node.op in ("previous", "carry") and node.clock is not graph.CANDLES:
            return True  # It spares on_candle() a loop.
        # Otherwise it must take the place of an export.
        is_cheap = node.op in STATELESS or node.op in ("previous", "carry")
        return is_cheap and any(self._readers[arg] == 1 for arg in args_there)


def _is_worth_sharing(fixed: Iterable[Node]) -> bool:
    work = [node for node in fixed if not _needs_no_export(node)]
    is_heavy = any(_is_costly(node) or node.op == "resample" for node in work)
    return is_heavy or len(work) >= LEAST_FIXED_OPERATIONS


def divide(nodes: Sequence[Node], roots: Sequence[Node]) -> tuple[Part, list[Part]]:
    """The part of on_candle(), which computes the roots, and the series that it reads."""
    keys = _Keys(nodes, roots)
    homes = keys.homes()
    lanes = dependence.in_lanes(nodes)
    fixed = [node for node in _needed(roots, homes) if node not in lanes]
    if _is_worth_sharing(fixed):
        homes |= {node: 0 for node in fixed if not _needs_no_export(node)}

    def in_order(some: set[Node]) -> list[Node]:
        return [node for node in nodes if node in some]

    main = Part("", in_order(_needed(roots, homes)))
    exports: dict[int, list[Node]] = collections.defaultdict(list)
    for node in main.nodes:
        if node in homes:
            exports[homes[node]].append(node)
    series: list[Part] = []
    for key, its_exports in sorted(exports.items()):
        params = [param for param, bit in keys.params.items() if key & bit]
        name = f"keyed{len(series)}" if key else "fixed"
        series.append(Part(name, in_order(_needed(its_exports, {})), params, its_exports))
        main.imports |= dict.fromkeys(its_exports, series[-1])
    return main, series
