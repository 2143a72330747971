"""The nodes of PyTorch's FX graphs as calls of opweave's ops, which are found by their schemas."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols
from torch.fx.node import map_arg

from ._native import Error, Trace, call_within, list_ops, schema
from ._source import Layout

_aten = torch.ops.aten

# What only describes the result, whose dtype and order the node tells.
_RESULT_OPTIONS = {"dtype", "layout", "device", "pin_memory", "memory_format"}

_SYNONYMS = {
    "aten::_unsafe_view": "aten::view_copy",
    "aten::_unsafe_index": "aten::index",
    "aten::__lshift__": "aten::bitwise_left_shift",
    "aten::__rshift__": "aten::bitwise_right_shift",
}

_SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)


def _check(condition: bool, message: str) -> None:
    if not condition:
        raise Error(f"graph: {message}")


# These are evaluated while tracing.
_ON_SHAPES: dict[Any, Callable[..., Any]] = {
    _aten.sym_size.int: lambda value, dim: value.shape[dim],
    _aten.sym_numel.default: lambda value: torch.Size(value.shape).numel(),
    _aten._assert_scalar.default: _check,
    _aten._assert_tensor_metadata.default: lambda *args, **kwargs: None,
}


@dataclass(frozen=True)
class _Match:
    name: str
    parameters: frozenset[str]


def _inputs(parsed: Any) -> dict[str, str]:
    return {
        argument.name: str(argument.type)
        for argument in parsed.arguments
        if not (argument.alias_info and argument.alias_info.is_write)
    }


@cache
def _by_base(names: tuple[str, ...]) -> dict[str, list[str]]:
    bases: dict[str, list[str]] = {}
    for name in names:
        bases.setdefault(name.partition(".")[0], []).append(name)
    return bases


@cache
def _match_among(target: Any, schemas: tuple[str, ...]) -> _Match | None:
    wanted = _inputs(target._schema)
    for text in schemas:
        parsed = torch._C.parse_schema(text)
        own = _inputs(parsed)
        if own == {k: kind for k, kind in wanted.items() if k in own or k not in _RESULT_OPTIONS}:
            return _Match(f"{parsed.name}.{parsed.overload_name}".rstrip("."), frozenset(own))
    return None


class Translator:
    """Knows the ops that are loaded when it is made."""

    def __init__(self) -> None:
        self._bases = _by_base(tuple(list_ops()))

    def has(self, name: str) -> bool:
        return name in self._bases.get(name.partition(".")[0], [])

    def match(self, target: Any) -> _Match | None:
        """The op that has the arguments of an overload, and its name or that of its copy."""
        if not isinstance(target, torch._ops.OpOverload) or target._schema.is_mutable:
            return None
        base = _SYNONYMS.get(target._schema.name, target._schema.name)
        names = [*self._bases.get(base, []), *self._bases.get(f"{base}_copy", [])]
        return _match_among(target, tuple(map(schema, names)))

    def decompositions(self, table: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
        """Those of the ops that opweave lacks."""
        return {op: rule for op, rule in table if not self.match(op) and op not in _ON_SHAPES}

    def knows(self, node: Node) -> bool:
        if node.op != "call_function":
            return node.op in ("placeholder", "output")
        if has_free_unbacked_symbols(node.meta.get("val")):
            return False
        return _is_python(node) or node.target in _ON_SHAPES or bool(self.match(node.target))

    def call(self, trace: Trace, node: Node, values: Callable[[Node], Any]) -> Any:
        """Adds a node that it knows to a trace, given the `values` of those before it."""
        args, kwargs = map_arg(node.args, values), map_arg(node.kwargs, values)
        match = self.match(node.target)
        if match is None:
            return _ON_SHAPES.get(node.target, node.target)(*args, **kwargs)
        given = bind_arguments(node.target._schema.arguments, args, kwargs)
        given = {name: value for name, value in given.items() if name in match.parameters}
        if "storage_offset" in given:
            given["self"] = _as_in_memory(trace, node.args[0], given["self"])
        results = node.meta["val"]
        listed = isinstance(results, list | tuple)
        dtypes = [result.dtype for result in results] if listed else results.dtype
        given.setdefault("out_dtype", dtypes)  # An op may have a parameter of that name.
        return call_within(match.name, trace, **given)

    def run(self, trace: Trace, graph: Any, inputs: Sequence[Any]) -> list[Any]:
        """Adds all of an FX graph, and returns its outputs."""
        values = dict(zip(graph.find_nodes(op="placeholder"), inputs, strict=True))
        for node in graph.nodes:
            if node.op == "call_function":
                values[node] = self.call(trace, node, values.__getitem__)
        return [values[node] if isinstance(node, Node) else node for node in outputs_of(graph)]


def _is_python(node: Node) -> bool:
    """Whether it takes an item of a list, or computes with sizes."""
    on_sizes = isinstance(node.meta.get("val"), _SYMBOLS)
    is_op = isinstance(node.target, torch._ops.OperatorBase)
    return node.target is operator.getitem or (on_sizes and not is_op)


def bind_arguments(
    parameters: Sequence[Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> dict[str, Any]:
    defaults = {p.name: p.default_value for p in parameters if p.has_default_value()}
    defaults.pop("memory_format", None)  # Its default is a bare number.
    return defaults | dict(zip((p.name for p in parameters), args, strict=False)) | kwargs


def _as_in_memory(trace: Trace, node: Node, value: Any) -> Any:
    """For an op that addresses the memory of its input, which here is not PyTorch's."""
    example = node.meta["val"]
    if not example.is_contiguous() or example.storage_offset() != 0:
        raise Error("graph: as_strided is taken only of a contiguous tensor that is no slice")
    return call_within("aten::clone.out", trace, value, memory_format="contiguous_format")


def outputs_of(graph: Any) -> list[Any]:
    results = graph.output_node().args[0]
    return list(results) if isinstance(results, list | tuple) else [results]


def hint(number: Any) -> Any:
    """The value that a symbol had in the example, without tying the graph to it."""
    return number.node.hint if isinstance(number, _SYMBOLS) else number


def example_of(value: Any) -> Any:
    """An input for a trace, from a node's fake value."""
    if isinstance(value, torch.Tensor):
        return Layout(value.dtype, [*map(hint, value.shape)], [*map(hint, value.stride())])
    return hint(value)


def dim_order_of(tensor: Any) -> list[int]:
    """Row-major, unless the tensor is dense in another order."""
    layout = example_of(tensor)
    dims = list(range(len(layout.shape)))
    order = sorted(dims, key=lambda d: (-layout.strides[d], -layout.shape[d]))
    return order if is_packed(layout, order) and not is_packed(layout, dims) else dims


def is_packed(layout: Layout, order: Sequence[int]) -> bool:
    stride = 1
    for d in reversed(order):
        if layout.shape[d] > 1 and layout.strides[d] != stride:
            return 0 in layout.shape
        stride *= layout.shape[d]
    return True
