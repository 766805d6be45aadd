"""Answers for code that Python runs by itself, when it asks whether a condition holds.

Such code, a built-in function for one, can take only one path. So branches.on_each_path() runs it
once for each answer.
"""

from lockstep._tracing import graph
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal, cursor, refusal_for


class Undecided(BaseException):
    def __init__(self, condition: Node) -> None:
        self.condition = condition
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
