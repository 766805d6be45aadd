"""Keeps watch on the user's code where Python runs it by itself, unseen by the interpreter.

That is a function with no source, a generator, a constructor, or one that a library calls.
"""

import collections
import contextlib
import dis
import functools
import io
import itertools
import random
import sys
import time
import types
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from lockstep._tracing.branches import UNSET, Either, Maybe, cases_of, identity_of, settled, touch
from lockstep._tracing.language.sources import definition_of, place_of
from lockstep._tracing.refusal import Refusal, is_users_file
from lockstep._tracing.values import Value

CONTAINERS = (dict, list, set, collections.deque)
MOST_STEPS = 20_000_000


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    file = getattr(module, "__file__", None)
    return is_users_file(file) if file else kind.__module__ not in sys.stdlib_module_names


def is_users_code(function: object) -> bool:
    if isinstance(function, types.MethodType):
        return is_users_code(function.__func__)
    if isinstance(function, functools.partial):
        return is_users_code(function.func)
    if isinstance(function, types.FunctionType) and is_users_file(function.__code__.co_filename):
        return True
    wrapped = _own_attributes(function).get("__wrapped__")
    if wrapped is not None:
        return is_users_code(wrapped)
    return _is_users_class(function if isinstance(function, type) else type(function))


def _own_attributes(thing: object) -> Any:
    return getattr(thing, "__dict__", {})


@functools.lru_cache(maxsize=1024)
def _instructions(code: types.CodeType) -> list[dis.Instruction]:
    inner = [_instructions(one) for one in code.co_consts if isinstance(one, types.CodeType)]
    return list(itertools.chain(dis.get_instructions(code), *inner))


def _globals_of(function: types.FunctionType, operation: str) -> list[str]:
    return [one.argval for one in _instructions(function.__code__) if one.opname == operation]


def _parts(thing: Any) -> Iterable[Any]:
    if isinstance(thing, dict):
        return () if "__builtins__" in thing else thing.values()
    if isinstance(thing, (*CONTAINERS, tuple)):
        return thing
    if isinstance(thing, Either):
        return cases_of(thing)
    if isinstance(thing, Maybe):
        return [thing.item]
    if isinstance(thing, types.MethodType):
        return [thing.__self__, thing.__func__]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    if isinstance(thing, types.CellType):
        return _untracked(thing)
    if isinstance(thing, types.FunctionType) and is_users_file(thing.__code__.co_filename):
        read = map(thing.__globals__.get, _globals_of(thing, "LOAD_GLOBAL"))
        written = [thing.__globals__] if _globals_of(thing, "STORE_GLOBAL") else []
        return [*read, *written, thing.__closure__, thing.__defaults__, vars(thing)]
    if isinstance(thing, type):
        return [*_untracked(thing), *thing.__bases__] if _is_users_class(thing) else ()
    if isinstance(thing, types.SimpleNamespace) or _is_users_class(type(thing)):
        return [_own_attributes(thing), type(thing), *_untracked(thing)]
    return [_own_attributes(thing).get("__wrapped__")]


def _within_reach(roots: Iterable[object]) -> list[Any]:
    found: dict[int, object] = {}
    waiting = list(roots)
    while waiting:
        thing = waiting.pop()
        if not isinstance(thing, float | int | str | Value) and id(thing) not in found:
            found[id(thing)] = thing
            waiting += _parts(thing)
    return list(found.values())


def _untracked(thing: Any) -> list[Any]:
    """What a thing holds outside of any dict or list, where a change cannot be undone."""
    if isinstance(thing, types.CellType):
        with contextlib.suppress(ValueError):
            return [thing.cell_contents]
    elif isinstance(thing, type):
        own = vars(thing).items() if _is_users_class(thing) else ()
        return [one for name, one in own if callable(one) or not name.startswith("__")]
    elif _is_users_class(type(thing)):
        slots = [one for kind in type(thing).__mro__ for one in vars(kind).values()]
        names = [one.__name__ for one in slots if isinstance(one, types.MemberDescriptorType)]
        return [getattr(thing, name, None) for name in names]
    return []


def is_array(thing: Any) -> bool:
    return hasattr(type(thing), "__array_interface__") or (
        type(thing).__name__ in ("array", "bytearray")
    )


def prepare(roots: Iterable[object]) -> None:
    """Lets all that the code may change be undone, and gives it the objects of this path.

    Python's `is` would see an Either, and not the None that it stands for.
    """
    for thing in _within_reach(roots):
        if isinstance(thing, types.FunctionType):
            _refuse_what_needs_source(thing)
        elif isinstance(thing, CONTAINERS):
            touch(thing)
            if isinstance(thing, dict):
                settle(thing)


def settle(mapping: dict[Any, Any], keys: Iterable[Any] | None = None) -> None:
    for key in [key for key in keys or mapping if key in mapping]:
        mapping[key] = settled(mapping[key])
        if mapping[key] is UNSET:
            del mapping[key]


def _refuse_what_needs_source(function: types.FunctionType) -> None:
    if not is_users_file(function.__code__.co_filename) or definition_of(function):
        return
    for used in map(function.__globals__.get, _globals_of(function, "LOAD_GLOBAL")):
        owner = getattr(used, "__self__", used) if callable(used) else used
        if owner is random or owner is time or isinstance(owner, random.Random):
            raise Refusal(
                "a backtest could not repeat this use of random numbers or of the clock",
                place_of(function),
            )
    for first, second in itertools.pairwise(_instructions(function.__code__)):
        if isinstance(first.argval, bool) and second.opname == "IS_OP":
            raise Refusal(
                f"`is {first.argval}` cannot be used in a function whose source is not known, "
                "or in a generator; test the condition itself",
                place_of(function),
            )


@contextlib.contextmanager
def without_untracked_changes(root: object) -> Iterator[None]:
    """Refuses a strategy that keeps something where it cannot be made into state."""

    def contents(thing: Any) -> list[Hashable]:
        return [bytes(thing)] if is_array(thing) else list(map(identity_of, _untracked(thing)))

    things = _within_reach([root])
    for thing in things:
        if isinstance(thing, Iterator) and not isinstance(thing, io.IOBase):
            raise Refusal(
                f"an iterator ({type(thing).__name__}) cannot last from candle to candle; use a "
                "list, and count in an attribute"
            )
    before = list(map(contents, things))
    yield
    for thing, had in zip(things, before, strict=True):
        if contents(thing) != had:
            what = "a closure" if isinstance(thing, types.CellType) else type(thing).__name__
            raise Refusal(
                f"{getattr(thing, '__name__', what)} is changed in a way that cannot last from "
                "candle to candle; keep that value in an attribute of the strategy"
            )


@contextlib.contextmanager
def limited() -> Iterator[None]:
    """Ends a loop that would never end. Steps are counted, so every machine gives one answer."""
    steps = itertools.count()

    def on_step(frame: types.FrameType, event: str, arg: object) -> Any:
        if next(steps) > MOST_STEPS:
            raise Refusal(f"this has not ended after {MOST_STEPS} steps of Python")
        return on_step

    def on_call(frame: types.FrameType, event: str, arg: object) -> Any:
        if not is_users_file(frame.f_code.co_filename):
            return None
        # A loop that is all on one line may never come to a new one.
        frame.f_trace_opcodes = True
        return on_step

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
