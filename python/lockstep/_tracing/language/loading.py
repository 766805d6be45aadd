"""Runs a strategy's file, and finds its class."""

import ast
import linecache
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lockstep._tracing.forks import Undecided
from lockstep._tracing.language import unseen
from lockstep._tracing.language.builtins import repeatable
from lockstep._tracing.refusal import Place, Refusal, despite_bare_except


def parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), str(file))
    except ValueError as error:
        raise Refusal(f"this is not Python in UTF-8 ({error})", Place(str(file), 1)) from None


def imports(tree: ast.Module, package: str) -> bool:
    names = [
        name
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
        )
    ]
    return any((name or "").partition(".")[0] == package for name in names)


def _calls_outside_functions(node: ast.AST) -> Iterator[ast.Call]:
    if isinstance(node, ast.Call):
        yield node
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _calls_outside_functions(child)


def _compiled(file: Path, tree: ast.Module) -> types.CodeType:
    """Code outside functions is not interpreted, and must be repeatable too."""
    calls = {call: call.func for call in _calls_outside_functions(tree)}
    for call, function in calls.items():
        check = ast.copy_location(ast.Name("__repeatable__", ast.Load()), function)
        call.func = ast.copy_location(ast.Call(check, [function], []), function)
    try:
        return compile(tree, str(file), "exec", dont_inherit=True)
    finally:
        for call, function in calls.items():
            call.func = function


def run(file: Path, tree: ast.Module) -> types.ModuleType:
    """Runs the file as a module, which can import the files beside it."""
    linecache.checkcache()
    module = types.ModuleType("strategy_" + file.stem)
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    vars(module)["__repeatable__"] = repeatable
    try:
        with despite_bare_except(), unseen.limited():
            exec(_compiled(file, tree), vars(module))
    except Undecided as undecided:
        raise undecided.as_refusal() from None
    return module


def find_class(
    module: types.ModuleType, tree: ast.Module, bases: tuple[type, ...], wanted: str
) -> tuple[Any, Place]:
    """Unless one of several classes is named, the one that has the name of the file is meant."""
    file = str(module.__file__)
    found = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, bases) and value not in bases
    }
    own = {name: kind for name, kind in found.items() if kind.__module__ == module.__name__}
    if not wanted and not own:
        raise Refusal(
            "there is no strategy in this file: no subclass of lockstep.Strategy or of IStrategy",
            Place(file, 1),
        )
    lines = {node.name: node.lineno for node in tree.body if isinstance(node, ast.ClassDef)}
    if not wanted:
        wanted = (
            next(iter(own)) if len(own) == 1 else Path(file).stem if Path(file).stem in own else ""
        )
    if wanted not in found:
        problem = f"there is no strategy {wanted}" if wanted else "there are several strategies"
        choices = " or ".join(f"{Path(file).name}:{name}" for name in own)
        first = min((lines[name] for name in own if name in lines), default=1)
        raise Refusal(f"{problem} in this file; write {choices}", Place(file, first))
    return found[wanted], Place(file, lines.get(wanted, 1))
