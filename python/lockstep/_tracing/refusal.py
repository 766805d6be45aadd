"""Refusal, the error for what cannot be turned into a strategy, and the line that it points at."""

import functools
import linecache
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def brief(self) -> str:
        """For sentences that are compiled into the strategy, which must not depend on a folder."""
        return f"{Path(self.file).name}:{self.line}"


class _Cursor:
    place: Place | None = None  # The line that the interpreter has reached, while it runs.
    raised: BaseException | None = None


cursor = _Cursor()

_LIBRARIES = (str(Path(__file__).parent.parent), sysconfig.get_path("stdlib"), "<frozen")


@functools.cache
def is_users_file(file: str) -> bool:
    return not file.startswith(_LIBRARIES) and "-packages/" not in file


def here() -> Place | None:
    """The line of the user's code that is being run."""
    if cursor.place is not None:
        return cursor.place
    frame = sys._getframe()
    while not is_users_file(frame.f_code.co_filename):
        if frame.f_back is None:
            return None
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


@contextmanager
def at(place: Place | None) -> Iterator[None]:
    before, cursor.place = cursor.place, place
    try:
        yield
    finally:
        cursor.place = before


class Refusal(BaseException):
    """It is no Exception, so that a strategy's own `except Exception` does not catch it."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place or here()
        cursor.raised = self

    def __str__(self) -> str:
        if self.place is None:
            return self.reason
        source = linecache.getline(*self.place).strip()
        shown = f"\n   {self.place.line} | {source[:200]}" if source else ""
        return f"{self.place}: {self.reason}{shown}"


@contextmanager
def despite_bare_except() -> Iterator[None]:
    """Raises again what a bare `except:` in code that Python runs by itself has swallowed."""
    before, cursor.raised = cursor.raised, None
    yield
    if cursor.raised is not None:
        raise cursor.raised
    cursor.raised = before


def refusal_for(error: BaseException) -> Refusal:
    """Reports an ordinary error at the innermost line of the user's code."""
    place: Place | None = getattr(error, "_lockstep_place", None)
    text = str(error)
    if isinstance(error, SyntaxError):
        written = Place(error.filename, error.lineno or 1) if error.filename else None
        return Refusal(f"SyntaxError: {error.msg}", written)
    if re.fullmatch(r"'Value' object has no attribute '(time|open|high|low|close|volume)'", text):
        text += "; give the candle itself here, and not one of its numbers"
    trace = error.__traceback__
    while trace is not None:
        code = trace.tb_frame.f_code
        # The methods that a dataclass writes for itself are in no file.
        if is_users_file(code.co_filename) and "__create_fn__" not in code.co_qualname:
            place = Place(code.co_filename, trace.tb_lineno)
        trace = trace.tb_next
    return Refusal(f"{type(error).__name__}: {text}", place)


def note_place(error: Exception) -> None:
    """Python's traceback does not show the lines of interpreted code, so they are kept here."""
    vars(error).setdefault("_lockstep_place", cursor.place)
