"""The backend of `torch.compile(f, backend="opweave")`, which PyTorch finds by its entry point."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._decomp import core_aten_decompositions
from torch._dynamo.backends.common import aot_autograd
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.fx import GraphModule, Node
from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
from torch.fx.passes.operator_support import create_op_support
from torch.utils._pytree import tree_leaves

from ._aten import Translator, dim_order_of, example_of, is_packed, outputs_of
from ._graph import Graph
from ._native import Error, Trace
from ._source import Outputs

_aten = torch.ops.aten

# Besides pointwise ops. Any other is quicker whole in PyTorch than in parts here.
_WORTH_DECOMPOSING = {
    *(_aten.sum.default, _aten.squeeze.default, _aten.masked_fill.Tensor, _aten.rsub.Tensor),
    *(_aten.zeros_like.default, _aten.ones_like.default, _aten.new_full.default),
    *(_aten.new_zeros.default, _aten.new_ones.default, _aten.all.dim, _aten.all.default),
}


def backend(module: GraphModule, inputs: Sequence[Any]) -> Callable[..., Any]:
    """Fuses what it can of a graph that needs no gradients."""
    decompositions = Translator().decompositions(
        (op, rule)
        for op, rule in core_aten_decompositions().items()
        if op in _WORTH_DECOMPOSING or torch.Tag.pointwise in getattr(op, "tags", ())
    )
    examples = tree_leaves([node.meta.get("example_value") for node in module.graph.nodes])
    if torch.is_grad_enabled() and any(getattr(x, "requires_grad", False) for x in examples):
        return module.forward  # type: ignore[no-any-return]
    compiler = aot_autograd(
        fw_compiler=_leave, inference_compiler=_fuse, decompositions=decompositions
    )
    return compiler(module, inputs)  # type: ignore[no-any-return]


def _leave(module: GraphModule, inputs: Sequence[Any]) -> Callable[[list[Any]], Any]:
    """In the form in which AOTAutograd calls it."""

    def run(args: list[Any]) -> Any:
        return module.forward(*args)

    run._boxed_call = True  # type: ignore[attr-defined]
    return run


def _fuse(module: GraphModule, inputs: Sequence[Any]) -> Callable[[list[Any]], Any]:
    translator = Translator()
    with unset_fake_temporarily():
        taken = _choose(translator, module)
        model = torch.empty(0)
    support = create_op_support(lambda _, node: node in taken)
    partitioner = CapabilityBasedPartitioner(module, support, allows_single_node_partition=True)
    module = partitioner.fuse_partitions(partitioner.propose_partitions(), prefix="opweave_")
    for name, part in list(module.named_children()):
        if name.startswith("opweave_"):
            delattr(module, name)
            setattr(module, name, Graph._of(_Part(translator, part.graph, model), None))
    return _leave(module, inputs)


@dataclass(frozen=True)
class _Part:
    """The source of a graph: some of the nodes of PyTorch's."""

    translator: Translator
    graph: Any
    model: Any

    def flatten(self, inputs: tuple[Any, ...]) -> Sequence[Any]:
        return inputs

    def make_calls(self, trace: Trace, inputs: Sequence[Any]) -> Outputs:
        is_one = isinstance(self.graph.output_node().args[0], Node)
        return Outputs(
            self.translator.run(trace, self.graph, inputs),
            operator.itemgetter(0) if is_one else tuple,
            [dim_order_of(node.meta["val"]) for node in outputs_of(self.graph)],
            self.model,
        )


@dataclass(frozen=True)
class _Alone:
    """The source of a graph of one node."""

    translator: Translator
    node: Node

    def flatten(self, inputs: tuple[Any, ...]) -> Sequence[Any]:
        return inputs

    def make_calls(self, trace: Trace, inputs: Sequence[Any]) -> Outputs:
        values = dict(zip(self.node.all_input_nodes, inputs, strict=True))
        return Outputs(tree_leaves(self.translator.call(trace, self.node, values.get)), list)


def _is_plain(value: Any) -> bool:
    if not isinstance(value, torch.Tensor):
        return value is not None
    is_lazy = value.is_conj() or value.is_neg()
    return value.device.type == "cpu" and value.layout is torch.strided and not is_lazy


def _can_run(translator: Translator, node: Node) -> bool:
    """Whether opweave takes the node's example, and lays its results out as PyTorch does."""
    if node.op != "call_function" or not translator.match(node.target):
        return False
    results = tree_leaves(node.meta.get("val"))
    sources = [source.meta.get("val") for source in node.all_input_nodes]
    if not translator.knows(node) or not all(map(_is_plain, [*results, *sources])):
        return False
    try:
        Graph._of(_Alone(translator, node), [*map(example_of, sources)])
    except (Error, TypeError):  # The second is for a size that has no example.
        return False
    return node.target.is_view or all(is_packed(example_of(r), dim_order_of(r)) for r in results)


def _choose(translator: Translator, module: GraphModule) -> set[Node]:
    """A view is free in PyTorch and shares its memory, so it is taken only on the way to an op."""
    runnable = {node for node in module.graph.nodes if _can_run(translator, node)}
    taken: set[Node] = set()
    for node in reversed(module.graph.nodes):
        if node not in runnable:
            continue
        items = [user for user in node.users if user.target is operator.getitem]
        readers = [user for source in items or [node] for user in source.users]
        is_view = node.target.is_view or node.target is _aten._unsafe_view.default
        if not is_view or all(reader in taken for reader in readers):
            taken.update([node], items)
    return taken
