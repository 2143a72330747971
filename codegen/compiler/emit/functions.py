"""The C functions that `define` and `let` functions become, one for each way of calling them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..ir import Function, Node, Variable, is_op
from ..types import Sort
from . import columns, expressions, lists, text
from .block import Block, Either, function_text
from .emitter import Emitter
from .values import Kind, Value, declaration

_IMPLICIT = {"call": "owi_call *call", "op": "const owi_scope *op"}


@dataclass(frozen=True)
class Instance:
    name: str
    text: str
    implicit: tuple[str, ...]
    """Which of `call` and `op` it takes."""
    result: Value
    uses: frozenset[str]
    """The names in its body."""


@dataclass
class FunctionFile:
    """The functions in one C file, each after those that it calls."""

    instances: dict[str, Instance] = field(default_factory=dict)
    by_code: dict[tuple[str, ...], Instance] = field(default_factory=dict)
    by_use: dict[tuple[Function, tuple[Kind, ...]], Instance] = field(default_factory=dict)

    def reachable(self, code: str) -> set[str]:
        """The functions that `code` calls, directly or not."""
        names = text.names_in(code)
        for instance in reversed(self.instances.values()):
            if instance.name in names:
                names |= instance.uses
        return names & self.instances.keys()


class SharedFunctions(FunctionFile):
    """The functions of `define`, which are written once for all the ops of a library."""

    def __init__(self, prefix: str, names: Iterable[str]) -> None:
        super().__init__()
        self.prefix = prefix
        self.names = frozenset(text.function_identifier(name, prefix) for name in names)


class Functions:
    """What the code of one op can refer to, besides local variables."""

    def __init__(self, shared: SharedFunctions, own_names: Iterable[str]) -> None:
        self.shared = shared
        self.own = FunctionFile()
        self.members: dict[Variable, Value] = {}
        """The members of the op's scope."""
        own = {text.function_identifier(name, shared.prefix) for name in own_names}
        self._all_names = Either(shared.names, own)

    def emitter(self, *, shared: bool = False) -> Emitter:
        """For a new function, whose variables hide no function."""
        return Emitter(Block(self.shared.names if shared else self._all_names), self)

    def write(self, emitter: Emitter, node: Node, hint: str) -> Value:
        if is_op(node, "pin"):
            return columns.write_pin(emitter, node)
        if columns.has_columns(emitter, node):
            return columns.write(emitter, node, hint)
        return expressions.write(emitter, node, hint)

    def call(self, function: Function, args: list[Value], *into: str) -> Value:
        file = self.shared if function.shared else self.own
        key = (function, tuple(arg.kind for arg in args))
        if key not in file.by_use:
            file.by_use[key] = self._instantiate(file, *key)
        instance = file.by_use[key]
        listed = [*instance.implicit, *(arg.code for arg in args), *into]
        code = f"{instance.name}({', '.join(listed)})"
        borrows = instance.result.type.sort is Sort.INTS and not instance.result.stored
        return replace(instance.result, code=code, local=borrows and any(arg.local for arg in args))

    def _instantiate(
        self, file: FunctionFile, function: Function, kinds: tuple[Kind, ...]
    ) -> Instance:
        emitter = self.emitter(shared=function.shared)
        for parameter, kind in zip(function.parameters, kinds, strict=True):
            emitter.variables[parameter] = Value(
                emitter.block.name(parameter.name), parameter.type, kind=kind
            )
        parameters = [emitter.variables[parameter] for parameter in function.parameters]
        appends = lists.is_built(function.body)
        if appends:
            address = emitter.block.name("result")
            kind = lists.fill(emitter, address, function.body)
            result = Value(address, function.body.type, kind=kind, stored=True)
        else:
            result = lists.outliving(emitter, emitter.value(function.body, "result"), "result")
            emitter.block.add(f"return {result.code};")
        body = emitter.block.statements()
        uses = frozenset().union(*(text.names_in(code) for _, code in body))
        passed = [*parameters, result] if appends else parameters
        body[:0] = [(0, f"(void){value.code};") for value in passed if value.code not in uses]

        implicit = tuple(name for name in _IMPLICIT if name in uses)
        listed = [
            *(_IMPLICIT[name] for name in implicit),
            *(declaration(p.c_type, p.code) for p in parameters),
            *([f"{result.c_type} *{result.code}"] if appends else []),
        ]
        code = (function.name, result.c_type, *listed, *(line for _, line in body))
        if code not in file.by_code:
            name = self._new_name(file, function, max(kinds, default=Kind.PLAIN))
            declared = declaration("void" if appends else result.c_type, name)
            head = f"static inline {declared}({', '.join(listed) or 'void'})"
            returned = Value("", result.type, kind=result.kind, stored=result.stored)
            instance = Instance(name, function_text(head, body), implicit, returned, uses)
            file.by_code[code] = file.instances[name] = instance
        return replace(
            file.by_code[code], result=replace(file.by_code[code].result, type=result.type)
        )

    def _new_name(self, file: FunctionFile, function: Function, kind: Kind) -> str:
        stem = text.function_identifier(function.name, self.shared.prefix)
        if not function.shared and stem in self.shared.names:
            stem += "_own"
        if kind:
            stem += f"_{kind.name.lower()}s"
        name, version = stem, 1
        while name in file.instances:
            version += 1
            name = f"{stem}_v{version}"
        return name
