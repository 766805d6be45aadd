"""Room for recursion: each `elif` and each early `return` takes the tracer several calls deeper."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lockstep._tracing.forks import Undecided

_Result = TypeVar("_Result")


def with_deep_stack(work: Callable[[], _Result]) -> _Result:
    limit, size = sys.getrecursionlimit(), threading.stack_size(512 << 20)
    sys.setrecursionlimit(100_000)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    except Undecided as undecided:
        raise undecided.as_refusal() from None
    finally:
        sys.setrecursionlimit(limit)
        threading.stack_size(size)
