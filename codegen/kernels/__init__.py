"""The inner kernels, which every op shares."""

from ..render import Files


def render_kernels() -> Files:
    """Renders `kernels/`."""
    files: Files = {}
    return files
