"""The typed form of an op: expression trees, and the statements that hold them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..kernels import terms
from .types import INTS, Sort, Type


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    type: Type
    in_scope: bool = False
    """It is a member of the op's scope: an argument, a `let` or a `for_each` name."""
    definition: Node | None = None
    """What a statement of `compute` gives it."""

    @cached_property
    def varies_along_row(self) -> bool:
        return self.definition is None or varies_along_row(self.definition)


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
    value: bool | int | float | str | tuple[str, ...] | tuple[int, ...] | None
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
    """`body` listed for each value of `names` = `keys`, where `args` are (*keys, body)."""

    names: tuple[Variable, ...]
    in_move: bool = False
    """It serves a plain store, and no choice or computation."""


@dataclass(frozen=True)
class Clause:
    """`for pattern in source if condition`."""

    pattern: Pattern
    source: Node
    condition: Node


# ---- Values, which `compute` has. Those that are no class of their own are `Apply`s: value_at,
# value_of, value_of_index, cast, position and if, and in a plan select.


@dataclass(frozen=True)
class Operation(Node):
    """One of `terms.OPERATIONS`, before it is fused into a map."""

    name: str


@dataclass(frozen=True)
class Map(Node):
    """A term. Its `args` are its inputs, values and then Scalars, and any dtype to cast it to."""

    term: terms.Term
    computes: frozenset[str]
    """The dtypes that it needs kernels for."""
    widens: bool
    """The dtype that it is cast to counts towards the working dtype."""

    @property
    def dtype(self) -> Node | None:
        return self.args[-1] if self.args and self.args[-1].type.sort is Sort.DTYPE else None

    def inputs(self, sort: Sort) -> list[Node]:
        return [arg for arg in self.args if arg.type.sort is sort]


@dataclass(frozen=True)
class Reduce(Node):
    """Its `args` are the body, `at` or True, and `over` or each clause's source and condition."""

    name: str
    patterns: tuple[Pattern, ...]
    locates: bool = False
    wide: bool = False
    """A sum, mean or product is given in float64."""

    @property
    def body(self) -> Node:
        return self.args[0]

    @property
    def at(self) -> Node | None:
        return self.args[1] if self.args[1].type.sort is Sort.INT else None

    @property
    def over(self) -> Node | None:
        return None if self.patterns else self.args[2]

    @property
    def clauses(self) -> list[Clause]:
        return list(map(Clause, self.patterns, self.args[2::2], self.args[3::2]))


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


def _depends_on_loop(node: Node, bound: frozenset[Variable], *, within_row: bool) -> bool:
    if isinstance(node, Ref):
        if node.variable.definition is not None:
            return not within_row or node.variable.varies_along_row
        return not node.variable.in_scope and not node.type.is_tensor and node.variable not in bound
    args: Iterable[Node] = node.args
    if isinstance(node, Call):
        pairs = zip(args, node.function.parameters, strict=True)
        args = (arg for arg, parameter in pairs if parameter in node.function.body.variables)
    elif isinstance(node, Generator):
        bound = bound.union(pattern_variables(node.pattern))
    elif isinstance(node, Reduce):
        if within_row and node.over is not None:
            return False
        bound = bound.union(pattern_variables(node.patterns))
    return any(_depends_on_loop(arg, bound, within_row=within_row) for arg in args)


def varies(node: Node) -> bool:
    """Whether it depends on the variables of a loop around it."""
    return _depends_on_loop(node, frozenset(), within_row=False)


def varies_along_row(node: Node) -> bool:
    """Whether it does so other than through a reduction that has `over=`."""
    return _depends_on_loop(node, frozenset(), within_row=True)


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
    same_shape: Node | None = None
    """Another expression for it."""

    def covers(self, tensor: Node) -> bool:
        """Whether it is known to run over just the coordinates of `tensor`."""
        return apply("shape", INTS, tensor) in (self.shape, self.same_shape)


@dataclass(frozen=True)
class StoreLoop:
    """One store, and the loops over coordinates around it, outermost first."""

    loops: tuple[Loop, ...]
    guards: tuple[Node, ...]
    """The store happens where all of these hold."""
    target: Node
    value: Node
    accumulate: bool
    whole: bool
    """It is `t[i] = ...`, which writes each element of `t` once."""
    wide: bool = False
    """It accumulates halves in float32."""
    indexed: bool = False
    """Its moves may have lookups, or add."""
    chosen: bool = False
    """Its value is a conditional that the engine can choose by."""
    slopes: tuple[Node, ...] = ()
    """Points that first differ in a dimension whose slope is not 0 write different elements."""
    boxed: bool = True
    """It can go by boxes."""
    in_batches: StoreLoop | None = None
    """Itself as written, if it may have to go by batches of points."""

    @property
    def output(self) -> Node:
        """The tensor that it writes, before any reshape."""
        tensor = self.target.args[0]
        return tensor.args[0] if is_op(tensor, "reshape") else tensor


@dataclass(frozen=True)
class Name:
    """`name = value` in `compute`."""

    variable: Variable
    value: Node


@dataclass(frozen=True)
class Store:
    target: Node
    value: Node


@dataclass(frozen=True)
class Computation:
    """Names, stores and conditions, for each coordinate of a loop, in any order."""

    loop: Loop
    body: tuple[Statement, ...]
    indexed: bool = False
    """It has lookups."""
    boxed: bool = True
    in_batches: Computation | None = None
    """These two are as for a store loop."""

    @property
    def stores(self) -> list[Store]:
        return [each for each in statements_in(self.body) if isinstance(each, Store)]

    @property
    def reductions(self) -> list[Reduce]:
        nodes = descendants(*expressions_in(self.body))
        return list(dict.fromkeys(node for node in nodes if isinstance(node, Reduce)))


Statement = Assign | Evaluate | Refuse | Yield | When | For | StoreLoop | Computation | Name | Store


def statements_in(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, When):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, For | Computation):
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
            case StoreLoop():
                yield from (loop.shape for loop in statement.loops)
                yield from (*statement.guards, statement.target, statement.value)
            case Computation():
                yield statement.loop.shape
            case Name():
                yield statement.value
            case Store():
                yield from (statement.target, statement.value)
