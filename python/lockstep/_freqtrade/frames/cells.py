"""What pandas and NumPy do with a single cell, which holds a number, a time, a text or None."""

import datetime
import math
import operator
from collections.abc import Callable
from typing import Any

from lockstep._freqtrade.notes import note
from lockstep._tracing import graph
from lockstep._tracing.branches import UNSET, distribute, map_cases, merge
from lockstep._tracing.graph import Node
from lockstep._tracing.language.operations import binary, truth
from lockstep._tracing.moments import Duration, Moment, traced_time
from lockstep._tracing.reasoning import is_flag
from lockstep._tracing.values import (
    Unavailable,
    Value,
    is_defined,
    is_number,
    is_refused,
    node_of,
    select,
)

NAN = math.nan


def traced(cell: Any) -> Any:
    """Makes a plain number a Value, so that dividing it by zero is no error."""
    return Value(node_of(cell)) if is_number(cell) else traced_time(cell)


def or_nan(cell: Any) -> Any:
    return map_cases(cell, lambda case: NAN if case is UNSET else case)


def number(cell: Any) -> Value:
    """The cell as a number. None counts as NaN."""

    def of_case(case: Any) -> Any:
        if case is None or case is UNSET:
            return NAN
        return case if is_number(case) else Unavailable(f"{case!r} is not a number")

    return Value(node_of(map_cases(cell, of_case)))


def mask(cell: Any) -> Node:
    """The cell as a condition in `&`, `|` and `.loc`, where NaN counts as false."""
    node = number(cell).node
    if is_flag(node) or node.op == "field":
        return graph.as_bool(node)
    return graph.refused(
        "a condition is needed here, and this is a number; write (a > b) & (c > d)"
    )


def is_true(cell: Any) -> Node:
    """The cell as a condition in np.where and astype(bool), where NaN counts as true."""
    return truth(cell)


def is_missing(cell: Any) -> Value:
    def of_case(case: Any) -> Any:
        if isinstance(case, Moment | Duration):
            case = case.millis
        return ~is_defined(case) if is_number(case) else case is None or case is UNSET

    return Value(node_of(map_cases(cell, of_case)))


def filled(cell: Any, filling: Any) -> Any:
    def of_case(case: Any) -> Any:
        return merge(is_missing(case).node, filling, case)

    result = map_cases(cell, of_case)
    if isinstance(filling, bool) and isinstance(result, Value) and not result.node.is_bool:
        _objects.add(result.node)
    return result


# Conditions that had gaps. pandas goes on holding them as Python's objects when those are filled.
_objects: set[Node] = set()


def inverted(cell: Any) -> Value:
    node = number(cell).node
    if node in _objects:
        return Unavailable(
            "since pandas 3, ~ on a condition after fillna() is true in every row; put "
            ".astype(bool) after fillna()"
        )
    if not node.is_bool and is_flag(node) and node.op != "refused":
        note("applies ~ to numbers, which is taken as `not`; pandas makes -1 and -2 of them")
    return ~Value(mask(cell))


def is_condition(cell: Any) -> bool:
    return is_number(cell) and node_of(cell).is_bool


def calculate(function: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if function in (operator.and_, operator.or_, operator.xor):
        return function(Value(mask(a)), Value(mask(b)))
    if function in (operator.add, operator.mul) and is_condition(a) and is_condition(b):
        return calculate(operator.or_ if function is operator.add else operator.and_, a, b)
    if isinstance(a, Moment) and isinstance(b, str):
        b = datetime.datetime.fromisoformat(b)
    if function in (operator.eq, operator.ne):
        same = distribute(_equal, a, b)
        return same if function is operator.eq else ~traced(same)
    return binary(function, traced(a), traced(b))


def _equal(a: Any, b: Any) -> Any:
    if is_refused(a) or is_refused(b):
        return a if is_refused(a) else b
    return a is not None and b is not None and traced(a) == traced(b)


def maximum(a: Any, b: Any) -> Value:
    """NaN if either is."""
    a, b = number(a), number(b)
    return select(is_defined(a), Value(graph.apply("greater", a.node, b.node)), a)


def minimum(a: Any, b: Any) -> Value:
    a, b = number(a), number(b)
    return select(is_defined(a), Value(graph.apply("lesser", a.node, b.node)), a)


def skipping_nan(join: Callable[[Value, Value], Value]) -> Callable[[Any, Any], Value]:
    def joined(a: Any, b: Any) -> Value:
        a, b = number(a), number(b)
        return select(is_defined(a), select(is_defined(b), join(a, b), a), b)

    return joined


def clipped(cell: Any, lower: Any, upper: Any) -> Value:
    value = number(cell)
    if lower is not None:
        value = select(value < number(lower), number(lower), value)
    return value if upper is None else select(value > number(upper), number(upper), value)


def converted(cell: Any, kind: Any) -> Any:
    name = kind if isinstance(kind, str) else getattr(kind, "__name__", "")
    name = name.lower().rstrip("_")
    if name in ("float", "float64", "double"):
        return Value(graph.as_real(number(cell).node))
    if name in ("bool", "boolean"):
        return Value(is_true(cell))
    if name in ("int", "int8", "int16", "int32", "int64") and not isinstance(cell, Moment):
        value = Value(graph.as_real(number(cell).node))
        return value if is_flag(value.node) else math.trunc(value)
    if name in ("object", "category") or (name == "str" and not is_number(cell)):
        return cell
    return Unavailable(f"astype({name or kind}) is not supported")
