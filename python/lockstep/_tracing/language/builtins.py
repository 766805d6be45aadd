"""Versions of Python's own functions that take traced values."""

import datetime
import functools
import logging
import math
import operator
import os
import random
import secrets
import statistics
import time
import types
import uuid
from collections.abc import Callable
from typing import Any

from lockstep._tracing import graph
from lockstep._tracing.branches import (
    UNSET,
    Maybe,
    branch,
    distribute,
    has_maybes,
    map_cases,
    merge,
    presence,
    touch,
    without_unset,
)
from lockstep._tracing.language import dialect
from lockstep._tracing.language.keys import lookup
from lockstep._tracing.language.operations import (
    Generated,
    any_of,
    as_value,
    binary,
    call_natively,
    entries_of,
    has_gaps,
    items_of,
    refuse_set_of_values,
    set_item,
    truth,
)
from lockstep._tracing.moments import Duration, Moment
from lockstep._tracing.reasoning import possible_values
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.text import Text, concatenate
from lockstep._tracing.values import (
    Unavailable,
    Value,
    apply,
    is_defined,
    is_refused,
    is_whole,
    node_of,
    plain,
    rounded,
)

Function = Callable[..., Any]
MOST_OPTIONAL_ROUNDS = 256


def _fold(join: Callable[[Any, Any], Any], items: Any, start: Any = UNSET) -> Any:
    """Joins the items that are present. The result is UNSET where none is."""

    def fold(listed: list[Any]) -> Any:
        total = start
        for present, item in map(presence, listed):

            def step(total: Any = total, item: Any = item) -> Any:
                return distribute(
                    lambda so_far: item if so_far is UNSET else join(so_far, item), total
                )

            total = branch(present, step, lambda total=total: total)  # type: ignore[misc]
        return total

    return distribute(fold, items_of(items))


def _not_empty(name: str, result: Any) -> Any:
    return without_unset(result, lambda: ValueError(f"{name}() is given nothing"))


def _reduce(function: Function, items: Any, start: Any = UNSET) -> Any:
    def join(total: Any, item: Any) -> Any:
        return call_natively(function, [total, item], {})

    return _not_empty("reduce", _fold(join, items, start))


