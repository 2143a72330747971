"""The cast kernels.

Each dtype has a home: the 32- or 64-bit type that holds its values, or their real parts, and in
which they are converted. A cast goes from its source to that one's home, then to the home of its
destination, and then to its destination. Portable C has a kernel for each such link, and the engine
chains them. The vector instruction sets do all three in registers, for the common dtypes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

from ..dtypes import DTYPES, Category, Dtype
from ..render import Files, render

_FAMILIES = {
    "int32": ("bool", "uint8", "int8", "uint16", "int16", "int32"),
    "int64": ("uint32", "int64"),
    "uint64": ("uint64",),
    "float32": ("float16", "bfloat16", "float32", "complex64"),
    "float64": ("float64", "complex128"),
}
_HOMES = {name: home for home, family in _FAMILIES.items() for name in family}
_UNCOMMON = ("uint32", "uint64", "complex64", "complex128")
_C_TYPES = {
    "bool": "uint8_t",
    "float16": "uint16_t",
    "bfloat16": "uint16_t",
    "float32": "float",
    "float64": "double",
    "complex64": "float",
    "complex128": "double",
}


def _is_integer(dtype: Dtype) -> bool:
    return dtype.category in (Category.SIGNED, Category.UNSIGNED)


def _signed(dtype: Dtype) -> Dtype:
    return DTYPES[dtype.name.removeprefix("u")]


def c_type(dtype: Dtype) -> str:
    """The C type of an element, or of each part of a complex one."""
    return _C_TYPES.get(dtype.name, f"{dtype.name}_t")


@dataclass(frozen=True)
class Cast:
    source: Dtype
    target: Dtype

    @property
    def name(self) -> str:
        return f"cast_{self.source.name}_to_{self.target.name}"

    @property
    def has_floats(self) -> bool:
        return Category.FLOATING in (self.source.category, self.target.category)

    @property
    def kernel(self) -> "Cast":
        """The cast whose kernel serves this one: signs make no difference where bits are cut."""
        source, target = self.source, self.target
        if _is_integer(target) and (target.width < 4 or not self.has_floats):
            target = _signed(target)
        if _is_integer(source) and not self.has_floats and target.width <= source.width:
            source = _signed(source)
        return Cast(source, target)

    @property
    def scalar(self) -> str:
        """The C expression that casts `value`, whose imaginary part, if any, is `imaginary`."""
        source, target = self.source, self.target
        if target.category is Category.BOOL:
            is_complex = source.category is Category.COMPLEX
            return "value != 0 || imaginary != 0" if is_complex else "value != 0"
        if source.category is Category.BOOL:
            return f"({c_type(target)})(value != 0)"
        halves = any(d.category is Category.FLOATING and d.width == 2 for d in (source, target))
        if halves or (self.has_floats and _is_integer(target)):
            return f"owi_{source.name}_to_{target.name}(value)"
        return "value" if c_type(source) == c_type(target) else f"({c_type(target)})value"

    def of_lanes(self, lanes: str) -> str:
        """The C expression that takes `lanes` from the source's home to the target's."""
        here, there = _HOMES[self.source.name], _HOMES[self.target.name]
        if self.target.category is Category.BOOL:
            return f"{here}_to_truth({lanes})"
        return lanes if here == there else f"{here}_to_{there}({lanes})"


def _by_kernel(pairs: Iterable[tuple[str, str]]) -> dict[Cast, list[Cast]]:
    served: dict[Cast, list[Cast]] = {}
    for source, target in dict.fromkeys(pairs):
        cast = Cast(DTYPES[source], DTYPES[target])
        served.setdefault(cast.kernel, []).append(cast)
    return served


def _links() -> list[tuple[str, str]]:
    away = [(name, home) for name, home in _HOMES.items() if name != home]
    complexes = ("complex64", "complex128")
    return [
        *away,
        *permutations(_FAMILIES, 2),
        *((home, name) for name, home in away),
        *((name, "bool") for name in (*_FAMILIES, *complexes)),
        *permutations(complexes, 2),
    ]


def _common_pairs() -> list[tuple[str, str]]:
    common = [name for name in _HOMES if name not in _UNCOMMON]
    integral = [*_FAMILIES["int32"], *_FAMILIES["int64"], *_FAMILIES["uint64"]]
    return [*permutations(common, 2), *permutations(integral, 2)]


def render_casts() -> Files:
    """Renders the casts of each instruction set, and the header through which they are found."""
    families = {
        DTYPES[home]: [DTYPES[name] for name in family] for home, family in _FAMILIES.items()
    }
    files = {"kernels/cast/kernels.h": render("kernels/cast/kernels.h.j2", families=families)}
    for isa in ("portable", "simd"):
        pairs = _links() if isa == "portable" else _common_pairs()
        files[f"kernels/cast/kernels_{isa}.c"] = render(
            "kernels/cast/kernels.c.j2", isa=isa, kernels=_by_kernel(pairs), c_type=c_type
        )
    halves = {"float16": "f16", "bfloat16": "bf16"}
    casts = {Cast(DTYPES[name], DTYPES["float32"]): (own, "f32") for name, own in halves.items()}
    casts |= {Cast(cast.target, cast.source): access[::-1] for cast, access in casts.items()}
    files["kernels/cast/kernels_avx512.c"] = render("kernels/cast/kernels_avx512.c.j2", casts=casts)
    return files
