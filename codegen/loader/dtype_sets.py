"""Named sets of dtypes, and the lists of dtypes and sets that entries give."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from ..diagnostics import Diagnostics, Mistake, suggestion
from ..dtypes import DTYPES, Dtype, find_dtype
from ..model import DtypeSet, Source
from .names import check_name
from .nodes import Node, Pair, Scalar, as_words, quoted

ANY_DTYPE = DtypeSet(tuple(DTYPES.values()), None)
"""Also stands in for a set with a mistake, so that the ops that use it are still checked."""


def read_dtype_sets(
    pairs: list[Pair], inherited: Mapping[str, DtypeSet], diagnostics: Diagnostics
) -> dict[str, DtypeSet]:
    """The sets that a file declares, in any order. They hide the `inherited` ones."""
    members: dict[str, list[Source]] = {}
    for pair in pairs:
        with diagnostics.recovering():
            if dtype := find_dtype(check_name(pair.key, "a dtype set", pair.where)):
                raise Mistake(pair.where, f"`{pair.key}` cannot name a set: it means {dtype.name}")
            members[pair.key] = []
            members[pair.key] = _members(pair.value, f"the dtype set `{pair.key}`")

    visible = {**inherited, **{name: DtypeSet(ANY_DTYPE.dtypes, name) for name in members}}
    for name in _members_first(members, diagnostics):
        visible[name] = DtypeSet(_union(members[name], visible, diagnostics), name)
    return {name: visible[name] for name in members}


def as_dtype_set(
    node: Node, what: str, sets: Mapping[str, DtypeSet], diagnostics: Diagnostics
) -> DtypeSet:
    if isinstance(node, Scalar) and node.text in sets:
        return sets[node.text]
    return DtypeSet(_union(_members(node, what), sets, diagnostics), None)


def dtype_suggestion(word: str, others: Iterable[str] = ()) -> str:
    return suggestion(word.removeprefix("torch.").lower(), [*DTYPES, *others])


def _members(node: Node, what: str) -> list[Source]:
    words = as_words(node, what)
    if not words:
        raise Mistake(node.where, f"{what} is empty; list at least one dtype")
    return words


def _members_first(members: dict[str, list[Source]], diagnostics: Diagnostics) -> list[str]:
    graph = {name: [w.text for w in words if w.text in members] for name, words in members.items()}
    while True:
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            cycle: list[str] = error.args[1][::-1]
            message = f"the dtype set `{cycle[0]}` contains itself: {' -> '.join(cycle)}"
            diagnostics.report(members[cycle[0]][0].where, message)
            graph[cycle[0]] = []


def _union(
    words: list[Source], sets: Mapping[str, DtypeSet], diagnostics: Diagnostics
) -> tuple[Dtype, ...]:
    found: set[Dtype] = set()
    for word in words:
        if word.text in sets:
            found.update(sets[word.text].dtypes)
        elif dtype := find_dtype(word.text):
            found.add(dtype)
        else:
            hint = dtype_suggestion(word.text, sets)
            diagnostics.report(word.where, f"unknown dtype or dtype set {quoted(word.text)}{hint}")
            found.update(ANY_DTYPE.dtypes)
    return tuple(dtype for dtype in DTYPES.values() if dtype in found or not words)
