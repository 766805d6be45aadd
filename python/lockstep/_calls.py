"""Turns keywords into the engine's flags, and runs it so that Ctrl-C still works."""

import datetime
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from lockstep import _native
from lockstep._options import Values

_Result = TypeVar("_Result")

# Python reserves `from`.
_FLAG_OF_KEYWORD = {"start": "from", "end": "to"}
_KEYWORD_OF_FLAG = {"from": "start", "to": "end", "set": "params"}

_logger = logging.getLogger("lockstep")


class InputError(ValueError):
    """Wrong arguments or data. The message names the cause and the mend."""

    __module__ = "lockstep"


def in_python_words(message: str) -> str:
    def keyword(flag: re.Match[str]) -> str:
        return f"`{_KEYWORD_OF_FLAG.get(flag[1], flag[1].replace('-', '_'))}`"

    message = message.replace("; see --help", "").replace("has no flag", "has no keyword")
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

    return [f"{name}={written(value)}" for name, value in (values or {}).items()]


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


def run(call: _native.Call, work: Callable[[], _Result]) -> _Result:
    """On a thread of its own, since Python hears signals only between its own steps."""
    with ThreadPoolExecutor(1, "lockstep") as pool:
        try:
            future = pool.submit(work)
            while not wait([future], timeout=0.1).done:
                pass
        except BaseException:
            call.stop()
            raise
    return future.result()
