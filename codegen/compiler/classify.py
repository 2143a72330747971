"""Finds how a formula depends on its loop's coordinate, and so how it can run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from . import ir
from .choices import plan_choice, plan_lookup_choice, plan_select
from .collisions import find_slopes
from .conversions import TRUE
from .ir import Computation, For, Node, Statement, StoreLoop, When
from .types import ELEMENT, Sort
from .variation import Analysis, Findings, FormulaClass, General, Varies, reads_mask, spelling


@dataclass(frozen=True)
class Classification:
    formula_class: FormulaClass
    reasons: tuple[str, ...]
    plan: tuple[Statement, ...]
    """The formula with its tables and choices marked."""

    @property
    def has_batches(self) -> bool:
        return any(loop.in_batches for loop in _loops_in(self.plan))


_Loop = TypeVar("_Loop", StoreLoop, Computation)


def classify(copy: tuple[Statement, ...]) -> Classification:
    findings = Findings()
    plan = _mapped(copy, lambda loop: _plan_with_last_resort(loop, findings))
    computations = [loop for loop in _loops_in(plan) if isinstance(loop, Computation)]
    if any(loop.in_batches for loop in computations):
        # The stack has room for the boxes of computations or for their batches, not for both.
        boxed = all(loop.boxed for loop in computations)
        written = iter(_loops_in(copy))
        plan = _mapped(plan, lambda loop: replace(loop, boxed=boxed, in_batches=next(written)))
    highest = max(findings.reasons.values(), default=FormulaClass.AFFINE)
    reasons = sorted(findings.reasons, key=lambda reason: -findings.reasons[reason])
    return Classification(highest, tuple(reasons), plan)


def _loops_in(statements: tuple[Statement, ...]) -> list[StoreLoop | Computation]:
    return [
        each for each in ir.statements_in(statements) if isinstance(each, StoreLoop | Computation)
    ]


def _mapped(
    statements: tuple[Statement, ...], change: Callable[[Any], Statement]
) -> tuple[Statement, ...]:
    """With each loop changed."""

    def visit(statement: Statement) -> Statement:
        match statement:
            case StoreLoop() | Computation():
                return change(statement)
            case When(condition, then, otherwise):
                return When(condition, _mapped(then, change), _mapped(otherwise, change))
            case For():
                return replace(statement, body=_mapped(statement.body, change))
        return statement

    return tuple(map(visit, statements))


def _plan_with_last_resort(loop: _Loop, findings: Findings) -> _Loop:
    findings.may_splinter = False
    try:
        if isinstance(loop, StoreLoop):
            planned = _plan_store_loop(loop, findings)
        else:
            planned = _plan_computation(loop, findings)
    except General as reason:
        findings.reasons[str(reason)] = FormulaClass.GENERAL
        return replace(loop, boxed=False, in_batches=loop)
    return replace(planned, in_batches=loop) if findings.may_splinter else planned


def _plan_store_loop(nest: StoreLoop, findings: Findings) -> StoreLoop:
    coordinates = (v for loop in nest.loops for v in ir.pattern_variables(loop.pattern))
    analysis = Analysis(dict.fromkeys(coordinates, Varies.AFFINE), findings)
    if nest.accumulate:
        findings.reasons["`+=` must keep the order of its additions"] = FormulaClass.INDEXED
    if not nest.whole and (nest.guards or ir.is_op(nest.value, "if")):
        nest = replace(nest, slopes=find_slopes(nest))
    target = analysis.rewrite(nest.target)
    if len(nest.guards) <= 1 and not nest.accumulate and not analysis.looks_up(nest.target):
        # A guarded store chooses between its value and what is there already.
        kept = [ir.apply("if", ELEMENT, guard, nest.value, nest.target) for guard in nest.guards]
        either = kept[0] if kept else nest.value
        if choice := plan_choice(either, analysis):
            return replace(nest, guards=(), target=target, value=choice, chosen=True)
        if choice := plan_lookup_choice(either, nest.target, analysis):
            return replace(nest, guards=(), target=target, value=choice, chosen=True, indexed=True)
    guards = tuple(map(analysis.rewrite, nest.guards))
    value = analysis.rewrite(nest.value)
    tables = [part for part in ir.descendants(target, value) if isinstance(part, ir.Table)]
    if not all(map(reads_mask, tables)):
        # With one coordinate, a table is as long as the loop.
        findings.may_splinter |= len(analysis.keys(nest.value, analysis.is_atom) or ()) == 1
    indexed = nest.accumulate or any(
        map(analysis.looks_up, (*nest.guards, nest.target, nest.value))
    )
    return replace(
        nest, guards=guards, target=_in_move(target), value=_in_move(value), indexed=indexed
    )


def _in_move(node: Node) -> Node:
    if isinstance(node, ir.Table):
        return replace(node, in_move=True)
    return replace(node, args=tuple(map(_in_move, node.args)))


def _plan_computation(computation: Computation, findings: Findings) -> Computation:
    coordinates = list(ir.pattern_variables(computation.loop.pattern))
    analysis = Analysis(dict.fromkeys(coordinates, Varies.AFFINE), findings)
    lookups = []
    for node in ir.descendants(*ir.expressions_in(computation.body)):
        if ir.is_op(node, "value_to_int"):
            raise General(f"{spelling(node)} makes an int of a computed value")
    by_row = any(node.over is not None for node in computation.reductions)
    analysis.reduced.update(coordinates if by_row else ())

    def plan(node: Node) -> Node:
        if node.type.sort is not Sort.VALUE and not ir.is_op(node, "coords", "range"):
            lookups.append(analysis.looks_up(node))
            return analysis.rewrite(node)
        node = plan_select(node, analysis) or node
        if isinstance(node, ir.Reduce):
            _open_windows(node, analysis)
            findings.may_splinter |= by_row and node.over is None
        number = node.at if isinstance(node, ir.Reduce) else None
        number = node.args[0] if ir.is_op(node, "value_of_index") else number
        if number is not None and analysis.varies(number) is Varies.LOOKED_UP:
            raise General(f"{spelling(number)} is used as a number, and is not affine")
        return replace(node, args=tuple(map(plan, node.args)))

    def plan_statement(statement: Statement) -> Statement:
        match statement:
            case When(condition, then, otherwise):
                sides = (tuple(map(plan_statement, side)) for side in (then, otherwise))
                return When(plan(condition), *sides)
            case ir.Store(target, value):
                if analysis.varies(target) is Varies.LOOKED_UP:
                    raise General(f"{spelling(target)} scatters what is computed")
                return ir.Store(plan(target), plan(value))
        assert isinstance(statement, ir.Name)
        if statement.value.type.sort is not Sort.VALUE:
            analysis.bind(statement.variable, analysis.varies(statement.value))
            analysis.reduced.update([statement.variable] if by_row else ())
        return replace(statement, value=plan(statement.value))

    body = tuple(map(plan_statement, computation.body))
    return replace(computation, body=body, indexed=any(lookups))


def _open_windows(reduction: ir.Reduce, analysis: Analysis) -> None:
    own = {name for pattern in reduction.patterns for name in ir.pattern_variables(pattern)}
    for part in ir.descendants(reduction.body):
        if isinstance(part, ir.Reduce) and part.variables & own:
            raise General(f"{spelling(part)} is a reduction within another")
    for clause in reduction.clauses:
        source = clause.source
        if clause.condition != TRUE or not ir.is_op(source, "coords", "range"):
            raise General(f"the reduction over {spelling(source)} is over no plain box")
        is_ragged = any(ir.is_op(part, "load", "load_wrapped") for part in ir.descendants(source))
        analysis.findings.may_splinter |= is_ragged or bool(source.variables & own)
        analysis.bind(clause.pattern, Varies.AFFINE)
    analysis.reduced |= own
