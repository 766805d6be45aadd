"""Writes a strategy's graph as the members and the functions of a C++ struct.

What no parameter and no position touches is a plain double, which all SIMD lanes share. What
depends on parameters alone is computed once, by the constructor.
"""

import functools
import math
from collections.abc import Iterable

from lockstep._tracing import candles, graph
from lockstep._tracing.cpp.skipping import skippable
from lockstep._tracing.graph import Node
from lockstep._tracing.program import Program
from lockstep._tracing.refusal import Refusal

# The candle loop holds seven copies of whatever is inlined, so a large function is not.
MOST_INLINED = 200
_SIZES = {"indicator": 25, "select": 4}
_LOGIC = {"and": "{} && {}", "or": "{} || {}", "not": "!{}", "select": "select({}, {}, {})"}


def literal(number: float) -> str:
    if math.isfinite(number):
        return repr(float(number))
    return "undefined" if math.isnan(number) else f"{'-' if number < 0 else ''}__builtin_inf()"


def _varies(node: Node) -> bool:
    return node.op in ("param", "source") or (node.op == "indicator" and node.detail.uses_position)


def _is_within(clock: Node | None, outer: Node) -> bool:
    return clock is not None and (clock is outer or _is_within(clock.clock, outer))


class Body:
    def __init__(self, program: Program) -> None:
        self._program = program
        roots = [arg for call in program.decisions.calls for arg in call.args]
        self._nodes = [graph.check(node) for node in graph.reachable(roots)]
        self._numbers = {node: index for index, node in enumerate(self._nodes)}
        self._in_lanes = self._find_lanes()
        self._skippable = skippable(self._nodes, roots, self._in_lanes)
        self._functions: list[list[str]] = []
        self.other_pairs = list({n.detail[0]: 0 for n in self._nodes if n.op == "other"})
        self.columns = [node.detail for node in self._nodes if node.op == "column"]
        self.headers = {"strategy"} | {n.detail.header for n in self._nodes if n.op == "indicator"}

    def _find_lanes(self) -> set[Node]:
        found: set[Node] = set()
        size = -1
        while size < len(found):
            size = len(found)
            for node in self._nodes:
                inputs = (
                    (node.detail.initial, node.detail.next) if node.op == "state" else node.args
                )
                if _varies(node) or not found.isdisjoint(inputs):
                    found.add(node)
        return found

    def _name(self, node: Node) -> str:
        if node.op == "sample":
            return self._name(node.args[0])
        if node.constant is None:
            return f"v{self._numbers[node]}"
        if node.is_bool:
            return "true" if node.constant else "false"
        text = literal(node.constant)
        return f"({text})" if text.startswith("-") else text

    def _member(self, node: Node) -> str:
        return f"{node.op}{self._numbers[node]}"

    def _type(self, node: Node) -> str:
        if node in self._in_lanes:
            return "Mask<Real>" if node.is_bool else "Real"
        return "bool" if node.is_bool else "double"

    def _expression(self, node: Node) -> str:
        args = [self._name(arg) for arg in node.args]
        match node.op:
            case "param":
                return f"p_{node.detail.name}"
            case "timeframe":
                return "static_cast<double>(setup.timeframe())"
            case "field" | "other":
                if node.op == "other":
                    pair, name = node.detail
                    owner = f"candle.other(OtherPair{{{self.other_pairs.index(pair)}}})"
                else:
                    owner, name = self._candle_on(node.clock), node.detail
                return f"static_cast<double>({owner}.time)" if name == "time" else f"{owner}.{name}"
            case "context":
                return f"static_cast<double>(candle.{node.detail})"
            case "column":
                return f"candle.column(Column{{{self.columns.index(node.detail)}}})"
            case "source":
                return str(node.detail.format(*args))
            case "millis":
                return f"static_cast<Millis>({args[0]})"
            case "member":
                return f"{args[0]}.{node.detail}"
            case "method":
                return f"{self._member(node.args[0])}.{node.detail}()"
            case "carry":
                return f"{self._member(node)} = " + str(
                    node.detail.format(*args, before=self._member(node))
                )
            case "state" | "previous":
                return self._member(node)
            case "indicator":
                inputs = args[: node.detail.inputs]
                call: str = node.detail.call
                return self._member(node) + call.format(
                    *([", ".join(inputs)] if call == "({})" else inputs)
                )
        return (_LOGIC.get(node.op) or graph.OPERATIONS[node.op].cpp).format(*args)

    def _candle_on(self, clock: Node | None) -> str:
        return (
            "candle" if clock is graph.CANDLES or clock is None else f"closed{self._numbers[clock]}"
        )

    def _variables(self) -> list[tuple[str, str, str]]:
        """The type, the name and the first value of each member."""
        members = [("Millis", "timeframe", "setup.timeframe()")]
        for node in self._nodes:
            empty = "false" if node.is_bool else "undefined"
            if node.clock is None and node.op not in ("constant", "candles"):
                members.append((self._type(node), self._name(node), self._expression(node)))
            elif node.op == "hold":
                members.append((self._type(node), self._name(node), empty))
            elif node.op in ("previous", "carry"):
                members.append((self._type(node), self._member(node), empty))
            elif node.op == "state":
                members.append(
                    (self._type(node), self._member(node), self._name(node.detail.initial))
                )
            elif node.op == "resample":
                members.append(("Resample", self._member(node), node.detail.cpp))
            elif node.op == "indicator":
                members.append(self._indicator(node))
        return members

    def _indicator(self, node: Node) -> tuple[str, str, str]:
        cpp = node.detail
        number = "Real" if node in self._in_lanes else "double"
        kind = f"{cpp.name}<{', '.join([number, *cpp.template_options])}>"
        settings = [f"{number}({self._name(arg)})" for arg in node.args[cpp.inputs :]]
        if cpp.is_table:
            rows = [f"{{{a}, {b}}}" for a, b in zip(settings[::2], settings[1::2], strict=True)]
            return kind, self._member(node), f"{{{', '.join(rows)}}}"
        maker = "make" if node in self._in_lanes else "make_shared"
        arguments = ", ".join([*settings, *cpp.options])
        return kind, self._member(node), f"setup.template {maker}<{kind}>({arguments})"

    def _constructor(self, members: list[tuple[str, str, str]]) -> list[str]:
        params = [f"[[maybe_unused]] const Real& p_{name}" for name in self._program.params]
        arguments = ",\n      ".join(["Setup<Real>& setup", *params])
        values = ",\n        ".join(f"{name}({value})" for _, name, value in members)
        return [f"LOCKSTEP_FN explicit FromPython({arguments})", f"    : {values} {{}}"]

    def _warmup(self) -> list[str]:
        """Adds up, along each path of the graph, the milliseconds that each step looks back."""
        lines: dict[str, int] = {}
        history: dict[Node, frozenset[int]] = {}

        def named(expression: str) -> int:
            return lines.setdefault(expression, len(lines))

        def longest(sums: Iterable[int]) -> int:
            return functools.reduce(
                lambda a, b: named(f"greater(w{a}, w{b})"), sorted(sums) or [named("Real(0.0)")]
            )

        def length(clock: Node | None) -> str:
            return literal(clock.detail.length) if clock and clock.op == "resample" else "step"

        for node in self._nodes:
            behind = [*node.args, *([node.clock] if node.op == "field" and node.clock else [])]
            before = frozenset[int]().union(*(history[arg] for arg in behind))
            own = None
            if node.op == "previous":
                own = length(node.clock)
            elif node.op == "resample":
                own = f"(2.0 * {length(node)} - {length(node.clock)})"
            elif node.op == "indicator" and not node.detail.uses_position:
                own = f"earlier_inputs({self._member(node)}) * {length(node.clock)}"
            history[node] = frozenset([named(f"w{longest(before)} + {own}")]) if own else before
        least = named(
            f"Real({literal(self._program.least_warmup)} * {self._program.timeframe or 'step'})"
        )
        total = longest({least}.union(*history.values()))
        return [
            "template <class Indicator>",
            "LOCKSTEP_FN static Real earlier_inputs([[maybe_unused]] const Indicator& indicator) {",
            "  if constexpr (requires { indicator.warmup(); }) return "
            "Real(indicator.warmup() - 1.0);",
            "  else return Real(1.0);",
            "}",
            "LOCKSTEP_FN Real warmup() const {",
            "  const auto step = static_cast<double>(timeframe);",
            *(f"  const Real w{name} = {expression};" for expression, name in lines.items()),
            f"  return 1.0 - round_down(-w{total} / step);",
            "}",
        ]

    def _needs_from_outside(self, clock: Node) -> list[Node]:
        """The values of lower timeframes that are read while a candle of `clock` is handled."""
        read = [
            node.args[0]
            for node in self._nodes
            if node.op == "sample" and _is_within(node.clock, clock)
        ]
        return list({n: 0 for n in read if n.clock is not None and not _is_within(n.clock, clock)})

    def _statements(self, clock: Node) -> tuple[list[str], int]:
        """The code for one candle of a clock, and a measure of its size."""
        lines: list[str] = []
        done: set[Node] = set()
        begun: set[Node] = set()
        size = 0

        def write(node: Node) -> None:
            nonlocal size
            if node.clock is not clock or node in done:
                return
            if node in begun:
                raise Refusal("two timeframes each depend on the other; merge only into the lower")
            begun.add(node)
            if node.op == "hold":
                assert node.args[0].clock is not None
                write(node.args[0].clock)
            elif node.op == "resample":
                for needed in (*node.args, *self._needs_from_outside(node)):
                    write(needed)
                loop, its_size = self._loop(node)
                lines.extend(loop)
                size += its_size
            elif node.op != "sample":
                for arg in node.args:
                    write(arg)
                if node not in self._skippable:
                    lines.extend(self._guarded(node) or self._assignment(node))
                size += _SIZES.get(node.op, 1)
            done.add(node)

        for node in self._nodes:
            write(node)
        for node in self._nodes:
            if node.op == "state" and node.clock is clock:
                lines.append(f"{self._member(node)} = {self._name(node.detail.next)};")
            elif node.op == "hold" and node.args[0].clock is clock:
                lines.append(f"{self._name(node)} = {self._name(node.args[0])};")
        return lines, size

    def _assignment(self, node: Node) -> list[str]:
        if node.op == "indicator" and node.detail.uses_position and not node.is_bool:
            return [f"{self._expression(node)};"]
        kind = "auto" if node.op in ("indicator", "millis") else self._type(node)
        lines = [f"const {kind} {self._name(node)} = {self._expression(node)};"]
        if node.op == "previous":
            lines.append(f"{self._member(node)} = {self._name(node.args[0])};")
        return lines

    def _guarded(self, node: Node) -> list[str]:
        """If a node's second argument can be skipped, computes that only when a lane needs it."""
        inside: dict[Node, None] = {}

        def collect(arg: Node) -> None:
            if arg in self._skippable and arg not in inside:
                for earlier in arg.args:
                    collect(earlier)
                inside[arg] = None

        for arg in node.args:
            collect(arg)
        if not inside:
            return []
        name = self._name(node)
        otherwise = self._name(node.args[2]) if node.op == "select" else "false"
        return [
            f"{self._type(node)} {name} = {otherwise};",
            f"if (any_lane({self._name(node.args[0])})) {{",
            *(f"  {line}" for each in inside for line in self._assignment(each)),
            f"  {name} = {self._expression(node)};",
            "}",
        ]

    def _loop(self, clock: Node) -> tuple[list[str], int]:
        if clock.args == candles.traded():
            given = "candle"
        else:
            time, *prices = map(self._name, clock.args)
            parent = clock.clock
            length = parent.detail.length if parent and parent.op == "resample" else "timeframe"
            given = f"Candle{{static_cast<Millis>({time}), {', '.join(prices)}}}, {length}"
        closed = self._candle_on(clock)
        opening = f"for (const Candle& {closed} : {self._member(clock)}({given})) {{"
        lines, size = self._statements(clock)
        if size > MOST_INLINED:
            passed = [node for node in self._needs_from_outside(clock) if node.op != "hold"]
            names = list({self._name(node): 0 for node in passed})
            params = "".join(f", const auto& {name}" for name in names)
            title = f"void on_{closed}(const Candle& {closed}{params})"
            self._functions.append(_function(title, lines, size))
            lines, size = [f"on_{closed}({', '.join([closed, *names])});"], 1
        return [opening, *(f"  {line}" for line in lines), "}"], size + 5

    def _on_candle(self) -> list[str]:
        lines, size = self._statements(graph.CANDLES)
        for cpp, args in self._program.decisions.calls:
            if cpp:
                lines.append(cpp.format(*map(self._name, args)) + ";")
        orders = "LongShortOrders" if self._program.decisions.goes_short else "Orders"
        title = (
            "void on_candle([[maybe_unused]] const Context& candle,\n"
            "      [[maybe_unused]] const Position<Real>& position, "
            f"[[maybe_unused]] {orders}<Real>& orders)"
        )
        return _function(title, lines, size // 2)

    def sections(self) -> list[list[str]]:
        members = self._variables()
        on_candle = self._on_candle()
        return [
            [f"{kind} {name};" for kind, name, _ in members],
            self._constructor(members),
            self._warmup(),
            *self._functions,
            on_candle,
        ]


def _function(title: str, lines: list[str], size: int) -> list[str]:
    marker = "LOCKSTEP_OUT_OF_LINE" if size > MOST_INLINED else "LOCKSTEP_FN"
    return [f"{marker} {title} {{", *(f"  {line}" for line in lines), "}"]
