"""What `frame.loc`, `frame.iloc` and `frame.groupby()` give, and a single row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, Self

from lockstep._freqtrade.frames import row_loops
from lockstep._freqtrade.frames import rows as row_rules
from lockstep._freqtrade.frames.accessors import Groups
from lockstep._freqtrade.frames.rows import RowNumber, looks_ahead
from lockstep._freqtrade.frames.series import (
    Series,
    assigned,
)
from lockstep._tracing.language.keys import lookup
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Unavailable, Value, is_refused

if TYPE_CHECKING:
    from lockstep._freqtrade.frames.frame import Columns, DataFrame


class FrameGroups:
    def __init__(self, frame: DataFrame, key: Any) -> None:
        self._frame, self._key = frame, key

    def __getitem__(self, name: Any) -> Any:
        return Groups.of(self._frame[name], self._key)

    def __getattr__(self, name: str) -> Any:
        if name in self._frame._cells:
            return self[name]
        if name == "cumcount":
            return Groups.of(self._frame.index, self._key).cumcount
        return Unavailable(f"groupby().{name} is not supported")


class Row:
    """One row of a frame, such as the last candle in a callback."""

    empty = False

    def __init__(self, frame: DataFrame, position: Any) -> None:
        self._frame, self._position = frame, position

    def _as_mapping(self) -> dict[Any, Any]:
        return self._frame._cells

    def _length(self) -> int:
        return len(self._frame._cells)

    def __getitem__(self, name: Any) -> Any:
        frame = self._frame
        if isinstance(self._position, RowNumber):
            return row_loops.read(frame._cells, name, frame._cell(name), frame.rows, self._position)
        return row_rules.cell(frame._cell(name), frame.rows, self._position)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("Index", "name") and isinstance(self._position, RowNumber):
            return self._position
        return (
            self[name] if name in self._frame._cells else Unavailable(f"there is no column {name}")
        )

    def __bool__(self) -> NoReturn:
        raise ValueError("a whole row is neither true nor false")

    def get(self, name: Any, default: Any = None) -> Any:
        return self[name] if name in self._frame else default

    def squeeze(self) -> Self:
        return self

    to_dict = copy = squeeze

    @property
    def index(self) -> Columns:
        return self._frame.columns


class Indexer:
    """`frame.loc` and `frame.iloc`."""

    def __init__(self, frame: DataFrame, *, by_label: bool) -> None:
        self._frame, self._by_label = frame, by_label

    def _split(self, key: Any) -> tuple[Any, Any]:
        rows, names = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if isinstance(rows, tuple) and len(rows) == 1:
            rows = rows[0]
        if (
            self._by_label
            and isinstance(rows, slice)
            and self._frame.rows.ends_now
            and rows != slice(None)
        ):
            rows = Unavailable("a callback can slice the rows only by position, with iloc")
        if (
            self._by_label
            and isinstance(rows, slice)
            and isinstance(rows.stop, int | RowNumber | Value)
        ):
            rows = slice(rows.start, rows.stop + 1, rows.step)
        every = list(self._frame._cells)
        if isinstance(names, slice) and self._by_label and names != slice(None):
            raise Refusal("columns cannot be sliced by name; list them")
        if isinstance(names, slice) or not self._by_label:
            return rows, every[names]
        return rows, list(names) if isinstance(names, tuple) else names

    def __getitem__(self, key: Any) -> Any:
        rows, names = self._split(key)
        frame = self._frame
        if isinstance(rows, Series | slice | tuple | list) or is_refused(rows):
            part = frame._on_rows(rows)
            return (
                part
                if isinstance(names, list) and names == list(frame._cells)
                else part[names].copy()
            )
        is_first = isinstance(rows, int) and rows == 0 and not frame.rows.ends_now
        if self._by_label and not isinstance(rows, RowNumber) and not is_first:
            if frame.rows.ends_now:
                return Unavailable("a callback can take a row only by position, as in iloc[-1]")
            return looks_ahead("taking a row by its label, from a table of the whole history,")
        problem = None if isinstance(rows, RowNumber) else row_rules.cell(0.0, frame.rows, rows)
        if is_refused(problem):
            return problem
        return Row(frame, rows) if isinstance(names, list) else Row(frame, rows)[names]

    def __setitem__(self, key: Any, value: Any) -> None:
        rows, names = self._split(key)
        frame = self._frame
        for name, part in frame._paired(names, value):
            if isinstance(rows, RowNumber):
                row_loops.write(frame._cells, name, rows, part)
            else:
                frame._store(name, assigned(lookup(frame._cells, name), frame.rows, rows, part))
