"""The expression that one map kernel computes, and the table of operations on values.

A term is computed in one type, which the dtype of a call chooses: float16 and bfloat16 in float32,
and bools and narrow integers in int32. So nothing is rounded or wrapped until it is stored.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, Flag, auto

from ..dtypes import Category, Dtype


class Sort(Enum):
    NUMBER = "number"
    """Of the type that the term is computed in."""
    CONDITION = "condition"
    """A bool, as an input or a result."""


class Domain(Flag):
    """The dtypes on which an operation means something."""

    BOOL = auto()
    INTEGER = auto()
    FLOATING = auto()
    INTEGRAL = BOOL | INTEGER
    ALL = BOOL | INTEGER | FLOATING

    def __str__(self) -> str:
        return " or ".join(str(part.name).lower() for part in Domain if part in self)

    def holds(self, dtype: Dtype) -> bool:
        return dtype.arithmetic and bool(self & _DOMAINS.get(dtype.category, Domain(0)))


_DOMAINS = {
    Category.BOOL: Domain.BOOL,
    Category.UNSIGNED: Domain.INTEGER,
    Category.SIGNED: Domain.INTEGER,
    Category.FLOATING: Domain.FLOATING,
}


@dataclass(frozen=True)
class Operation:
    name: str
    operands: tuple[Sort, ...]
    result: Sort
    domain: Domain

    @property
    def arity(self) -> int:
        return len(self.operands)


def _operations(
    names: str, operands: tuple[Sort, ...], result: Sort, domain: Domain
) -> dict[str, Operation]:
    return {name: Operation(name, operands, result, domain) for name in names.split()}


_N, _C = Sort.NUMBER, Sort.CONDITION

OPERATIONS = {
    # Integers wrap. min and max pass NaN on. The sign of NaN is 0, and round takes ties to even.
    **_operations("add sub mul min max", (_N, _N), _N, Domain.ALL),
    **_operations("neg abs sign floor ceil trunc round", (_N,), _N, Domain.ALL),
    # a * b + c. Floats are rounded once, except by portable C on a CPU that has no such operation.
    **_operations("fma", (_N, _N, _N), _N, Domain.ALL),
    **_operations("div", (_N, _N), _N, Domain.FLOATING),
    # remainder goes with floor_div, and fmod with trunc_div. An integer divided by 0 gives 0, and
    # its negative powers are 0 unless it is 1 or -1.
    **_operations("floor_div remainder trunc_div fmod pow", (_N, _N), _N, Domain.ALL),
    **_operations("bit_and bit_or bit_xor", (_N, _N), _N, Domain.INTEGRAL),
    **_operations("bit_not", (_N,), _N, Domain.INTEGER),
    # A count that is negative or too large shifts every bit out.
    **_operations("shift_left shift_right", (_N, _N), _N, Domain.INTEGRAL),
    **_operations("sqrt rsqrt exp expm1 log log1p log2 log10 erf", (_N,), _N, Domain.FLOATING),
    **_operations("sin cos tan asin acos atan", (_N,), _N, Domain.FLOATING),
    **_operations("sinh cosh tanh asinh acosh atanh", (_N,), _N, Domain.FLOATING),
    **_operations("atan2", (_N, _N), _N, Domain.FLOATING),
    **_operations("eq ne lt le gt ge", (_N, _N), _C, Domain.ALL),
    **_operations("and or xor", (_C, _C), _C, Domain.ALL),
    **_operations("not", (_C,), _C, Domain.ALL),
    **_operations("select", (_C, _N, _N), _N, Domain.ALL),
    # 1 or 0.
    **_operations("number", (_C,), _N, Domain.ALL),
}


@dataclass(frozen=True)
class Input:
    position: int
    """Among the map's inputs, which are numbered from 0 with no gaps."""
    sort: Sort = Sort.NUMBER
    uniform: bool = False
    """Whether it is the same for every element, as a Scalar argument is."""


@dataclass(frozen=True)
class Literal:
    text: str
    """Python's spelling, which tells 0.0 from -0.0 and makes nan equal to itself."""

    @staticmethod
    def of(value: float) -> "Literal":
        return Literal(repr(value + 0 if isinstance(value, bool) else value))

    @property
    def value(self) -> int | float:
        return int(self.text) if self.text.lstrip("-").isdigit() else float(self.text)

    @property
    def sort(self) -> Sort:
        return Sort.NUMBER


@dataclass(frozen=True)
class Apply:
    name: str
    """A key of OPERATIONS."""
    operands: tuple["Term", ...]

    def __post_init__(self) -> None:
        if tuple(operand.sort for operand in self.operands) != OPERATIONS[self.name].operands:
            raise TypeError(f"{self.name} does not take {self.operands}")

    @property
    def sort(self) -> Sort:
        return OPERATIONS[self.name].result


Term = Input | Literal | Apply


def subterms(term: Term) -> list[Term]:
    """Each distinct part of `term`, after its operands."""
    seen: dict[Term, None] = {}

    def visit(part: Term) -> None:
        if part not in seen:
            for operand in part.operands if isinstance(part, Apply) else ():
                visit(operand)
            seen[part] = None

    visit(term)
    return list(seen)


def inputs(term: Term) -> list[Input]:
    found = (part for part in subterms(term) if isinstance(part, Input))
    return sorted(found, key=lambda part: part.position)


def _domains(term: Term) -> Iterator[Domain]:
    for part in subterms(term):
        if isinstance(part, Apply):
            yield OPERATIONS[part.name].domain
        elif isinstance(part, Literal) and isinstance(part.value, float):
            yield Domain.FLOATING


def domain(term: Term) -> Domain:
    """What all of its operations take. A literal with a point, inf or nan needs floats."""
    common = Domain.ALL
    for each in _domains(term):
        common &= each
    return common
