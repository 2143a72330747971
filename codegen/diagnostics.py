"""Mistakes in a schema file, and their collection so that one run reports them all."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def seen_from(self, other: "Location") -> str:
        """How a message about `other` points here."""
        return f"on line {self.line}" if self.file == other.file else f"at {self}"


class Mistake(Exception):
    """One thing that is wrong, in the author's terms."""

    def __init__(self, where: Location, message: str) -> None:
        super().__init__(f"{where}: {message}")
        self.where = where
        self.message = message


class SchemaError(Exception):
    """Everything that is wrong with a file. Its text has one `FILE:LINE: cause` a line."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(mistakes, key=lambda mistake: mistake.where)
        super().__init__("\n".join(dict.fromkeys(map(str, self.mistakes))))


class Diagnostics:
    def __init__(self) -> None:
        self.mistakes: list[Mistake] = []
        self.slips: list[Mistake] = []
        """Mistakes that the first release let pass. A file that has them must still generate."""

    def report(self, where: Location, message: str) -> None:
        self.mistakes.append(Mistake(where, message))

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Records a mistake that is raised in the block, and carries on after the block."""
        try:
            yield
        except Mistake as mistake:
            self.mistakes.append(mistake)

    def raise_if_any(self) -> None:
        if self.mistakes:
            raise SchemaError(self.mistakes)


# What other languages and PyTorch call things.
_MEANT = {
    "true": "True",
    "false": "False",
    "null": "None",
    "dim": "rank",
    "ndim": "rank",
    "size": "shape",
    "sizes": "shape",
    "view": "reshape",
}


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that names the known word nearest to `word`, if one is near."""
    names = sorted(known)
    nearest = (
        [name for name in names if name == _MEANT.get(word)]
        or [name for name in names if sorted(name.lower()) == sorted(word.lower())]
        or difflib.get_close_matches(word, names, n=1, cutoff=0.7)
    )
    return f"; did you mean `{nearest[0]}`?" if nearest else ""
