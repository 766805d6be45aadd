"""The interpreter's expressions and variables. interpreter.py has its statements and calls."""

import abc
import ast
import builtins
import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from lockstep._tracing import budget, graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    UNSET,
    branch,
    distribute,
    presence,
    touch,
    without_unset,
)
from lockstep._tracing.graph import Node
from lockstep._tracing.language import dialect, operations
from lockstep._tracing.language.builtins import only_reports
from lockstep._tracing.language.operations import (
    Generated,
    as_value,
    binary,
    items_of,
    present_items,
    pure,
    truth,
)
from lockstep._tracing.language.sources import Definition
from lockstep._tracing.refusal import Place, Refusal, cursor, note_place
from lockstep._tracing.text import concatenate, formatted
from lockstep._tracing.values import Value, is_refused, node_of, plain

BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_UNARY: dict[type, Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    # A condition that happens to be known is a bool, of which Python would make -1 or -2.
    ast.Invert: lambda value: not value if isinstance(value, bool) else ~value,
}


class Scope:
    def __init__(self, module: dict[str, Any], file: str, outer: "Scope | None" = None) -> None:
        self.globals, self.file, self.outer = module, file, outer
        self.variables: dict[str, Any] = {}
        self.shared: dict[str, dict[str, Any]] = {}
        self.class_name: str = outer.class_name if outer else ""
        self.receiver: Any = outer.receiver if outer else None
        self.is_comprehension = False

    def inner(self, variables: dict[str, Any]) -> "Scope":
        scope = Scope(self.globals, self.file, self)
        scope.variables = dict(variables)
        return scope

    def _holder(self, name: str) -> dict[str, Any]:
        if name in self.shared:
            return self.shared[name]
        if name in self.variables:
            return self.variables
        if self.outer is not None:
            return self.outer._holder(name)
        return self.globals if name in self.globals else vars(builtins)

    def load(self, name: str) -> Any:
        value = self._holder(name).get(name, UNSET)
        return without_unset(value, lambda: NameError(f"{name} is not defined"))

    def assign(self, name: str, value: Any) -> None:
        holder = self.shared.get(name, self.variables)
        touch(holder)
        holder[name] = value

    def share(self, names: Iterable[str], *, is_global: bool) -> None:
        for name in names:
            self.shared[name] = self.globals if is_global else self._holder(name)


