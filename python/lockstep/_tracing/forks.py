"""Answers for code that Python runs by itself, when it asks whether a condition holds.

Such code, a built-in function for one, can take only one path. So branches.on_each_path() runs it
once for each answer.
"""

import collections
import sys
import traceback
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from lockstep._tracing import graph
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal, cursor, is_users_file, refusal_for


class Undecided(BaseException):
    def __init__(self, condition: Node) -> None:
        self.condition = condition
        self._lockstep_place = cursor.place
        cursor.raised = self

    def as_refusal(self) -> Refusal:
        """For code that cannot be run again, such as the top level of a file."""
        if self.condition.op == "refused":
            return Refusal(*self.condition.detail)
        return Refusal(
            "this condition is not known until the strategy runs", refusal_for(self).place
        )


assumed: dict[Node, bool] = {}


def decide(condition: Node) -> bool:
    if condition.op == "constant":
        return condition is graph.TRUE
    if condition.op == "not":
        return not decide(condition.args[0])
    if condition not in assumed:
        raise Undecided(condition)
    return assumed[condition]


Histories: TypeAlias = dict[tuple[Hashable, int, frozenset[tuple[Node, bool]]], Node]
_watches: list[tuple[Histories, collections.Counter[Hashable]]] = []


@contextmanager
def comparing_histories(histories: Histories) -> Iterator[None]:
    """Surrounds one path through the user's code. All of its paths share `histories`."""
    _watches.append((histories, collections.Counter()))
    try:
        yield
    finally:
        _watches.pop()


def with_history(node: Node) -> Node:
    """Checks a node that looks back. Its input must not differ from path to path.

    The average of `a if c else b` is not one of the averages of a and of b, and a single path
    shows only those.
    """
    if _watches:
        histories, visits = _watches[-1]
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        site = tuple((f.f_code, f.f_lasti) for f in frames if is_users_file(f.f_code.co_filename))
        visits[site] += 1
        settings = frozenset(one for one in assumed.items() if one[0].clock is None)
        for (its_site, visit, its_settings), other in histories.items():
            is_rival = all(assumed.get(test, truth) == truth for test, truth in its_settings)
            if other is not node and (its_site, visit) == (site, visits[site]) and is_rival:
                raise Refusal(
                    "this looks back at a value that an `if`, min() or max() chose, in code whose "
                    "source is not known or in a generator or a constructor; choose it with "
                    "lockstep.select(), or move it to a plain function in a file"
                )
        histories[site, visits[site], settings] = node
    return node
