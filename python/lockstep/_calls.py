"""Turns keywords into the engine's flags, and runs it so that Ctrl-C still works."""

import datetime
import logging
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

import numpy as np

from lockstep import _native
from lockstep._options import Params, Path, Values

_Result = TypeVar("_Result")

# Python reserves `from`.
_FLAG_OF_KEYWORD = {"start": "from", "end": "to"}
_KEYWORD_OF_FLAG = {"from": "start", "to": "end", "set": "params"}

_logger = logging.getLogger("lockstep")
_this_thread = threading.local()


class InputError(ValueError):
    """Wrong arguments or data. The message names the cause and the mend."""

    __module__ = "lockstep"


def in_python_words(message: str) -> str:
    def keyword(flag: re.Match[str]) -> str:
        return f"`{_KEYWORD_OF_FLAG.get(flag[1], flag[1].replace('-', '_'))}`"

    message = message.replace("; see --help", "").replace("has no flag", "has no keyword")
    message = re.sub(r"; choose from --.*", "; see docs/python.md", message)
    message = re.sub(r"'(--[a-z-]+)'", r"\1", message)
    return re.sub(r"(?<![^\s(])--([a-z][a-z-]*)", keyword, message)


def log(is_warning: bool, message: str) -> None:
    _logger.log(logging.WARNING if is_warning else logging.INFO, "%s", in_python_words(message))


def text_of(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    return str(value)


def assignments(values: Mapping[str, float | Values] | None) -> list[str]:
    """As in fast=12, fast=5:50 or fast=5,8,13."""

    def written(value: float | Values) -> str:
        if isinstance(value, Iterable) and not isinstance(value, str):
            return ",".join(map(text_of, value))
        return text_of(value)

    return [
        f"{name}={written(value)}" for name, value in ({} if values is None else values).items()
    ]


def strategy_flags(strategy: Path, params: Params | Path | None) -> dict[str, object]:
    if isinstance(params, str | os.PathLike):
        return {"strategy": strategy, "params": params}
    return {"strategy": strategy, "set": assignments(params)}


def words_of(options: Mapping[str, object]) -> list[bytes]:
    words = []
    for keyword, given in options.items():
        flag = "--" + _FLAG_OF_KEYWORD.get(keyword, keyword).replace("_", "-")
        if isinstance(given, bool | np.bool_):
            words.append(f"{flag}={'true' if given else 'false'}")
        elif given is not None:
            is_many = isinstance(given, Iterable) and not isinstance(given, str)
            texts = [text_of(value) for value in (given if is_many else [given])]  # type: ignore[attr-defined]
            if any(not text or "\0" in text for text in texts):
                raise InputError(f"`{keyword}` is empty, or holds a NUL")
            words += [f"{flag}={text}" for text in texts]
    return [os.fsencode(word) for word in words]


def raise_if_stopped() -> None:
    """For Python code that the engine calls, and that may take long."""
    if getattr(_this_thread, "stopped", threading.Event()).is_set():
        raise KeyboardInterrupt


def run(call: _native.Call, work: Callable[[], _Result]) -> _Result:
    """Beside the main thread, which alone hears signals, and only between its own steps."""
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