class Expressions(abc.ABC):
    call: Callable[[Any, list[Any], dict[str, Any]], Any]
    get_attribute: Callable[[Any, str], Any]
    set_attribute: Callable[[Any, str, Any], None]

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    @abc.abstractmethod
    def function(self, definition: Definition) -> Any:
        """The function that a `def` or a `lambda` in this scope makes."""

    def evaluate(self, node: ast.expr) -> Any:
        method = getattr(self, f"_of_{type(node).__name__.lower()}", None)
        if method is None:
            raise Refusal(f"a strategy cannot use this expression ({type(node).__name__})")
        outer, cursor.place = cursor.place, Place(self.scope.file, node.lineno)
        try:
            return method(node)
        except Exception as error:
            note_place(error)
            raise
        finally:
            cursor.place = outer

    def test(self, node: ast.expr) -> Node:
        """Evaluates an expression of which only the truth is needed."""
        if not isinstance(node, ast.BoolOp):
            return truth(self.evaluate(node))
        is_and = isinstance(node.op, ast.And)
        result = self.test(node.values[0])
        for operand in node.values[1:]:
            goes_on = result if is_and else graph.negation(result)
            if goes_on is graph.FALSE:
                break
            found = branch(goes_on, lambda one=operand: Value(self.test(one)), lambda: not is_and)  # type: ignore[misc]
            result = graph.FALSE if found is IMPOSSIBLE else node_of(found)
        return result

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.scope.assign(target.id, value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.evaluate(target.value), self._mangled(target.attr), value)
        elif isinstance(target, ast.Subscript):
            operations.store_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        else:
            assert isinstance(target, ast.Tuple | ast.List)
            distribute(functools.partial(self._unpack, target.elts), value)

    def _unpack(self, targets: list[ast.expr], value: Any) -> None:
        items = [value] * len(targets) if is_refused(value) else list(present_items(value))
        for index, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                end = len(items) - (len(targets) - index - 1)
                items[index:end] = [items[index:end]]
        if len(items) != len(targets):
            raise ValueError(f"{len(items)} values cannot be assigned to {len(targets)} names")
        for target, item in zip(targets, items, strict=True):
            self.assign(target.value if isinstance(target, ast.Starred) else target, item)

    def _mangled(self, name: str) -> str:
        is_private = name.startswith("__") and not name.endswith("__") and self.scope.class_name
        return f"_{self.scope.class_name.lstrip('_')}{name}" if is_private else name

    def _of_constant(self, node: ast.Constant) -> Any:
        return node.value

    def _of_name(self, node: ast.Name) -> Any:
        return self.scope.load(node.id)

    def _of_namedexpr(self, node: ast.NamedExpr) -> Any:
        value = self.evaluate(node.value)
        scope = self.scope
        while scope.is_comprehension and scope.outer is not None:
            scope = scope.outer
        scope.assign(node.target.id, value)
        return value

    def _of_attribute(self, node: ast.Attribute) -> Any:
        return self.get_attribute(self.evaluate(node.value), self._mangled(node.attr))

    def _of_subscript(self, node: ast.Subscript) -> Any:
        return operations.get_item(self.evaluate(node.value), self.evaluate(node.slice))

    def _of_slice(self, node: ast.Slice) -> slice:
        return slice(
            *(part and self.evaluate(part) for part in (node.lower, node.upper, node.step))
        )

    def _of_lambda(self, node: ast.Lambda) -> Any:
        return self.function(node)

    def _of_binop(self, node: ast.BinOp) -> Any:
        return binary(BINARY[type(node.op)], self.evaluate(node.left), self.evaluate(node.right))

    def _of_unaryop(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return as_value(graph.negation(self.test(node.operand)))
        return distribute(_UNARY[type(node.op)], self.evaluate(node.operand))

    def _of_boolop(self, node: ast.BoolOp) -> Any:
        def from_index(index: int) -> Any:
            value = self.evaluate(node.values[index])
            if index + 1 == len(node.values):
                return value
            goes_on = truth(value) if isinstance(node.op, ast.And) else graph.negation(truth(value))
            return branch(goes_on, lambda: from_index(index + 1), lambda: value)

        return from_index(0)

    def _of_ifexp(self, node: ast.IfExp) -> Any:
        return branch(
            self.test(node.test),
            lambda: self.evaluate(node.body),
            lambda: self.evaluate(node.orelse),
        )

    def _of_compare(self, node: ast.Compare) -> Any:
        def from_index(left: Any, index: int) -> Any:
            right = self.evaluate(node.comparators[index])
            result = _compare(node.ops[index], left, right)
            if index + 1 == len(node.ops):
                return result
            return branch(truth(result), lambda: from_index(right, index + 1), lambda: False)

        return from_index(self.evaluate(node.left), 0)

    def _of_call(self, node: ast.Call) -> Any:
        function = self.evaluate(node.func)
        if only_reports(function):
            if dialect.is_native:
                self._elements([*node.args, *(keyword.value for keyword in node.keywords)])
            return None
        takes_few = function is any or function is all or function is next
        if takes_few and node.args and isinstance(node.args[0], ast.GeneratorExp):
            return self._search(function, node.args[0], node.args[1:])
        if function is super and not node.args:
            return super(self.scope.load("__class__"), self.scope.receiver)
        args = self._elements(node.args)
        kwargs: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg is None and operations.has_gaps(value):
                raise Refusal("** cannot pass keys that are set only under a condition")
            kwargs.update({keyword.arg: value} if keyword.arg else value)
        if isinstance(node.func, ast.Attribute) and node.func.end_lineno is not None:
            cursor.place = Place(self.scope.file, node.func.end_lineno)
        given = pure(lambda: present_items(args))
        return distribute(lambda listed: self.call(function, listed, kwargs), given)

    def _search(self, function: Any, node: ast.GeneratorExp, default: list[ast.expr]) -> Any:
        """any(), all() and next() stop early, and what they skip must have no effects."""
        otherwise = self.evaluate(default[0]) if default else UNSET
        search = {"is_over": False, "item": otherwise}

        def consider(inner: Expressions) -> None:
            if function is next:
                found = {"is_over": True, "item": inner.evaluate(node.elt)}
            else:
                holds = inner.test(node.elt)
                found = {"is_over": as_value(holds if function is any else graph.negation(holds))}
            touch(search)
            search.update(found)

        def goes_on() -> Node:
            return graph.negation(node_of(search["is_over"]))

        self._comprehend(node.generators, consider, goes_on)
        if function is next:
            return without_unset(search["item"], lambda: StopIteration("next() finds nothing"))
        return as_value(goes_on()) if function is all else search["is_over"]

    def _elements(self, nodes: list[ast.expr]) -> list[Any]:
        elements = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                elements += items_of(self.evaluate(node.value))
            else:
                elements.append(self.evaluate(node))
        return elements

    def _of_list(self, node: ast.List) -> list[Any]:
        return self._elements(node.elts)

    def _of_tuple(self, node: ast.Tuple) -> Any:
        return self._collected(tuple, self._elements(node.elts))

    def _of_set(self, node: ast.Set) -> Any:
        return self._collected(set, self._elements(node.elts))

    def _collected(self, kind: Callable[[Any], Any], items: list[Any]) -> Any:
        return pure(lambda: kind(present_items(items)))

    def _of_dict(self, node: ast.Dict) -> dict[Any, Any]:
        made: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                distribute(functools.partial(_spread, made), self.evaluate(value))
            else:
                operations.set_item(made, self.evaluate(key), self.evaluate(value))
        return made

    def _of_joinedstr(self, node: ast.JoinedStr) -> Any:
        return functools.reduce(concatenate, map(self.evaluate, node.values), "")

    def _of_formattedvalue(self, node: ast.FormattedValue) -> Any:
        value = self.evaluate(node.value)
        if node.conversion == ord("r") and not isinstance(value, Value):
            value = distribute(repr, value)
        return formatted(value, self.evaluate(node.format_spec) if node.format_spec else "")

    def _comprehend(
        self,
        loops: list[ast.comprehension],
        body: Callable[[Any], None],
        goes_on: Callable[[], Node] = lambda: graph.TRUE,
    ) -> None:
        inner = type(self)(self.scope.inner({}))
        inner.scope.is_comprehension = True

        def one_round(depth: int, item: Any) -> None:
            budget.count_round()
            inner.assign(loops[depth].target, item)
            tests = loops[depth].ifs
            condition = inner.test(ast.BoolOp(ast.And(), tests)) if tests else graph.TRUE
            branch(condition, lambda: from_depth(depth + 1))

        def rounds(depth: int, items: list[Any]) -> None:
            for present, item in map(presence, items):
                branch(graph.both(goes_on(), present), functools.partial(one_round, depth, item))

        def from_depth(depth: int) -> None:
            if depth == len(loops):
                body(inner)
            else:
                items = items_of(inner.evaluate(loops[depth].iter))
                distribute(functools.partial(rounds, depth), items)

        from_depth(0)

    def _of_listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> list[Any]:
        made: list[Any] = []
        self._comprehend(
            node.generators, lambda inner: self.call(made.append, [inner.evaluate(node.elt)], {})
        )
        return made

    def _of_generatorexp(self, node: ast.GeneratorExp) -> Generated:
        return Generated(self._of_listcomp(node))

    def _of_setcomp(self, node: ast.SetComp) -> Any:
        return self._collected(set, self._of_listcomp(node))

    def _of_dictcomp(self, node: ast.DictComp) -> dict[Any, Any]:
        made: dict[Any, Any] = {}
        self._comprehend(
            node.generators,
            lambda inner: operations.set_item(
                made, inner.evaluate(node.key), inner.evaluate(node.value)
            ),
        )
        return made


def _spread(made: dict[Any, Any], more: Any) -> None:
    for present, (key, value) in map(presence, operations.entries_of(more, lambda *pair: pair)):
        branch(present, functools.partial(operations.set_item, made, key, value))


def _compare(op: ast.cmpop, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Is | ast.IsNot):
        found = operations.is_same(left, right)
    elif isinstance(op, ast.In | ast.NotIn):
        found = truth(operations.contains(right, left))
    else:
        result = binary(BINARY[type(op)], left, right)
        return plain(result) if isinstance(result, Value) else result
    return as_value(graph.negation(found) if isinstance(op, ast.IsNot | ast.NotIn) else found)
