"""Runs the user's functions from their syntax trees, so that an `if` can take both of its sides.

Running a function once for each path would double the work with every `if`. Here each statement
runs once. `return`, `break` and `continue` set a flag, and what follows runs under its negation.
"""

import ast
import contextlib
import copy
import functools
import operator
import types
from collections.abc import Callable
from typing import Any

from lockstep._tracing import budget, graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    Action,
    Either,
    branch,
    cases_of,
    distribute,
    map_cases,
    merge,
    presence,
    touch,
    without_unset,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.language import builtins, dialect, operations, unseen
from lockstep._tracing.language.expressions import BINARY, Expressions, Scope
from lockstep._tracing.language.operations import MOST_ITEMS, call_natively, items_of, truth
from lockstep._tracing.language.sources import Definition, definition_of
from lockstep._tracing.refusal import Place, Refusal, at, cursor, note_place
from lockstep._tracing.values import is_refused, node_of, plain

MOST_DEPTH = 100
_RETURNED, _BROKE, _CONTINUED, _RESULT = "<returned>", "<broke>", "<continued>", "<result>"
# Other errors may come from what a stand-in lacks, and must not lead to a quietly different result.
_CATCHABLE = (LookupError, ImportError, OSError, ArithmeticError, NameError, StopIteration)


def call(function: Any, *args: Any, **kwargs: Any) -> Any:
    """Calls anything, with arguments that may be traced."""
    return _call(function, list(args), kwargs)


