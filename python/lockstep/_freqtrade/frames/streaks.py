"""A row that a loop finds by the length of a streak, such as `i - streak + 2`.

Its distance changes from row to row, but it is always the same row of the streak, and so it can be
remembered as it goes by.
"""

import itertools

from lockstep._tracing import graph
from lockstep._tracing.branches import reached_where
from lockstep._tracing.graph import Node

# The distance is a polynomial of the count, so agreeing at so many counts it agrees at all.
_EXAMPLES = range(250, 258)
_MOST_CONDITIONS = 3


def _parts(node: Node, counts: set[Node], conditions: set[Node]) -> bool:
    """Collects what a number is made of. False if there is more to it than sums and products."""
    if node.op == "carry" and node is graph.running(
        "add", node.args[0], graph.constant(1), node.clock or graph.CANDLES
    ):
        counts.add(node)
        return True
    if node.is_bool:
        conditions.add(node)
        return True
    is_simple = node.op in ("constant", "add", "subtract", "multiply", "negate", "select")
    return is_simple and all(_parts(arg, counts, conditions) for arg in node.args)


def where_taken(back: Node) -> Node | None:
    """The condition that holds in the row that lies `back` above, if there is such a one."""
    counts: set[Node] = set()
    conditions: set[Node] = set()
    if (
        not _parts(back, counts, conditions)
        or len(counts) != 1
        or len(conditions) > _MOST_CONDITIONS
    ):
        return None
    (count,) = counts
    if any(count in graph.reachable([one]) for one in conditions):
        return None

    def distances(number: int) -> list[float]:
        """What `back` can be where the current code runs, at that count."""
        found = []
        for truths in itertools.product((graph.TRUE, graph.FALSE), repeat=len(conditions)):
            case = {count: graph.constant(number), **dict(zip(conditions, truths, strict=True))}
            if graph.substitute(reached_where(), case) is not graph.FALSE:
                found.append(float(graph.substitute(back, case).detail))
        return found

    places = {number - distance for number in _EXAMPLES for distance in distances(number)}
    if len(places) != 1 or not 1 <= (place := places.pop()) < _EXAMPLES[0] or place % 1:
        return None
    for number in range(1, _EXAMPLES[0]):
        # While the streak is short, the code may run on other terms, or ask for a later row.
        if any(not 0 <= distance == number - place for distance in distances(number)):
            return None
    return graph.apply("equal", count, graph.constant(place))
