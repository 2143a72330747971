"""Chooses the kernels that a term gets: which types, and which instruction sets for each.

Every dtype is served by a wide variant, with casts around it. A narrow variant works on the dtype
as it is stored, and exists only where that gives the same result and saves most of the work.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

from ..dtypes import DTYPES, Dtype
from ..render import Files, render
from .terms import Apply, Input, Literal, Sort, Term, inputs, subterms


class Reach(Enum):
    """The instruction sets that have a kernel. Each value names those beyond portable C."""

    PORTABLE = ()
    SIMD = ("simd",)
    AVX512 = ("simd", "avx512")


def render_vector_sources(folder: str) -> Files:
    """The sources that compile a folder's `kernels.h` for the sets beyond portable C."""
    return {f"{folder}/{name}.c": render(f"kernels/{name}.c.j2") for name in Reach.AVX512.value}


@dataclass(frozen=True)
class Variant:
    stored: str
    """Names the reads and writes of simd/memory.h."""
    computed: str
    """Names the operations of simd/arithmetic.h."""
    dtype: Dtype
    """Of the numbers that it reads and writes."""
    uniform: Dtype
    """Of its uniform inputs."""
    serves: tuple[Dtype, ...]
    reach: Reach
    narrow: bool = False


def _wide(name: str, dtypes: str, reach: Reach) -> Variant:
    serves = tuple(DTYPES[each] for each in dtypes.split())
    return Variant(name, name, serves[0], serves[0], serves, reach)


def _narrow(stored: str, computed: str, name: str) -> Variant:
    dtype, is_half = DTYPES[name], computed == "f32"
    uniform = DTYPES["float32"] if is_half else dtype
    return Variant(stored, computed, dtype, uniform, (dtype,), Reach.AVX512, narrow=True)


WIDE = (
    _wide("f32", "float32 float16 bfloat16", Reach.AVX512),
    _wide("f64", "float64", Reach.SIMD),
    _wide("i32", "int32 int16 uint16 int8 uint8 bool", Reach.SIMD),
    _wide("i64", "int64 uint32", Reach.SIMD),
    _wide("u64", "uint64", Reach.PORTABLE),
)
NARROW = (
    _narrow("f16", "f32", "float16"),
    _narrow("bf16", "f32", "bfloat16"),
    _narrow("i16", "i16", "int16"),
    _narrow("i8", "i8", "int8"),
    _narrow("u8", "u8", "uint8"),
    _narrow("bool", "u8", "bool"),
)

ROUNDINGS = frozenset({"floor", "ceil", "trunc", "round"})
_SUMS = frozenset({"add", "sub", "mul", "fma", "neg"})
_BITS = frozenset({"bit_and", "bit_or", "bit_xor"})
_LOGIC = frozenset({"and", "or", "xor", "not", "eq", "ne", "select", "number"})
_ORDER = frozenset({"lt", "le", "gt", "ge", "min", "max", "abs", "sign"})
_SHIFTS = frozenset({"shift_left", "shift_right"})
_PLAIN = _SUMS | _BITS | _LOGIC | _ORDER | _SHIFTS | ROUNDINGS | {"bit_not"}
_DOUBLE_MATHS = frozenset({"exp", "expm1", "log", "log1p", "tanh", "erf", "sin", "cos"})

# What vectors do, for the types on which they do not do everything.
_ON_VECTORS = {
    "f64": _PLAIN | _DOUBLE_MATHS | {"div", "trunc_div", "sqrt", "rsqrt"},
    "i32": _PLAIN | {"trunc_div", "floor_div", "fmod", "remainder"},
    "i64": _PLAIN,
}


def _operations(term: Term) -> set[str]:
    return {part.name for part in subterms(term) if isinstance(part, Apply)}


def _varying(term: Term) -> int:
    return sum(not each.uniform for each in inputs(term))


def _fits(term: Term, values: range) -> bool:
    """Whether `term`, computed in int32 from inputs among `values`, is sure to be among them."""
    if isinstance(term, Input) or term.sort is Sort.CONDITION:
        return True
    if isinstance(term, Literal):
        return term.value in values
    kept = _BITS | ROUNDINGS | {"min", "max", "select", "number", "sign"}
    if term.name in kept | {"shift_right"} or (term.name == "mul" and len(values) == 2):
        return all(_fits(operand, values) for operand in term.operands)
    return False


def _is_right_when_narrow(term: Term, values: range) -> bool:
    """Wrapping early does no harm to sums and bits, but it does to what compares or shifts."""
    compared = (
        operand
        for part in subterms(term)
        if isinstance(part, Apply) and part.name in _ORDER | _SHIFTS | {"eq", "ne"}
        for operand in part.operands
    )
    return _operations(term) <= _PLAIN and all(_fits(each, values) for each in compared)


def _pays(term: Term, narrow: Variant) -> bool:
    used = _operations(term)
    if narrow.computed == "f32":  # Where casts would take longer than the arithmetic.
        return used <= _SUMS | {"div", "abs"} and (_varying(term) > 1 or len(used) == 1)
    if narrow.stored == "bool":
        return used <= _BITS | _LOGIC | {"mul", "min", "max"} and _stays_bool(term)
    count = 256**narrow.dtype.width
    lowest = 0 if narrow.stored == "u8" else -count // 2
    return _is_right_when_narrow(term, range(lowest, lowest + count))


def _stays_bool(term: Term) -> bool:
    return all(_fits(part, range(2)) for part in subterms(term))


def wide_variant(dtype: Dtype) -> Variant:
    return next(variant for variant in WIDE if dtype in variant.serves)


def choose_variants(term: Term, dtypes: Iterable[Dtype]) -> Iterator[Variant]:
    """In the order in which a call tries them."""
    wanted, used = set(dtypes), _operations(term)
    # What only copies integers, or is computed just once, needs no more kernels.
    is_work = _varying(term) > 0 and bool(used - ROUNDINGS)
    yield from (each for each in NARROW if each.dtype in wanted and is_work and _pays(term, each))
    for each in WIDE:
        if wanted & set(each.serves):
            on_vectors = _varying(term) > 0 and used <= _ON_VECTORS.get(each.computed, used)
            # These are bound by their arithmetic, where the rest wait for memory.
            is_busy = term.sort is Sort.CONDITION or used & _DOUBLE_MATHS
            reach = Reach.AVX512 if is_busy and each.reach is Reach.SIMD else each.reach
            yield replace(each, reach=reach if on_vectors else Reach.PORTABLE)
