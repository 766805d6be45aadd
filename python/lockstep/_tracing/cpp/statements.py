"""Writes what a part of the graph does on one candle.

A series hands over a value of a higher timeframe as an array, with a place for each of the two
candles that one call can close. The export of a `resample` node says how many did.
"""

from collections.abc import Iterable, Iterator

from lockstep._tracing import candles, graph
from lockstep._tracing.cpp import clocks
from lockstep._tracing.cpp.expressions import Expressions
from lockstep._tracing.cpp.sharing import Part
from lockstep._tracing.cpp.skipping import Scope, guarded_scopes
from lockstep._tracing.graph import Node

# The candle loop holds seven copies of whatever is inlined, so a large function is not.
MOST_INLINED = 400
MOST_INLINED_IN_A_LOOP = 200
_SIZES = {"indicator": 25, "select": 4, "hold": 0, "sample": 0, "gated": 0}
# A Resample is much code, and each series has its own.
CLOSED_BY = [
    "template <class... Given>",
    "LOCKSTEP_OUT_OF_LINE static const Resample::Closed& closed_by(Resample& resample,",
    "    const Given&... given) {",
    "  return resample(given...);",
    "}",
]


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def _function(title: str, lines: list[str], *, is_inlined: bool) -> list[str]:
    marker = "LOCKSTEP_FN" if is_inlined else "LOCKSTEP_OUT_OF_LINE"
    return [*f"{marker} {title} {{".split("\n"), *indented(lines), "}"]


