"""Turns a part of an ExecuTorch program into the graph that a delegate stores."""

import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from executorch.exir.backend.backend_details import BackendDetails, PreprocessResult
from executorch.exir.dialects.edge._ops import EdgeOpOverload
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves, tree_map

from ._aten import Translator, bind_arguments, dim_order_of, example_of, hint, outputs_of
from ._blob import Number, StoredGraph, Tensor, encode
from ._native import Error, result_layouts, schema

_LABELLED_OPS = 6
_PLAIN = (int, float, str, torch.SymInt, torch.dtype, torch.memory_format)


class OpweaveBackend(BackendDetails):  # type: ignore[misc]
    """ExecuTorch finds a backend by the name of its class."""

    @staticmethod
    def preprocess(edge_program: Any, compile_specs: list[Any]) -> Any:
        return PreprocessResult(encode(_Lowering(edge_program).graph))


def _overload(node: Node) -> Any:
    """An op of the edge dialect wraps PyTorch's."""
    return node.target._op if isinstance(node.target, EdgeOpOverload) else node.target


def _call_of(translator: Translator, node: Node) -> tuple[str, dict[str, Any]] | None:
    """The name of opweave's op, and its inputs by name."""
    match = translator.match(_overload(node))
    if match is None:
        return None
    given = bind_arguments(_overload(node)._schema.arguments, node.args, node.kwargs)
    return match.name, {name: value for name, value in given.items() if name in match.parameters}


def _guess(number: Any) -> int:
    """The example of a symbol, or some value that it can have if it depends on data."""
    if hint(number) is not None:
        return int(hint(number))
    return int(max(number.node.shape_env.bound_sympy(number.node.expr).lower, 0))


