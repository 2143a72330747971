"""What the benchmark asks of a peer. Each is a module of this folder called `<name>_peer.py`."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

from .workload import Array, Operands


@dataclass(frozen=True)
class Idiom:
    """One way to make a call."""

    label: str
    run: Callable[[], Any]
    results: Callable[[Any], Sequence[Array]] | None = None
    """Gets the leading results from what `run` returns. None if it writes the operands' own."""


class Peer(Protocol):
    NAME: str
    VERSION: str

    def set_threads(self, count: int) -> None: ...

    def idioms(self, operands: Operands) -> Iterable[Idiom]:
        """The ways in which it can make the call, if any. The fastest counts."""


def peer_names() -> list[str]:
    return sorted(
        path.stem.removesuffix("_peer") for path in Path(__file__).parent.glob("*_peer.py")
    )


def load_peer(name: str) -> Peer:
    """Raises ImportError if it is not installed."""
    return cast(Peer, importlib.import_module(f"{__package__}.{name}_peer"))
