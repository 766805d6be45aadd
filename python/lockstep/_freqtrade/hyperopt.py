"""freqtrade's parameter classes, and how they become Lockstep's parameters."""

import abc
import dataclasses
import json
import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lockstep._tracing.parameters import Declaration
from lockstep._tracing.refusal import Place, Refusal, here

SPACES_BY_PREFIX = ("buy", "sell", "enter", "exit", "protection")


class BaseParameter(abc.ABC):
    def __init__(
        self,
        *,
        default: Any = None,
        space: Any = None,
        optimize: bool = True,
        load: bool = True,
        **_: Any,
    ) -> None:
        self.value, self.space, self.optimize, self.load = default, space, optimize, load
        self.place = here()

    @property
    def range(self) -> list[Any]:
        """Only the value itself: each parameter set computes the indicators that it needs."""
        return [self.value]

    def loaded(self, value: Any) -> Any:
        return value

    @abc.abstractmethod
    def declaration(self) -> Declaration:
        """The parameter with its present value as the default."""

    def _declared(self, **fields: Any) -> Declaration:
        declared = Declaration(self.value, group=self.space or "", place=self.place, **fields)
        return (
            declared
            if self.optimize
            else dataclasses.replace(declared, is_searched=False, search=None)
        )


class NumericParameter(BaseParameter):
    decimals = -1

    def __init__(self, low: Any, high: Any = None, **options: Any) -> None:
        self.low, self.high = low if high is None else (low, high)
        super().__init__(**options)
        self.value = self.loaded(self.value)

    def declaration(self) -> Declaration:
        if not isinstance(self.value, numbers.Real):
            raise Refusal(f"this parameter's value, {self.value!r}, is not a number", self.place)
        # freqtrade accepts a value outside the range, and only searches within it.
        low, high = sorted((self.low, self.high))
        whole = isinstance(self, IntParameter) and all(
            float(one).is_integer() for one in (low, high, self.value)
        )
        return self._declared(
            low=min(low, self.value),
            high=max(high, self.value),
            whole=whole,
            search=(low, high, self.decimals),
        )


class IntParameter(NumericParameter):
    pass


class RealParameter(NumericParameter):
    pass


class DecimalParameter(NumericParameter):
    def __init__(self, low: Any, high: Any = None, *, decimals: int = 3, **options: Any) -> None:
        self.decimals = decimals
        super().__init__(low, high, **options)

    def loaded(self, value: Any) -> Any:
        return round(value, self.decimals)


class CategoricalParameter(BaseParameter):
    def __init__(self, categories: Sequence[Any], **options: Any) -> None:
        self.opt_range = categories
        super().__init__(**options)

    def declaration(self) -> Declaration:
        choices: list[Any] = []
        for choice in self.opt_range:
            if choice not in choices:
                choices.append(choice)
        if sorted(map(repr, choices)) == ["False", "True"]:
            choices = [False, True]
        searched = (0, len(choices) - 1, -1)
        if self.value not in choices:
            choices.append(self.value)
        return self._declared(choices=tuple(choices), search=searched)


class BooleanParameter(CategoricalParameter):
    def __init__(self, **options: Any) -> None:
        super().__init__([True, False], **options)


def read_parameter_file(file: Path, strategy: str) -> dict[str, Any]:
    """The values, by space, in the file that freqtrade's hyperopt writes beside a strategy."""
    if not file.is_file():
        return {}
    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise Refusal(
            f"this is not JSON: {error}", Place(str(file), getattr(error, "lineno", 1))
        ) from None
    if not isinstance(content, dict) or content.get("strategy_name") != strategy:
        raise Refusal(
            f'this is not a parameter file of {strategy}; it needs "strategy_name": "{strategy}"',
            Place(str(file), 1),
        )
    spaces = content.get("params", {})
    if not isinstance(spaces, dict) or not all(isinstance(one, dict) for one in spaces.values()):
        raise Refusal('"params" must hold an object for each space', Place(str(file), 1))
    return spaces


def load_values(strategy: Any, from_file: dict[str, Any]) -> dict[str, BaseParameter]:
    """Gives each parameter its value: from the file, or else from `buy_params` and its kin."""
    found = {name: one for name, one in vars(strategy).items() if isinstance(one, BaseParameter)}
    for name, parameter in found.items():
        by_prefix = (space for space in SPACES_BY_PREFIX if name.startswith(space + "_"))
        parameter.space = parameter.space or next(by_prefix, None)
        in_class = getattr(strategy, f"{parameter.space}_params", None) or {}
        values = {**in_class, **from_file.get(parameter.space, {})}
        if parameter.load and name in values:
            parameter.value = parameter.loaded(values[name])
    return found
