"""Types the statements of `compute`, and gathers them into computations: one loop, and its body."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeGuard

from ..diagnostics import Diagnostics
from . import arithmetic, ir, operators, reducing, slips, syntax
from .checker import Checker
from .context import Context, bind_pattern
from .conversions import Fault, to_bool, to_iterable
from .elements import Place
from .formula import as_loop, merged
from .fusion import dtype_of
from .ir import Computation, For, Loop, Name, Node, Statement, Store, Variable, When, apply
from .syntax import quote
from .types import INT, INTS, Sort


@dataclass(frozen=True)
class Computations:
    checker: Checker
    diagnostics: Diagnostics
    results: Mapping[Variable, ir.Yield]
    rounded: dict[Variable, None] = field(default_factory=dict)
    """The outputs whose values are cast to their result's dtype, and not only to their own."""

    def check(self, context: Context) -> tuple[Statement, ...]:
        return self._outside_loops(syntax.parse_statements(context.source), context)

    def _outside_loops(self, trees: list[ast.stmt], context: Context) -> tuple[Statement, ...]:
        statements: list[Statement] = []
        for has_loop, group in groupby(trees, key=_has_loop):
            run = list(group)
            for part in [[tree] for tree in run] if has_loop else [run]:
                with self.diagnostics.recovering(), context.at(part[0]):
                    statements.append(self._outer_statement(part, context))
        return tuple(statements)

    def _outer_statement(self, trees: list[ast.stmt], context: Context) -> Statement:
        match trees:
            case [ast.If() as tree] if _has_loop(tree):
                condition = self._condition(tree.test, context)
                sides = (self._outside_loops(side, context) for side in (tree.body, tree.orelse))
                return When(condition, *sides)
            case [ast.For() as tree]:
                return self._for(tree, (), context)
        stores = [node for tree in trees for node in ast.walk(tree) if _is_store(node)]
        for store in sorted(stores, key=lambda store: store.lineno):
            with context.at(store):
                if ast.unparse(store.slice) == "i" and "i" not in context.names:
                    return self._computation(*self._loop_over_i(store, context), trees)
                if not _names_in(store.slice) & _assigned(trees) and (
                    names := self.checker.named_coordinates(store.slice, context)
                ):
                    shape = operators.attribute(self._target(store.value, context), "shape")
                    pattern, context = bind_pattern(names, INTS, context)
                    return self._computation(Loop(pattern, shape), context, trees)
        return self._computation(Loop((), apply("items", INTS)), context, trees)

    def _loop_over_i(self, store: ast.Subscript, context: Context) -> tuple[Loop, Context]:
        tensor = self._target(store.value, context)
        shape, i = operators.attribute(tensor, "shape"), Variable("i", INTS)
        given = self.results[tensor.variable].shape if isinstance(tensor, ir.Ref) else None
        self.checker.elements.loops[i] = loop = Loop(i, shape, given)
        self.checker.lengths.fix(ir.ref(i), self.checker.lengths.of(shape))
        return loop, context.binding({"i": ir.ref(i)})

    def _for(self, tree: ast.For, loops: tuple[Loop, ...], context: Context) -> Computation:
        with context.at(tree):
            source = to_iterable(self.checker.expression(tree.iter, context))
            pattern, context = bind_pattern(tree.target, source.type.item, context)
            loop = None if tree.orelse else as_loop(For(pattern, source, ()))
            if loop is None:
                raise Fault("a `for` in `compute` runs over `coords(shape)` or `range(n)`")
            if len(loops := merged(loops, loop)) > 1 or ir.varies(loops[0].shape):
                raise Fault("these loops must be one, as in `for y, x in coords([rows, columns])`")
        match tree.body:
            case [ast.For() as inner]:
                return self._for(inner, loops, context)
        return self._computation(loops[0], context, tree.body)

    def _computation(self, loop: Loop, context: Context, trees: list[ast.stmt]) -> Computation:
        earlier = len(self.diagnostics.mistakes)
        computation = Computation(loop, self._block(trees, context))
        if len(self.diagnostics.mistakes) > earlier:
            return computation
        if not computation.stores:
            raise Fault("no store uses this; the names in a `for` must be given inside it")
        overs = {node.over for node in computation.reductions if node.over is not None}
        if len(overs) > 1 or any(map(ir.varies, overs)):
            raise Fault("each `over=` in a loop must be the same, and not depend on the coordinate")
        for node in ir.descendants(*ir.expressions_in(computation.body)):
            if any(part.variables & _names_of(node) for part in _row_reductions(node)):
                raise Fault("a reduction with `over=` cannot use the names of a `for` around it")
        return computation

    def _block(self, trees: list[ast.stmt], context: Context) -> tuple[Statement, ...]:
        statements: list[Statement] = []
        for tree in trees:
            match tree:
                case ast.Assign(targets=[ast.Name() | ast.Tuple() as target]):
                    # After a mistake here, each use of the name would be another.
                    with context.at(tree):
                        context = self._assign(target, tree.value, context, statements)
                case _:
                    with self.diagnostics.recovering(), context.at(tree):
                        statements.append(self._statement(tree, context))
        return tuple(statements)

    def _statement(self, tree: ast.stmt, context: Context) -> Statement:
        match tree:
            case ast.Assign(targets=[ast.Subscript() as target]):
                return self._store(target, tree.value, context)
            case ast.If():
                condition = self._condition(tree.test, context)
                return When(condition, *(self._block(b, context) for b in (tree.body, tree.orelse)))
            case ast.For():
                raise Fault("a `for` in a `for` must be all of its body")
            case ast.AugAssign():
                raise Fault("`compute` has no `+=`; write `sum(... for ...)`, or use `copy`")
        raise Fault(
            f"{quote(tree)} cannot stand in `compute`, "
            "which takes `out[...] = x`, `name = x`, `for` and `if`"
        )

    def _value(self, tree: ast.expr, context: Context) -> Node:
        with self.checker.elements.at(Place.VALUE):
            node = self.checker.expression(tree, context)
        if slip := slips.float_as_int(node):
            raise Fault(f"{slip}; use `int(...)` to truncate it")
        self._check_lengths(node)
        return node

    def _check_lengths(self, node: Node) -> None:
        for fault in self.checker.lengths.faults(node):
            raise Fault(fault)

    def _condition(self, tree: ast.expr, context: Context) -> Node:
        condition = self._value(tree, context)
        if arithmetic.is_value(condition):
            raise Fault("an `if` statement cannot test elements; store `a if condition else b`")
        return to_bool(condition)

    def _assign(
        self, target: ast.expr, tree: ast.expr, context: Context, statements: list[Statement]
    ) -> Context:
        names = target.elts if isinstance(target, ast.Tuple) else [target]
        if not isinstance(target, ast.Tuple):
            parts = [self._value(tree, context)]
        elif isinstance(tree, ast.Tuple) and len(tree.elts) == len(names):
            parts = [self._value(item, context) for item in tree.elts]
        elif arithmetic.is_value(node := self._value(tree, context)) and len(names) == 2:
            parts = list(reducing.located(node))
        else:
            parts = operators.unpacked(node, list(map(ast.unparse, names)))
        for name, part in zip(names, parts, strict=True):
            if not isinstance(name, ast.Name):
                raise Fault(f"{quote(name)} is not a name")
            if not self.checker.is_free(name.id, context):
                raise Fault(f"`{name.id}` already has a value; choose another name")
            if part.type.sort is Sort.VALUE:
                part = self.checker.elements.fuser.fuse(part)
            if part.type.sort is Sort.VALUE or (part.type in (INT, INTS) and ir.varies(part)):
                variable = Variable(name.id, part.type, definition=part)
                statements.append(Name(variable, part))
                part = ir.ref(variable)
            context = context.binding({name.id: part})
        return context

    def _target(self, tree: ast.expr, context: Context) -> Node:
        tensor = self.checker.expression(tree, context)
        base = tensor.args[0] if ir.is_op(tensor, "reshape") else tensor
        if not isinstance(base, ir.Ref) or base.variable not in self.results:
            names = ", ".join(f"`{output.name}`" for output in self.results)
            raise Fault(f"only {names} or a reshape of it can be written, not {quote(tree)}")
        return tensor

    def _store(self, target: ast.Subscript, tree: ast.expr, context: Context) -> Store:
        tensor = self._target(target.value, context)
        output = tensor.args[0] if ir.is_op(tensor, "reshape") else tensor
        assert isinstance(output, ir.Ref)
        dtype = self.results[output.variable].dtype
        value = arithmetic.operand(self._value(tree, context))
        if dtype_of(value) != operators.attribute(output, "dtype"):
            self.rounded[output.variable] = None
            value = self.checker.elements.fuser.fuse(value, dtype, stored=True)
        element = self.checker.subscript(tensor, target.slice, context)
        self._check_lengths(replace(element, written=target))
        if ir.is_op(element.args[0], "broadcast") and ir.varies_along_row(value):
            element = replace(element, args=(tensor, element.args[1]))
        return Store(element, value)


def _names_of(node: Node) -> set[Variable]:
    """Those that a comprehension or a reduction gives."""
    patterns = node.patterns if isinstance(node, ir.Reduce) else ()
    return set(ir.pattern_variables(node.pattern if isinstance(node, ir.Generator) else patterns))


def _row_reductions(node: Node) -> Iterator[Node]:
    parts = ir.descendants(node) if _names_of(node) else ()
    return (part for part in parts if isinstance(part, ir.Reduce) and part.over is not None)


def _has_loop(tree: ast.stmt) -> bool:
    return any(isinstance(node, ast.For) for node in ast.walk(tree))


def _is_store(node: ast.AST) -> TypeGuard[ast.Subscript]:
    return isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _assigned(trees: list[ast.stmt]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Assign))
    targets = (t for node in nodes for t in node.targets if not isinstance(t, ast.Subscript))
    return set().union(*map(_names_in, targets))
