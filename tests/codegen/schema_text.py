"""Small schema files for tests, and ways to load them."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path
from textwrap import dedent, indent

from codegen import loader
from codegen.diagnostics import Diagnostics, SchemaError

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
VERSION_1 = HERE / "version1.yaml"


def signature(arguments="Tensor self", name="op"):
    return f"my::{name}.out({arguments}, *, Tensor(a!) out) -> Tensor(a!)"


def op(keys="", arguments="Tensor self", name="op", schema=None):
    """An entry with `keys`, and with those that every op needs if `keys` lacks them."""
    keys = dedent(keys).strip("\n")
    required = {"dtypes": "{out: self}", "shape": "self.shape"}
    added = [f"{key}: {value}" for key, value in required.items() if f"\n{key}:" not in f"\n{keys}"]
    body = indent("\n".join(filter(None, [keys, *added])), "    ")
    return f'  - schema: "{schema or signature(arguments, name)}"\n{body}\n'


def file(*ops, head=""):
    return f"version: 1\n{dedent(head)}\nops:\n{''.join(ops)}"


def write(folder, content, name="my.yaml"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(folder, content):
    """The schema, and its mistakes as the command would print them."""
    diagnostics = Diagnostics()
    schema = loader.load(write(folder, content), diagnostics)
    return schema, str(SchemaError(diagnostics.mistakes)).splitlines()


def load_clean(folder, content):
    schema, mistakes = load(folder, content)
    assert mistakes == []
    return schema


def load_op(folder, *args, **kwargs):
    (entry,) = load_clean(folder, file(op(*args, **kwargs))).entries
    return entry


def assert_marked(content, mistakes):
    """Each line that ends in `#! text` has a mistake with that text, and no other line has any."""
    marks = enumerate((re.search(r"#! (.*)", line) for line in content.split("\n")), 1)
    expected = [(number, mark[1]) for number, mark in marks if mark]
    assert expected
    assert len(mistakes) == len(expected), "\n".join(mistakes)
    for mistake, (number, text) in zip(mistakes, expected, strict=True):
        assert f"my.yaml:{number}: " in mistake
        assert text in mistake


def meaning(value):
    """A model without its locations."""
    if dataclasses.is_dataclass(value):
        fields = [f.name for f in dataclasses.fields(value) if f.name not in ("where", "files")]
        return {name: meaning(getattr(value, name)) for name in fields}
    if isinstance(value, Mapping):
        return {key: meaning(item) for key, item in value.items()}
    return [meaning(item) for item in value] if isinstance(value, tuple) else value
