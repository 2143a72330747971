"""The inner kernels, which every op shares."""

from ..render import Files
from .casts import render_casts
from .indexed import render_indexed
from .reducers import render_reducers
from .strided import render_strided


def render_kernels() -> Files:
    """Renders `kernels/`."""
    return render_strided() | render_casts() | render_indexed() | render_reducers()
