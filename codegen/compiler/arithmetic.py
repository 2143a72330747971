"""The types of arithmetic on elements, which a `compute` formula has.

An operation on anything that is a value gives a value. Its tree stays as it was written until it is
stored, cast, named or reduced, and fusion.py then makes kernels of it.
"""

import ast

from ..kernels import terms
from . import ir
from .conversions import Fault, mismatch, to_bool, to_float
from .ir import Const, Node, Operation, apply
from .types import BOOL, FLOAT, VALUE, Sort

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floor_div",
    ast.Mod: "remainder",
    ast.Pow: "pow",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
    ast.BitAnd: "bit_and",
    ast.BitOr: "bit_or",
    ast.BitXor: "bit_xor",
    ast.USub: "neg",
    ast.Invert: "bit_not",
    ast.Not: "not",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_OF_CONDITIONS = {"bit_and": "and", "bit_or": "or", "bit_xor": "xor", "ne": "xor", "bit_not": "not"}

MATHS = (
    *("floor", "ceil", "trunc", "round", "fmod", "pow", "sqrt"),
    *("exp", "expm1", "log", "log1p", "log2", "log10", "erf"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
"""The functions that also take floats, wherever they stand."""

FUNCTIONS = (*MATHS, "abs", "min", "max", "sign", "rsqrt", "fma", "trunc_div")

_OPERANDS = (Sort.BOOL, Sort.INT, Sort.FLOAT, Sort.SCALAR, Sort.ELEMENT, Sort.VALUE)


def is_value(node: Node) -> bool:
    return node.type.sort in (Sort.ELEMENT, Sort.VALUE)


def is_condition(node: Node) -> bool:
    return (
        isinstance(node, Operation) and terms.OPERATIONS[node.name].result is terms.Sort.CONDITION
    )


def operand(node: Node) -> Node:
    if node.type.sort not in _OPERANDS:
        raise mismatch(node, "a number")
    return node


def operation(name: str, *args: Node) -> Node:
    if name in _OF_CONDITIONS and all(map(is_condition, args)):
        name = _OF_CONDITIONS[name]
    if name == "pow" and args[1].type.sort is not Sort.BOOL and ir.is_const(args[1], 2):
        name, args = "mul", (args[0], args[0])
    return Operation(VALUE, tuple(map(operand, args)), name)


def operator(symbol: ast.AST, *args: Node) -> Node:
    if type(symbol) not in _OPERATORS:
        raise Fault("elements have no `@`, `in` or `is`")
    return operation(_OPERATORS[type(symbol)], *args)


def function(name: str, args: list[Node]) -> Node:
    if name in ("min", "max") and len(args) > 2:
        return function(name, [function(name, args[:-1]), args[-1]])
    if len(args) != (arity := terms.OPERATIONS[name].arity):
        hint = "; to reduce, add `over=` or a `for`" if name in ("min", "max") else ""
        raise Fault(f"wrong number of arguments for `{name}`, which takes {arity}{hint}")
    return operation(name, *args)


def maths(name: str, *args: Node) -> Node:
    """A function of floats, in double precision."""
    if len(args) != (arity := terms.OPERATIONS[name].arity):
        raise Fault(f"wrong number of arguments for `{name}`, which takes {arity}")
    if any(map(is_value, args)):
        raise Fault(f"`{name}` of an element needs `compute:`, and cannot stand in a subscript")
    return apply(f"math.{name}", FLOAT, *map(to_float, args))


def conditional(condition: Node, then: Node, otherwise: Node) -> Node:
    """A condition on elements evaluates both sides, and any other only the one that it chooses."""
    if is_value(condition):
        return operation("select", condition, then, otherwise)
    return apply("if", VALUE, to_bool(condition), operand(then), operand(otherwise))


def logic(name: str, first: Node, *others: Node) -> Node:
    """`and` or `or`."""
    if not others:
        return first if is_condition(first) else operation("not", operation("not", first))
    rest = logic(name, *others)
    if is_value(first):
        return operation(name, first, rest)
    settled = Const(BOOL, (), name == "or")
    return conditional(first, *((rest, settled) if name == "and" else (settled, rest)))
