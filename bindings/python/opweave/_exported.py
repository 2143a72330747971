"""What `torch.export.export` returns, as the source of a graph."""

import contextlib
import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch._decomp import get_decompositions
from torch.export.graph_signature import InputKind, OutputKind
from torch.utils import _pytree as pytree

from ._aten import Translator, dim_order_of, example_of, outputs_of
from ._native import Error, Trace, Value, call_within
from ._source import Outputs


def _describe(node: Any) -> str:
    """An op's name, and that of the one which the program had, if it was decomposed."""
    name = str(node.target)
    sources = node.meta.get("from_node") or []
    first = sources[0].target if sources else name
    return name if first in (name, "") else f"{name} (from {first})"


def _run_decompositions(program: Any, table: dict[Any, Any]) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # PyTorch warns of its own code.
        return program.run_decompositions(table)


def _lacking(program: Any, translator: Translator) -> list[Any]:
    return [n for n in program.graph.nodes if n.op != "get_attr" and not translator.knows(n)]


def _decompose(program: Any, translator: Translator) -> Any:
    """Towards PyTorch's core ops and then, for those that opweave lacks too, by any rule."""
    table = translator.decompositions(torch.export.default_decompositions().items())
    program = _run_decompositions(program, table)
    if not (lacking := _lacking(program, translator)):
        return program
    ops = [node.target for node in lacking if isinstance(node.target, torch._ops.OpOverload)]
    rules = translator.decompositions(get_decompositions(ops).items())
    if all(node.target in rules for node in lacking):
        with contextlib.suppress(RuntimeError):
            further = _run_decompositions(program, table | rules)
            if not _lacking(further, translator):
                return further
    names = ", ".join(sorted({_describe(node) for node in lacking}))
    if any(translator.match(node.target) for node in lacking):
        names += ", or cannot know a shape in advance"
    raise Error(f"graph: opweave lacks {names}")


class ExportedSource:
    def __init__(self, program: Any) -> None:
        if not isinstance(program, torch.export.ExportedProgram):
            raise Error(f"graph: it needs an ExportedProgram, not {type(program).__name__}")
        self._translator = Translator()
        self._program = program = _decompose(program, self._translator)
        signature = program.graph_signature
        for spec in signature.output_specs:
            if spec.kind not in (OutputKind.USER_OUTPUT, OutputKind.USER_INPUT_MUTATION):
                raise Error(f"graph: the program changes {spec.target}, which is a constant here")
        self._placeholders = program.graph.find_nodes(op="placeholder")
        self._inputs = [
            node
            for node, spec in zip(self._placeholders, signature.input_specs, strict=True)
            if spec.kind == InputKind.USER_INPUT
        ]
        self.examples = [example_of(node.meta["val"]) for node in self._inputs]
        positional = program.call_spec.in_spec.children()[0]
        self._is_flat = all(child.is_leaf() for child in positional.children())

    def flatten(self, inputs: tuple[Any, ...]) -> Sequence[Any]:
        return inputs if self._is_flat else pytree.tree_leaves(inputs)

    def make_calls(self, trace: Trace, inputs: Sequence[Any]) -> Outputs:
        program = self._program
        self._check(inputs)
        given = {node.name: value for node, value in zip(self._inputs, inputs, strict=True)}
        weights = {**program.state_dict, **program.constants}
        results = self._translator.run(
            trace,
            program.graph,
            [
                given[node.name] if spec.kind == InputKind.USER_INPUT else weights[spec.target]
                for node, spec in zip(
                    self._placeholders, program.graph_signature.input_specs, strict=True
                )
            ],
        )
        leaves: list[Any] = []
        arrays: dict[int, list[int]] = {}  # The dim order of each leaf that is one.
        changes = []
        for node, result, spec in zip(
            outputs_of(program.graph), results, program.graph_signature.output_specs, strict=True
        ):
            if spec.kind == OutputKind.USER_INPUT_MUTATION:
                changes.append((given[spec.target], result))
                continue
            if isinstance(result, Value | torch.Tensor):
                arrays[len(leaves)] = dim_order_of(node.meta["val"])
            leaves.append(result)
        for target, result in changes:
            call_within("aten::copy_", trace, target, result)

        def arrange(outputs: list[Any]) -> Any:
            made = dict(zip(arrays, outputs, strict=True))
            return layout.unflatten([made.get(k, leaf) for k, leaf in enumerate(leaves)])

        layout = program.call_spec.out_spec
        is_one = layout.is_leaf() and len(arrays) == 1
        return Outputs(
            [leaves[k] for k in arrays],
            (lambda outputs: outputs[0]) if is_one else arrange,
            list(arrays.values()),
            model=torch.empty(0),
        )

    def _check(self, inputs: Sequence[Any]) -> None:
        """The program holds only for the dtypes, sizes and numbers that it was exported with."""
        if len(inputs) != len(self._inputs):
            raise Error(f"graph: it takes {len(self._inputs)} inputs, not {len(inputs)}")
        symbols: dict[Any, int] = {}
        for k, (node, given) in enumerate(zip(self._inputs, inputs, strict=True)):
            example = node.meta["val"]
            if not isinstance(example, torch.Tensor):
                if not self._fits(example, given, symbols):
                    raise Error(f"graph: input {k} is {given!r}, but was exported as {example!r}")
                continue
            dtype = str(example.dtype).removeprefix("torch.")
            if not (
                isinstance(given, Value)
                and (given.dtype, len(given.shape)) == (dtype, example.dim())
                and all(map(self._fits, example.shape, given.shape, [symbols] * example.dim()))
            ):
                raise Error(
                    f"graph: input {k} is {given!r}, "
                    f"but was exported as {dtype} of shape {tuple(example.shape)}"
                )

    def _fits(self, example: Any, given: Any, symbols: dict[Any, int]) -> bool:
        if not isinstance(example, torch.SymInt):
            return bool(example == given)
        expression = example.node.expr
        limits = self._program.range_constraints.get(expression)
        if expression.is_number:
            return bool(expression == given)
        # As in PyTorch, a least size of 2 only says that 0 and 1 were not traced.
        return symbols.setdefault(expression, given) == given and (
            limits is None or bool((limits.lower <= max(given, 2)) & (given <= limits.upper))
        )
