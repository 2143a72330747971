"""The lengths of lists and the ranks of tensors that an entry fixes, and what cannot suit them."""

from collections.abc import Iterator, Mapping

from . import ir
from .ir import Const, Node, Variable
from .syntax import quote
from .types import INTS, Sort

MAX_RANK = 16


class Lengths:
    def __init__(self, lets: Mapping[Variable, Node]) -> None:
        self._lets = lets
        self._known: dict[Node, int] = {}

    def fix(self, items: Node, length: int | None) -> None:
        if length is not None:
            self._known[items] = length

    def learn(self, condition: Node) -> None:
        """From a check that has passed."""
        for part in condition.args if ir.is_op(condition, "and") else ():
            self.learn(part)
        if ir.is_op(condition, "==") and ir.is_op(condition.args[0], "rank"):
            self.fix(_shape(condition.args[0].args[0]), _number(condition.args[1]))

    def of(self, items: Node) -> int | None:
        if isinstance(items, Const) and isinstance(items.value, tuple):
            return len(items.value)
        if ir.is_op(items, "items"):
            return len(items.args)
        if ir.is_op(items, "join"):
            parts = list(map(self.of, items.args))
            return None if None in parts else sum(filter(None, parts))
        if isinstance(items, ir.Ref) and items.variable in self._lets:
            return self.of(self._lets[items.variable])
        return self._known.get(items)

    def faults(self, node: Node) -> Iterator[str]:
        """What fails whenever it is reached."""
        subject = quote(node.written) if node.written else "this"
        if ir.is_op(node, "element"):
            tensor, coordinate = node.args
            rank = self.of(tensor.args[1] if ir.is_op(tensor, "reshape") else _shape(tensor))
            if None not in (rank, given := self.of(coordinate)) and rank != given:
                yield f"{subject} has {given} coordinates, but the tensor has {rank} dimensions"
        elif ir.is_op(node, "at"):
            length, position = self.of(node.args[0]), _number(node.args[1])
            if length is not None and position is not None and not -length <= position < length:
                yield f"{subject} is out of range, as there are {length} items"
        elif ir.is_op(node, "join") and (self.of(node) or 0) > MAX_RANK:
            yield f"{subject} builds a list of more than {MAX_RANK} items"
        if not (node.args and node.args[0].type.sort is Sort.BOOL and _tests_length(node.args[0])):
            for arg in node.args:
                yield from self.faults(arg)


def _shape(tensor: Node) -> Node:
    return ir.apply("shape", INTS, tensor)


def _number(node: Node) -> int | None:
    return node.value if isinstance(node, Const) and isinstance(node.value, int) else None


def _tests_length(condition: Node) -> bool:
    return any(ir.is_op(part, "rank", "len") for part in ir.descendants(condition))
