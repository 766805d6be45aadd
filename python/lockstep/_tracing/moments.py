"""Times and durations that depend on the candle, with the arithmetic of Python's datetime."""

import datetime
import operator
import re
from collections.abc import Callable
from typing import Any, Self

from lockstep._tracing.branches import merge
from lockstep._tracing.candles import DAY, HOUR, MINUTE, millis_of
from lockstep._tracing.comparable import Comparable
from lockstep._tracing.graph import Node
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import (
    Number,
    Unavailable,
    Value,
    hole_for,
    is_number,
    node_of,
    select,
)


def minute_of_day(time: Value) -> Value:
    """The minutes since midnight UTC, of a time in milliseconds."""
    return time // MINUTE % (24 * 60)


def hour_of_day(time: Value) -> Value:
    """The hour in UTC, from 0 to 23, of a time in milliseconds."""
    return time // HOUR % 24


def day_of_week(time: Value) -> Value:
    """The day in UTC, from 0 for Monday to 6 for Sunday, of a time in milliseconds."""
    return (time // DAY + 3) % 7


def _date(time: Value) -> tuple[Value, Value, Value]:
    """Year, month and day. Years are counted from March, so that a leap day ends its year."""
    days = time // DAY + 719_468
    era, of_era = days // 146_097, days % 146_097
    year = (of_era - of_era // 1460 + of_era // 36_524 - of_era // 146_096) // 365
    of_year = of_era - (365 * year + year // 4 - year // 100)
    month = (5 * of_year + 2) // 153
    is_next_year = month >= 10
    return (
        year + era * 400 + is_next_year,
        select(is_next_year, month - 9, month + 3),
        of_year - (153 * month + 2) // 5 + 1,
    )


class _Milliseconds(Comparable):
    def __init__(self, millis: Number) -> None:
        self.millis = Value(node_of(millis))

    def _merged(self, condition: Node, other: Self) -> Self:
        return type(self)(merge(condition, self.millis, other.millis))

    def _compare(self, test: Callable[[Any, Any], Any], other: object) -> Any:
        other = traced_time(other)
        return test(self.millis, other.millis) if isinstance(other, type(self)) else NotImplemented

    def __format__(self, spec: str) -> str:
        return hole_for(self.millis, "")

    def __str__(self) -> str:
        return format(self)


class Duration(_Milliseconds):
    @staticmethod
    def of(
        days: Number = 0,
        seconds: Number = 0,
        microseconds: Number = 0,
        milliseconds: Number = 0,
        minutes: Number = 0,
        hours: Number = 0,
        weeks: Number = 0,
    ) -> "Duration":
        """Takes the arguments of timedelta."""
        whole = (weeks * 7 + days) * DAY + hours * HOUR + minutes * MINUTE + seconds * 1000
        return Duration(whole + (milliseconds + microseconds / 1000))

    def total_seconds(self) -> Value:
        return self.millis / 1000

    @property
    def days(self) -> Value:
        return self.millis // DAY

    @property
    def seconds(self) -> Value:
        return self.millis % DAY // 1000

    def __bool__(self) -> bool:
        return bool(self.millis)

    def __add__(self, other: object) -> Any:
        other = traced_time(other)
        if isinstance(other, _Milliseconds):
            return type(other)(self.millis + other.millis)
        return NotImplemented

    __radd__ = __add__

    def __neg__(self) -> "Duration":
        return Duration(-self.millis)

    def __abs__(self) -> "Duration":
        return Duration(abs(self.millis))

    def __sub__(self, other: object) -> Any:
        other = traced_time(other)
        return self + -other if isinstance(other, Duration) else NotImplemented

    def __rsub__(self, other: object) -> Any:
        return -self + other

    def __mul__(self, factor: Number) -> Any:
        return Duration(self.millis * factor) if is_number(factor) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        other = traced_time(other)
        if isinstance(other, Duration):
            return self.millis / other.millis
        return Duration(self.millis / other)

    def __floordiv__(self, other: object) -> Any:
        return self._compare(operator.floordiv, other)


class Moment(_Milliseconds):
    """A time in UTC."""

    tzinfo = datetime.UTC

    def timestamp(self) -> Value:
        return self.millis / 1000

    @property
    def year(self) -> Value:
        return _date(self.millis)[0]

    @property
    def month(self) -> Value:
        return _date(self.millis)[1]

    @property
    def day(self) -> Value:
        return _date(self.millis)[2]

    @property
    def hour(self) -> Value:
        return hour_of_day(self.millis)

    @property
    def minute(self) -> Value:
        return minute_of_day(self.millis) % 60

    @property
    def second(self) -> Value:
        return self.millis // 1000 % 60

    def weekday(self) -> Value:
        return day_of_week(self.millis)

    dayofweek = day_of_week = property(weekday)

    def isoweekday(self) -> Value:
        return self.weekday() + 1

    def floor(self, length: int | str) -> "Moment":
        if isinstance(length, str):
            length = millis_of(re.sub(r"^(?=\D)", "1", length.lower().replace("min", "m")))
        return Moment(self.millis // length * length)

    def date(self) -> "Moment":
        return self.floor(DAY)

    def time(self) -> Duration:
        return Duration(self.millis % DAY)

    def strftime(self, *args: object) -> Unavailable:
        return Unavailable("a time cannot be examined as text; use .hour, .weekday() and the like")

    isoformat = day_name = strftime

    def to_pydatetime(self) -> Self:
        return self

    def astimezone(self, zone: object) -> Self:
        if str(zone).upper() != "UTC":
            raise Refusal("a candle's time is known only in UTC")
        return self

    def replace(self, tzinfo: object = None, **fields: Number) -> "Moment":
        self.astimezone(tzinfo or datetime.UTC)
        fields.pop("microsecond", None)
        units = {"hour": HOUR, "minute": MINUTE, "second": 1000}
        if not fields.keys() <= units.keys():
            raise Refusal("only the hour, the minute and the second of a time can be replaced")
        moves = [(value - getattr(self, name)) * units[name] for name, value in fields.items()]
        return Moment(sum(moves, self.millis))

    def __add__(self, other: object) -> Any:
        other = traced_time(other)
        return other + self if isinstance(other, Duration) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: object) -> Any:
        other = traced_time(other)
        if isinstance(other, Moment):
            return Duration(self.millis - other.millis)
        return self + -other if isinstance(other, Duration) else NotImplemented

    def __rsub__(self, other: object) -> Any:
        return -(self - other)


def traced_time(value: Any) -> Any:
    """A Moment for a datetime and a Duration for a timedelta. Anything else stays as it is."""
    if isinstance(value, datetime.timedelta):
        return Duration(value / datetime.timedelta(milliseconds=1))
    if isinstance(value, datetime.time) and not value.utcoffset():
        return Duration.of(0, value.second, value.microsecond, 0, value.minute, value.hour)
    if isinstance(value, datetime.datetime):
        return Moment(value.replace(tzinfo=value.tzinfo or datetime.UTC).timestamp() * 1000)
    return value
