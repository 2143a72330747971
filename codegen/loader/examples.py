"""An entry's worked examples and expected refusals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ..diagnostics import Diagnostics, Mistake
from ..dtypes import DTYPES, Dtype
from ..model import DtypeSet, Example, Kind, Parameter, Signature, Source, TensorLiteral, Value
from . import limits, nodes
from .dtype_rules import TENSOR_KINDS
from .dtype_sets import ANY_DTYPE
from .literals import as_value, is_none
from .nodes import Node
from .tensors import WrittenTensor, read_tensor

REFUSAL_KEY = "refused with"

_PREFERRED = (DTYPES["float32"], DTYPES["int64"], DTYPES["complex64"])
# These hold exactly the values of a result whose dtype only the op knows.
_WIDEST = (DTYPES["int64"], DTYPES["uint64"], DTYPES["float64"], DTYPES["complex128"])


@dataclass
class ElementBudget:
    """A few words ask for a tensor of any size, so a file's total is limited."""

    left: int = limits.EXAMPLE_ELEMENTS_PER_FILE

    def spend(self, tensor: WrittenTensor) -> None:
        self.left -= math.prod(tensor.shape)


class ExampleReader:
    """Reads one example."""

    def __init__(
        self,
        signature: Signature,
        rules: Mapping[str, DtypeSet | Source],
        budget: ElementBudget,
        diagnostics: Diagnostics,
    ) -> None:
        self._signature = signature
        self._rules = rules
        self._budget = budget
        self._diagnostics = diagnostics
        self._tensors: dict[str, list[WrittenTensor | None]] = {}

    def read(self, node: Node) -> Example | None:
        """None if it has mistakes, which are reported."""
        earlier_mistakes = len(self._diagnostics.mistakes)
        inputs = self._signature.inputs
        keys = [*dict.fromkeys([*(p.name for p in inputs), "out", REFUSAL_KEY])]
        pairs = nodes.as_pairs(node, "an example", "a mapping of arguments and `out`")
        fields = nodes.as_fields(pairs, keys, "an example", self._diagnostics)
        given = fields.values
        if not fields.strays:
            self._report_missing(node, given)

        arguments: dict[str, Value] = {p.name: p.default for p in inputs}
        for parameter in (p for p in inputs if p.name in given):
            with self._diagnostics.recovering():
                if parameter.kind in TENSOR_KINDS:
                    self._tensors[parameter.name] = self._read(given[parameter.name], parameter)
                else:
                    what = f"`{parameter.name}`"
                    arguments[parameter.name] = as_value(given[parameter.name], parameter, what)
        output = Parameter("out", Kind.OUTPUTS if self._signature.has_many_results else Kind.OUTPUT)
        results = [t for t in self._read(given["out"], output) if t] if "out" in given else []
        count = len(self._signature.outputs)
        if count > 1 and "out" in given and len(results) != count:
            self._diagnostics.report(given["out"].where, f"`out` must list {count} tensors")
        refusal = given.get(REFUSAL_KEY)
        message = nodes.as_text(refusal, f"`{REFUSAL_KEY}`") if refusal else None
        if len(self._diagnostics.mistakes) > earlier_mistakes:
            return None

        for parameter in (p for p in inputs if p.name in self._tensors):
            literals = tuple(
                tensor.literal(self._dtype(parameter.name, tensor)) if tensor else None
                for tensor in self._tensors[parameter.name]
            )
            arguments[parameter.name] = literals if parameter.kind is Kind.TENSORS else literals[0]
        return Example(
            arguments=arguments,
            given=tuple(p.name for p in inputs if p.name in given),
            results=tuple(self._result(tensor) for tensor in results),
            result_dtype_given=self._dtypes_given(results),
            refusal=message,
            where=node.where,
        )

    def _report_missing(self, node: Node, given: Mapping[str, Node]) -> None:
        required = (p.name for p in self._signature.inputs if not p.has_default)
        if missing := [f"`{name}`" for name in required if name not in given]:
            self._diagnostics.report(node.where, f"the example lacks {', '.join(missing)}")
        if "out" not in given and REFUSAL_KEY not in given:
            self._diagnostics.report(node.where, f"the example needs `out` or `{REFUSAL_KEY}`")

    def _read(self, node: Node, parameter: Parameter) -> list[WrittenTensor | None]:
        what = f"`{parameter.name}`"
        items = [node]
        if parameter.kind in (Kind.TENSORS, Kind.OUTPUTS):
            if not isinstance(node, nodes.Sequence):
                raise nodes.mismatch(node, what, "a list of tensors")
            items, what = node.items, f"a tensor of {what}"
        return [
            None if parameter.optional and is_none(item) else self._tensor(item, what)
            for item in items
        ]

    def _tensor(self, node: Node, what: str) -> WrittenTensor:
        tensor = read_tensor(node, what, self._diagnostics)
        self._budget.spend(tensor)
        if self._budget.left < 0:
            limit = limits.EXAMPLE_ELEMENTS_PER_FILE
            raise Mistake(node.where, f"the examples are over the limit of {limit:,} elements")
        return tensor

    def _dtype(self, name: str, tensor: WrittenTensor, followed: tuple[str, ...] = ()) -> Dtype:
        if tensor.dtype:
            return tensor.dtype
        if tensor.boolean:
            return DTYPES["bool"]
        if named := self._named_dtype(name, followed):
            return named
        rule = self._rules.get(name)
        allowed = rule.dtypes if isinstance(rule, DtypeSet) else ANY_DTYPE.dtypes
        candidates = [*(dtype for dtype in _PREFERRED if dtype in allowed), *allowed]
        return next((dtype for dtype in candidates if tensor.fits(dtype)), candidates[0])

    def _named_dtype(self, name: str, followed: tuple[str, ...] = ()) -> Dtype | None:
        """The dtype of `name`, if its rule is simply a dtype or another argument."""
        rule = self._rules.get(name)
        if not isinstance(rule, Source) or name in followed:
            return None
        other = rule.text.removesuffix(".dtype")
        if leader := next(filter(None, self._tensors.get(other, [])), None):
            return self._dtype(other, leader, (*followed, name))
        return DTYPES.get(rule.text)

    def _result(self, tensor: WrittenTensor) -> TensorLiteral:
        if tensor.dtype or tensor.boolean:
            return tensor.literal(tensor.dtype or DTYPES["bool"])
        if self._signature.in_place:
            name = self._signature.output.name
            (updated,) = filter(None, self._tensors[name])
            return tensor.literal(self._dtype(name, updated))
        widest = next(dtype for dtype in _WIDEST if tensor.fits(dtype))
        return tensor.literal(self._named_dtype("out") or widest)

    @staticmethod
    def _dtypes_given(results: list[WrittenTensor]) -> bool:
        without = [tensor for tensor in results if tensor.dtype is None]
        if 0 < len(without) < len(results):
            raise Mistake(without[0].where, "give a dtype for every tensor of `out`, or for none")
        return bool(results) and not without
