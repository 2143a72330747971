"""The typed form of an op: expression trees, and the statements that hold them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .types import Type


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    type: Type
    in_scope: bool = False
    """It is a member of the op's scope: an argument, a `let` or a `for_each` name."""


Pattern = Variable | tuple["Pattern", ...]


@dataclass(frozen=True)
class Node:
    type: Type
    args: tuple[Node, ...]
    written: ast.AST | None = field(default=None, compare=False, kw_only=True)
    """What the author wrote for it."""

    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size for arg in self.args)

    @cached_property
    def depth(self) -> int:
        return 1 + max((arg.depth for arg in self.args), default=0)

    @cached_property
    def variables(self) -> frozenset[Variable]:
        """Every variable that it refers to, also through the functions that it calls."""
        return frozenset().union(*(arg.variables for arg in self.args))


@dataclass(frozen=True)
class Const(Node):
    value: bool | int | float | str | tuple[str, ...] | None
    """A dtype or memory format is its name."""


@dataclass(frozen=True)
class Ref(Node):
    variable: Variable

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset([self.variable])


@dataclass(frozen=True)
class Apply(Node):
    """A built-in operation."""

    op: str


@dataclass(frozen=True, eq=False)
class Function:
    """A `define` or `let` function, typed for one combination of argument types."""

    name: str
    parameters: tuple[Variable, ...]
    body: Node
    shared: bool
    """It is a `define`, which sees nothing of an op."""


@dataclass(frozen=True)
class Call(Node):
    function: Function

    @cached_property
    def depth(self) -> int:
        return 1 + max(node.depth for node in (*self.args, self.function.body))

    @cached_property
    def variables(self) -> frozenset[Variable]:
        members = (variable for variable in self.function.body.variables if variable.in_scope)
        return frozenset(members).union(*(arg.variables for arg in self.args))


@dataclass(frozen=True)
class Generator(Node):
    """`body for pattern in source if condition`, where `args` are (source, condition, body)."""

    pattern: Pattern
    nested: bool
    """The body is a stream, whose items are this one's."""


@dataclass(frozen=True)
class Table(Node):
    """`body` listed for each value of `variable` = `key`, where `args` are (key, body)."""

    variable: Variable


def apply(op: str, type_: Type, *args: Node) -> Apply:
    return Apply(type_, args, op)


def ref(variable: Variable) -> Ref:
    return Ref(variable.type, (), variable)


def is_op(node: Node, *ops: str) -> bool:
    return isinstance(node, Apply) and node.op in ops


def is_const(node: Node, value: bool | int | None) -> bool:
    return isinstance(node, Const) and node.value == value


def present_if(condition: Node, outcome: bool) -> frozenset[Node]:
    """The optional values that are not None when `condition` has `outcome`."""
    if is_op(condition, "not"):
        return present_if(condition.args[0], not outcome)
    if is_op(condition, "and" if outcome else "or"):
        return frozenset().union(*(present_if(arg, outcome) for arg in condition.args))
    return frozenset(condition.args if is_op(condition, "is_none") and not outcome else ())


def pattern_variables(pattern: Pattern) -> Iterator[Variable]:
    if isinstance(pattern, Variable):
        yield pattern
    else:
        for part in pattern:
            yield from pattern_variables(part)


def descendants(*nodes: Node) -> Iterator[Node]:
    """The nodes, all that they hold, and once each the bodies of the functions that they call."""
    waiting = list(reversed(nodes))
    entered: set[Function] = set()
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(node.args))
        if isinstance(node, Call) and node.function not in entered:
            entered.add(node.function)
            waiting.append(node.function.body)


# ---- Statements


@dataclass(frozen=True)
class Assign:
    """Sets a member of the scope."""

    variable: Variable
    value: Node


@dataclass(frozen=True)
class Evaluate:
    """Runs a built-in that may fail the call."""

    check: Node


@dataclass(frozen=True)
class Refuse:
    message: tuple[str | Node, ...]


@dataclass(frozen=True)
class Yield:
    dtype: Node
    shape: Node
    dim_order: Node
    name: str | None = None
    """Of the output, if the op has several."""


@dataclass(frozen=True)
class When:
    condition: Node
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class For:
    pattern: Pattern
    source: Node
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Loop:
    """`pattern` runs over the coordinates of `shape`."""

    pattern: Pattern
    shape: Node


@dataclass(frozen=True)
class Sweep:
    """One store, and the loops over coordinates around it, outermost first."""

    loops: tuple[Loop, ...]
    guards: tuple[Node, ...]
    """The store happens where all of these hold."""
    target: Node
    value: Node
    accumulate: bool
    whole: bool
    """It is `t[i] = ...`, which writes each element of `t` once."""
    indexed: bool = False
    """Its moves may have lookups, or add."""
    chosen: bool = False
    """Its value is a conditional that the engine can choose by."""

    @property
    def output(self) -> Node:
        """The tensor that it writes, before any reshape."""
        tensor = self.target.args[0]
        return tensor.args[0] if is_op(tensor, "reshape") else tensor


Statement = Assign | Evaluate | Refuse | Yield | When | For | Sweep


def statements_in(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, When):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, For):
            yield from statements_in(statement.body)


def expressions_in(statements: tuple[Statement, ...]) -> Iterator[Node]:
    for statement in statements_in(statements):
        match statement:
            case (
                Assign(value=node) | Evaluate(check=node) | When(condition=node) | For(source=node)
            ):
                yield node
            case Refuse(message=parts):
                yield from (part for part in parts if isinstance(part, Node))
            case Yield():
                yield from (statement.dtype, statement.shape, statement.dim_order)
            case Sweep():
                yield from (loop.shape for loop in statement.loops)
                yield from (*statement.guards, statement.target, statement.value)
