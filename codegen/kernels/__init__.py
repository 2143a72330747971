"""The inner kernels, which every op shares."""

from ..render import Files
from .strided import render_strided


def render_kernels() -> Files:
    """Renders `kernels/`."""
    files: Files = {}
    files |= render_strided()
    return files
