"""Where a strategy of Lockstep's own is held closer to Python than a freqtrade file is.

A freqtrade file calculates with NumPy's numbers, which raise no errors, and its log messages may
use whatever the stand-ins lack.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lockstep._tracing.branches import can_be_reached
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Value

is_native = False
_handlers: list[Callable[[type[Exception]], bool]] = []


@contextmanager
def native() -> Iterator[None]:
    global is_native
    is_native = True
    try:
        yield
    finally:
        is_native = False


@contextmanager
def handled_by(catches: Callable[[type[Exception]], bool]) -> Iterator[None]:
    _handlers.append(catches)
    try:
        yield
    finally:
        _handlers.pop()


def would_raise(error: type[Exception], where: Callable[[], Value]) -> None:
    """Refuses an `except` that counts on an error which compiled code does not raise."""
    if is_native and any(catches(error) for catches in _handlers) and can_be_reached(where().node):
        raise Refusal(
            f"this never raises {error.__name__} while the strategy runs, so the `except` around "
            "it would not be taken; test for that case with `if`, outside of `try`"
        )
