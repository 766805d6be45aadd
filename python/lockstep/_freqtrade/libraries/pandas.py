"""Stands for `pandas`."""

import datetime
import re
from typing import Any

from lockstep._freqtrade.frames import cells
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.frames.series import Series, elementwise
from lockstep._tracing.language.interpreter import call
from lockstep._tracing.moments import Duration, Moment
from lockstep._tracing.values import Unavailable, is_refused

NA = NaT = cells.NAN


class _Options:
    """Settings for printing and for warnings, which have no bearing here."""

    def __getattr__(self, name: str) -> Any:
        return self


options = _Options()


def set_option(*args: Any) -> None:
    pass


class errors:  # noqa: N801
    PerformanceWarning = SettingWithCopyWarning = ChainedAssignmentError = Warning


def isna(value: Any) -> Any:
    return elementwise(cells.is_missing, value)


def notna(value: Any) -> Any:
    return elementwise(lambda cell: ~cells.is_missing(cell), value)


isnull, notnull = isna, notna


def concat(objs: Any, axis: Any = 0, keys: Any = None, sort: bool = False, copy: Any = None) -> Any:
    if axis not in (1, "columns"):
        return Unavailable("rows cannot be added to the candles")
    joined = DataFrame()
    for index, part in enumerate(objs):
        if is_refused(part):
            return part
        if isinstance(part, DataFrame):
            columns = part.items()
        else:
            columns = [(keys[index] if keys else index if part.name is None else part.name, part)]
        for name, column in columns:
            if name in joined._cells:
                joined[f"{name} ({index})"] = column
                vars(joined).setdefault("_repeated", set()).add(name)
            else:
                joined[name] = column
    return joined


def merge(*args: Any, **kwargs: Any) -> Any:
    refused = next((arg for arg in args if is_refused(arg)), None)
    if refused is not None:
        return refused
    return Unavailable(
        "pandas.merge is not supported, since it can look ahead; use merge_informative_pair"
    )


def to_numeric(arg: Any, errors: str = "raise") -> Any:
    return elementwise(cells.number, arg)


def to_datetime(arg: Any, utc: bool = False) -> Any:
    if isinstance(arg._cell if isinstance(arg, Series) else arg, Moment):
        return arg
    return Timestamp(arg) if isinstance(arg, str) else Unavailable("this is not a date")


def DatetimeIndex(data: Any) -> Any:  # noqa: N802
    return to_datetime(data)


def Timestamp(value: Any, tz: Any = None) -> Any:  # noqa: N802
    if isinstance(value, str) and tz in (None, "UTC", "utc", datetime.UTC):
        return datetime.datetime.fromisoformat(value)
    return value if isinstance(value, Moment) else Unavailable("this time is not supported")


def _now(*args: Any, **kwargs: Any) -> Any:
    return call(datetime.datetime.now)


vars(Timestamp).update(now=_now, utcnow=_now, today=_now)


def Timedelta(value: Any = None, unit: str = "", **parts: Any) -> Any:  # noqa: N802
    if value is None:
        return Duration.of(**parts)
    if isinstance(value, str) and (found := re.fullmatch(r"([\d.]+) *([a-zA-Z]+)", value)):
        value, unit = float(found[1]), found[2]
    names = {
        "s": "seconds",
        "m": "minutes",
        "t": "minutes",
        "h": "hours",
        "d": "days",
        "w": "weeks",
    }
    is_small = unit.lower().startswith(("ms", "mil", "mic"))
    name = "milliseconds" if unit == "ms" else None if is_small else names.get(unit[:1].lower())
    return Duration.of(**{name: value}) if name else Unavailable("this duration is not supported")


to_timedelta = Timedelta
