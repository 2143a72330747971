"""Collects the distinct expressions of a library, and renders a map for each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..dtypes import Dtype
from ..library import Library
from ..render import Files
from .terms import Term, domain


@dataclass
class _Map:
    name: str
    dtypes: set[Dtype] = field(default_factory=set)
    ops: list[str] = field(default_factory=list)


class Maps:
    def __init__(self, library: Library) -> None:
        self._prefix = "owi" if library.shipped else f"owi_{library.name}"
        self._maps: dict[Term, _Map] = {}

    def add(self, term: Term, dtypes: Iterable[Dtype], op: str) -> str:
        """The C name of the `const owi_map` for `term`, which `kernels/map/maps.h` declares.

        The op whose `c_name` is `op` may compute it in any of `dtypes`. Those that are outside the
        term's domain are left out.
        """
        if term not in self._maps:
            earlier = sum(known.ops[0] == op for known in self._maps.values())
            self._maps[term] = _Map(f"{self._prefix}_map{earlier or ''}_{op}")
        found = self._maps[term]
        found.dtypes.update(filter(domain(term).holds, dtypes))
        if op not in found.ops:
            found.ops.append(op)
        return found.name

    @property
    def header(self) -> str:
        """What an op's source includes, to name the maps."""
        return "../kernels/map/maps.h"

    def render(self) -> Files:
        """Renders `kernels/map/`, once every term has been added."""
        return {}
