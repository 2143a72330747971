"""Fails if a folder of src/ includes a later one, or modules include each other in a circle.

A module is a header and the source file of the same name.
"""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ("common", "simd", "run", "kernels", "lower", "walk", "call", "graph")


def includes() -> dict[str, set[str]]:
    graph: dict[str, set[str]] = defaultdict(set)
    for base, folder in ((ROOT / "src", "."), (ROOT / "generated", "kernels")):
        for path in (base / folder).rglob("*.[ch]"):
            module = path.relative_to(base).with_suffix("").as_posix()
            named = re.findall(r'^#include "(\w+/.+)\.h"', path.read_text("utf-8"), re.MULTILINE)
            graph[module] |= set(named) - {module}
    return graph


def layer(module: str) -> int:
    return LAYERS.index(module.partition("/")[0])


def main() -> None:
    graph = includes()
    upward = [f"{a} includes {b}" for a in graph for b in graph[a] if layer(b) > layer(a)]
    if upward:
        sys.exit("\n".join([f"Each of {', '.join(LAYERS)} may use only those before it:", *upward]))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        sys.exit("These include each other: " + " -> ".join(reversed(error.args[1])))


if __name__ == "__main__":
    main()
