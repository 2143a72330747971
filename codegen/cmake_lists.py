"""Tells CMake which ops were generated. A change to this list makes a build configure again."""

from .dtypes import DTYPES, OTHER_SPELLINGS
from .library import Library
from .render import Files, render


def render_cmake(library: Library) -> Files:
    spellings = DTYPES | {spelling: DTYPES[name] for spelling, name in OTHER_SPELLINGS.items()}
    dtypes = spellings if library.shipped else {}
    return {"ops.cmake": render("ops.cmake.j2", entries=library.schema.entries, dtypes=dtypes)}
