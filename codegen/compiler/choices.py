"""Finds the conditionals that the engine can choose by, element for element, in one move."""

from dataclasses import replace

from . import ir
from .conversions import ZERO, negated, to_int
from .ir import Apply, Node
from .types import BOOL, INT
from .variation import COMPARISONS, Analysis, FormulaClass, Varies

_ORDERS = ("<", "<=", ">", ">=")
_OPPOSITES = {"<": ">=", ">=": "<", "==": "!=", "!=": "=="}


def plan_choice(value: Node, analysis: Analysis) -> Node | None:
    """`value` as `a if mask_element else b` or `a if x < y else b`, where nothing is looked up."""
    if not ir.is_op(value, "if"):
        return None
    condition, then, otherwise = value.args
    if ir.is_op(condition, "not"):
        condition, then, otherwise = condition.args[0], otherwise, then
    if not isinstance(condition, Apply) or condition.op not in COMPARISONS:
        return None
    left, right = condition.args
    if ir.is_op(left, "load") and ir.is_const(right, 0) and condition.op in ("==", "!="):
        test, remark = left.args[0], "is a mask that chooses between two sources"
        if analysis.varies(test) is not Varies.AFFINE:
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


def plan_lookup_choice(value: Node, target: Node, analysis: Analysis) -> Node | None:
    """`value` as `a if x < y else b`, or `>=`, `==` or `!=`, where `x`, `y` or `b` looks up.

    An equality of several coordinates needs no lookup.
    """
    if not ir.is_op(value, "if"):
        return None
    condition, then, otherwise = value.args
    looks_up = analysis.looks_up(condition)
    if not looks_up and not _is_diagonal(value, analysis):
        return None
    if analysis.looks_up(then):
        condition, then, otherwise = negated(condition), otherwise, then
    if ir.is_op(then, "if") or ir.is_op(otherwise, "if") or analysis.looks_up(then):
        return None
    if analysis.looks_up(otherwise) and (then == target or not ir.is_op(otherwise, "element")):
        return None
    test = _comparison(condition, analysis)
    if test is None:
        return None
    analysis.findings.may_splinter = True  # If a side is not valid everywhere, the walk cuts.
    if looks_up:
        remark = "compares what is looked up, to choose between two sources"
        analysis.findings.note(FormulaClass.INDEXED, condition, remark)
    else:
        analysis.findings.note(FormulaClass.PIECEWISE, condition, "draws a slanted line")
    otherwise = _harmless_where(condition, otherwise, analysis)
    return replace(value, args=(test, analysis.rewrite(then), otherwise))


def _is_diagonal(value: Node, analysis: Analysis) -> bool:
    condition = value.args[0]
    return (
        ir.is_op(condition, "==", "!=")
        and len(analysis.keys(condition, analysis.is_atom) or ()) > 1
        and not analysis.looks_up(value)
    )


def _comparison(condition: Node, analysis: Analysis) -> Apply | None:
    if ir.is_op(condition, "not"):
        test = _comparison(condition.args[0], analysis)
        return test and replace(test, op=_OPPOSITES[test.op])
    if isinstance(condition, Apply) and condition.op in COMPARISONS:
        operands = condition.args[::-1] if condition.op in (">", "<=") else condition.args
        if all(operand.type == INT for operand in operands):
            op = {">": "<", "<=": ">="}.get(condition.op, condition.op)
            return replace(condition, op=op, args=tuple(map(analysis.rewrite, operands)))
    table = analysis.table_of(to_int(condition))
    return None if table is None else ir.apply("!=", BOOL, table, ZERO)


def _harmless_where(condition: Node, node: Node, analysis: Analysis) -> Node:
    """`node`, rewritten with 0 for each looked-up subscript where `condition` leaves it unused."""
    if node.type == INT and analysis.looks_up(node):
        kept = replace(ir.apply("if", INT, condition, ZERO, node), written=node.written)
        return analysis.table_of(kept, may_fail=True) or analysis.rewrite(node)
    if ir.is_op(node, "element", "items", "join") and analysis.looks_up(node):
        parts = (_harmless_where(condition, part, analysis) for part in node.args)
        return replace(node, args=tuple(parts))
    return analysis.rewrite(node)


def plan_select(value: Node, analysis: Analysis) -> Node | None:
    """A computed `a if x < y else b`, as a select by the sign of `y - x - 1`.

    That takes both sides everywhere, so they must read only at the loop's own coordinates.
    """
    if not ir.is_op(value, "if"):
        return None
    condition, then, otherwise = value.args
    tests = condition.args if ir.is_op(condition, "and") else (condition,)
    if (
        not all(ir.is_op(test, *_ORDERS) and test.args[0].type == INT for test in tests)
        or not any(map(analysis.cuts_badly, tests))
        or analysis.looks_up(condition)
        or not all(map(_reads_in_place, (then, otherwise)))
    ):
        return None
    analysis.findings.note(FormulaClass.PIECEWISE, condition, "draws a slanted edge")
    analysis.findings.may_splinter = True
    for test in tests:
        assert isinstance(test, Apply)
        low, high = test.args if test.op in ("<", "<=") else test.args[::-1]
        lead = ir.apply("-", INT, high, low)
        lead = ir.apply("-", INT, lead, ir.Const(INT, (), 1)) if test.op in ("<", ">") else lead
        then = ir.apply("select", value.type, lead, then, otherwise)
    return then


def _reads_in_place(value: Node) -> bool:
    def is_plain(part: Node) -> bool:
        if ir.is_op(part, "element"):
            coordinate = part.args[1]
            items = coordinate.args if ir.is_op(coordinate, "items") else (coordinate,)
            return all(isinstance(item, ir.Ref) and not item.variable.definition for item in items)
        return not isinstance(part, ir.Reduce)

    return all(map(is_plain, ir.descendants(value)))
