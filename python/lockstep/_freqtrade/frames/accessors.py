"""What `series.dt`, `series.str` and `series.groupby()` give."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, Any

from lockstep._freqtrade.frames.rows import (
    looks_ahead,
)
from lockstep._tracing import graph
from lockstep._tracing.branches import map_cases
from lockstep._tracing.graph import Node
from lockstep._tracing.language.interpreter import call, get_attribute
from lockstep._tracing.moments import Moment
from lockstep._tracing.values import Unavailable, Value, apply, is_refused

if TYPE_CHECKING:
    from lockstep._freqtrade.frames.series import Series


class Dates:
    """`series.dt`."""

    def __init__(self, series: Series) -> None:
        self._series = series

    def __getattr__(self, name: str) -> Any:
        cell = self._series._cell
        if name in ("total_seconds", "floor", "strftime", "day_name"):
            return lambda *args: self._like(getattr(cell, name)(*args))
        if name in ("tz_convert", "tz_localize"):
            return lambda zone: self._like(cell.astimezone(zone) if zone else cell)
        value = getattr(cell, "date" if name == "normalize" else name, None)
        if value is None:
            return Unavailable(f"dt.{name} is not supported")
        made = self._like(value() if callable(value) else value)
        return (lambda: made) if name == "normalize" else made

    def _like(self, value: Any) -> Series:
        if isinstance(value, Moment):
            ascending.add(value.millis.node)
        return self._series.like(value)


class Texts:
    """`series.str`."""

    def __init__(self, series: Series) -> None:
        self._series = series

    def contains(self, pat: str, na: Any = False, regex: bool = True) -> Series:
        pattern = re.compile(pat if regex else re.escape(pat))

        def test(case: Any) -> Any:
            return (
                bool(pattern.search(case)) if isinstance(case, str) else getattr(case, "find", na)
            )

        return self._series.like(map_cases(self._series._cell, test))

    def __getattr__(self, name: str) -> Any:
        return lambda *args: self._series.like(call(get_attribute(self._series._cell, name), *args))


# The keys that never fall, so that each of their groups is one run of rows.
ascending: set[Node] = set()


class Groups:
    """`series.groupby(key)`, where the key is a day or counts changes."""

    def __init__(self, series: Series, begins: Node) -> None:
        self._series, self._begins = series, begins

    @staticmethod
    def of(series: Series, by: Any) -> Groups | Unavailable:
        key = getattr(by._cell, "millis", by._cell) if hasattr(type(by), "like") else None
        if is_refused(key):
            return Unavailable(key.node)  # type: ignore[union-attr]
        if not isinstance(key, Value) or key.node not in ascending or by.rows != series.rows:
            return Unavailable(
                "groupby() is supported only by date, or by the cumsum() of a condition"
            )
        if is_refused(whole := series.like(0).number()):
            return Unavailable(whole.node)
        return Groups(series, (key != key[1]).node)

    def _running(self, op: str, value: Value, neutral: float) -> Series:
        known = apply("is_defined", value).node
        padded = graph.select(known, value.node, graph.constant(neutral))
        total = graph.running(op, self._begins, padded, self._series.rows.clock)
        return self._series.like(Value(graph.select(known, total, graph.UNDEFINED)))

    def cumcount(self) -> Series:
        return self._series.like(
            Value(graph.running("add", self._begins, graph.constant(1), self._series.rows.clock))
            - 1
        )

    def cumsum(self) -> Series:
        return self._running("add", self._series.number(), 0)

    def cummax(self) -> Series:
        return self._running("greater", self._series.number(), -math.inf)

    def cummin(self) -> Series:
        return self._running("lesser", self._series.number(), math.inf)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return looks_ahead(f"a whole group's {name}()")
