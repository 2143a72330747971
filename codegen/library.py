"""How the ops of one schema file are named in C."""

from dataclasses import dataclass

from .model import Entry, Schema


@dataclass(frozen=True)
class Library:
    schema: Schema
    name: str
    """`opweave` for the shipped ops; otherwise a C identifier of the user's choice."""

    @property
    def shipped(self) -> bool:
        return self.name == "opweave"

    @property
    def prefix(self) -> str:
        return "ow" if self.shipped else self.name

    @property
    def header(self) -> str:
        """As it is included; the file lies under `include/` in the output folder."""
        return "opweave/ops.h" if self.shipped else f"{self.name}.h"

    @property
    def registry_function(self) -> str:
        return f"{self.prefix}_op_registry"

    def function(self, entry: Entry) -> str:
        """The typed C function, which also starts the names of the op's other symbols."""
        return f"{self.prefix}_{entry.c_name}"
