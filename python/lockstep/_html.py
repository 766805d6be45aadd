"""How results look in a notebook. All text is escaped here, and there is no script."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lockstep import _native

HEADLINE = ("total_return", "max_drawdown", "sharpe", "win_rate", "profit_factor", "trades")

# Without these classes, a notebook typesets whatever stands between two dollar signs.
_PLAIN = "tex2jax_ignore mathjax_ignore"
_LEFT = "text-align:left"


def _element(tag: str, text: object, style: str = "") -> str:
    styled = f' style="{style}"' if style else ""
    return f"<{tag}{styled}>{html.escape(str(text))}</{tag}>"


def value_text(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.6g}"
    return str(value)


def params_text(params: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value_text(value)}" for name, value in params.items())


def figures(metrics: Mapping[str, Any], cash: float, names: Sequence[str] = HEADLINE) -> list[str]:
    """Writes metrics as the program does."""
    values = (math.nan if metrics[name] is None else metrics[name] for name in names)
    return [_native.describe_metric(*one, cash) for one in zip(names, values, strict=True)]


def paragraph(text: str) -> str:
    return _element("div", text, "margin:0.3em 0")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(_element("th", heading) for heading in headings)
    body = "".join(f"<tr>{''.join(_element('td', cell) for cell in row)}</tr>" for row in rows)
    return (
        '<table class="dataframe" style="margin:0.4em 0;text-align:right">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def verdict(found: Mapping[str, Any]) -> str:
    colour, words = ("#2e9e5b", "approved") if found["approved"] else ("#d6453d", "not approved")
    failures = [
        _element("li", f"{reason['check']}: {reason['text']}")
        for reason in found["reasons"]
        if not reason["passed"]
    ]
    headline = _element("b", f"Verdict: {words}", f"color:{colour}")
    return headline + (f'<ul style="margin:0.2em 0">{"".join(failures)}</ul>' if failures else "")


def card(kind: str, found: Mapping[str, Any], summary: str, parts: Iterable[str]) -> str:
    """Puts what was run above `parts`, and the warnings and the folded summary below them."""
    pairs = found["pairs"]
    market = ", ".join(pairs) if len(pairs) <= 5 else f"{len(pairs)} pairs"
    period = f"{found['first'][:10]} to {found['last'][:10]}"
    warnings = list(found["warnings"])
    if not found["lookahead_checked"]:
        warnings.append("its signals or columns are unchecked, and may know the future")
    return "".join(
        [
            f'<div class="{_PLAIN}" style="{_LEFT}">',
            _element("b", f"{kind} of {found['strategy']}"),
            _element("span", f" on {market} {found['timeframe']}, {period}"),
            *parts,
            *(_element("div", f"Warning: {text}", "color:#c77700") for text in warnings),
            f"<details><summary>Full summary</summary>{_element('pre', summary)}</details></div>",
        ]
    )
