"""Where an expression stands, and the names that loops give it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..diagnostics import Mistake
from ..model import Source
from . import ir, syntax, types
from .conversions import Fault
from .ir import Clause, Node, Pattern, Variable
from .syntax import quote
from .types import Sort, Type


@dataclass(frozen=True)
class Context:
    """Where an expression stands."""

    source: Source
    names: Mapping[str, Node] = field(default_factory=dict)
    in_op: bool = True
    """False in a `define`, which cannot see an op's arguments and lets."""

    def binding(self, names: Mapping[str, Node]) -> Context:
        return replace(self, names={**self.names, **names})

    @contextmanager
    def at(self, tree: ast.AST) -> Iterator[None]:
        """Gives the line of `tree` to a fault that is found in the block."""
        try:
            yield
        except Fault as fault:
            raise Mistake(syntax.locate(self.source, tree), str(fault)) from None


class Typer(Protocol):
    def expression(self, tree: ast.expr, context: Context) -> Node: ...

    def clauses(
        self, trees: list[ast.comprehension], context: Context
    ) -> tuple[list[Clause], Context]: ...


def bind_pattern(target: ast.expr, item: Type, context: Context) -> tuple[Pattern, Context]:
    """New variables for the names of a `for`, and the context that has them."""
    if isinstance(target, ast.Name):
        if item.sort is Sort.TUPLE:
            raise Fault(f"each item has {len(item.parts)} parts, so `{target.id}` is too few names")
        variable = Variable(target.id, item)
        return variable, context.binding({target.id: ir.ref(variable)})
    if not isinstance(target, ast.Tuple | ast.List) or not target.elts:
        raise Fault(f"a `for` binds names, not {quote(target)}")
    members = (types.INT,) * len(target.elts) if item == types.INTS else item.parts
    if item.sort not in (Sort.TUPLE, Sort.INTS) or len(members) != len(target.elts):
        found = f"has {len(members)} parts" if item.sort is Sort.TUPLE else f"is {item}"
        raise Fault(f"each item {found}, and cannot be unpacked into {quote(target)}")
    patterns = []
    for part, member in zip(target.elts, members, strict=True):
        pattern, context = bind_pattern(part, member, context)
        patterns.append(pattern)
    return tuple(patterns), context
