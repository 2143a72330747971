"""Renders a library's ExecuTorch kernels: a header with a stub for each op, and their table."""

from .library import Library
from .model import Entry
from .render import Files, render


def _event(entry: Entry) -> str:
    """An op's name in a profile: that of ExecuTorch's own kernel, marked as ours."""
    return f"native_call_{entry.signature.full_name.partition('::')[2]} (opweave)"


def render_executorch(library: Library) -> Files:
    header = render(
        "executorch/stubs.hpp.j2", library=library, entries=library.schema.entries, event=_event
    )
    return {f"include/{library.header.removesuffix('.h')}_executorch.hpp": header}
