"""Finds formulas that are well typed, but treat floats as the integers of index arithmetic."""

from collections.abc import Iterator

from ..dtypes import DTYPES, Category
from . import ir
from .ir import Node
from .syntax import quote

_LOADS = ("load", "load_wrapped")


def _floats(load: Node) -> list[bool]:
    """For each dtype that is listed for the tensor, whether it holds no integers."""
    dtypes = load.args[0].args[0].type.dtypes if ir.is_op(load.args[0], "element") else ()
    return [DTYPES[name].category in (Category.FLOATING, Category.COMPLEX) for name in dtypes]


def _spelling(load: Node) -> str:
    return quote(load.written) if load.written else "an element"


def float_as_int(*nodes: Node) -> str | None:
    """What is wrong, if an element that is never an integer is used as one."""
    for node in ir.descendants(*nodes):
        if ir.is_op(node, *_LOADS) and (floats := _floats(node)) and all(floats):
            return f"{_spelling(node)} is a float, but is used as an int"
    return None


def arithmetic_on_floats(stored: Node) -> str | None:
    """What is wrong, if a `copy` stores arithmetic on an element that may be a float."""
    for load in _operands(stored):
        if any(_floats(load)):
            return f"{_spelling(load)} may be a float, but `copy` computes only with integers"
    return None


def _operands(node: Node) -> Iterator[Node]:
    """The loads whose values, rather than positions or comparisons, make up `node`."""
    if ir.is_op(node, *_LOADS):
        yield node
    elif not ir.is_op(node, "element"):
        for arg in node.args[1:] if ir.is_op(node, "if") else node.args:
            yield from _operands(arg)
