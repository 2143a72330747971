"""Finds the dimensions of a loop along which its stores cannot collide."""

from . import ir
from .conversions import ZERO
from .ir import Const, Node, StoreLoop, Variable
from .types import INT

_ONE = Const(INT, (), 1)


def find_slopes(nest: StoreLoop) -> tuple[Node, ...]:
    """For each dimension but the last, its slope in a subscript that no later one moves, or 0."""
    patterns = [loop.pattern for loop in nest.loops]
    coordinate = nest.target.args[1]
    if not all(isinstance(each, tuple) for each in patterns) or not ir.is_op(coordinate, "items"):
        return ()
    names = list(ir.pattern_variables(tuple(patterns)))
    slopes = []
    for place, name in enumerate(names[:-1]):
        subscripts = (s for s in coordinate.args if s.variables.isdisjoint(names[place + 1 :]))
        slopes.append(next(filter(None, (_slope(s, name) for s in subscripts)), ZERO))
    return tuple(slopes) if any(slope is not ZERO for slope in slopes) else ()


def _slope(node: Node, name: Variable) -> Node | None:
    """But for its sign. It is a literal or a name, so that evaluating it cannot fail."""
    if node == ir.ref(name):
        return _ONE
    moving = [arg for arg in node.args if name in arg.variables]
    if len(moving) != 1 or not ir.is_op(node, "+", "-", "neg", "*"):
        return None
    slope = _slope(moving[0], name)
    if not ir.is_op(node, "*"):
        return slope
    factor = next(arg for arg in node.args if arg is not moving[0])
    is_plain = isinstance(factor, Const) or (isinstance(factor, ir.Ref) and not ir.varies(factor))
    return factor if is_plain and slope is _ONE else None
