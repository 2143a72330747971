"""What the entries of a file can refer to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..model import Definition, DtypeSet
from .patterns import Pattern


@dataclass(frozen=True)
class Scope:
    """The file's own names, over the shipped ones."""

    sets: Mapping[str, DtypeSet] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    broken_definitions: frozenset[str] = frozenset()
    patterns: Mapping[str, Pattern] = field(default_factory=dict)
