"""The kernels of indexed moves, selects and scans."""

from ..dtypes import DTYPES, Category, Dtype
from ..render import Files, render
from .casts import c_type

_WIDTHS = (1, 2, 4, 8, 16)
_CHUNKS = (2, 4, 8, 16, 32, 64)
"""Elements of other widths move as two overlapping chunks of one of these sizes."""
_GROUP = 4
"""How far the dense loops are unrolled."""
_VECTOR_SUMS = ("float16", "bfloat16", "float32")


def _sums(isa: str) -> dict[Dtype, list[Dtype]]:
    """The dtypes that have kernels to add them, each with those that it serves."""
    sums: dict[Dtype, list[Dtype]] = {}
    for dtype in DTYPES.values():
        if dtype.arithmetic and (isa == "portable" or dtype.name in _VECTOR_SUMS):
            wrapping = DTYPES[f"u{dtype.name}"] if dtype.category is Category.SIGNED else dtype
            sums.setdefault(wrapping, []).append(dtype)
    return sums


def render_indexed() -> Files:
    """Renders the kernels of each instruction set, and the headers through which they are found."""
    values = {"widths": _WIDTHS, "chunks": _CHUNKS, "group": _GROUP, "c_type": c_type}
    files = {
        f"kernels/indexed/{name}": render(f"kernels/indexed/{name}.j2", **values)
        for name in (
            "pick.h",
            "pick.c",
            "select.h",
            "scan.h",
            "scan.c",
            "local.c",
            "permute.c",
            "runs.c",
            "pack.h",
        )
    }
    for name, vectors in {"add": "simd", "select": "simd", "pack": "avx512"}.items():
        for isa in ("portable", vectors):
            files[f"kernels/indexed/{name}_{isa}.c"] = render(
                f"kernels/indexed/{name}.c.j2", isa=isa, sums=_sums(isa), **values
            )
    return files
