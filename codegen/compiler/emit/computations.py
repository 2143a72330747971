"""What the two ways of writing a computation have in common: its statements, and its values."""

from abc import ABC, abstractmethod
from dataclasses import replace

from ...kernels import terms
from .. import ir
from ..ir import Apply, Computation, Map, Node, Reduce, Statement
from ..types import Sort
from . import conditionals
from .emitter import Emitter
from .statements import branch
from .values import Value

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


class Writer(ABC):
    """Each value is a C variable, which is declared where it is first needed."""

    is_plan: bool

    @abstractmethod
    def write(self, emitter: Emitter, computation: Computation) -> None: ...

    @abstractmethod
    def leaf(self, emitter: Emitter, node: Apply) -> str: ...

    @abstractmethod
    def map(self, emitter: Emitter, node: Map) -> str: ...

    @abstractmethod
    def reduce(self, emitter: Emitter, node: Reduce) -> tuple[str, str]:
        """The result, and then the position of an extreme."""

    @abstractmethod
    def store(self, emitter: Emitter, target: Node, value: Value) -> None: ...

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
        def declared(code: str, name: str = "x" if hint == "list" else hint) -> Value:
            return emitter.named(Value(code, node.type, form=self.is_plan), name)

        if node in emitter.known:
            return emitter.known[node]
        if isinstance(node, Map):
            value = declared(self.map(emitter, node))
        elif isinstance(node, Reduce):
            result, position = self.reduce(emitter, node)
            value = declared(result)
            if node.locates:
                emitter.known[ir.apply("position", node.type, node)] = declared(
                    position, "position"
                )
        elif ir.is_op(node, "position"):
            if node.args[0] not in emitter.known:
                emitter.block.add(f"(void){emitter.value(node.args[0], 'extreme').code};")
            value = emitter.known[ir.apply("position", node.args[0].type, node.args[0])]
        else:
            assert isinstance(node, Apply) and node.type.sort is Sort.VALUE
            is_choice = node.op == "if"
            write = conditionals.WRITERS["if"]
            value = declared(
                write(emitter, node, hint).code if is_choice else self.leaf(emitter, node)
            )
        emitter.known[node] = value
        return value
