"""The types of reductions of values: `sum(x, over=dims)` and `sum(x for k in coords(shape))`."""

from dataclasses import replace

from ..dtypes import working_dtype
from .arithmetic import operand
from .conversions import TRUE, Fault, dtype_constant, to_int, to_ints
from .fusion import Fuser, value_type
from .ir import Clause, Node, Reduce, apply
from .types import INTS

REDUCTIONS = ("sum", "mean", "prod", "max", "min", "any", "all", "argmax", "argmin")

_LEAST = {"sum": "int64", "prod": "int64", "mean": "float32"}


def reduction(
    fuser: Fuser, name: str, body: Node, clauses: list[Clause], over: Node | None, at: Node | None
) -> Node:
    """It runs along the `clauses`, or else `over` those dimensions of the statement's loop."""
    kind = name.removeprefix("arg")
    if at is not None and kind not in ("max", "min"):
        raise Fault(f"`{name}` takes no `at=`, which gives the position of a maximum or minimum")
    if kind in ("any", "all"):
        body = fuser.fuse(operand(body), dtype_constant("bool"))
        dtypes = body.type.dtypes
    else:
        body = fuser.fuse(operand(body))
        dtypes = frozenset(
            working_dtype(each, _LEAST.get(kind, "int32")) for each in body.type.dtypes
        )
        # A window may be empty, and its result then has a dtype that no term has.
        dtypes |= {_LEAST.get(kind, "float32")} if clauses else set()
    if over is not None:
        over = to_ints(over) if over.type.is_iterable else apply("items", INTS, to_int(over))
    loops = [part for clause in clauses for part in (clause.source, clause.condition)]
    node = Reduce(
        value_type(dtypes),
        (body, TRUE if at is None else to_int(at), *([over] if over else loops)),
        kind,
        tuple(clause.pattern for clause in clauses),
    )
    return node if kind == name else located(node)[1]


def located(node: Node) -> tuple[Node, Node]:
    """An extreme, and its position."""
    if not isinstance(node, Reduce) or node.name not in ("max", "min"):
        raise Fault("only `max` and `min` of many values give two: the extreme and its position")
    if node.over is not None and node.at is None:
        raise Fault("with `over=`, say what counts as the position, as in `at=i[dim]`")
    node = replace(node, locates=True)
    return node, apply("position", value_type(frozenset({"int64"})), node)
