"""The results, as text and as JSON."""

import operator
import textwrap
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

RELATIONS = {
    "at least": operator.ge,
    "under": operator.lt,
    "exactly": operator.eq,
}


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    relation: Literal["at least", "under", "exactly"]
    target: float
    detail: str = ""

    @property
    def met(self) -> bool:
        return bool(RELATIONS[self.relation](self.value, self.target))


@dataclass
class Section:
    title: str
    rows: list[dict[str, str | float | None]] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    """Ratios that have no target."""
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        checks = [asdict(check) | {"met": check.met} for check in self.checks]
        return asdict(self) | {"checks": checks}

    def as_text(self) -> str:
        headings = [name.replace("_", " ") for name in self.rows[0]]
        table = [headings, *([_cell(value) for value in row.values()] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [self.title, ""]
        for name, *cells in table:
            lines.append("  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
        lines += ["", *map(_verdict, self.checks)]
        lines += [f"          {name}: {_cell(value)}" for name, value in self.figures.items()]
        lines.append("")
        for note in self.notes:
            lines += textwrap.wrap(note, 100, initial_indent="  - ", subsequent_indent="    ")
        return "\n".join(lines) + "\n"


def _verdict(check: Check) -> str:
    return (
        f"  {'ok    ' if check.met else 'MISSED'}  {check.name}: {_cell(check.value)},"
        f" wanted {check.relation} {_cell(check.target)}{check.detail and '; ' + check.detail}"
    )


def _cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
