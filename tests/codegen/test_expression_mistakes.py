"""Mistakes in expressions, marked as in test_mistakes.py."""

import re

import pytest
from schema_text import assert_marked, file, op, write

from codegen.diagnostics import SchemaError
from codegen.generate import compile_library, generate

pytestmark = pytest.mark.usefixtures("small_prelude")

ARGUMENTS = "Tensor self, int n, int dim"


@pytest.mark.parametrize(
    "keys",
    [
        "shape: [dmi]  #! unknown name `dmi`; did you mean `dim`?",
        "shape: [n / 2]  #! is a float, but an int is needed; divide with `//`",
        "shape: [self.ndim]  #! did you mean `rank`?",
        "shape: self.size()  #! did you mean `shape`?",
        "shape: [self.numel()]  #! drop the brackets",
        "checks: [n > 0 and true: no]  #! did you mean `True`?",
        "checks: [n > 0 && n < 4: no]  #! Python's `and`",
        "checks: [self.dtype == torch.flaot32: no]  #! did you mean `float32`?",
        f"checks: [n > 0: {'a' * 1001}]  #! over the limit of 1000 characters",
        "copy:\n  out[i] = 0 out[i] = 1  #! write `copy: |`",
        """
        let:
          a: n + self.shape  #! is a list of ints, but an int is needed
        checks:
          - m > 0:  #! unknown name `m`
              it is {k}  #! unknown name `k`
        shape: n  #! is an int, but a list of ints is needed
        copy: |
          out[i] = slef[i]  #! did you mean `self`?
          if n > 0:
            self[i] = 0  #! only `out`
            out[i] = nothing  #! unknown name `nothing`
        """,
    ],
    ids=lambda keys: keys.strip()[:30],
)
def test_mistake(tmp_path, keys):
    text = file(op(keys, ARGUMENTS))
    with pytest.raises(SchemaError) as raised:
        generate(write(tmp_path, text), "my")
    assert_marked(text, str(raised.value).splitlines())


@pytest.mark.parametrize(
    "keys",
    [
        "shape: [n, n]\ncopy: out[y, n] = 0  #! `n` already has a value",
        "let:\n  a, b: [n, n, n]  #! 3 items cannot be unpacked into 2 names",
        "shape: [n, n]\ncopy: out[i] = self[i[2]]  #! `i[2]` is out of range, as there are 2 items",
        "shape: [n, n]\ncopy: out[0, 0, 0] = 1  #! has 3 coordinates, but the tensor has 2",
        "let:\n  h, w: self.shape\ncopy: out[i] = self[h]  #! but the tensor has 2",
        "checks: [self.rank == 2: no]\ncopy: out[i] = self[0, 0, self.shape[0]]  #! tensor has 2",
    ],
    ids=lambda keys: keys[-30:],
)
def test_check_reports_what_it_can_know(tmp_path, keys):
    text = file(op(keys, ARGUMENTS))
    with pytest.raises(SchemaError) as raised:
        compile_library(write(tmp_path, text), "my")
    assert_marked(text, str(raised.value).splitlines())


def test_a_table_may_be_longer_than_an_expression(tmp_path):
    text = file(op(f"let: {{table: {list(range(2000))}}}\ncopy: out[i] = self[table[i[0]]]"))
    assert "1998, 1999}" in " ".join(generate(write(tmp_path, text), "my")["ops/op.c"].split())


def test_other_spellings_of_dtypes(tmp_path):
    text = file(op("checks:\n  - self.dtype in [torch.float, Long, half]: no"))
    code = generate(write(tmp_path, text), "my")["ops/op.c"]
    assert set(re.findall(r"OW_[A-Z]+\d+", code)) == {"OW_FLOAT32", "OW_INT64", "OW_FLOAT16"}
