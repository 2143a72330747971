"""A block of C statements, and the names that are declared in it."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

from . import text


@dataclass(frozen=True)
class _Constant:
    """A declaration that is left out if nothing uses it."""

    name: str
    code: str


@dataclass(frozen=True)
class _Compound:
    parts: tuple[tuple[str, Block], ...]
    """A head such as `if (x)` or `else`, and its block."""


class Block:
    def __init__(self, outer: Container[str]) -> None:
        self.last_lines: list[str] = []
        """They follow whatever else is added."""
        self._outer = outer
        self._names: set[str] = set()
        self._inner_names: set[str] = set()
        self._lines: list[str | _Constant | _Compound] = []

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in self._outer

    def __len__(self) -> int:
        return len(self._lines)

    def name(self, hint: str, *, ahead: bool = False) -> str:
        """A new name. `ahead` if it will be declared ahead of inner blocks that are written."""
        name = text.identifier(hint, self)
        passed = set()
        while ahead and name in self._inner_names:
            passed.add(name)
            name = text.identifier(hint, Either(self, passed))
        self._names.add(name)
        outer = self._outer
        while isinstance(outer, Block):
            outer._inner_names.add(name)
            outer = outer._outer
        return name

    def add(self, line: str, *, at: int | None = None) -> None:
        self._lines.insert(len(self._lines) if at is None else at, line)

    def constant(self, c_type: str, hint: str, code: str) -> str:
        """Reading again what the line before has read, with no call, gives that line's name."""
        prefix = c_type if c_type.endswith("*") else f"const {c_type} "
        match self._lines[-1:]:
            case [_Constant(name, line)] if line == f"{prefix}{name} = {code};" and "(" not in code:
                return name
        name = self.name(hint)
        self.declare(name, f"{prefix}{name} = {code};")
        return name

    def declare(self, name: str, declaration: str) -> None:
        """It is left out if nothing uses `name`."""
        self._lines.append(_Constant(name, declaration))

    def drop_from(self, length: int) -> None:
        del self._lines[length:]

    def compound(self, *parts: tuple[str, Block]) -> None:
        self._lines.append(_Compound(parts))

    def statements(self) -> list[tuple[int, str]]:
        """Each statement, with how deeply it is nested."""
        kept: list[tuple[int, str]] = []
        used: set[str] = set()
        for line in reversed([*self._lines, *self.last_lines]):
            if isinstance(line, _Compound):
                added = list(_flattened(line))
            elif isinstance(line, _Constant):
                added = [(0, line.code)] if line.name in used else []
            else:
                added = [(0, line)]
            used.update(*(text.names_in(code) for _, code in added))
            kept += reversed(added)
        return kept[::-1]

    def lone_compound(self) -> tuple[tuple[str, Block], ...] | None:
        match self._lines:
            case [_Compound(parts)] if not self.last_lines:
                return parts
        return None


@dataclass(frozen=True)
class Either:
    first: Container[str]
    second: Container[str]

    def __contains__(self, name: object) -> bool:
        return name in self.first or name in self.second


def _flattened(compound: _Compound) -> Iterator[tuple[int, str]]:
    parts = list(compound.parts)
    while (
        parts[-1][0] == "else"
        and (chain := parts[-1][1].lone_compound())
        and chain[0][0].startswith("if")
    ):
        parts[-1:] = [(f"else {chain[0][0]}", chain[0][1]), *chain[1:]]
    for k, (head, block) in enumerate(parts):
        yield 0, f"{'} ' if k else ''}{head} {{".lstrip()
        yield from ((depth + 1, code) for depth, code in block.statements())
    yield 0, "}"


def function_text(head: str, statements: list[tuple[int, str]]) -> str:
    body = (text.wrapped(code, 2 * depth + 2) for depth, code in statements)
    return "\n".join([text.wrapped(f"{head} {{"), *body, "}"])
