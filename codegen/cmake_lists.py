"""Tells CMake which ops were generated. A change to this list makes a build configure again."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from .dtypes import DTYPES, OTHER_SPELLINGS
from .library import Library
from .render import Files, render


def render_cmake(library: Library, patterns: Mapping[str, str]) -> Files:
    """`patterns` has, by an op's name, the stem of the file with the checks that it shares."""
    spellings = DTYPES | {spelling: DTYPES[name] for spelling, name in OTHER_SPELLINGS.items()}
    dtypes = spellings if library.shipped else {}
    first, *others = map(Path, library.schema.files)
    included = [_quoted(os.path.relpath(file, first.parent)) for file in others]
    entries = library.schema.entries
    return {
        "ops.cmake": render(
            "ops.cmake.j2", entries=entries, dtypes=dtypes, included=included, patterns=patterns
        )
    }


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\$;]', r"\\\g<0>", text) + '"'
