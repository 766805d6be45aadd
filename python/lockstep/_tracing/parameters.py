"""A strategy's parameters: their checks, the values that stand for them, and their C++."""

import dataclasses
import json
import math
import numbers
import re
from typing import Any

from lockstep._tracing import graph
from lockstep._tracing.branches import merge
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Place, Refusal
from lockstep._tracing.values import Value

LARGEST_WHOLE = 2**31 - 1


@dataclasses.dataclass(frozen=True)
class Declaration:
    """A range of numbers, or else `choices`. strategy/param.hpp explains the other fields."""

    default: Any
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: tuple[Any, ...] | None = None
    group: str = ""
    is_searched: bool = True
    search: tuple[float, float, int] | None = None
    place: Place | None = None

    @property
    def is_bool(self) -> bool:
        return [repr(choice) for choice in self.choices or ()] == ["False", "True"]

    @property
    def labels(self) -> list[str]:
        return [
            choice if isinstance(choice, str) else _label(choice) for choice in self.choices or ()
        ]

    def check(self, name: str) -> None:
        def refuse(reason: str) -> Refusal:
            return Refusal(f"the parameter {name} {reason}", self.place)

        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise refuse("needs a name of ASCII letters, digits and _")
        if self.choices is not None:
            if self.default not in self.choices:
                raise refuse(f"has the default {self.default!r}, which is not one of its choices")
            if len(set(map(_as_read, self.labels))) < len(self.labels) or "" in self.labels:
                raise refuse("has a choice twice, or an empty one")
            return
        given = (self.default, self.low, self.high)
        if not all(isinstance(one, numbers.Real) and math.isfinite(one) for one in given):
            raise refuse("needs three numbers: its default, its least and its greatest value")
        if not self.low <= self.default <= self.high:
            raise refuse(
                f"has the default {self.default}, outside its range from {self.low} to "
                f"{self.high}; write the default, then the least and then the greatest value"
            )
        if self.whole and not all(one == int(one) and abs(one) <= LARGEST_WHOLE for one in given):
            raise refuse(f"needs whole numbers, of at most {LARGEST_WHOLE} in size")

    def node(self, name: str) -> Node:
        if self.choices is None:
            return graph.make("param", detail=graph.Range(name, self.low, self.high, self.whole))
        return graph.make("param", detail=graph.Range(name, 0, len(self.choices) - 1, True))

    def value(self, name: str) -> Any:
        """What the strategy sees while it is traced."""
        number = Value(self.node(name))
        if self.choices is None:
            return number
        if self.is_bool:
            return number == 1
        value = self.choices[-1]
        for index in reversed(range(len(self.choices) - 1)):
            value = merge((number == index).node, self.choices[index], value)
        return value


def _as_read(label: str) -> object:
    """In a parameter file, 1 and 1.0 are the same choice."""
    try:
        return float(label)
    except ValueError:
        return label


def _label(choice: object) -> str:
    if choice is None or isinstance(choice, bool | int | float):
        return json.dumps(choice)
    return getattr(choice, "__name__", None) or getattr(choice, "name", None) or str(choice)