def _stand_in(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return torch.ones((), dtype=value.dtype).expand([*map(_guess, value.shape)])
    return _guess(value) if isinstance(value, torch.SymInt) else value


def can_delegate(translator: Translator, node: Node) -> bool:
    call = _call_of(translator, node) if node.op == "call_function" else None
    if call is None or node.meta.get("unbacked_bindings") or "storage_offset" in call[1]:
        return False  # Its shape depends on data, or it depends on ExecuTorch's memory.
    name, given = call
    values = map_arg(given, lambda source: source.meta.get("val", source))
    for parameter in torch._C.parse_schema(schema(name)).arguments:
        kinds = torch.Tensor if "Tensor" in str(parameter.type) else _PLAIN
        if not all(
            x is None or isinstance(x, kinds) for x in tree_leaves(values.get(parameter.name))
        ):
            return False
    results = node.meta["val"]
    dtypes = [x.dtype for x in results] if isinstance(results, list | tuple) else results.dtype
    try:
        layouts = result_layouts(name, **{"out_dtype": dtypes} | tree_map(_stand_in, dict(values)))
    except Error:
        return False
    return len(layouts) == len(tree_leaves(results))


def _layout_of(example: torch.Tensor) -> Tensor:
    shape = [*map(_guess, example.shape)]
    is_known = None not in [*example_of(example).shape, *example_of(example).strides]
    return Tensor(example.dtype, shape, dim_order_of(example) if is_known else range(len(shape)))


def _holding(data: torch.Tensor) -> Tensor:
    flat = data.detach().contiguous().view(-1).view(torch.uint8)
    return Tensor(data.dtype, data.shape, range(data.dim()), flat.numpy().tobytes())


class _Lowering:
    def __init__(self, program: Any) -> None:
        self.graph = StoredGraph()
        self._translator = Translator()
        self._values: dict[Node, Any] = {}
        self._states: dict[str, Node] = {}
        """The placeholder of each buffer that the delegate keeps."""
        self._take_inputs(program)
        specs = program.graph_signature.output_specs
        results = list(zip(outputs_of(program.graph), specs, strict=True))
        self._updates = {
            self._states[spec.target]: node
            for node, spec in results
            if spec.kind == OutputKind.BUFFER_MUTATION
        }
        for node in program.graph.nodes:
            if node.op == "call_function":
                self._values[node] = self._add(node)
        for node, spec in results:
            if spec.kind != OutputKind.BUFFER_MUTATION:
                self._add_output(node)
        self._update_states()

        counts = Counter(op.name.partition("::")[2] for op, _ in self.graph.nodes)
        named = [name for name, _ in counts.most_common(_LABELLED_OPS)]
        self.graph.label = f"opweave: {', '.join(named)}{', ...' * (len(counts) > len(named))}"

    def _take_inputs(self, program: Any) -> None:
        graph, signature = self.graph, program.graph_signature
        weights = {**program.state_dict, **program.constants}
        placeholders = program.graph.find_nodes(op="placeholder")
        for node, spec in zip(placeholders, signature.input_specs, strict=True):
            example = node.meta["val"]
            value: Tensor | Number
            if spec.kind != InputKind.USER_INPUT:
                value = _holding(weights[spec.target])
                if spec.target not in signature.buffers_to_mutate.values():
                    graph.others.append(value)
                else:
                    value.contents = value.contents if any(value.contents) else b""
                    graph.states.append(value)
                    self._states[spec.target] = node
            elif isinstance(example, torch.Tensor):
                graph.arguments.append(value := _layout_of(example))
            else:
                value = Number(len(graph.arguments) + len(graph.numbers), _guess(example))
                graph.numbers.append(value)
            graph.has_examples &= not has_free_unbacked_symbols(example)
            self._values[node] = value

    def _call(self, name: str, given: dict[str, Any], results: Sequence[Tensor] = ()) -> None:
        parsed = torch._C.parse_schema(schema(name))
        left = list(results)
        arguments: list[Any] = []
        for parameter in parsed.arguments:
            is_written = parameter.alias_info is not None and parameter.alias_info.is_write
            if not is_written or parameter.name in given:
                arguments.append(given.get(parameter.name, parameter.default_value))
            else:
                arguments.append(results if "List" in str(parameter.type) else left.pop(0))
        self.graph.nodes.append((parsed, arguments))

    def _add(self, node: Node) -> Any:
        if node.target is operator.getitem:
            source, position = map_arg(node.args, self._values.__getitem__)
            return source[position]
        call = _call_of(self._translator, node)
        if call is None:
            raise Error(f"the delegate has no op for {node.target}")
        name, nodes = call
        given = dict(map_arg(nodes, self._values.__getitem__))

        # A buffer that nothing else reads as it was is changed where it lies.
        changed = nodes.get("self")
        in_place = name.partition(".")[0] + "_"
        is_update = isinstance(changed, Node) and self._updates.get(changed) is node
        if is_update and len(nodes["self"].users) == 1 and self._translator.has(in_place):
            self._call(in_place, given)
            return given["self"]
        example = node.meta["val"]
        results = [Tensor(each.dtype) for each in tree_leaves(example)]
        self.graph.others += results
        self._call(name, given, results)
        return results if isinstance(example, list | tuple) else results[0]

    def _copy_of(self, value: Tensor) -> Tensor:
        copy = Tensor(value.dtype)
        self.graph.others.append(copy)
        self._call("aten::clone.out", {"self": value}, [copy])
        return copy

    def _add_output(self, node: Node) -> None:
        """Each output is a result of its own."""
        output = self._values[node]
        if output not in self.graph.others or node.op == "placeholder":
            output = self._copy_of(output)
        layout = _layout_of(node.meta["val"])
        output.shape, output.dim_order = layout.shape, layout.dim_order
        self.graph.others.remove(output)
        self.graph.outputs.append(output)

    def _update_states(self) -> None:
        for state, update in self._updates.items():
            old, new = self._values[state], self._values[update]
            if new is not old:
                self._call("aten::copy_", {"self": old, "src": new})
