"""Stands in for `talib.abstract`, whose functions take a frame as well as arrays."""

from typing import Any

from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.frames.series import Series
from lockstep._freqtrade.libraries.columns import frame_like
from lockstep._freqtrade.libraries.talib_formulas import FORMULAS, Formula
from lockstep._tracing.values import Unavailable, is_refused

# For each input that is not a part of a candle: the keyword that picks its column, and the default.
_COLUMNS = {"real": ("price", "close"), "real0": ("price0", "high"), "real1": ("price1", "low")}


class _Function:
    """Like the original, it ignores unknown keywords, surplus settings and None."""

    def __init__(self, formula: Formula, settings: dict[str, Any]) -> None:
        self._formula, self._settings = formula, settings

    @property
    def output_names(self) -> list[str]:
        return list(self._formula.outputs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unavailable(f"{name} of a function of talib.abstract is not supported")

    def _columns(self, keywords: dict[str, Any]) -> list[Any]:
        inputs = self._formula.inputs
        parts = keywords.get("prices", [name for name in inputs if name not in _COLUMNS])
        picked = [keywords.get(*_COLUMNS[name]) for name in inputs if name in _COLUMNS]
        return [*picked, *([parts] if isinstance(parts, str) else parts)]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        formula, keywords = self._formula, {**self._settings, **kwargs}
        source = args[0] if args else None
        if is_refused(source):
            return source
        if isinstance(source, DataFrame | dict):
            arrays, rest = [source[name] for name in self._columns(keywords)], args[1:]
        else:
            arrays, rest = list(args[: len(formula.inputs)]), args[len(formula.inputs) :]
        given = [one for one in arrays if isinstance(one, Series) or is_refused(one)]
        if len(given) != len(formula.inputs):
            raise TypeError(f"{formula.name} takes a frame, or {', '.join(formula.inputs)}")

        named = [(name, keywords.get(name)) for name in formula.settings]
        pairs = [*named, *zip(formula.settings, rest, strict=False)]
        settings = {name: setting for name, setting in pairs if setting is not None}
        values = formula([array.number() for array in arrays], **settings)
        if len(values) == 1:
            return arrays[0].like(values[0])
        if isinstance(source, DataFrame):
            return frame_like(arrays[0], dict(zip(formula.outputs, values, strict=True)))
        return [arrays[0].like(value) for value in values]


def Function(function_name: str, *args: Any, **kwargs: Any) -> Any:  # noqa: N802
    formula = FORMULAS.get(function_name.upper())
    if formula is None:
        return Unavailable(f"talib.abstract.{function_name.upper()} is not supported")
    if args:
        return Unavailable("give the frame when you call a talib Function, not when you make it")
    return _Function(formula, kwargs)


globals().update({name: Function(name) for name in FORMULAS})
__all__ = ["Function"]
__all__ += list(FORMULAS)
