"""Graphs: calls that are traced once for each layout of the inputs, and run as one plan."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ._native import BoundGraph, Error, Program, Trace, Value, call_within
from ._passes import Report
from ._source import Layout, Outputs, Source

_Result = TypeVar("_Result")

_MOST_VARIANTS = 32
_NUMBERS = frozenset({bool, int, float, complex, str, type(None)})


@dataclass(frozen=True)
class _Function:
    function: Callable[..., Any]

    def flatten(self, inputs: tuple[Any, ...]) -> Sequence[Any]:
        return inputs

    def make_calls(self, trace: Trace, inputs: Sequence[Any]) -> Outputs:
        result = self.function(*inputs)
        if isinstance(result, tuple | list):
            return Outputs(result, tuple if isinstance(result, tuple) else list)
        return Outputs([result], lambda arrays: arrays[0])


@dataclass(frozen=True)
class _Variant:
    """A graph for one layout of its inputs."""

    numbers: str
    program: Program
    arrange: Callable[[list[Any]], Any]


def _split(inputs: Sequence[Any]) -> tuple[Sequence[Any], str]:
    """The arrays, and a key for the other inputs."""
    if _NUMBERS.isdisjoint(map(type, inputs)):
        return inputs, ""
    numbers = [(k, x) for k, x in enumerate(inputs) if type(x) in _NUMBERS]
    return [x for x in inputs if type(x) not in _NUMBERS], repr(numbers)


def _listed(out: Any) -> Sequence[Any] | None:
    return out if out is None or isinstance(out, list | tuple) else [out]


class Graph:
    """A chain of ops that runs in as few passes over memory as it can.

    `function` makes calls of opweave's ops, and returns a result or a tuple of them. It is traced,
    on stand-ins that have a `shape` and a `dtype`, for the `examples` and for any other layout of
    the inputs that a run brings. Other arrays that it uses are constants.
    With `fuse=False`, each op runs as a call of its own.
    """

    def __init__(self, function: Callable[..., Any], *examples: object, fuse: bool = True) -> None:
        self._start(_Function(function), examples or None, fuse)

    @classmethod
    def from_exported(cls, program: Any, *, fuse: bool = True) -> Graph:
        """The graph of what `torch.export.export` returns. Its weights become constants."""
        from ._exported import ExportedSource

        source = ExportedSource(program)
        return cls._of(source, source.examples, fuse)

    @classmethod
    def _of(cls, source: Source, examples: Sequence[Any] | None, fuse: bool = True) -> Graph:
        graph = cls.__new__(cls)
        graph._start(source, examples, fuse)
        return graph

    def _start(self, source: Source, examples: Sequence[Any] | None, fuse: bool) -> None:
        self._source = source
        self._fuse = fuse
        self._variants: tuple[_Variant, ...] = ()  # The latest to be used is first.
        if examples is not None:
            self._trace(examples).program.prepare()

    def __call__(self, *inputs: object, out: Any = None) -> Any:
        """Runs the graph. A given `out` is an array, or a list of one for each output."""
        outputs = _listed(out)
        arrays, variant = self._use(inputs, lambda own, arrays: own.program.run(arrays, outputs))
        return variant.arrange(arrays)

    def bind(self, *inputs: object, out: Any = None) -> BoundGraph:
        """Takes the same as a run, and returns a callable that makes that run."""
        outputs = _listed(out)
        return self._use(
            inputs, lambda own, arrays: own.program.bind(arrays, outputs, own.arrange)
        )[0]

    def explain(self, *inputs: object, format: Literal["text", "dot"] = "text") -> str:
        """Which ops share a pass and why the others do not, as text or for Graphviz.

        It is about `inputs` or, with none, about those that the graph had last.
        """
        if format not in ("text", "dot"):
            raise Error(f"graph: the format must be 'text' or 'dot', not {format!r}")
        if inputs or not self._variants:
            variant = self._trace(self._source.flatten(inputs))
        else:
            variant = self._variants[0]
        report = Report(*variant.program.report())
        return report.as_dot() if format == "dot" else report.as_text()

    def _use(
        self, inputs: tuple[Any, ...], action: Callable[[_Variant, Sequence[Any]], _Result | None]
    ) -> tuple[_Result, _Variant]:
        """Has `action` try each variant until it finds that the arrays suit one."""
        flat = self._source.flatten(inputs)
        arrays, numbers = _split(flat)
        variants = self._variants
        for variant in variants:
            if variant.numbers == numbers and (result := action(variant, arrays)) is not None:
                if variant is not variants[0]:
                    self._variants = (variant, *(v for v in variants if v is not variant))
                return result, variant
        variant = self._trace(flat)
        if (result := action(variant, arrays)) is None:
            raise Error("graph: an input changed its layout while the graph was traced")
        return result, variant

    def _trace(self, inputs: Sequence[Any]) -> _Variant:
        trace = Trace(self._fuse)
        values = [_stand_in(trace, x) for x in inputs]
        outputs = self._source.make_calls(trace, values)

        # Each output is a result of its own.
        taken = {value.number for value in values if isinstance(value, Value)}
        results: list[Value] = []
        for k, output in enumerate(outputs.values):
            if not hasattr(output, "shape"):
                raise Error(f"graph: output {k} must be an array, not {type(output).__name__}")
            if not isinstance(output, Value) or output.number in taken:
                output = call_within("aten::clone.out", trace, output)
            taken.add(output.number)
            results.append(output)
        trace.finish(results, outputs.dim_orders or [()] * len(results))
        variant = _Variant(_split(inputs)[1], Program(trace, outputs.model), outputs.arrange)
        self._variants = (variant, *self._variants[: _MOST_VARIANTS - 1])
        return variant


def _stand_in(trace: Trace, given: Any) -> Any:
    if type(given) in _NUMBERS:
        return given
    if isinstance(given, Layout):
        return trace.input(given.dtype, given.shape, given.strides)
    return trace.input_like(given)
