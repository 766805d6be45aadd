"""Writes a strategy's graph as the series, the members and the functions of a C++ struct."""

from lockstep._tracing import budget, graph
from lockstep._tracing.cpp import clocks
from lockstep._tracing.cpp.dependence import reads_position, settings_of
from lockstep._tracing.cpp.expressions import Expressions
from lockstep._tracing.cpp.members import Member, constructor, declarations, members_of
from lockstep._tracing.cpp.rewriting import rewritten
from lockstep._tracing.cpp.sharing import Part, divide
from lockstep._tracing.cpp.statements import CLOSED_BY, MOST_INLINED, Statements, indented
from lockstep._tracing.cpp.warmup import warmup
from lockstep._tracing.graph import Node
from lockstep._tracing.program import Program


def joined(sections: list[list[str]]) -> list[str]:
    """The lines within a struct, with an empty one between sections."""
    return indented([line for section in sections if section for line in ["", *section]][1:])


class Body:
    def __init__(self, program: Program) -> None:
        self._program = program
        traced = [graph.check(node) for node in program.decisions.nodes]
        clocks.refuse_circles(traced)
        self.other_pairs = list({n.detail[0]: 0 for n in traced if n.op == "other"})
        self.columns = [node.detail for node in traced if node.op == "column"]
        self.headers = {"strategy"} | {n.detail.header for n in traced if n.op == "indicator"}

        budget.renew()
        indicators = [n for n in traced if n.op == "indicator" and not reads_position(n)]
        self._new = rewritten(program.decisions.results, indicators)
        self._results = [self._new[node] for node in program.decisions.results]
        self._main, self._series = divide(graph.reachable(self._results), self._results)
        self._indicators = {node: self._new[node] for node in indicators}
        self._nodes = graph.reachable([*self._results, *self._indicators.values()])
        self._cpp = Expressions(self._nodes, self.other_pairs, self.columns)
        self._statements = {one: Statements(one, one.exports, self._cpp) for one in self._series}
        self._statements[self._main] = Statements(self._main, self._results, self._cpp)

    def _series_struct(self, series: Part) -> list[str]:
        struct, number = series.name.title(), "Real" if series.params else "double"
        members = members_of(series.nodes, self._cpp)
        statements = self._statements[series]
        is_inlined = sum(one.size for one in self._statements.values()) <= MOST_INLINED
        title = "Value operator()([[maybe_unused]] const Context& candle)"
        sections = [
            ["struct Value {", *indented(statements.exported_fields()), "};"],
            declarations(members),
            constructor(struct, number, [param.detail.name for param in series.params], members),
            *statements.functions(
                title, ["Value value{};"], ["return value;"], is_inlined=is_inlined
            ),
        ]
        return [f"struct {struct} {{", *joined(sections), "};"]

    def _series_member(self, series: Part) -> Member:
        arguments = ", ".join(["setup", *map(self._cpp.of, series.params)])
        return Member(f"SharedSeries<Real, {series.name.title()}>", series.name, arguments)

    def _list_shared(self) -> list[str]:
        names = ", ".join(series.name for series in self._series)
        title = "LOCKSTEP_FN void list_shared(const auto& list)"
        return [f"{title} {{ list({names}); }}"] if names else []

    def _call(self, cpp: str, args: list[Node]) -> str:
        call = cpp.format(*map(self._cpp.name, args)) + ";"
        # The loop does no work in lanes for a flat pair on a candle with no call for an entry.
        if cpp.startswith("orders.enter_") and args[0] in self._main.computed:
            when = args[0]
            if when.op == "and" and when.args[0] not in self._cpp.lanes:
                return f"if ({self._cpp.name(when.args[0])}) {call}"
        return call

    def _on_candle(self) -> list[list[str]]:
        calls = [
            self._call(cpp, [self._new[arg] for arg in args])
            for cpp, args in self._program.decisions.calls
            if cpp
        ]
        orders = "LongShortOrders" if self._program.decisions.goes_short else "Orders"
        title = (
            "void on_candle([[maybe_unused]] const Context& candle,\n"
            "    [[maybe_unused]] const Position<Real>& position, "
            f"[[maybe_unused]] {orders}<Real>& orders)"
        )
        statements = self._statements[self._main]
        return statements.functions(title, [], calls, is_inlined=statements.size <= MOST_INLINED)

    def sections(self) -> list[list[str]]:
        owners: dict[Node, str] = {}
        for series in self._series:
            owners |= dict.fromkeys(series.nodes, f"{series.name}.as_built().")
        owners |= dict.fromkeys(self._main.computed, "")
        # An indicator that rewriting has made needless is still built, for the warm-up's sake.
        idle = [node for node in self._indicators.values() if node not in owners]
        settings = graph.reachable(setting for node in idle for setting in settings_of(node))
        built = {*self._main.computed, *idle, *settings}
        members = members_of((node for node in self._nodes if node in built), self._cpp)
        members += map(self._series_member, self._series)
        objects = {
            traced: owners.get(node, "") + self._cpp.member(node)
            for traced, node in self._indicators.items()
        }
        return [
            CLOSED_BY if any(node.op == "resample" for node in self._nodes) else [],
            *map(self._series_struct, self._series),
            declarations(members),
            constructor("FromPython", "Real", self._program.params, members),
            warmup(self._program, objects),
            self._list_shared(),
            *self._on_candle(),
        ]
