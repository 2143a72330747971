"""Chooses the parts of an ExecuTorch program that become opweave's delegates."""

import operator
from collections.abc import Iterator
from typing import Any

import torch
from executorch.exir.backend.partitioner import DelegationSpec, Partitioner, PartitionResult
from executorch.exir.dialects._ops import ops as dialects
from torch.export.graph_signature import InputKind
from torch.fx import Node

from ._aten import Translator
from ._delegate import OpweaveBackend, can_delegate
from ._native import Error

_TAG = "delegation_tag"
_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
_XNNPACK_MOVES = (
    *("Cat", "Clone", "ConstantPad", "Permute"),
    *("SliceCopy", "ToDimOrder", "Unsqueeze", "ViewCopy"),
)
_MOST_CONSTANT_BYTES = 1 << 18
"""A plan has a copy of each constant that it owns, so a larger one stays the program's."""


class OpweavePartitioner(Partitioner):  # type: ignore[misc]
    """Hands each run of ops that opweave has to a delegate, which runs it as one fused plan.

    With `own_buffers`, a delegate keeps any mutable buffer that only it uses, and changes it in
    place. Turn that off if methods are to share such buffers.
    """

    def __init__(self, *, own_buffers: bool = True) -> None:
        super().__init__()
        self._own_buffers = own_buffers
        self._decomposed_linears = False

    def ops_to_not_decompose(self, program: Any) -> tuple[list[Any], None]:
        """Those that an earlier partitioner has kept whole for itself.

        ExecuTorch asks before lowering and once more after it.
        """
        calls = [node for node in program.graph.nodes if node.op == "call_function"]
        kept = {node.target for node in calls if _was_preserved(node)}
        linear = torch.ops.aten.linear.default
        if linear not in kept and any(node.target is linear for node in calls):
            self._decomposed_linears = True
        elif self._decomposed_linears:
            self._decomposed_linears = False
            if any(name != OpweaveBackend.__name__ for name in _backends_of(program)):
                raise Error(
                    "OpweavePartitioner must be the last in the list of partitioners, or the "
                    "others get their linear layers decomposed, and run several times slower"
                )
        return [op for op in kept if isinstance(op, torch._ops.OpOverload)], None

    def partition(self, exported_program: Any) -> Any:
        graph, signature = exported_program.graph, exported_program.graph_signature
        by_name = {node.name: node for node in graph.nodes}
        updates = {target: by_name[name] for name, target in signature.buffers_to_mutate.items()}
        mutable = {
            by_name[name]: updates[target]
            for name, target in signature.inputs_to_buffers.items()
            if target in updates
        }
        parts = _find_parts(graph, mutable)
        tags = {
            part: f"opweave_{number}" for number, part in enumerate(dict.fromkeys(parts.values()))
        }
        for node, part in parts.items():
            node.meta[_TAG] = tags[part]
        weights = (
            by_name[spec.arg.name] for spec in signature.input_specs if spec.kind in _WEIGHTS
        )
        for node in weights:
            self._tag_weight(node, mutable.get(node), parts)
        backend = DelegationSpec(OpweaveBackend.__name__, [])
        return PartitionResult(exported_program, dict.fromkeys(tags.values(), backend))

    def _tag_weight(self, node: Node, update: Node | None, parts: dict[Node, Node]) -> None:
        users = list(node.users)
        if update is not None:
            users.append(update)
            may_own = self._own_buffers and node.graph.output_node().args[0].count(update) == 1
        else:
            may_own = node.meta["val"].nbytes <= _MOST_CONSTANT_BYTES
        owners = {parts.get(user) for user in users}
        if may_own and node.users and len(owners) == 1 and None not in owners:
            node.meta[_TAG] = users[0].meta[_TAG]


def xnnpack_without_moves(**options: Any) -> Any:
    """An XnnpackPartitioner that leaves copies, reshapes and transposes to a later partitioner."""
    from executorch.backends.xnnpack.partition import config, xnnpack_partitioner

    kept = [x for x in config.ALL_PARTITIONER_CONFIGS if not x.__name__.startswith(_XNNPACK_MOVES)]
    return xnnpack_partitioner.XnnpackPartitioner(configs=kept, **options)


def _was_preserved(node: Node) -> bool:
    """ExecuTorch hides such a call in a namespace of its own, while it decomposes the others."""
    sources = list(node.meta.get("from_node") or [])
    for source in sources:
        sources += source.from_node
    return any("EDGE_DO_NOT_DECOMP" in str(source.target) for source in sources)


def _backends_of(program: Any) -> Iterator[str]:
    for node in program.graph.find_nodes(op="get_attr"):
        if name := getattr(getattr(program.graph_module, node.target), "backend_id", None):
            yield name


def _find_delegated(graph: Any) -> set[Node]:
    translator = Translator()
    taken: set[Node] = set()
    for node in graph.nodes:
        is_item = node.target is operator.getitem and node.args[0] in taken
        if is_item or can_delegate(translator, node):
            taken.add(node)
    # ExecuTorch reshapes for nothing, where a delegate would have to copy what it hands on.
    for node in reversed(graph.nodes):
        if node.target == dialects.edge.aten.view_copy.default and not taken.issuperset(node.users):
            taken.discard(node)
    return taken


def _find_parts(graph: Any, updates: dict[Node, Node]) -> dict[Node, Node]:
    """For each node to delegate, one that stands for its part. `updates` are of mutable buffers.

    A path that leaves the delegated nodes comes back in a later stage, so no parts form a cycle.
    """
    taken = _find_delegated(graph)
    stages: dict[Node, int] = {}
    for node in graph.nodes:
        leaves = node not in taken
        earliest = (stages[x] + (leaves and x in taken) for x in node.all_input_nodes)
        stages[node] = max(earliest, default=0)
    # What only one later stage needs is computed there, and so may never be stored.
    for node in reversed(graph.nodes):
        later = {stages[user] for user in node.users}
        is_one_tensor = node.target is not operator.getitem and node in taken
        if is_one_tensor and len(later) == 1 and taken.issuperset(node.users):
            stages[node] = later.pop()

    leaders = {node: node for node in graph.nodes if node in taken}

    def leader_of(node: Node) -> Node:
        while leaders[node] is not node:
            leaders[node] = node = leaders[leaders[node]]
        return node

    pairs = [(node, source) for node in leaders for source in node.all_input_nodes]
    pairs += [(update, user) for buffer, update in updates.items() for user in buffer.users]
    for a, b in pairs:
        if a in taken and b in taken and stages[a] == stages[b]:
            leaders[leader_of(a)] = leader_of(b)
    return {node: leader_of(node) for node in leaders}
