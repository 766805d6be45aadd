"""Traces a subclass of lockstep.Strategy."""

import inspect
import re
import types
from typing import Any

from lockstep._tracing import budget, candles
from lockstep._tracing.intents import Intents
from lockstep._tracing.language import dialect, unseen
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.language.sources import class_attributes, place_of, summary_of
from lockstep._tracing.parameters import Declaration
from lockstep._tracing.program import Decisions, Program
from lockstep._tracing.refusal import Place, Refusal, at
from lockstep._tracing.state import with_state
from lockstep._tracing.values import Value
from lockstep.strategy import Candle, Orders, Position, Strategy


def _call_method(method: Any, *args: object) -> None:
    # Without its source the method runs by itself, and then Python's stack tells its line.
    with at(None):
        call(method, *args)


@dialect.native()
def trace(kind: type[Strategy], place: Place | None) -> Program:
    if kind.on_candle is Strategy.on_candle:
        raise Refusal(
            f"{kind.__name__} needs the method on_candle(self, candle, position, orders)", place
        )
    if inspect.iscoroutinefunction(kind.on_candle) or inspect.isgeneratorfunction(kind.on_candle):
        raise Refusal("on_candle() cannot be async, and cannot yield", place_of(kind.on_candle))
    budget.renew()
    _check_signature(kind)
    instance = kind.__new__(kind)
    attributes = class_attributes(kind)
    params: dict[str, Declaration] = {}
    for name, value in attributes.items():
        declared = getattr(value, "declaration", None)
        if isinstance(declared, Declaration):
            declared.check(name)
            params[name] = declared
            vars(instance)[name] = declared.value(name)
        elif not hasattr(type(value), "__get__"):
            vars(instance)[name] = value
    if isinstance(kind.__init__, types.FunctionType):
        with at(place_of(kind.__init__)):
            _call_method(instance.__init__)  # type: ignore[misc]
    _refuse_late_parameters(instance)

    def one_candle() -> Decisions:
        intents = Intents()
        candle = Candle(*map(Value, candles.traded()))
        _call_method(instance.on_candle, candle, Position(), Orders(intents))
        return Decisions.of(intents)

    def objection(holder: dict[Any, Any], key: Any) -> str:
        if "__builtins__" in holder:
            return f"the global {key} is assigned; keep it in an attribute, as self.{key}"
        if holder is vars(instance) and key in params:
            raise Refusal(f"the parameter {key} is assigned; keep that value under another name")
        return ""

    with at(place_of(kind.on_candle)), unseen.without_untracked_changes(instance):
        decisions = with_state(one_candle, objection)
    with at(place):
        timeframe = 0 if instance.timeframe is None else candles.millis_of(instance.timeframe)
    if timeframe and decisions.must_divide % timeframe:
        raise Refusal(
            f"resample() needs a multiple of the strategy's timeframe, {instance.timeframe}", place
        )
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower()
    name = vars(kind).get("name", words)
    if not isinstance(name, str) or not name:
        raise Refusal("the strategy's `name` must be text", place)
    return Program(name, summary_of(kind), params, decisions, timeframe)


def _check_signature(kind: type[Strategy]) -> None:
    try:
        inspect.signature(kind.__new__(kind).on_candle).bind(None, None, None)
    except TypeError:
        raise Refusal(
            "this must be on_candle(self, candle, position, orders)", place_of(kind.on_candle)
        ) from None


def _refuse_late_parameters(instance: Strategy) -> None:
    for name, value in vars(instance).items():
        declared = vars(value).get("declaration") if hasattr(value, "__dict__") else None
        if isinstance(declared, Declaration):
            raise Refusal(
                f"the parameter {name} must be declared in the class's body", declared.place
            )
