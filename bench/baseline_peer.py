"""Another revision of opweave, which `bench/run --baseline REVISION` builds."""

import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from unittest import mock

from .peer import Idiom
from .workload import Operands


def _import_beside_ours(site: Path) -> ModuleType:
    """Both packages are called opweave, so ours is hidden while the other loads."""
    others = {
        name: module for name, module in sys.modules.items() if name.split(".")[0] != "opweave"
    }
    with (
        mock.patch.dict(sys.modules, others, clear=True),
        mock.patch.object(sys, "path", [str(site), *sys.path]),
    ):
        return importlib.import_module("opweave")


if "OPWEAVE_BASELINE" not in os.environ:
    raise ImportError("bench/run was given no --baseline")
_FOLDER = Path(os.environ["OPWEAVE_BASELINE"])
_opweave = _import_beside_ours(_FOLDER / "site")

NAME = f"opweave at {_FOLDER.name}"
VERSION = ""


def set_threads(count: int) -> None:
    _opweave.set_num_threads(count)


def idioms(operands: Operands) -> Iterator[Idiom]:
    op = operands.case.op
    if op in _opweave.list_ops():
        yield Idiom("bind", _opweave.bind(op, *operands.args, out=operands.out, **operands.kwargs))
