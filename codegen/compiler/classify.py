"""Finds how a formula depends on its loop's coordinate, and so how it can run."""

from dataclasses import dataclass, replace

from . import ir
from .choices import plan_choice, plan_lookup_choice
from .collisions import find_slopes
from .conversions import TRUE
from .ir import For, Node, Statement, StoreLoop, When
from .types import ELEMENT, Sort
from .variation import Analysis, Findings, FormulaClass, General, Varies, reads_mask, spelling


@dataclass(frozen=True)
class Classification:
    formula_class: FormulaClass
    reasons: tuple[str, ...]
    plan: tuple[Statement, ...] | None
    """The formula with its tables and choices marked. None if only the reference loop will do."""


def classify(copy: tuple[Statement, ...]) -> Classification:
    findings = Findings()
    try:
        plan = _plan(copy, findings)
    except General as reason:
        return Classification(FormulaClass.GENERAL, (str(reason),), None)
    highest = max(findings.reasons.values(), default=FormulaClass.AFFINE)
    reasons = sorted(findings.reasons, key=lambda reason: -findings.reasons[reason])
    return Classification(highest, tuple(reasons), plan)


def _plan(statements: tuple[Statement, ...], findings: Findings) -> tuple[Statement, ...]:
    planned: list[Statement] = []
    for statement in statements:
        match statement:
            case StoreLoop():
                planned.append(_plan_with_last_resort(statement, findings))
            case ir.Computation():
                planned.append(_plan_computation(statement, findings))
            case When(condition, then, otherwise):
                planned.append(When(condition, _plan(then, findings), _plan(otherwise, findings)))
            case For():
                planned.append(replace(statement, body=_plan(statement.body, findings)))
            case _:
                planned.append(statement)
    return tuple(planned)


def _can_batch(store: StoreLoop) -> bool:
    """Only numbers can differ between the points of a batch, not tensors or Scalars."""
    coordinates = {v for loop in store.loops for v in ir.pattern_variables(loop.pattern)}

    def is_fit(node: Node) -> bool:
        if ir.is_op(node, "if"):
            return all(map(is_fit, node.args[1:]))
        fixed = node.args[0] if node.type.sort is Sort.ELEMENT else node
        return ir.is_op(node, "to_scalar") or fixed.variables.isdisjoint(coordinates)

    return not store.wide and is_fit(store.target) and is_fit(store.value)


def _plan_with_last_resort(store: StoreLoop, findings: Findings) -> StoreLoop:
    findings.may_splinter = False
    try:
        planned = _plan_store_loop(store, findings)
    except General as reason:
        if not _can_batch(store):
            raise
        findings.reasons[str(reason)] = FormulaClass.GENERAL
        return replace(store, boxed=False, in_batches=store)
    has_batches = findings.may_splinter and _can_batch(store)
    return replace(planned, in_batches=store) if has_batches else planned


def _plan_store_loop(nest: StoreLoop, findings: Findings) -> StoreLoop:
    coordinates = (v for loop in nest.loops for v in ir.pattern_variables(loop.pattern))
    analysis = Analysis(
        dict.fromkeys(coordinates, Varies.AFFINE), findings, in_batches=_can_batch(nest)
    )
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


def _plan_computation(computation: ir.Computation, findings: Findings) -> ir.Computation:
    coordinates = ir.pattern_variables(computation.loop.pattern)
    analysis = Analysis(dict.fromkeys(coordinates, Varies.AFFINE), findings)
    lookups = []
    for node in ir.descendants(*ir.expressions_in(computation.body)):
        if ir.is_op(node, "value_to_int"):
            raise General(f"{spelling(node)} makes an int of a computed value")

    def plan(node: Node) -> Node:
        if node.type.sort is not Sort.VALUE and not ir.is_op(node, "coords", "range"):
            lookups.append(analysis.looks_up(node))
            return analysis.rewrite(node)
        for clause in node.clauses if isinstance(node, ir.Reduce) else ():
            if clause.condition != TRUE or not ir.is_op(clause.source, "coords", "range"):
                cause = "needs a plain `coords` or `range`, with no `if`, to be planned"
                raise General(f"the reduction over {spelling(clause.source)} {cause}")
            analysis.bind(clause.pattern, Varies.AFFINE)
        return replace(node, args=tuple(map(plan, node.args)))

    def plan_statement(statement: Statement) -> Statement:
        match statement:
            case When(condition, then, otherwise):
                sides = (tuple(map(plan_statement, side)) for side in (then, otherwise))
                return When(plan(condition), *sides)
            case ir.Store(target, value):
                return ir.Store(plan(target), plan(value))
        assert isinstance(statement, ir.Name)
        if statement.value.type.sort is not Sort.VALUE:
            analysis.bind(statement.variable, analysis.varies(statement.value))
        return replace(statement, value=plan(statement.value))

    body = tuple(map(plan_statement, computation.body))
    return replace(computation, body=body, indexed=any(lookups))
