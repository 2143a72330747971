"""Writes a graph as the blob of an ExecuTorch delegate. See docs/executorch-backend.md."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
import torch

from .codegen.dtypes import DTYPES

_MAGIC = b"opweave\n"
_VERSION = 1
_MEMORY_FORMATS = [
    torch.contiguous_format,
    torch.preserve_format,
    torch.channels_last,
    torch.channels_last_3d,
]


class _Kind(IntEnum):
    """ow_kind."""

    NONE, BOOL, INT, FLOAT, SCALAR, MEMORY_FORMAT, INTS, FLOATS = range(8)
    TENSOR, TENSORS, OUTPUT, OUTPUTS, STRING, DTYPE = range(8, 14)


@dataclass(eq=False)
class Tensor:
    dtype: torch.dtype
    shape: Sequence[int] = ()
    dim_order: Sequence[int] = ()
    contents: bytes = b""


@dataclass(eq=False)
class Number:
    """An int that is an argument of the delegate."""

    position: int
    example: int


@dataclass
class StoredGraph:
    label: str = ""
    has_examples: bool = True
    """No argument's size or value depends on data, so those that are stored are not guesses."""
    numbers: list[Number] = field(default_factory=list)
    arguments: list[Tensor] = field(default_factory=list)
    states: list[Tensor] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)
    others: list[Tensor] = field(default_factory=list)
    nodes: list[tuple[Any, list[Any]]] = field(default_factory=list)
    """Each op's parsed schema, and a value for each of its parameters."""


def encode(graph: StoredGraph) -> bytes:
    body = _Writer(graph).body
    words = np.frombuffer(body, "<u8")
    checksum = int((words * np.arange(1, 2 * len(words), 2, dtype=np.uint64)).sum())
    return _MAGIC + struct.pack("<qQq", _VERSION, checksum, len(words)) + body


class _Writer:
    def __init__(self, graph: StoredGraph) -> None:
        values = [*graph.arguments, *graph.states, *graph.outputs, *graph.others]
        self._ids: dict[object, int] = {None: 0}
        for items in (values, graph.numbers):
            self._ids.update((item, k) for k, item in enumerate(items, 1))
        self.body = bytearray()

        self._text(graph.label)
        self._ints(graph.has_examples, len(graph.numbers))
        for number in graph.numbers:
            self._ints(number.position, number.example)
        inputs = len(graph.arguments) + len(graph.states)
        self._ints(len(values), inputs, len(graph.arguments), len(graph.outputs))
        for value in values:
            self._ints(_dtype_number(value.dtype), len(value.shape))
            for size, dim in zip(value.shape, value.dim_order, strict=True):
                self._ints(size, dim)
            self._bytes(value.contents)
        self._ints(len(graph.nodes))
        for schema, arguments in graph.nodes:
            self._text(f"{schema.name}.{schema.overload_name}".rstrip("."))
            self._ints(len(arguments))
            for parameter, argument in zip(schema.arguments, arguments, strict=True):
                self._argument(parameter, argument)

    def _ints(self, *numbers: int) -> None:
        self.body += struct.pack(f"<{len(numbers)}q", *numbers)

    def _floats(self, *numbers: float) -> None:
        self.body += struct.pack(f"<{len(numbers)}d", *numbers)

    def _bytes(self, data: bytes) -> None:
        self._ints(len(data))
        self.body += data + bytes(-len(data) % 8)

    def _text(self, text: str) -> None:
        self._bytes(text.encode() + b"\0")

    def _int(self, number: int | Number) -> None:
        self._ints(*((self._ids[number], 0) if isinstance(number, Number) else (0, number)))

    def _argument(self, parameter: Any, value: Any) -> None:
        kind = str(parameter.real_type).replace("Optional[", "").rstrip("]")
        is_written = parameter.alias_info is not None and parameter.alias_info.is_write
        if kind.startswith("List") and not isinstance(value, list | tuple | None):
            value = [value] * parameter.N
        match kind:
            case _ if value is None:
                self._ints(_Kind.NONE)
            case "Tensor":
                self._ints(_Kind.OUTPUT if is_written else _Kind.TENSOR, self._ids[value])
            case "List[Tensor":
                ids = [self._ids[item] for item in value]
                self._ints(_Kind.OUTPUTS if is_written else _Kind.TENSORS, len(ids), *ids)
            case "bool":
                self._ints(_Kind.BOOL, value)
            case "int" | "SymInt":
                self._ints(_Kind.INT)
                self._int(value)
            case "float":
                self._ints(_Kind.FLOAT)
                self._floats(value)
            case "number":
                dtype = {bool: torch.bool, float: torch.float64}.get(type(value), torch.int64)
                self._ints(_Kind.SCALAR, _dtype_number(dtype))
                self._int(0 if isinstance(value, float) else value)
                self._floats(0 if isinstance(value, Number) else value)
            case "List[int" | "List[SymInt":
                self._ints(_Kind.INTS, len(value))
                for item in value:
                    self._int(item)
            case "List[float":
                self._ints(_Kind.FLOATS, len(value))
                self._floats(*value)
            case "str":
                self._ints(_Kind.STRING)
                self._text(value)
            case "ScalarType":
                self._ints(_Kind.DTYPE, _dtype_number(value))
            case _:
                self._ints(_Kind.MEMORY_FORMAT, _MEMORY_FORMATS.index(value))


def _dtype_number(dtype: torch.dtype) -> int:
    return DTYPES[str(dtype).removeprefix("torch.")].number
