"""Reads the user's functions and classes: their syntax trees, lines and attributes."""

import ast
import dis
import functools
import inspect
import linecache
import sys
import types
import warnings
from collections import Counter
from typing import Any

from lockstep._tracing.refusal import Place, is_users_file

Definition = ast.FunctionDef | ast.Lambda


@functools.lru_cache(maxsize=64)
def _definitions(source: str) -> dict[tuple[int, str], Definition]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError:
        return {}
    found: list[tuple[tuple[int, str], Definition]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.append(((node.lineno, "<lambda>"), node))
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            found.append(((first, node.name), node))
    # Two lambdas on one line cannot be told apart.
    counts = Counter(key for key, _ in found)
    return {key: node for key, node in found if counts[key] == 1}


def definition_of(function: object) -> Definition | None:
    """None for a library's function, a generator, and one that was typed at a prompt."""
    if not isinstance(function, types.FunctionType):
        return None
    code = function.__code__
    is_generator = code.co_flags & inspect.CO_GENERATOR
    if is_generator or not is_users_file(code.co_filename):
        return None
    return _definition_in(code.co_filename, code)


# Equal code in two files counts as one key, so the file is a part of it.
@functools.lru_cache(maxsize=4096)
def _definition_in(file: str, code: types.CodeType) -> Definition | None:
    """In a notebook, the file may have been edited since Python read it, or read again."""
    linecache.checkcache(file)
    source = "".join(linecache.getlines(file))
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        source = sys.orig_argv[-len(sys.argv)].removeprefix("-c")
    key = (code.co_firstlineno, code.co_name)
    definition = _definitions(source).get(key)
    if definition is None:
        return None
    compiled = _compiled(source).get(key)
    is_same = compiled is not None and (compiled == code or _gist(compiled) == _gist(code))
    return definition if is_same else None


@functools.lru_cache(maxsize=64)
def _compiled(source: str) -> dict[tuple[int, str], types.CodeType]:
    with warnings.catch_warnings(action="ignore"):
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        codes = [compile(source, "", "exec", flags, dont_inherit=True)]
    for code in codes:
        codes += [one for one in code.co_consts if isinstance(one, types.CodeType)]
    return {(code.co_firstlineno, code.co_name): code for code in codes}


def _gist(code: types.CodeType) -> list[object]:
    """What code does. IPython compiles each statement alone, which changes how calls are made."""
    gist: list[object] = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, types.CodeType):
            gist.append(_gist(step.argval))
        elif step.opcode in dis.hasjrel:
            gist.append(step.opname)
        elif step.opname not in ("PUSH_NULL", "EXTENDED_ARG"):
            gist.append((step.opname.replace("METHOD", "ATTR"), repr(step.argval)))
    return gist


def place_of(function: Any) -> Place | None:
    code = getattr(inspect.unwrap(getattr(function, "fget", function)), "__code__", None)
    return None if code is None else Place(code.co_filename, code.co_firstlineno)


def class_attributes(kind: type) -> dict[str, Any]:
    """A class's own and inherited attributes, in the order in which they were first written."""
    found: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        found.update({name: one for name, one in vars(base).items() if not name.startswith("__")})
    return found


def summary_of(kind: type) -> str:
    """The first line of a class's own docstring."""
    return (kind.__doc__ or "").strip().partition("\n")[0].strip()[:200]
