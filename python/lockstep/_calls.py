"""Hands keywords to the engine, and runs it so that Ctrl-C still works."""

import datetime
import difflib
import logging
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

import numpy as np

from lockstep import _native
from lockstep._classes import path_of_class
from lockstep._options import Params, Path, StrategyLike, Value, Values
from lockstep.strategy import Strategy

_Result = TypeVar("_Result")

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}

_logger = logging.getLogger("lockstep")
_this_thread = threading.local()


class InputError(ValueError):
    """Wrong arguments or data. The message says what is wrong, and what to change."""

    __module__ = "lockstep"


def log(is_warning: bool, message: str) -> None:
    _logger.log(logging.WARNING if is_warning else logging.INFO, "%s", message)


def text_of(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        seconds = value.total_seconds()
        unit = next((unit for unit in _UNITS if seconds % _UNITS[unit] == 0), "s")
        return f"{seconds / _UNITS[unit]:.15g}{unit}" if seconds else "0"
    return str(value)


def assignments(values: Mapping[str, Value | Values] | None) -> list[str]:
    """Writes values as manifests and studies store them: fast=12, fast=5:50 or fast=5,8,13."""

    def written(value: Value | Values) -> str:
        if isinstance(value, Iterable) and not isinstance(value, str):
            return ",".join(map(text_of, value))
        return text_of(value)

    return [
        f"{name}={written(value)}" for name, value in ({} if values is None else values).items()
    ]


def axes_of(values: Mapping[str, Values | None]) -> list[str]:
    """Writes a grid or a space. None leaves the bare name, for the values that are declared."""
    return [name if one is None else assignments({name: one})[0] for name, one in values.items()]


def strategy_options(strategy: StrategyLike, params: Params | Path | None) -> dict[str, object]:
    if isinstance(strategy, Strategy):
        raise InputError(f"give the class {type(strategy).__name__} itself, without ()")
    if isinstance(strategy, type):
        try:
            strategy = path_of_class(strategy)
        except ValueError as error:
            raise InputError(str(error)) from None
    if isinstance(params, str | os.PathLike):
        return {"strategy": strategy, "params": params}
    return {"strategy": strategy, "set": assignments(params)}


def check_keywords(function: str, options: Mapping[str, object]) -> None:
    known = _native.keywords[function]
    for keyword, value in options.items():
        if keyword in known or value is None:
            continue
        if keyword == "config" or (function, keyword) == ("walkforward", "policy"):
            raise InputError(
                f"`{keyword}`: only the program reads a daemon's configuration; give its settings "
                f"as keywords, or run the program with --{keyword}"
            )
        meant = {"from": "start", "to": "end"}.get(keyword, keyword)
        near = difflib.get_close_matches(meant, known, n=1, cutoff=0.7)
        advice = f"did you mean `{near[0]}`?" if near else f"see help(lockstep.{function})"
        raise InputError(f"{function} has no keyword `{keyword}`; {advice}")


def values_of(options: Mapping[str, object]) -> dict[str, list[bytes]]:
    """Gives each keyword a list of values, as the text that the engine's options read."""
    values = {}
    for keyword, given in options.items():
        if given is None:
            continue
        if isinstance(given, bool | np.bool_):
            values[keyword] = [b"true" if given else b"false"]
            continue
        is_many = isinstance(given, Iterable) and not isinstance(given, str)
        texts = [text_of(value) for value in (given if is_many else [given])]  # type: ignore[attr-defined]
        if any(not text or "\0" in text for text in texts):
            raise InputError(f"`{keyword}` is empty, or holds a NUL")
        values[keyword] = [os.fsencode(text) for text in texts]
    return values


def call_without_data(options: Mapping[str, object]) -> _native.Call:
    return _native.Call(values_of(options), [], {}, lambda _: {})


def raise_if_stopped() -> None:
    """Lets slow Python code that the engine has called end after Ctrl-C."""
    if getattr(_this_thread, "stopped", threading.Event()).is_set():
        raise KeyboardInterrupt


def run(call: _native.Call, work: Callable[[], _Result]) -> _Result:
    """Runs `work` on another thread, since Python handles Ctrl-C only on an idle main thread."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future: Future[_Result] = Future()
    stopped = threading.Event()

    def work_aside() -> None:
        _this_thread.stopped = stopped
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=work_aside, name="lockstep").start()
    except RuntimeError:
        # No thread starts while Python shuts down.
        return work()
    try:
        while not wait([future], timeout=0.1).done:
            pass
    except BaseException:
        stopped.set()
        call.stop()
        wait([future])
        raise
    return future.result()
