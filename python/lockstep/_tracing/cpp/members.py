"""Writes the members of a struct, and its constructor.

What depends on parameters alone is computed once, by the constructor.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lockstep._tracing.cpp.dependence import settings_of
from lockstep._tracing.cpp.expressions import Expressions
from lockstep._tracing.graph import Node


class Member(NamedTuple):
    type: str
    name: str
    arguments: str
    """What it is constructed from."""


def members_of(nodes: Iterable[Node], cpp: Expressions) -> list[Member]:
    members = [Member("Millis", "timeframe", "setup.timeframe()")]
    for node in nodes:
        empty = "false" if node.is_bool else "undefined"
        if node.clock is None and node.op not in ("constant", "candles"):
            members.append(Member(cpp.type(node), cpp.name(node), cpp.of(node)))
        elif node.op == "hold":
            members.append(Member(cpp.type(node), cpp.name(node), empty))
        elif node.op in ("previous", "carry"):
            members.append(Member(cpp.type(node), cpp.member(node), empty))
        elif node.op == "state":
            members.append(Member(cpp.type(node), cpp.member(node), cpp.name(node.detail.initial)))
        elif node.op == "resample":
            members.append(Member("Resample", cpp.member(node), node.detail.cpp))
        elif node.op == "indicator":
            members.append(_indicator(node, cpp))
    return members


def _indicator(node: Node, cpp: Expressions) -> Member:
    detail = node.detail
    number, maker = ("Real", "make") if node in cpp.lanes else ("double", "make_shared")
    kind = f"{detail.name}<{', '.join([number, *detail.template_options])}>"
    settings = [f"{number}({cpp.name(arg)})" for arg in settings_of(node)]
    if detail.is_table:
        rows = [f"{{{a}, {b}}}" for a, b in zip(settings[::2], settings[1::2], strict=True)]
        return Member(kind, cpp.member(node), f"{{{', '.join(rows)}}}")
    arguments = ", ".join([*settings, *detail.options])
    return Member(kind, cpp.member(node), f"setup.template {maker}<{kind}>({arguments})")


def declarations(members: Iterable[Member]) -> list[str]:
    return [f"{member.type} {member.name};" for member in members]


def constructor(
    struct: str, number: str, params: Iterable[str], members: Sequence[Member]
) -> list[str]:
    taken = [f"Setup<{number}>& setup", *(f"[[maybe_unused]] const Real& p_{p}" for p in params)]
    arguments = ",\n    ".join(taken)
    values = ",\n      ".join(f"{member.name}({member.arguments})" for member in members)
    return f"LOCKSTEP_FN explicit {struct}({arguments})\n    : {values} {{}}".split("\n")
