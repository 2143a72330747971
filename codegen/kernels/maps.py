"""Collects the distinct expressions of a library, and renders a map for each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..dtypes import DTYPES, Dtype
from ..library import Library
from ..render import Files, render
from .expression import register, spell
from .terms import Apply, Input, Sort, Term, domain, inputs, subterms
from .variants import NARROW, WIDE, Variant, choose_variants, render_vector_sources, wide_variant

# These take about one instruction.
_LIGHT = {
    *("add", "sub", "mul", "fma", "min", "max", "neg", "abs", "floor", "ceil", "trunc", "round"),
    *("bit_and", "bit_or", "bit_xor", "bit_not", "and", "or", "xor", "not", "select"),
    *("eq", "ne", "lt", "le", "gt", "ge"),
}
_MOST_LIGHT = 4


@dataclass(frozen=True)
class _Kernel:
    name: str
    term: Term
    variant: Variant
    optional: bool
    """Whether a build without the variant's dtypes leaves it out."""

    @property
    def inputs(self) -> list[Input]:
        return inputs(self.term)

    @property
    def group(self) -> int:
        """The registers in a round of its loop on cached operands. Only the usual types pay."""
        names = [part.name for part in subterms(self.term) if isinstance(part, Apply)]
        is_light = len(names) <= _MOST_LIGHT and _LIGHT.issuperset(names)
        return 4 if is_light and self.variant.stored in ("f32", "u8", "bool") else 1

    def dtype(self, sort: Sort, uniform: bool = False) -> Dtype:
        """Of an input, or of the result."""
        if sort is Sort.CONDITION:
            return DTYPES["bool"]
        return self.variant.uniform if uniform else self.variant.dtype

    def access(self, sort: Sort, uniform: bool = False) -> str:
        """What follows `read_`, `write_` or `uniform_` in simd/memory.h."""
        variant = self.variant
        if sort is Sort.CONDITION:
            return f"truth_{variant.computed}"
        return variant.stored if self.dtype(sort, uniform) == variant.dtype else variant.computed


@dataclass
class _Map:
    name: str
    term: Term
    dtypes: set[Dtype] = field(default_factory=set)
    fixed: set[Variant] = field(default_factory=set)
    """Those that an op computes in whatever its tensors are, as it may compute coordinates."""
    ops: list[str] = field(default_factory=list)

    @property
    def input_count(self) -> int:
        return len(inputs(self.term))

    @property
    def kernels(self) -> list[_Kernel]:
        fixed = {variant.stored for variant in self.fixed}
        return [
            _Kernel(f"{self.name}_{each.stored}", self.term, each, each.stored not in fixed)
            for each in choose_variants(self.term, self.dtypes)
        ]


class Maps:
    def __init__(self, library: Library) -> None:
        self._prefix = "owi" if library.shipped else f"owi_{library.name}"
        self._maps: dict[Term, _Map] = {}

    def add(self, term: Term, dtypes: Iterable[Dtype], op: str) -> str:
        """The C name of the `const owi_map` for `term`, which `kernels/map/maps.h` declares.

        The op whose `c_name` is `op` may compute it in any of `dtypes`. Those that are outside the
        term's domain are left out.
        """
        if term not in self._maps:
            earlier = sum(known.ops[0] == op for known in self._maps.values())
            self._maps[term] = _Map(f"{self._prefix}_map{earlier or ''}_{op}", term)
        found = self._maps[term]
        held = set(filter(domain(term).holds, dtypes))
        found.dtypes |= held
        if len(wide := set(map(wide_variant, held))) == 1:
            found.fixed |= wide
        if op not in found.ops:
            found.ops.append(op)
        return found.name

    @property
    def header(self) -> str:
        """What an op's source includes, to name the maps."""
        return "../kernels/map/maps.h"

    def render(self) -> Files:
        """Renders `kernels/map/`, once every term has been added."""
        if not self._maps:
            return {}
        files = {
            f"kernels/map/{name}": render(
                f"kernels/map/{name}.j2",
                guard=f"{self._prefix.upper()}_KERNELS_MAP_MAPS_H",
                maps=self._maps.values(),
                variants=WIDE + NARROW,
                register=register,
                spell=spell,
            )
            for name in ("maps.h", "kernels.h", "maps.c")
        }
        return files | render_vector_sources("kernels/map")
