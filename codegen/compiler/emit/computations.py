"""What the ways of writing a computation have in common: its statements, and its values."""

from abc import ABC, abstractmethod
from dataclasses import replace

from ...kernels import terms
from .. import ir
from ..ir import Apply, Computation, Map, Node, Reduce, Statement
from ..types import VALUE
from .columns import branch
from .emitter import Emitter
from .values import Kind, Value

# Those that give the same bits whether an integer is signed or not.
_MODULAR = (
    *("add", "sub", "mul", "neg", "fma", "floor", "ceil", "trunc", "round"),
    *("bit_and", "bit_or", "bit_xor", "bit_not", "shift_left"),
    *("eq", "ne", "and", "or", "xor", "not", "select", "number"),
)


def domain(term: terms.Term) -> str:
    """Its `owi_domain`."""
    taken = terms.domain(term)
    if not taken & terms.Domain.INTEGRAL:
        return "OWI_FLOATS"
    name = "OWI_NUMBERS" if taken & terms.Domain.FLOATING else "OWI_INTEGERS"
    applied = (part for part in terms.subterms(term) if isinstance(part, terms.Apply))
    return f"{name} | OWI_MODULAR" if all(part.name in _MODULAR for part in applied) else name


def shape_of(emitter: Emitter, computation: Computation) -> Value:
    return emitter.borrowed(emitter.named(emitter.value(computation.loop.shape, "shape"), "shape"))


class Writer(ABC):
    """Each value is a C variable, which is declared where it is first needed."""

    kind: Kind

    @abstractmethod
    def write(self, emitter: Emitter, computation: Computation, shape: Value) -> None: ...

    @abstractmethod
    def leaf(self, emitter: Emitter, node: Apply) -> str: ...

    @abstractmethod
    def map(self, emitter: Emitter, node: Map) -> str: ...

    @abstractmethod
    def reduce(self, emitter: Emitter, node: Reduce) -> tuple[str, str]:
        """The result, and then the position of an extreme."""

    @abstractmethod
    def store(self, emitter: Emitter, target: Node, value: Value) -> None: ...

    def start_choice(self, name: str) -> str:
        return f"{Value(name, VALUE, kind=self.kind).c_type} {name};"

    def choose(self, name: str, code: str) -> str:
        return f"{name} = {code};"

    def inside(self, emitter: Emitter) -> Emitter:
        return replace(emitter.inner(), write_value=self._value)

    def statements(self, emitter: Emitter, body: tuple[Statement, ...]) -> None:
        for statement in body:
            match statement:
                case ir.Name(variable, node):
                    emitter.define(variable, node)
                case ir.Store(target, node):
                    self.store(emitter, target, emitter.value(node, "result"))
                case ir.When():
                    self._when(emitter, statement)

    def _when(self, emitter: Emitter, when: ir.When) -> None:
        branch(
            emitter,
            when.condition,
            lambda inner: self.statements(inner, when.then),
            (lambda inner: self.statements(inner, when.otherwise)) if when.otherwise else None,
        )

    def operand(self, emitter: Emitter, node: Node) -> str:
        return emitter.value(node, "x").code

    def _value(self, emitter: Emitter, node: Node, hint: str) -> Value:
        node = _undecided(emitter, node)
        if isinstance(node, ir.Ref):
            return emitter.value(node)
        if node not in emitter.known:
            hint = "x" if hint == "list" else hint
            value = Value(self.code(emitter, node, hint), node.type, kind=self.kind)
            emitter.known[node] = emitter.named(value, hint)
        return emitter.known[node]

    def code(self, emitter: Emitter, node: Node, hint: str) -> str:
        if isinstance(node, ir.Ref) or node in emitter.known:
            return emitter.value(node).code
        if isinstance(node, Map):
            return self.map(emitter, node)
        if isinstance(node, Reduce):
            result, position = self.reduce(emitter, node)
            if node.locates:
                found = Value(position, node.type, kind=self.kind)
                emitter.known[_position_of(node)] = emitter.named(found, "position")
            return result
        assert isinstance(node, Apply)
        if node.op == "position":
            if node.args[0] not in emitter.known:
                emitter.block.add(f"(void){emitter.value(node.args[0], 'extreme').code};")
            return emitter.known[_position_of(node.args[0])].code
        return self._choice(emitter, node, hint) if node.op == "if" else self.leaf(emitter, node)

    def _choice(self, emitter: Emitter, node: Apply, hint: str) -> str:
        name = emitter.block.name(hint)
        emitter.block.add(self.start_choice(name))

        def assign(side: Emitter, arm: Node) -> None:
            arm = _undecided(side, arm)
            if not ir.is_op(arm, "if"):
                side.block.add(self.choose(name, self.code(side, arm, hint)))
                return
            condition, then, otherwise = arm.args
            branch(
                side,
                condition,
                lambda inner: assign(_knowing(inner, condition, True), then),
                lambda inner: assign(_knowing(inner, condition, False), otherwise),
            )

        assign(emitter, node)
        return name


def _knowing(emitter: Emitter, condition: Node, outcome: bool) -> Emitter:
    known = () if ir.varies(condition) else [(condition, outcome)]
    return replace(emitter, decided=emitter.decided.union(known))


def _undecided(emitter: Emitter, node: Node) -> Node:
    """Without the choices at its top whose outcomes are known."""
    for outcome, arm in zip((True, False), node.args[1:], strict=False):
        if ir.is_op(node, "if") and (node.args[0], outcome) in emitter.decided:
            return _undecided(emitter, arm)
    return node


def _position_of(extreme: Node) -> Node:
    return ir.apply("position", extreme.type, extreme)
