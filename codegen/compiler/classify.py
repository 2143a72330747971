"""Finds how a formula depends on its loop's coordinate, and so how it can run.

A plan evaluates the formula on forms: affine functions of the coordinate. What forms cannot express
becomes a table if it is a function of a single varying integer. If it is not, the op is general.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

from . import ir
from .conversions import TRUE, to_bool, to_int
from .ir import Apply, Call, For, Generator, Node, Statement, Sweep, Variable, When
from .syntax import quote
from .types import ELEMENT, INT, Sort


class FormulaClass(IntEnum):
    AFFINE = 0
    SPLIT = 1
    PIECEWISE = 2
    INDEXED = 3
    GENERAL = 4


@dataclass(frozen=True)
class Classification:
    formula_class: FormulaClass
    reasons: tuple[str, ...]
    plan: tuple[Statement, ...] | None
    """The formula with its tables and choices marked. None if it is general."""


class _Varies(IntEnum):
    """How a value varies in a box. The outcome of a comparison does not: the box is cut to it."""

    FIXED = 0
    AFFINE = 1
    LOOKED_UP = 2


_Items = _Varies | tuple["_Items", ...]

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_LOADS = ("load", "load_wrapped")
_CUTTING = (*_COMPARISONS, "min", "max", "abs")

# The operations that take forms: in any operand, or only in the one at a given position.
_ANY_OPERAND = (*_CUTTING, "+", "-", "neg", "if", "items", "join", "list", "len", "sum", "load")
_ANY_OPERAND_STREAMS = ("enumerate", "zip", "reversed")
_ONE_OPERAND = {"//": 0, "%": 0, "at": 0, "unpack": 0, "slice": 0, "element": 1, "load_wrapped": 0}


class _General(Exception):
    """Its text says why."""


def classify(copy: tuple[Statement, ...]) -> Classification:
    findings = _Findings()
    try:
        plan = _plan(copy, findings)
    except _General as reason:
        return Classification(FormulaClass.GENERAL, (str(reason),), None)
    highest = max(findings.reasons.values(), default=FormulaClass.AFFINE)
    reasons = sorted(findings.reasons, key=lambda reason: -findings.reasons[reason])
    return Classification(highest, tuple(reasons), plan)


class _Findings:
    def __init__(self) -> None:
        self.reasons: dict[str, FormulaClass] = {}
        self.callees: dict[tuple[ir.Function, tuple[_Varies, ...]], _Callee] = {}

    def note(self, formula_class: FormulaClass, node: Node, remark: str) -> None:
        self.reasons.setdefault(f"{_spelling(node)} {remark}", formula_class)


def _spelling(node: Node) -> str:
    written = next((part.written for part in ir.descendants(node) if part.written), None)
    return quote(written) if written else "the formula"


@dataclass(frozen=True)
class _Callee:
    result: _Varies
    planned: ir.Function | None
    """None if it cannot run on forms."""
    reasons: dict[str, FormulaClass]


def _plan(statements: tuple[Statement, ...], findings: _Findings) -> tuple[Statement, ...]:
    planned: list[Statement] = []
    for statement in statements:
        match statement:
            case Sweep():
                planned.append(_plan_sweep(statement, findings))
            case ir.Computation():
                planned.append(_plan_computation(statement, findings))
            case When(condition, then, otherwise):
                planned.append(When(condition, _plan(then, findings), _plan(otherwise, findings)))
            case For():
                planned.append(replace(statement, body=_plan(statement.body, findings)))
            case _:
                planned.append(statement)
    return tuple(planned)


def _plan_sweep(sweep: Sweep, findings: _Findings) -> Sweep:
    coordinates = (v for loop in sweep.loops for v in ir.pattern_variables(loop.pattern))
    analysis = _Analysis(dict.fromkeys(coordinates, _Varies.AFFINE), findings)
    if sweep.accumulate:
        findings.reasons["`+=` must keep the order of its additions"] = FormulaClass.INDEXED
    target = analysis.rewrite(sweep.target)
    if len(sweep.guards) <= 1 and not sweep.accumulate and not analysis.looks_up(sweep.target):
        # A guarded store chooses between its value and what is there already.
        kept = [ir.apply("if", ELEMENT, guard, sweep.value, sweep.target) for guard in sweep.guards]
        if choice := _plan_choice(kept[0] if kept else sweep.value, analysis):
            return replace(sweep, guards=(), target=target, value=choice, chosen=True)
    guards = tuple(map(analysis.rewrite, sweep.guards))
    value = analysis.rewrite(sweep.value)
    indexed = sweep.accumulate or any(
        map(analysis.looks_up, (*sweep.guards, sweep.target, sweep.value))
    )
    return replace(sweep, guards=guards, target=target, value=value, indexed=indexed)


def _plan_choice(value: Node, analysis: _Analysis) -> Node | None:
    """`value` as `a if mask_element else b` or `a if x < y else b`, if the engine can choose so."""
    if not ir.is_op(value, "if"):
        return None
    condition, then, otherwise = value.args
    if ir.is_op(condition, "not"):
        condition, then, otherwise = condition.args[0], otherwise, then
    if not isinstance(condition, Apply) or condition.op not in _COMPARISONS:
        return None
    left, right = condition.args
    if ir.is_op(left, "load") and ir.is_const(right, 0) and condition.op in ("==", "!="):
        test, remark = left.args[0], "is a mask that chooses between two sources"
        if analysis.varies(test) is not _Varies.AFFINE:
            return None
    elif (
        condition.op not in ("==", "!=")
        and len(analysis.keys(condition, analysis.is_atom) or ()) > 1
    ):
        operands = (left, right) if condition.op in ("<", ">=") else (right, left)
        test, remark = replace(condition, op="<", args=operands), "draws a slanted edge"
    else:
        return None
    if condition.op in ("==", "<=", ">="):
        then, otherwise = otherwise, then
    if any(ir.is_op(part, "if") or analysis.looks_up(part) for part in (test, then, otherwise)):
        return None
    masked = ir.is_op(test, "element")
    analysis.findings.note(FormulaClass.INDEXED if masked else FormulaClass.PIECEWISE, test, remark)
    test = replace(test, args=tuple(map(analysis.rewrite, test.args)))
    return replace(value, args=(test, analysis.rewrite(then), analysis.rewrite(otherwise)))


def _plan_computation(computation: ir.Computation, findings: _Findings) -> ir.Computation:
    coordinates = ir.pattern_variables(computation.loop.pattern)
    analysis = _Analysis(dict.fromkeys(coordinates, _Varies.AFFINE), findings)
    lookups = []
    for node in ir.descendants(*ir.expressions_in(computation.body)):
        if ir.is_op(node, "value_to_int"):
            raise _General(f"{_spelling(node)} makes an int of a computed value")

    def plan(node: Node) -> Node:
        if node.type.sort is not Sort.VALUE and not ir.is_op(node, "coords", "range"):
            lookups.append(analysis.looks_up(node))
            return analysis.rewrite(node)
        for clause in node.clauses if isinstance(node, ir.Reduce) else ():
            if clause.condition != TRUE or not ir.is_op(clause.source, "coords", "range"):
                cause = "needs a plain `coords` or `range`, with no `if`, to be planned"
                raise _General(f"the reduction over {_spelling(clause.source)} {cause}")
            analysis.bind(clause.pattern, _Varies.AFFINE)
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


class _Analysis:
    """Of the expressions in one sweep, or in one function for one kind of arguments."""

    def __init__(self, variables: dict[Variable, _Varies], findings: _Findings) -> None:
        self.findings = findings
        self._variables = variables
        self._known: dict[int, tuple[Node, _Varies]] = {}

    # ---- How values vary

    def varies(self, node: Node) -> _Varies:
        """For a list or a stream, how its items do."""
        if id(node) not in self._known:
            self._known[id(node)] = (node, self._find_variation(node))
        return self._known[id(node)][1]

    def _find_variation(self, node: Node) -> _Varies:
        if isinstance(node, ir.Ref):
            return self._variables.get(node.variable, _Varies.FIXED)
        if isinstance(node, Generator):
            self.bind(node.pattern, self._items(node.args[0]))
        operands = [self.varies(arg) for arg in node.args]
        if node.type.sort is Sort.BOOL or ir.is_op(node, "len") or not any(operands):
            return _Varies.FIXED
        if isinstance(node, Generator):
            return operands[2]
        if ir.is_op(node, *_LOADS) or self._needs_numbers(node):
            return _Varies.LOOKED_UP
        return self._callee(node).result if isinstance(node, Call) else max(operands)

    def _items(self, stream: Node) -> _Items:
        if ir.is_op(stream, "enumerate"):
            return (_Varies.FIXED, self._items(stream.args[0]))
        if ir.is_op(stream, "zip"):
            return tuple(map(self._items, stream.args))
        return self.varies(stream)

    def bind(self, pattern: ir.Pattern, items: _Items) -> None:
        if isinstance(items, _Varies):
            self._variables.update(dict.fromkeys(ir.pattern_variables(pattern), items))
        elif isinstance(pattern, tuple):
            for part, item in zip(pattern, items, strict=True):
                self.bind(part, item)

    def _callee(self, call: Call) -> _Callee:
        key = (call.function, tuple(map(self.varies, call.args)))
        if key not in self.findings.callees:
            findings = _Findings()
            findings.callees = self.findings.callees
            inner = _Analysis(dict(zip(call.function.parameters, key[1], strict=True)), findings)
            try:
                body = inner.rewrite(call.function.body)
                result = inner.varies(call.function.body)
                callee = _Callee(result, replace(call.function, body=body), findings.reasons)
            except _General as reason:
                callee = _Callee(_Varies.LOOKED_UP, None, {str(reason): FormulaClass.GENERAL})
            self.findings.callees[key] = callee
        return self.findings.callees[key]

    def _needs_numbers(self, node: Node) -> bool:
        """Whether `node` has a varying operand that its operation cannot take as a form."""
        varying = [k for k, arg in enumerate(node.args) if self.varies(arg)]
        if not varying or isinstance(node, Generator):
            return False
        if isinstance(node, Call):
            return self._callee(node).planned is None
        if any(node.args[k].type.sort is Sort.FLOAT for k in varying):
            return True
        if ir.is_op(node, "items"):
            return node.type.sort is not Sort.INTS
        if ir.is_op(node, "*"):
            return len(varying) > 1
        if isinstance(node, Apply) and node.op in _ONE_OPERAND:
            return varying != [_ONE_OPERAND[node.op]]
        return not ir.is_op(node, *_ANY_OPERAND, *_ANY_OPERAND_STREAMS)

    def _wants_table(self, node: Node, *, or_prefers: bool) -> bool:
        """Whether a table must, or had better, replace something within `node`.

        Cutting the box serves looked-up values badly, as they follow no pattern. What has its own
        guard or function is left to get its own table.
        """
        self.varies(node)
        if self._needs_numbers(node):
            return True
        if ir.is_op(node, *_LOADS) or (self._is_guarded(node) and node.type.sort is not Sort.FLOAT):
            return False
        if (
            or_prefers
            and ir.is_op(node, *_CUTTING, "//", "%")
            and _Varies.LOOKED_UP in map(self.varies, node.args)
        ):
            return True
        return any(self._wants_table(arg, or_prefers=or_prefers) for arg in node.args)

    def _is_guarded(self, node: Node) -> bool:
        return ir.is_op(node, "if", "and", "or") and self.keys(node.args[0], self.is_atom) == []

    def looks_up(self, node: Node) -> bool:
        if self.varies(node) is _Varies.LOOKED_UP or self._needs_numbers(node):
            return True
        reasons = self._callee(node).reasons if isinstance(node, Call) else {}
        if FormulaClass.INDEXED in reasons.values():
            return True
        return any(map(self.looks_up, node.args))

    # ---- Tables

    def is_atom(self, node: Node) -> bool:
        return (
            isinstance(node, ir.Ref)
            or ir.is_op(node, *_LOADS)
            or (ir.is_op(node, "at", "unpack") and not self.varies(node.args[1]))
        )

    def keys(self, root: Node, is_key: Callable[[Node], bool]) -> list[Node] | None:
        """The varying ints, among those that `is_key` accepts, that `root` is a function of."""
        self.varies(root)
        keys: list[Node] = []

        def collect(node: Node, bound: frozenset[Variable]) -> bool:
            varying = self.varies(node) is not _Varies.FIXED
            if (
                varying
                and node.type == INT
                and node is not root
                and not node.variables & bound
                and is_key(node)
            ):
                keys.extend([] if node in keys else [node])
                return True
            if isinstance(node, ir.Ref):
                return not varying or node.variable in bound
            if ir.is_op(node, "len") and isinstance(node.args[0], ir.Ref):
                return True
            if isinstance(node, Generator):
                bound = bound.union(ir.pattern_variables(node.pattern))
            return all(collect(arg, bound) for arg in node.args)

        return keys if collect(root, frozenset()) else None

    def _tabulated(self, node: Node, is_key: Callable[[Node], bool]) -> Node | None:
        match self.keys(node, is_key):
            case [key]:
                pass
            case _:
                return None
        variable = Variable(key.variable.name if isinstance(key, ir.Ref) else "key", INT)

        def substitute(part: Node) -> Node:
            if part == key:
                return ir.ref(variable)
            return replace(part, args=tuple(map(substitute, part.args)))

        self.findings.note(FormulaClass.INDEXED, node, f"is listed in a table by {_spelling(key)}")
        table = ir.Table(INT, (self.rewrite(key), to_int(substitute(node))), variable)
        return to_bool(table) if node.type.sort is Sort.BOOL else table

    def rewrite(self, node: Node) -> Node:
        """`node`, with tables for whatever forms cannot express."""
        self.varies(node)
        is_int = node.type.sort is Sort.INT
        if (is_int or node.type.sort is Sort.BOOL) and self._wants_table(node, or_prefers=is_int):
            candidates = [self.is_atom, lambda key: not self._wants_table(key, or_prefers=False)]
            if self._needs_numbers(node):
                candidates.append(lambda _: True)
            for is_key in candidates:
                if table := self._tabulated(node, is_key):
                    return table
        if self._needs_numbers(node):
            raise _General(self._why_general(node))
        self._note(node)
        rewritten = replace(node, args=tuple(map(self.rewrite, node.args)))
        if (
            isinstance(rewritten, Call)
            and isinstance(node, Call)
            and any(map(self.varies, node.args))
        ):
            callee = self._callee(node)
            self.findings.reasons |= callee.reasons
            return replace(rewritten, function=callee.planned or node.function)
        return rewritten

    def _why_general(self, node: Node) -> str:
        if isinstance(node, Call):
            return next(iter(self._callee(node).reasons))
        if ir.is_op(node, "to_scalar"):
            return f"{_spelling(node)} computes each element's value, which is for `compute:`"
        return f"{_spelling(node)} is neither affine nor a function of one varying integer"

    def _note(self, node: Node) -> None:
        if not any(map(self.varies, node.args)):
            return
        note = self.findings.note
        if ir.is_op(node, *_LOADS):
            note(FormulaClass.INDEXED, node, "is read from an index tensor")
        elif ir.is_op(node, *_CUTTING):
            note(FormulaClass.PIECEWISE, node, "cuts the loop into boxes")
        elif ir.is_op(node, "%") and ir.is_op(node.args[0], "+", "-"):
            note(FormulaClass.PIECEWISE, node, "wraps around, which cuts the loop into boxes")
        elif ir.is_op(node, "//", "%"):
            note(FormulaClass.SPLIT, node, "splits an axis in two")
