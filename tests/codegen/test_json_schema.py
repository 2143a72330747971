"""opweave.schema.json agrees with the loader."""

import json

import jsonschema
import pytest
import yaml
from schema_text import ROOT, VERSION_1, file, op

from codegen.dtypes import DTYPES
from codegen.loader.entries import ENTRY_KEYS
from codegen.loader.files import FILE_KEYS, VERSION
from codegen.loader.patterns import PATTERN_KEYS
from codegen.loader.tensors import TENSOR_KEYS

SCHEMA = json.loads((ROOT / "opweave.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
FILES = [
    ROOT / "ops.yaml",
    *sorted(ROOT.glob("ops/*.yaml")),
    VERSION_1,
    *sorted((ROOT / "examples").rglob("*.yaml")),
]


def test_it_is_a_valid_json_schema():
    VALIDATOR.check_schema(SCHEMA)


def test_it_has_the_keys_and_dtypes_of_the_loader():
    definitions = SCHEMA["definitions"]
    assert tuple(SCHEMA["properties"]) == FILE_KEYS
    assert tuple(definitions["op"]["properties"]) == ENTRY_KEYS
    assert tuple(definitions["pattern"]["properties"]) == PATTERN_KEYS
    assert tuple(definitions["value"]["properties"]) == TENSOR_KEYS
    assert definitions["dtype"]["examples"] == list(DTYPES)
    assert SCHEMA["properties"]["version"]["const"] == VERSION


def test_the_docs_describe_every_key():
    page = (ROOT / "docs/schema.md").read_text()
    keys = {*FILE_KEYS, *ENTRY_KEYS, *PATTERN_KEYS, *TENSOR_KEYS}
    assert [key for key in keys if f"| `{key}` |" not in page] == []


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_it_accepts_the_projects_files(path):
    VALIDATOR.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize(
    "text",
    [
        "version: 2\nops: []",
        "version: 1",
        file("  - doc: No schema."),
        file(op(schema="flip(Tensor self)")),
        file(op("shap: x")),
        file(op("name: a b")),
        file(op("let: {2a: 1}")),
        file(op("checks: [{that: a, else: b}]")),
        file(op("examples: [{self: 1}]")),
        file(op("examples: [{self: [{shap: [1]}], out: 1}]")),
        file(head="patterns: {a: {examples: []}}"),
    ],
)
def test_it_refuses_mistakes(text):
    assert VALIDATOR.is_valid(yaml.safe_load(file(op())))
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