class Statements:
    def __init__(self, part: Part, results: Iterable[Node], cpp: Expressions) -> None:
        self._part = part
        self._cpp = cpp
        self._scopes = guarded_scopes(part, results, cpp.lanes)
        self._guarded = {node for nodes in self._scopes.values() for node in nodes}
        self._functions: list[list[str]] = []
        self._lines, self.size = self._on_clock(graph.CANDLES)

    def functions(
        self, title: str, first: list[str], last: list[str], *, is_inlined: bool
    ) -> list[list[str]]:
        """The function for one traded candle, after those that it calls."""
        lines = [*first, *self._lines, *last]
        return [*self._functions, _function(title, lines, is_inlined=is_inlined)]

    def exported_fields(self) -> list[str]:
        """The members of a series' Value. A keyed series may hand over nothing but Reals."""

        def kind(node: Node) -> str:
            if node.op == "resample":
                return "int"
            return "Real" if self._part.params else self._cpp.type(node)

        widest_first = sorted(self._part.exports, key=lambda n: (n.is_bool, n.op == "resample"))
        return [
            f"{kind(node)} {self._cpp.name(node)}{'[2]' * len(clocks.resamplings(node.clock))};"
            for node in widest_first
        ]

    def _places(self, clock: Node | None) -> list[str]:
        return [self._cpp.numbered("at", loop) for loop in clocks.resamplings(clock)]

    def _field(self, node: Node) -> str:
        return self._cpp.name(node) + "".join(f"[{place}]" for place in self._places(node.clock))

    def _imported(self, node: Node) -> str:
        return f"{self._part.imports[node].name}.value().{self._field(node)}"

    def _on_clock(self, clock: Node) -> tuple[list[str], int]:
        """The code for one candle of a clock, and a measure of its size."""
        lines: list[str] = []
        size = 0
        for node in clocks.in_order(self._part, clock):
            if node.op == "resample":
                loop, its_size = self._loop(node)
                lines += loop
                size += its_size
            elif node in self._part.imports:
                lines.append(self._import(node))
            else:
                size += _SIZES.get(node.op, 1)
                if node.op not in ("hold", "sample") and node not in self._guarded:
                    lines += self._computation(node, ())
        return [*lines, *self._closing(clock)], size

    def _closing(self, clock: Node) -> Iterator[str]:
        name = self._cpp.name
        for node in self._part.computed:
            if node.op == "state" and node.clock is clock:
                yield f"{self._cpp.member(node)} = {name(node.detail.next)};"
            elif node.op == "hold" and node.args[0].clock is clock:
                yield f"{name(node)} = {name(node.args[0])};"
        for node in self._part.exports:
            if node.clock is clock and node.op != "resample":
                place = f"value.{self._field(node)}"
                if node.is_bool and self._part.params:
                    yield f"{place} = select({name(node)}, 1.0, 0.0);"
                else:
                    yield f"{place} = {name(node)};"

    def _import(self, node: Node) -> str:
        kind, value = self._cpp.type(node), self._imported(node)
        if kind == "Mask<Real>":
            return f"const {kind} {self._cpp.name(node)} = 0.0 < {value};"
        # A copy would be loaded on every candle, also where only a rare branch reads it.
        return f"const {kind}& {self._cpp.name(node)} = {value};"

    def _computation(self, node: Node, scope: Scope) -> list[str]:
        cpp = self._cpp
        if (*scope, node) in self._scopes:
            return self._branch((*scope, node))
        if node.op == "indicator" and node.detail.uses_position and not node.is_bool:
            return [f"{cpp.of(node)};"]
        kind = "auto" if node.op in ("indicator", "millis") else cpp.type(node)
        lines = [f"const {kind} {cpp.name(node)} = {cpp.of(node)};"]
        if node.op == "previous":
            lines.append(f"{cpp.member(node)} = {cpp.name(node.args[0])};")
        return lines

    def _branch(self, scope: Scope) -> list[str]:
        """Computes the second argument of a guard only when a lane needs it."""
        cpp, guard = self._cpp, scope[-1]
        condition, wanted, *otherwise = map(cpp.name, guard.args)
        if guard.args[0] in cpp.lanes:
            condition, wanted = f"any_lane({condition})", cpp.of(guard)
        inside = [line for node in self._scopes[scope] for line in self._computation(node, scope)]
        return [
            f"{cpp.type(guard)} {cpp.name(guard)} = {otherwise[0] if otherwise else 'false'};",
            f"if ({condition}) {{",
            *indented([*inside, f"{cpp.name(guard)} = {wanted};"]),
            "}",
        ]

    def _loop(self, clock: Node) -> tuple[list[str], int]:
        lines, size = self._on_clock(clock)
        if size > MOST_INLINED_IN_A_LOOP:
            lines, size = [self._out_of_line(clock, lines)], 1
        place = self._places(clock)[-1]
        if clock in self._part.imports:
            opening = f"for (int {place} = 0; {place} < {self._imported(clock)}; ++{place}) {{"
            return [opening, *indented(lines), "}"], size + 1
        closed = f"closed_by({self._cpp.member(clock)}, {self._shorter_candle(clock)})"
        opening = f"for (const Candle& {self._cpp.candle_on(clock)} : {closed}) {{"
        if not self._counts(clock):
            return [opening, *indented(lines), "}"], size + 5
        lines = [f"int {place} = 0;", opening, *indented([*lines, f"++{place};"]), "}"]
        if clock in self._part.exports:
            lines.append(f"value.{self._field(clock)} = {place};")
        return lines, size + 5

    def _counts(self, clock: Node) -> bool:
        """Whether a series exports anything from within a loop, or the number of its turns."""
        return any(n is clock or clock in clocks.resamplings(n.clock) for n in self._part.exports)

    def _shorter_candle(self, clock: Node) -> str:
        if clock.args == candles.traded():
            return "candle"
        time, *prices = map(self._cpp.name, clock.args)
        parent = clock.clock
        length = parent.detail.length if parent and parent.op == "resample" else "timeframe"
        return f"Candle{{static_cast<Millis>({time}), {', '.join(prices)}}}, {length}"

    def _out_of_line(self, clock: Node, lines: list[str]) -> str:
        """Makes a function of a loop's body, and returns the call."""
        closed = self._cpp.candle_on(clock)
        is_imported = clock in self._part.imports
        taken = {} if is_imported else {closed: "const Candle&"}
        if self._counts(clock):
            taken["value"] = "Value&"
        if is_imported or self._counts(clock):
            taken |= dict.fromkeys(self._places(clock), "int")
        for node in clocks.read_from_outside(self._part, clock):
            while node.op == "sample":
                node = node.args[0]
            if node.clock is not None and (node.op != "hold" or node in self._part.imports):
                taken[self._cpp.name(node)] = "const auto&"
        params = ", ".join(f"{kind} {name}" for name, kind in taken.items())
        self._functions.append(_function(f"void on_{closed}({params})", lines, is_inlined=False))
        return f"on_{closed}({', '.join(taken)});"
