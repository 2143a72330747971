"""Types the statements of `copy`, and gathers each store with its loops into a store loop."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..diagnostics import Diagnostics, Mistake
from ..model import Source
from . import ir, operators, slips, syntax
from .checker import Checker
from .context import Context, bind_pattern
from .conversions import ZERO, Fault, negated, to_bool, to_iterable, to_stored
from .ir import For, Loop, Node, Statement, StoreLoop, Variable, When, apply
from .syntax import quote
from .types import INT, INTS

# The coordinate in the result that `i`, a coordinate in a broadcast output, stands for.
_UNBROADCAST = "[x if n > 1 else 0 for x, n in zip(i[len(i) - len(shape):], shape)]"


@dataclass(frozen=True)
class Formula:
    checker: Checker
    diagnostics: Diagnostics
    outputs: Mapping[Variable, Node]
    """With the shape of each one's result."""
    broadcast: bool
    """An output may be larger than its result."""
    wide_sums: bool
    tests_dtypes: bool
    """The op may keep some of its dtypes from a statement."""

    def check(self, context: Context) -> tuple[Statement, ...]:
        statements = self._block(syntax.parse_statements(context.source), context)
        return _gather(statements, (), ())

    def _block(self, trees: list[ast.stmt], context: Context) -> tuple[Statement, ...]:
        statements = []
        for tree in trees:
            with self.diagnostics.recovering():
                statements.append(self._statement(tree, context))
        return tuple(statements)

    def _statement(self, tree: ast.stmt, context: Context) -> Statement:
        with context.at(tree):
            match tree:
                case ast.Assign(targets=[ast.Subscript() as target]):
                    return self._store(target, tree.value, context, accumulate=False)
                case ast.AugAssign(target=ast.Subscript() as target, op=ast.Add()):
                    return self._store(target, tree.value, context, accumulate=True)
                case ast.For(orelse=[]):
                    source = to_iterable(self.checker.expression(tree.iter, context))
                    pattern, inner = bind_pattern(tree.target, source.type.item, context)
                    return For(pattern, source, self._block(tree.body, inner))
                case ast.If():
                    condition = to_bool(self.checker.expression(tree.test, context))
                    then, otherwise = (self._block(b, context) for b in (tree.body, tree.orelse))
                    return When(condition, then, otherwise)
            raise Fault(
                f"{quote(tree)} cannot stand in `copy`, "
                "which takes `out[...] = x`, `out[...] += x`, `for` and `if`"
                + ("; `compute:` can name values" if isinstance(tree, ast.Assign) else "")
            )

    def _store(
        self, target: ast.Subscript, value: ast.expr, context: Context, *, accumulate: bool
    ) -> StoreLoop:
        tensor = self.checker.expression(target.value, context)
        base = tensor.args[0] if ir.is_op(tensor, "reshape") else tensor
        if not isinstance(base, ir.Ref) or base.variable not in self.outputs:
            names = ", ".join(f"`{output.name}`" for output in self.outputs)
            raise Fault(
                f"only {names} or a reshape of it can be written, not {quote(target.value)}"
            )
        whole = isinstance(target.slice, ast.Name) and target.slice.id == "i" not in context.names
        loops: tuple[Loop, ...] = ()
        if whole:
            coordinate = Variable("i", INTS)
            loops = (Loop(coordinate, operators.attribute(tensor, "shape")),)
            context = context.binding({"i": ir.ref(coordinate)})
            self.checker.lengths.fix(ir.ref(coordinate), self.checker.lengths.of(loops[0].shape))
        elif named := self.checker.named_coordinates(target.slice, context):
            pattern, context = bind_pattern(named, INTS, context)
            loops, whole = (Loop(pattern, operators.attribute(tensor, "shape")),), True
        element = self.checker.subscript(tensor, target.slice, context)
        if self.broadcast:
            if "i" not in context.names or not whole or base is not tensor:
                raise Fault("with `broadcast`, every store must have the form `out[i] = ...`")
            known = {"i": context.names["i"], "shape": self.outputs[base.variable]}
            mapping = Context(Source(_UNBROADCAST, context.source.where), known, in_op=False)
            context = context.binding({"i": self.checker.check(mapping)})
        stored = to_stored(self.checker.expression(value, context))
        slip = None if self.tests_dtypes else slips.arithmetic_on_floats(stored)
        slip = slips.float_as_int(element, stored) or slip
        faults = [f"{slip}; write the formula under `compute:`"] if slip else []
        for node in (replace(element, written=target), stored):
            faults += self.checker.lengths.faults(node)
        where = syntax.locate(context.source, target)
        self.diagnostics.slips += [Mistake(where, fault) for fault in faults]
        return StoreLoop(
            loops, (), element, stored, accumulate, whole, accumulate and self.wide_sums
        )


