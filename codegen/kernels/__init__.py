"""The inner kernels, which every op shares."""

from ..render import Files
from .casts import render_casts
from .columns import render_columns
from .indexed import render_indexed
from .reducers import render_reducers
from .strided import render_strided


def render_kernels() -> Files:
    """Renders `kernels/`."""
    moves = render_strided() | render_indexed() | render_columns()
    return moves | render_casts() | render_reducers()
