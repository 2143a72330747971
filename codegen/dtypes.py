"""The element types that opweave knows."""

from dataclasses import dataclass
from enum import Enum


class Category(Enum):
    BOOL = "bool"
    UNSIGNED = "unsigned"
    SIGNED = "signed"
    FLOATING = "floating"
    COMPLEX = "complex"


@dataclass(frozen=True)
class Dtype:
    name: str
    number: int
    """Its value in `ow_dtype`, which is ATen's."""
    width: int
    category: Category
    arithmetic: bool = True
    """False for those that are moved and filled, but neither cast nor added."""

    @property
    def c_name(self) -> str:
        return f"OW_{self.name.upper()}"


DTYPES = {
    dtype.name: dtype
    for dtype in (
        Dtype("bool", 11, 1, Category.BOOL),
        Dtype("uint8", 0, 1, Category.UNSIGNED),
        Dtype("uint16", 27, 2, Category.UNSIGNED),
        Dtype("uint32", 28, 4, Category.UNSIGNED),
        Dtype("uint64", 29, 8, Category.UNSIGNED),
        Dtype("int8", 1, 1, Category.SIGNED),
        Dtype("int16", 2, 2, Category.SIGNED),
        Dtype("int32", 3, 4, Category.SIGNED),
        Dtype("int64", 4, 8, Category.SIGNED),
        Dtype("float8_e4m3fn", 24, 1, Category.FLOATING, arithmetic=False),
        Dtype("float8_e5m2", 23, 1, Category.FLOATING, arithmetic=False),
        Dtype("float16", 5, 2, Category.FLOATING),
        Dtype("bfloat16", 15, 2, Category.FLOATING),
        Dtype("float32", 6, 4, Category.FLOATING),
        Dtype("float64", 7, 8, Category.FLOATING),
        Dtype("complex32", 8, 4, Category.COMPLEX, arithmetic=False),
        Dtype("complex64", 9, 8, Category.COMPLEX),
        Dtype("complex128", 10, 16, Category.COMPLEX),
    )
}

REAL_DTYPES = frozenset(
    name for name, d in DTYPES.items() if d.arithmetic and d.category is not Category.COMPLEX
)
"""Those that a `compute` formula takes."""

WORKING_DTYPES = ("int32", "int64", "float32", "float64")
"""Those that it computes in, from the lowest."""


def working_dtype(*names: str) -> str:
    """The first working dtype that is no lower than any of these real ones."""
    if any(DTYPES[name].category is Category.FLOATING for name in names):
        return "float64" if "float64" in names else "float32"
    return "int64" if {"uint32", "int64", "uint64"} & set(names) else "int32"


OTHER_SPELLINGS = {
    "byte": "uint8",
    "char": "int8",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "chalf": "complex32",
    "cfloat": "complex64",
    "cdouble": "complex128",
    "complexhalf": "complex32",
    "complexfloat": "complex64",
    "complexdouble": "complex128",
}


def find_dtype(spelling: str) -> Dtype | None:
    """The dtype with any of PyTorch's names for it: `int64`, `long`, `Long`, `torch.long`."""
    name = spelling.removeprefix("torch.").lower()
    return DTYPES.get(OTHER_SPELLINGS.get(name, name))