def as_loop(statement: For) -> Loop | None:
    if ir.is_op(statement.source, "coords"):
        return Loop(statement.pattern, statement.source.args[0])
    if ir.is_op(statement.source, "range") and len(statement.source.args) == 1:
        extent = apply("max", INT, statement.source.args[0], ZERO)
        return Loop((statement.pattern,), apply("items", INTS, extent))
    return None


def _bound_by(loops: tuple[Loop, ...]) -> set[Variable]:
    return {variable for loop in loops for variable in ir.pattern_variables(loop.pattern)}


def _can_store_loop(statement: For) -> bool:
    """Whether it and all the loops in it make one rectangle.

    A `range` around loops over coordinates stays a plain loop: it usually picks tensors or pieces.
    """
    loops = []
    for inner in ir.statements_in((statement,)):
        if isinstance(inner, StoreLoop) and inner.whole:
            return False
        if isinstance(inner, For):
            loop = as_loop(inner)
            if loop is None or (
                ir.is_op(inner.source, "coords") and ir.is_op(statement.source, "range")
            ):
                return False
            loops.append(loop)
    bound = _bound_by(tuple(loops))
    return not any(loop.shape.variables & bound for loop in loops)


def merged(loops: tuple[Loop, ...], loop: Loop) -> tuple[Loop, ...]:
    """Loops that name each of their dimensions are written as one."""
    parts = [*loops[-1:], loop]
    patterns = [part.pattern for part in parts if isinstance(part.pattern, tuple)]
    if len(patterns) < 2 or not all(
        ir.is_op(part.shape, "items") and len(part.shape.args) == len(pattern)
        for part, pattern in zip(parts, patterns, strict=True)
    ):
        return (*loops, loop)
    shape = apply("items", INTS, *parts[0].shape.args, *loop.shape.args)
    return (*loops[:-1], Loop(patterns[0] + patterns[1], shape))


def _gather(
    statements: tuple[Statement, ...], loops: tuple[Loop, ...], guards: tuple[Node, ...]
) -> tuple[Statement, ...]:
    """Moves `loops`, and the `guards` that depend on them, down onto each store."""
    gathered: list[Statement] = []
    for statement in statements:
        match statement:
            case StoreLoop():
                gathered.append(replace(statement, loops=loops + statement.loops, guards=guards))
            case When(condition) if guards or condition.variables & _bound_by(loops):
                gathered += _gather(statement.then, loops, (*guards, condition))
                gathered += _gather(statement.otherwise, loops, (*guards, negated(condition)))
            case When(condition, then, otherwise):
                gathered.append(
                    When(condition, _gather(then, loops, ()), _gather(otherwise, loops, ()))
                )
            case For() if (loop := as_loop(statement)) and (loops or _can_store_loop(statement)):
                gathered += _gather(statement.body, merged(loops, loop), guards)
            case For():
                gathered.append(replace(statement, body=_gather(statement.body, (), ())))
    return tuple(gathered)
