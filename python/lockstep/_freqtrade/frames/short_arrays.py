"""Arrays of a fixed length: the window that rolling().apply() hands over, and its weights."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn, Self

from lockstep._freqtrade.frames import cells
from lockstep._tracing.values import Unavailable, Value, apply, is_number, plain, select


class ShortArray(list[Any]):
    def _each_column(self, function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
        if not all(isinstance(one, list | tuple) or is_number(one) for one in operands):
            return Unavailable("an array of a fixed length cannot be paired with the candles")
        columns = [[one] * len(self) if is_number(one) else one for one in operands]
        results = (function(*items) for items in zip(*columns, strict=True))
        return ShortArray(plain(one) if isinstance(one, Value) else one for one in results)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, list):
            return Unavailable("the values of a window cannot be filtered")
        found = super().__getitem__(key)
        return ShortArray(found) if isinstance(key, slice) else found

    def __bool__(self) -> NoReturn:
        raise ValueError("a whole array is neither true nor false")

    @property
    def values(self) -> Self:
        return self

    iloc = iat = values

    def tolist(self) -> list[Any]:
        return list(self)

    def _fold(self, join: Callable[[Value, Value], Value]) -> Value:
        return functools.reduce(join, map(cells.number, self))

    def sum(self) -> Value:
        return self._fold(operator.add)

    def mean(self) -> Value:
        return self.sum() / len(self)

    def dot(self, other: Any) -> Any:
        return self._each_column(operator.mul, (self, other)).sum()

    def max(self) -> Value:
        return self._fold(functools.partial(apply, "greater"))

    def min(self) -> Value:
        return self._fold(functools.partial(apply, "lesser"))

    def _first_place_of(self, value: Value) -> Value:
        found = cells.number(cells.NAN)
        for index, item in reversed(list(enumerate(self))):
            found = select(value == item, index, found)
        return found

    def argmax(self) -> Value:
        return self._first_place_of(self.max())

    def argmin(self) -> Value:
        return self._first_place_of(self.min())

    def any(self) -> Value:
        return functools.reduce(operator.or_, (cells.number(one) != 0 for one in self))

    def all(self) -> Value:
        return functools.reduce(operator.and_, (cells.number(one) != 0 for one in self))


def _add_operators() -> None:
    def operation(name: str, order: int) -> Callable[..., Any]:
        calculate = functools.partial(cells.calculate, getattr(operator, name))
        return lambda *operands: operands[0]._each_column(calculate, operands[::order])

    for name in ("add", "sub", "mul", "truediv", "pow"):
        setattr(ShortArray, f"__{name}__", operation(name, 1))
        setattr(ShortArray, f"__r{name}__", operation(name, -1))
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        setattr(ShortArray, f"__{name}__", operation(name, 1))


_add_operators()
