"""A loaded schema file: patterns are applied and dtype sets resolved, but expressions are text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from .diagnostics import Location
from .dtypes import Dtype

MEMORY_FORMATS = ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d")


@dataclass(frozen=True)
class Source:
    """Text from the file. Its first line stands at `where`."""

    text: str
    where: Location


class Kind(Enum):
    """The type of an argument. Each name matches an `OW_KIND_` constant."""

    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    SCALAR = "Scalar"
    MEMORY_FORMAT = "MemoryFormat"
    INTS = "int[]"
    FLOATS = "float[]"
    TENSOR = "Tensor"
    TENSORS = "Tensor[]"
    OUTPUT = "Tensor(a!)"
    OUTPUTS = "Tensor(a!)[]"
    STRING = "str"
    DTYPE = "ScalarType"


Number = bool | int | float | complex


@dataclass(frozen=True)
class TensorLiteral:
    dtype: Dtype
    shape: tuple[int, ...]
    values: tuple[Number, ...]
    """In row-major order."""


Value = None | Number | str | TensorLiteral | tuple["Value", ...]
"""An argument's value. A memory format or a dtype is its name."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    optional: bool = False
    """It may be None; for `Kind.TENSORS`, its items may."""
    keyword_only: bool = False
    length: int = 0
    """The 2 of `int[2]`."""
    has_default: bool = False
    default: Value = None


@dataclass(frozen=True)
class Signature:
    text: str
    namespace: str
    base_name: str
    overload: str
    parameters: tuple[Parameter, ...]

    @property
    def full_name(self) -> str:
        return f"{self.namespace}::{self.base_name}" + (
            f".{self.overload}" if self.overload else ""
        )

    @property
    def outputs(self) -> tuple[Parameter, ...]:
        """The parameters that are written to: one list, or any number of tensors."""
        return tuple(p for p in self.parameters if p.kind in (Kind.OUTPUT, Kind.OUTPUTS))

    @property
    def output(self) -> Parameter:
        """The first of them."""
        return self.outputs[0]

    @property
    def result_names(self) -> tuple[str, ...]:
        """What an entry calls each of them. A lone one is `out`."""
        return tuple(p.name for p in self.outputs) if len(self.outputs) > 1 else ("out",)

    @property
    def has_many_results(self) -> bool:
        return len(self.outputs) > 1 or self.output.kind is Kind.OUTPUTS

    @property
    def in_place(self) -> bool:
        return self.base_name.endswith("_") and self.output is self.parameters[0]

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        """The parameters that decide the result; an in-place op's output is one."""
        return tuple(p for p in self.parameters if self.in_place or p not in self.outputs)


@dataclass(frozen=True)
class Definition:
    """A named value, or a function if it has `parameters`."""

    name: str
    parameters: tuple[str, ...] | None
    body: Source
    names: tuple[str, ...] = ()
    """If it is one of several that the body, a list, is unpacked into: all of them."""


@dataclass(frozen=True)
class Check:
    condition: Source
    message: Source


@dataclass(frozen=True)
class DtypeSet:
    dtypes: tuple[Dtype, ...]
    """In the order of `DTYPES`."""
    name: str | None
    """Set if the entry gave just the name of a declared set."""


@dataclass(frozen=True)
class Example:
    arguments: Mapping[str, Value]
    """A value for each of the signature's inputs, defaults filled in."""
    given: tuple[str, ...]
    """The arguments that the author wrote out."""
    results: tuple[TensorLiteral, ...]
    result_dtype_given: bool
    """If not, outputs take the op's default dtype, and only the results' values count."""
    refusal: str | None
    """Part of the message, if the call must fail."""
    where: Location


@dataclass(frozen=True)
class Result:
    """The layout of an output, or of each in a list."""

    name: str
    shape: Source
    dim_order: Source | None


@dataclass(frozen=True)
class Entry:
    """An op as its author wrote it."""

    signature: Signature
    name: str
    """Its short name, unique in the file. An in-place op's ends in `_`."""
    doc: str
    where: Location
    pattern: str
    """The last that it is `like`, if any."""
    dtypes: Mapping[str, DtypeSet | Source]
    """Per tensor argument, the dtypes that it may have, or an expression for the one it must have.

    Outputs are under their results' names, unless the op is in-place.
    """
    cast: DtypeSet | None
    """Further dtypes that the output may have."""
    choices: Mapping[str, tuple[str, ...]]
    """What each `str` argument may be."""
    lets: Mapping[str, Definition]
    checks: tuple[Check, ...]
    for_each: Source | None
    """`names in stream`, with one item for each tensor of a list of outputs."""
    results: tuple[Result, ...]
    broadcast: bool
    """A fixed-shape output may have any shape that the result broadcasts to."""
    wide_sums: bool
    """`+=` on float16 and bfloat16 rounds once, at the end of its loop."""
    copy: Source | None
    compute: Source | None
    promotions: Mapping[str, Source]
    """The dtype that `compute` casts an argument to when it reads it."""
    examples: tuple[Example, ...]

    @property
    def formula(self) -> Source | None:
        return self.copy or self.compute

    @property
    def c_name(self) -> str:
        """Its C function's name, without the library's prefix."""
        return f"{self.name}inplace" if self.name.endswith("_") else self.name


@dataclass(frozen=True)
class Schema:
    files: tuple[str, ...]
    """The one that was loaded and all that it includes, as in their `Location`s."""
    dtype_sets: Mapping[str, DtypeSet]
    definitions: Mapping[str, Definition]
    entries: tuple[Entry, ...]
    prelude: Schema | None
    """The shipped schema, without its entries, if this is another. This one's names hide its."""
