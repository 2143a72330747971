"""Usage: check_imports.py PACKAGE

Fails if modules of a package import each other in a circle, in functions or for types alone too.
"""

import ast
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path


def module_name(path: Path, root: Path) -> str:
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def imports(path: Path, root: Path, modules: set[str]) -> Iterator[str]:
    package = module_name(path.with_name("__init__.py"), root)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in modules else source


def main(package: Path) -> None:
    paths = {module_name(path, package.parent): path for path in package.rglob("*.py")}
    if not paths:
        sys.exit(f"{package} has no Python files")
    graph = {name: set(imports(path, package.parent, set(paths))) for name, path in paths.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        sys.exit("These import each other: " + " -> ".join(reversed(error.args[1])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