def _call(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if isinstance(function, Either):
        return distribute(lambda case: _call(case, args, kwargs), function)
    if isinstance(function, types.MethodType) and definition_of(function.__func__):
        return _call(function.__func__, [function.__self__, *args], kwargs)
    if isinstance(function, functools.partial):
        return _call(function.func, [*function.args, *args], {**function.keywords, **kwargs})
    if not isinstance(function, type) and definition_of(getattr(type(function), "__call__", None)):  # noqa: B004
        return _call(type(function).__call__, [function, *args], kwargs)
    function = _interpreted(function)
    if isinstance(function, Function):
        return function(*args, **kwargs)
    if function is getattr or function is hasattr or function is setattr:
        return distribute(functools.partial(_attribute_function, function), *args[:2], args[2:])
    replacement = builtins.replacement_for(function)
    if replacement is not None:
        return replacement(*map(_interpreted, args), **kwargs)
    if function is map or function is filter:
        args = [_interpreted(arg) for arg in args]
    return call_natively(function, args, kwargs)


_cells: dict[int, tuple[types.CellType, object, dict[str, Any]]] = {}


def _holder_of(cell: types.CellType, name: str) -> dict[str, Any]:
    """A dict that stands for a closure's variable in all calls, so that it can become state."""
    if id(cell) not in _cells or _cells[id(cell)][1] is not cell.cell_contents:
        _cells[id(cell)] = (cell, cell.cell_contents, {name: cell.cell_contents})
    return _cells[id(cell)][2]


def _interpreted(function: Any) -> Any:
    definition = definition_of(function)
    if definition is None:
        return function
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    outer = Scope(function.__globals__, function.__code__.co_filename)
    for name, cell in cells:
        with contextlib.suppress(ValueError):
            outer.shared[name] = _holder_of(cell, name)
    outer.class_name = function.__qualname__.rpartition(".")[0].rpartition(".")[2]
    return Function(definition, outer, function.__defaults__, function.__kwdefaults__)


def _attribute(owner: Any, name: str) -> Any:
    """It is UNSET where neither the object nor its class has it."""
    getter = getattr(getattr(type(owner), name, None), "fget", None)
    if definition_of(getter):
        return call(getter, owner)
    if isinstance(getattr(type(owner), name, None), functools.cached_property):
        touch(vars(owner))
        return call_natively(getattr, [owner, name], {}, runs_users_code=True)
    value = operations.pure(lambda: getattr(owner, name))
    if value is not UNSET and not isinstance(value, Either):
        return value
    inherited = getattr(type(owner), name, UNSET)
    return map_cases(value, lambda case: inherited if case is UNSET else case)


def get_attribute(owner: Any, name: str) -> Any:
    def of(case: Any) -> Any:
        if is_refused(case):
            return getattr(plain(case), name, plain(case)) if name != "node" else case
        return without_unset(
            _attribute(case, name), lambda: AttributeError(f"{name} has no value yet")
        )

    return distribute(of, owner)


def set_attribute(owner: Any, name: str, value: Any) -> None:
    def assign(case: Any) -> None:
        setter = getattr(getattr(type(case), name, None), "fset", None)
        if definition_of(setter):
            call(setter, case, value)
            return
        if not isinstance(getattr(case, "__dict__", None), dict):
            raise Refusal(
                f"{name} cannot be assigned here; keep it in an attribute of the strategy"
            )
        if hasattr(type(case), "_before_assigning"):
            case._before_assigning(name)
        touch(vars(case))
        setattr(case, name, value)

    distribute(assign, owner)


def _attribute_function(function: Any, owner: Any, name: Any, rest: list[Any]) -> Any:
    if function is setattr:
        return set_attribute(owner, name, *rest)
    if function is getattr and not rest:
        return get_attribute(owner, name)
    try:
        value = _attribute(owner, name)
    except AttributeError:
        value = UNSET
    if function is hasattr:
        return distribute(lambda case: case is not UNSET, value)
    return distribute(lambda case: rest[0] if case is UNSET else case, value)


@functools.lru_cache(maxsize=1024)
def _binder(definition: Definition) -> types.CodeType:
    """The code of a function with the same parameters, which returns them as a dict."""
    arguments = copy.deepcopy(definition.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    tree = ast.Expression(ast.Lambda(arguments, ast.Call(ast.Name("locals", ast.Load()), [], [])))
    code: types.CodeType = eval(compile(ast.fix_missing_locations(tree), __file__, "eval")).__code__
    name = getattr(definition, "name", "<lambda>")
    return code.replace(co_name=name, co_qualname=name)


class Function:
    """A user's function, which is interpreted whoever calls it."""

    depth = 0

    def __init__(
        self, definition: Definition, outer: Scope, defaults: Any, keyword_defaults: Any
    ) -> None:
        self.definition, self.outer = definition, outer
        self.bind = types.FunctionType(_binder(definition), {}, argdefs=defaults)
        self.bind.__kwdefaults__ = keyword_defaults
        self.__name__ = self.bind.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        scope = self.outer.inner(self.bind(*args, **kwargs))
        scope.receiver = args[0] if args else None
        budget.count_round()
        if Function.depth >= MOST_DEPTH:
            raise Refusal(
                "this function calls itself too often; the depth must be fixed, and small"
            )
        Function.depth += 1
        try:
            with at(Place(scope.file, self.definition.lineno)):
                return Statements(scope).run(self.definition)
        finally:
            Function.depth -= 1


def _changes_in_place(value: object, method: str) -> bool:
    is_plain = type(value) in unseen.CONTAINERS or unseen.is_users_code(type(value))
    return is_plain and hasattr(type(value), method)


class Statements(Expressions):
    """One call of a function."""

    call = staticmethod(_call)
    get_attribute = staticmethod(get_attribute)
    set_attribute = staticmethod(set_attribute)

    def function(self, definition: Definition) -> Function:
        arguments = definition.args
        named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        return Function(
            definition,
            self.scope,
            tuple(map(self.evaluate, arguments.defaults)),
            {name.arg: self.evaluate(value) for name, value in named if value is not None},
        )

    def run(self, definition: Definition) -> Any:
        if isinstance(definition, ast.Lambda):
            return self.evaluate(definition.body)
        self._clear_flags()
        self._block(definition.body)
        return merge(self._flag(_RETURNED), self.scope.variables[_RESULT], None)

    def _flag(self, *names: str) -> Node:
        return operations.any_of(node_of(self.scope.variables[name]) for name in names)

    def _clear_flags(self) -> None:
        touch(self.scope.variables)
        self.scope.variables.update(
            {_RETURNED: False, _BROKE: False, _CONTINUED: False, _RESULT: IMPOSSIBLE}
        )

    def _where(self, condition: Node, action: Action) -> None:
        """Runs more statements where the condition holds, which implies that no flag is set."""

        def cleared() -> None:
            self._clear_flags()
            action()

        branch(condition, cleared)

    def _block(self, statements: list[ast.stmt]) -> None:
        for index, statement in enumerate(statements):
            cursor.place = Place(self.scope.file, statement.lineno)
            run: Callable[[Any], None] | None = getattr(
                self, f"_{type(statement).__name__.lower()}", None
            )
            if run is None:
                raise Refusal(f"a strategy cannot use this statement ({type(statement).__name__})")
            try:
                run(statement)
            except Exception as error:
                note_place(error)
                raise
            has_left = self._flag(_RETURNED, _BROKE, _CONTINUED)
            if has_left is not graph.FALSE:
                if rest := statements[index + 1 :]:
                    self._where(graph.negation(has_left), functools.partial(self._block, rest))
                return

    def _pass(self, node: ast.Pass) -> None:
        pass

    def _expr(self, node: ast.Expr) -> None:
        value = self.evaluate(node.value)
        if dialect.is_native and isinstance(value, types.MethodType):
            raise Refusal(f"this does nothing; to call it, write {value.__name__}()")
        if isinstance(node.value, ast.Call) and is_refused(value):
            # It was called for what it does, and that cannot be done.
            graph.check(value.node)

    def _return(self, node: ast.Return) -> None:
        self.scope.assign(_RESULT, None if node.value is None else self.evaluate(node.value))
        self.scope.assign(_RETURNED, True)

    def _break(self, node: ast.Break) -> None:
        self.scope.assign(_BROKE, True)

    def _continue(self, node: ast.Continue) -> None:
        self.scope.assign(_CONTINUED, True)

    def _assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _annassign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.evaluate(node.value))

    def _augassign(self, node: ast.AugAssign) -> None:
        function = BINARY[type(node.op)]
        in_place = f"__i{function.__name__.rstrip('_')}__"

        def changed(before: Any, change: Any) -> Any:
            if getattr(type(before), "__add__", None) is list.__add__ and function is operator.add:
                call(before.extend, change)
                return before
            if _changes_in_place(before, in_place):
                return call(getattr(before, in_place), change)
            return operations.binary(function, before, change)

        target = self._evaluated_once(node.target)
        before, change = self.evaluate(target), self.evaluate(node.value)
        if any(_changes_in_place(case, in_place) for case in cases_of(before)):
            self.assign(target, distribute(lambda case: changed(case, change), before))
        else:
            self.assign(target, changed(before, change))

    def _evaluated_once(self, target: ast.expr) -> ast.expr:
        """The same target, which can be read and assigned without calling anything again."""
        fixed = copy.copy(target)
        for part in ("value", "slice"):
            if hasattr(target, part):
                known = ast.Constant(self.evaluate(getattr(target, part)))
                setattr(fixed, part, ast.copy_location(known, target))
        return fixed

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                owner = self.evaluate(target.value)
                call(get_attribute(owner, "__delitem__"), self.evaluate(target.slice))
            else:
                self.assign(target, UNSET)

    def _if(self, node: ast.If) -> None:
        branch(
            self.test(node.test), lambda: self._block(node.body), lambda: self._block(node.orelse)
        )

    def _match(self, node: ast.Match) -> None:
        subject = self.evaluate(node.subject)

        def matches(pattern: ast.pattern) -> Node:
            if isinstance(pattern, ast.MatchOr):
                return operations.any_of(map(matches, pattern.patterns))
            if isinstance(pattern, ast.MatchValue):
                return truth(operations.contains([self.evaluate(pattern.value)], subject))
            if isinstance(pattern, ast.MatchSingleton):
                return operations.is_same(subject, pattern.value)
            if isinstance(pattern, ast.MatchAs) and pattern.name is None:
                return graph.TRUE
            raise Refusal("a `case` can have only values, | and _")

        def first_of(cases: list[ast.match_case]) -> None:
            if cases:
                condition = matches(cases[0].pattern)
                if guard := cases[0].guard:
                    known = ast.copy_location(ast.Constant(operations.as_value(condition)), guard)
                    condition = self.test(ast.BoolOp(ast.And(), [known, guard]))
                branch(condition, lambda: self._block(cases[0].body), lambda: first_of(cases[1:]))

        first_of(node.cases)

    def _round(self, condition: Node, body: Action) -> bool:
        """Runs a loop's body once. Returns false if the loop has ended on every path."""
        budget.count_round()
        running = graph.negation(self._flag(_RETURNED, _BROKE))
        self._where(graph.both(running, condition), body)
        self.scope.assign(_CONTINUED, False)
        return self._flag(_RETURNED, _BROKE) is not graph.TRUE

    def _end_loop(self, otherwise: list[ast.stmt]) -> None:
        completed = graph.negation(self._flag(_RETURNED, _BROKE))
        self.scope.assign(_BROKE, False)
        if otherwise:
            self._where(completed, lambda: self._block(otherwise))

    def _for(self, node: ast.For) -> None:
        def body(item: Any) -> None:
            self.assign(node.target, item)
            self._block(node.body)

        def loop(items: list[Any]) -> None:
            for present, item in map(presence, items):
                if not self._round(present, functools.partial(body, item)):
                    break

        def one_row(item: Any) -> None:
            self._round(graph.TRUE, functools.partial(body, item))
            if self._flag(_RETURNED, _BROKE) is not graph.FALSE:
                raise Refusal("a loop over the candles cannot be left early")

        iterable = self.evaluate(node.iter)
        if hasattr(type(iterable), "_loop"):
            iterable._loop(one_row, node, self.scope.variables)
        else:
            distribute(loop, items_of(iterable))
        self._end_loop(node.orelse)

    def _while(self, node: ast.While) -> None:
        for _ in range(MOST_ITEMS):
            cursor.place = Place(self.scope.file, node.lineno)
            condition = self.test(node.test)
            if (
                graph.check(graph.either(condition, self._flag(_RETURNED, _BROKE))).op != "constant"
                or self._flag(_RETURNED, _BROKE).op != "constant"
            ):
                raise Refusal(
                    "a loop is written out in full, so its end cannot depend on a value; "
                    "use `for` with `break`"
                )
            if condition is graph.FALSE or not self._round(
                condition, lambda: self._block(node.body)
            ):
                self._end_loop(node.orelse)
                return
        place = Place(self.scope.file, node.lineno)
        raise Refusal(f"this loop has not ended after {MOST_ITEMS} rounds", place)

    def _functiondef(self, node: ast.FunctionDef) -> None:
        function: Any = self.function(node)
        for decorator in reversed(node.decorator_list):
            function = call(self.evaluate(decorator), function)
        self.scope.assign(node.name, function)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        touch(self.scope.variables)
        code = compile(ast.Module([node], []), self.scope.file, "exec")
        exec(code, self.scope.globals, self.scope.variables)

    _importfrom = _import

    def _global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.share(node.names, is_global=isinstance(node, ast.Global))

    _nonlocal = _global

    def _raise(self, node: ast.Raise) -> None:
        error = self.evaluate(node.exc) if node.exc else self.scope.load("<error>")
        error = error() if isinstance(error, type) else error
        vars(error)["_is_deliberate"] = True
        raise error

    def _assert(self, node: ast.Assert) -> None:
        def fail() -> None:
            raise AssertionError(self.evaluate(node.msg) if node.msg else "this may be false")

        branch(graph.negation(self.test(node.test)), fail)

    def _try(self, node: ast.Try) -> None:
        is_missing = self._misses_key(node)
        if is_missing.op == "constant":
            self._attempt(node)
        else:
            branch(
                is_missing, lambda: self._block(node.handlers[0].body), lambda: self._attempt(node)
            )

    def _misses_key(self, node: ast.Try) -> Node:
        """Where `try: x = mapping[key]` fails, if that is all that it does."""
        match node:
            case ast.Try(
                [ast.Assign(value=ast.Subscript(mapping, ast.Constant() | ast.Name() as key))],
                [ast.ExceptHandler(ast.Name("KeyError"), None)],
                finalbody=[],
            ) if all(
                isinstance(one, ast.Name | ast.Attribute | ast.Load) for one in ast.walk(mapping)
            ):
                found = self.evaluate(mapping)
                if isinstance(found, dict):
                    return graph.negation(truth(operations.contains(found, self.evaluate(key))))
        return graph.FALSE

    def _try_except(self, node: ast.Try) -> None:
        def catches(kind: type[Exception]) -> bool:
            return any(
                one.type is None or issubclass(kind, self.evaluate(one.type))
                for one in node.handlers
            )

        try:
            with dialect.handled_by(catches):
                self._block(node.body)
        except Exception as error:
            if not isinstance(error, _CATCHABLE) and "_is_deliberate" not in vars(error):
                raise
            for handler in node.handlers:
                if handler.type is None or isinstance(error, self.evaluate(handler.type)):
                    self.scope.assign("<error>", error)
                    self.scope.assign(handler.name or "<error>", error)
                    self._block(handler.body)
                    break
            else:
                raise
        else:
            has_left = self._flag(_RETURNED, _BROKE, _CONTINUED)
            if node.orelse:
                self._where(graph.negation(has_left), lambda: self._block(node.orelse))

    def _attempt(self, node: ast.Try) -> None:
        try:
            self._try_except(node)
        except Exception:
            self._finally(node)
            raise
        self._finally(node)

    def _finally(self, node: ast.Try) -> None:
        if node.finalbody:
            flags = {
                name: self.scope.variables[name]
                for name in (_RETURNED, _BROKE, _CONTINUED, _RESULT)
            }
            self._clear_flags()
            self._block(node.finalbody)
            if self._flag(_RETURNED, _BROKE, _CONTINUED) is not graph.FALSE:
                raise Refusal("`finally` cannot be left early")
            self.scope.variables.update(flags)

    def _with(self, node: ast.With) -> None:
        with contextlib.ExitStack() as stack:
            for item in node.items:
                manager = self.evaluate(item.context_expr)
                if isinstance(manager, contextlib.suppress):
                    raise Refusal("suppress() could hide what cannot be done; use try and except")
                value = stack.enter_context(manager)
                if item.optional_vars is not None:
                    self.assign(item.optional_vars, value)
            self._block(node.body)
