"""Runs a rival in a process of its own: offline, on one core, and with no other's heap."""

import gc
import importlib
import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from .offline import forbid_network
from .workload import BenchmarkError, Prepare, Run, Workload

Result = TypeVar("Result")

_prepared: Callable[[], Run]


@contextmanager
def rival_process(entry: str, workload: Workload, core: int) -> Iterator[Callable[[], Run]]:
    """`entry` is MODULE.FUNCTION under rivals/. Yields a function that makes one timed run."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:

        def call(function: Callable[..., Result], *arguments: object) -> Result:
            try:
                return process.submit(function, *arguments).result()
            except BrokenProcessPool as error:
                raise BenchmarkError(f"the process of {entry} died") from error

        call(_prepare, entry, workload, core)
        yield lambda: call(_run)


def _prepare(entry: str, workload: Workload, core: int) -> None:
    global _prepared
    forbid_network()
    os.sched_setaffinity(0, {core})
    module, function = entry.split(".")
    prepare: Prepare = getattr(importlib.import_module(f"{__package__}.rivals.{module}"), function)
    _prepared = prepare(workload)
    # Otherwise the collector would scan everything imported while the rival is timed.
    gc.collect()
    gc.freeze()


def _run() -> Run:
    return _prepared()
