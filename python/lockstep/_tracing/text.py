"""Text that holds a value which is not known yet, such as f"ema_{period}" or a log message."""

import functools
import re
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from lockstep._tracing import graph, values
from lockstep._tracing.branches import Either, cases_of, distribute, identity_of, map_cases
from lockstep._tracing.graph import Node
from lockstep._tracing.values import Unavailable, Value, hole_for

# Tags that are joined from many parts would double in number with each part.
MOST_TEXTS = 256
# Nor can each of many exit tags be joined with each of many entry tags.
MOST_INSERTED = 16
ELLIPSIS = "…"


class Hole(NamedTuple):
    node: Node
    spec: str


class Text:
    """It can name a column or be a tag. Nothing else can be known of it."""

    def __init__(self, parts: Iterable[str | Hole]) -> None:
        joined: list[str | Hole] = []
        for part in parts:
            if isinstance(part, str) and joined and isinstance(joined[-1], str):
                joined[-1] += part
            elif part != "":
                joined.append(part)
        self.parts = tuple(joined)

    def _identity(self) -> Hashable:
        return self.parts

    @property
    def holes(self) -> list[Node]:
        return [part.node for part in self.parts if isinstance(part, Hole)]

    def label(self) -> str:
        return "".join(part if isinstance(part, str) else ELLIPSIS for part in self.parts)

    def filled(self, numbers: dict[Node, float]) -> str:
        return "".join(
            part
            if isinstance(part, str)
            else format(values.as_written(numbers[part.node]), part.spec)
            for part in self.parts
        )

    def __add__(self, other: object) -> Any:
        return concatenate(self, other) if isinstance(other, str | Text) else NotImplemented

    def __radd__(self, other: object) -> Any:
        return concatenate(other, self) if isinstance(other, str) else NotImplemented

    def __format__(self, spec: str) -> str:
        return hole_for(self, spec)

    def __str__(self) -> str:
        return hole_for(self, "")

    def __hash__(self) -> int:
        return hash(self.parts)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, Text) and other.parts == self.parts:
            return True
        if not isinstance(other, str | Text) or other == "":
            return False
        return unknown_text()

    def __ne__(self, other: object) -> Any:
        same = self == other
        return not same if isinstance(same, bool) else same

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(str, name):
            raise AttributeError(name)
        return (lambda: self) if name in ("strip", "rstrip", "lstrip") else unknown_text()


def unknown_text() -> Unavailable:
    return Unavailable("this text holds a number or too many parts, so it cannot be examined")


_CUT = Hole(graph.UNDEFINED, "")


def _parts(text: str | Text) -> tuple[str | Hole, ...]:
    return text.parts if isinstance(text, Text) else (text,)


def _joined(left: Any, right: Any) -> Any:
    if not isinstance(left, Text) and not isinstance(right, Text):
        return left + right
    if _parts(left)[-1] == _CUT:
        return left
    return Text([*_parts(left), *_parts(right)])


def concatenate(left: Any, right: Any) -> Any:
    """Joins two texts, of which each may be one of several."""
    several = len(cases_of(left))
    if (
        len(cases_of(right)) > MOST_INSERTED
        and right._condition.clock is not None
        and identity_of(left) != identity_of("")
    ):
        right = Text([_CUT])
    if several > 1 and several * max(len(cases_of(right)), 2) > MOST_TEXTS:
        return map_cases(left, lambda case: _joined(case, Text([_CUT])) if case else right)
    return distribute(_joined, left, right)


def is_text(value: object) -> bool:
    return all(isinstance(case, str | Text) for case in cases_of(value))


def formatted(value: Any, spec: str = "") -> Any:
    def format_case(case: Any) -> Any:
        if isinstance(case, Value):
            known = case.node.constant
            if known is None:
                return Text([Hole(case.node, spec)])
            return format(values.as_written(known), spec)
        return case if isinstance(case, Text) else with_holes(format(case, spec))

    return distribute(format_case, value) if isinstance(value, Either) else format_case(value)


_HOLE = re.compile(f"{values.HOLE_START}(\\d+){values.HOLE_END}")


def with_holes(result: Any) -> Any:
    """Takes apart a str into which Python's own formatting has put values that are not known."""
    if not isinstance(result, str) or values.HOLE_START not in result:
        return result
    pieces = _HOLE.split(result)
    parts = [
        formatted(*values.formatted[int(piece)]) if index % 2 else piece
        for index, piece in enumerate(pieces)
    ]
    return functools.reduce(concatenate, parts)
