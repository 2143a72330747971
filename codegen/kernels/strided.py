"""The kernels that copy: one template each, over a small set of vector operations."""

from ..dtypes import DTYPES
from ..render import Files, render

_LANE = 16
_WIDTHS = (1, 2, 4, 8, 16)
_MAX_WINDOWS = 8
_UNEVEN_SHAPES = [(2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3), (4, 4), (5, 5), (6, 6), (8, 8)]


def _shuffle_shapes() -> list[tuple[int, int]]:
    """The (loads, stores) that get a kernel, smallest first. Others round up to one of these."""
    small = [(loads, stores) for loads in range(1, 5) for stores in range(1, 5)]
    square = [(n, n) for n in range(5, _MAX_WINDOWS + 1)]
    lopsided = [shape for n in (6, 8) for few in (1, 2) for shape in ((n, few), (few, n))]
    return sorted(small + square + lopsided, key=lambda shape: (shape[0] * shape[1], shape))


def _smallest_shape(shapes: list[tuple[int, int]], loads: int, stores: int) -> tuple[int, int]:
    return next(shape for shape in shapes if shape[0] >= loads and shape[1] >= stores)


def render_strided() -> Files:
    """Renders `kernels/strided/`."""
    values = {
        "widths": _WIDTHS,
        "transpose_widths": [width for width in _WIDTHS if width < _LANE],
        "max_windows": _MAX_WINDOWS,
        "shuffles": {"even": _shuffle_shapes(), "uneven": _UNEVEN_SHAPES},
        "smallest_shape": _smallest_shape,
        "reversals": [[byte ^ (_LANE - width) for byte in range(_LANE)] for width in _WIDTHS],
        "dtype_masks": {
            width: hex(sum(1 << dtype.number for dtype in DTYPES.values() if dtype.width == width))
            for width in _WIDTHS
        },
    }
    sources = ["portable.c", "rows.c", "shuffles.c", "permutes.c", "stitches.c"]
    sources += ["tiles.h", "transposes.c", "transposes_avx512.c"]
    paths = (f"kernels/strided/{name}" for name in ("kernels.h", "write_row.h", *sources))
    return {path: render(f"{path}.j2", **values) for path in paths}