def _extreme(original: Function, beats: Function) -> Function:
    def extreme(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            return call_natively(original, list(args), kwargs)
        if len(args) == 1 and hasattr(type(args[0]), original.__name__):
            return getattr(args[0], original.__name__)()

        def better(best: Any, item: Any) -> Any:
            return merge(truth(binary(beats, item, best)), item, best)

        return _not_empty(original.__name__, _fold(better, args[0] if len(args) == 1 else args))

    return extreme


def _sum(items: Any, start: Any = 0) -> Any:
    if hasattr(type(items), "sum"):
        return items.sum() + start
    return _fold(functools.partial(binary, operator.add), items, start)


def _any(items: Any) -> Any:
    def of(listed: list[Any]) -> Any:
        return as_value(any_of(graph.both(p, truth(item)) for p, item in map(presence, listed)))

    return items.any() if hasattr(type(items), "any") else distribute(of, items_of(items))


def _all(items: Any) -> Any:
    def of(listed: list[Any]) -> Any:
        failing = (graph.both(p, graph.negation(truth(item))) for p, item in map(presence, listed))
        return as_value(graph.negation(any_of(failing)))

    return items.all() if hasattr(type(items), "all") else distribute(of, items_of(items))


def _len(value: Any) -> Any:
    def length(case: Any) -> Any:
        refuse_set_of_values(case)
        if has_maybes(case) or has_gaps(case):
            items = items_of(case) if has_gaps(case) else case
            return sum(as_value(presence(item)[0]) for item in items)
        if is_refused(case):
            return case
        return case._length() if hasattr(type(case), "_length") else len(case)

    return distribute(length, value)


def _on_values(original: Function, traced: Function) -> Function:
    """Uses `traced` if an argument is a Value."""

    def choose(*args: Any, **kwargs: Any) -> Any:
        def once(*cases: Any) -> Any:
            refused = next((case for case in cases if is_refused(case)), None)
            if refused is not None:
                return plain(refused)
            if any(isinstance(one, Value) for one in (*cases, *kwargs.values())):
                return traced(*cases, **kwargs)
            return call_natively(original, list(cases), kwargs)

        return distribute(once, *args)

    return choose


def _partial(name: str, is_outside: Callable[[Any], Any]) -> Function:
    """A function of math that raises a ValueError for some numbers."""

    def traced(value: Any) -> Value:
        if isinstance(value, Value):
            dialect.would_raise(ValueError, lambda: is_outside(value))
        return apply(name, value)

    return traced


_sqrt = _partial("sqrt", lambda x: x < 0)
_log = _partial("log", lambda x: x <= 0)


def _round(*args: Any, **kwargs: Any) -> Any:
    return (rounded if dialect.is_native else round)(*args, **kwargs)


def _next(items: Any, *default: Any) -> Any:
    def take(case: Any) -> Any:
        if dialect.is_native and not isinstance(case, Generated):
            raise Refusal("next() cannot be used on this; count in a variable or an attribute")
        return call_natively(next, [case, *default], {})

    if has_maybes(items):
        raise Refusal("next() cannot be used on items that depend on a condition; use a loop")
    return distribute(take, items)


def _range(*args: Any) -> Any:
    for arg in args:
        if hasattr(type(arg), "_range"):
            return arg._range(*args)
    if not any(isinstance(arg, Value) for arg in args):
        return range(*args)
    start, stop, step = (0, args[0], 1) if len(args) == 1 else (*args, 1)[:3]
    step = operator.index(step)
    counts = possible_values(graph.check(node_of(math.ceil((stop - start) / step))))
    if counts is None or counts[-1] > MOST_OPTIONAL_ROUNDS:
        raise Refusal(
            "a loop is written out in full, so its length must be fixed, or a parameter of "
            "at most "
            f"{MOST_OPTIONAL_ROUNDS}"
        )
    rounds = [start + index * step for index in range(int(counts[-1]))]
    return [
        at if index < counts[0] else Maybe(node_of(at < stop if step > 0 else at > stop), at)
        for index, at in enumerate(rounds)
    ]


def _list(items: Any = ()) -> Any:
    if hasattr(type(items), "tolist"):
        return items.tolist()
    return items_of(items)


def _zip(*iterables: Any, **options: Any) -> Any:
    if iterables and all(hasattr(type(one), "_zipped") for one in iterables):
        return iterables[0]._zipped(iterables)
    return call_natively(zip, list(iterables), options)


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if hasattr(type(iterable), "_enumerated"):
        return iterable._enumerated(start)
    return call_natively(enumerate, [iterable, start], {})


def _isinstance(value: Any, kinds: Any) -> Any:
    def test(case: Any) -> Any:
        if is_refused(case):
            return case
        if isinstance(case, Value):
            example = True if case.node.is_bool else 1 if is_whole(case) else 0.5
            return isinstance(example, kinds) or isinstance(case, kinds)
        examples = {Text: "", Moment: datetime.datetime.min, Duration: datetime.timedelta()}
        return isinstance(examples.get(type(case), case), kinds)

    return distribute(test, value)


def _join(separator: str, items: Any) -> Any:
    joined = _fold(lambda left, right: concatenate(concatenate(left, separator), right), items)
    return map_cases(joined, lambda case: "" if case is UNSET else case)


def _get(mapping: dict[Any, Any], key: Any, default: Any = None) -> Any:
    return map_cases(lookup(mapping, key), lambda case: default if case is UNSET else case)


def _setdefault(mapping: dict[Any, Any], key: Any, default: Any = None) -> Any:
    value = _get(mapping, key, default)
    set_item(mapping, key, value)
    return value


def _append(items: list[Any], item: Any) -> None:
    touch(items)
    items.append(item)


def _extend(items: list[Any], more: Any) -> None:
    def extend(listed: list[Any]) -> None:
        touch(items)
        items.extend(listed)

    distribute(extend, items_of(more))


def _unavailable(reason: str) -> Function:
    return lambda *args, **kwargs: Unavailable(reason)


_clock = _unavailable("this reads the machine's clock, so a backtest could not repeat it")
_chance = _unavailable("this draws a random number, so a backtest could not repeat it")

_FUNCTIONS: dict[Any, Function] = {
    functools.reduce: _reduce,
    min: _extreme(min, operator.lt),
    max: _extreme(max, operator.gt),
    sum: _sum,
    math.fsum: _sum,
    any: _any,
    all: _all,
    len: _len,
    list: _list,
    zip: _zip,
    enumerate: _enumerate,
    range: lambda *args: distribute(_range, *args),
    isinstance: _isinstance,
    bool: lambda value=False: as_value(truth(value)),
    float: _on_values(float, lambda value: Value(graph.as_real(value.node))),
    int: _on_values(
        int,
        lambda value: (
            value + 0 if value.node.is_bool else value if is_whole(value) else math.trunc(value)
        ),
    ),
    round: _on_values(round, _round),
    next: _next,
    pow: _on_values(pow, operator.pow),
    math.pow: _on_values(math.pow, operator.pow),
    math.fabs: _on_values(math.fabs, abs),
    math.sqrt: _on_values(math.sqrt, _sqrt),
    math.exp: _on_values(math.exp, functools.partial(apply, "exp")),
    math.log: _on_values(math.log, lambda x, base=math.e: _log(x) / _log(base)),
    math.log10: _on_values(math.log10, lambda x: _log(x) / math.log(10)),
    math.log2: _on_values(math.log2, lambda x: _log(x) / math.log(2)),
    math.log1p: _on_values(math.log1p, lambda x: _log(1 + x)),
    math.tanh: _on_values(math.tanh, lambda x: 1 - 2 / (apply("exp", 2 * x) + 1)),
    math.isnan: _on_values(math.isnan, lambda x: ~is_defined(x)),
    math.isinf: _on_values(math.isinf, lambda x: abs(x) == math.inf),
    math.isfinite: _on_values(math.isfinite, lambda x: abs(x) < math.inf),
    statistics.mean: lambda items: _sum(items) / _len(items),
    statistics.fmean: lambda items: _sum(items) / _len(items),
    datetime.timedelta: _on_values(datetime.timedelta, Duration.of),
    **dict.fromkeys([datetime.datetime.now, datetime.datetime.utcnow], _clock),
    **dict.fromkeys([datetime.datetime.today, datetime.date.today], _clock),
    **dict.fromkeys([time.time, time.time_ns, time.monotonic, time.perf_counter], _clock),
    **dict.fromkeys([time.gmtime, time.localtime, time.strftime], _clock),
    **dict.fromkeys([os.urandom, uuid.uuid4, secrets.randbelow], _chance),
}

_METHODS: dict[tuple[type, str], Function] = {
    (str, "join"): _join,
    (dict, "get"): _get,
    (dict, "setdefault"): _setdefault,
    (list, "append"): _append,
    (list, "extend"): _extend,
    (list, "copy"): list.copy,
}
_VIEWS: dict[str, Function] = {
    "keys": lambda key, value: key,
    "values": lambda key, value: value,
    "items": lambda key, value: (key, value),
}


def replacement_for(function: Any) -> Function | None:
    if not isinstance(
        function, type | types.BuiltinFunctionType | types.FunctionType | types.MethodType
    ):
        return None
    owner = getattr(function, "__self__", None)
    if isinstance(owner, random.Random) or type(owner).__module__.startswith("numpy.random"):
        return _chance
    if isinstance(function, types.MethodType):
        return None
    for (kind, name), method in _METHODS.items():
        if isinstance(owner, kind) and function.__name__ == name:
            return functools.partial(method, owner)
    if function.__name__ in _VIEWS and has_gaps(owner):
        return functools.partial(entries_of, owner, _VIEWS[function.__name__])  # type: ignore[arg-type]
    if has_maybes(owner):
        raise Refusal(f"{function.__name__}() cannot be used on a list built under a condition")
    return _FUNCTIONS.get(function)


def repeatable(function: Any) -> Any:
    """The function itself, unless it reads the clock or draws a random number."""
    replacement = replacement_for(function)
    return replacement if replacement in (_clock, _chance) else function


def only_reports(function: Any) -> bool:
    """Printing and logging have no effect, since the strategy's Python runs only once."""
    if function is print:
        return True
    is_logger = isinstance(getattr(function, "__self__", None), logging.Logger) or (
        getattr(function, "__module__", None) == "logging"
    )
    levels = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")
    return is_logger and getattr(function, "__name__", "") in levels
