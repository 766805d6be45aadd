"""Turns a strategy's class into a file that the engine can load."""

import inspect
import os
import sys
import threading

from lockstep import _native
from lockstep._options import Path
from lockstep._tracing import native
from lockstep._tracing.cpp.header import header_of
from lockstep._tracing.language.sources import place_of
from lockstep._tracing.language.stack import with_deep_stack
from lockstep._tracing.refusal import Refusal, cursor, refusal_for
from lockstep.strategy import Strategy

# The tracer keeps its state in its modules.
_tracing = threading.Lock()


def path_of_class(kind: type) -> Path:
    """Raises a ValueError that names the line, for a class that cannot be taken."""
    if issubclass(kind, Strategy):
        return os.fsdecode(_native.keep_traced(kind.__name__, _header_of(kind)))
    if not any(base.__name__ == "IStrategy" for base in kind.__mro__):
        raise ValueError(f"{kind.__name__} is not a subclass of lockstep.Strategy")
    # A freqtrade strategy is traced with stand-ins for its libraries, so in a process of its own.
    module = sys.modules.get(kind.__module__)
    if getattr(module, "__file__", None) is None:
        raise ValueError(
            f"a freqtrade strategy must be in a file; save {kind.__name__} in one, and give "
            "its path"
        )
    return f"{inspect.getfile(kind)}:{kind.__name__}"


def _header_of(kind: type[Strategy]) -> str:
    with _tracing:
        cursor.raised = None
        place = None if kind.on_candle is Strategy.on_candle else place_of(kind.on_candle)
        try:
            return with_deep_stack(lambda: header_of(native.trace(kind, place)))
        except (Exception, Refusal, SystemExit) as error:
            raise ValueError(
                str(error if isinstance(error, Refusal) else refusal_for(error))
            ) from None
