"""Mistakes in formulas that compute, marked as in test_mistakes.py, and what is fused."""

import pytest
from schema_text import assert_marked, write

from codegen.diagnostics import SchemaError
from codegen.generate import compile_library, generate

SCHEMA = (
    "my::op.out(Tensor self, Tensor index, Scalar s, float scale, *, Tensor(a!) out) -> Tensor(a!)"
)


def entry(formula, key="compute", dtypes="self: floating, index: int64, out: self"):
    lines = "".join(f"\n      {line}" for line in formula.splitlines())
    keys = f'schema: "{SCHEMA}"\n    dtypes: {{{dtypes}}}\n    shape: self.shape\n    {key}: |'
    return f"version: 1\nops:\n  - {keys}{lines}\n"


def assert_mistakes(tmp_path, text):
    with pytest.raises(SchemaError) as raised:
        compile_library(write(tmp_path, text), "my")
    assert_marked(text, str(raised.value).splitlines())


@pytest.mark.parametrize(
    "formula",
    [
        "out[i] = self * 2  #! subscript it",
        "out[i] = self[i] & 1  #! takes integers, but is given floats",
        "out[i] = self[self[i]]  #! is a float, but is used as an int",
        "k = index[i] + 1\nout[i] = self[k]  #! `int(...)` makes an int of it",
        "if self[i] > 0:  #! cannot test elements\n  out[i] = 1",
        "out[i] += self[i]  #! has no `+=`",
        "out[i] = sum(self[i])  #! over=dims",
        "out[i] = max(self[i])  #! to reduce, add `over=`",
        "out[i] = sum(self[i], dim=0)  #! only the keywords",
        "out[i] = argmax(self[i], over=0)  #! as in `at=i[dim]`",
        "out[i] = sum(self[i], over=0) + sum(self[i], over=1)  #! must be the same",
        "out[i] = sum(max(self[i] * k, over=0) for k in range(3))  #! names of a `for` around it",
        "scale = self[i]  #! already has a value\nout[i] = scale",
        "out[i] = sqr(self[i])  #! did you mean `sqrt`?",
        'out[i] = max(self[i], float("-inf"))  #! write `-inf`',
        "out[i] = self[i].to(complex64)  #! only real dtypes",
        "for k in self.shape:  #! runs over `coords(shape)`\n  out[k] = 0",
    ],
    ids=lambda formula: formula[:30],
)
def test_mistake(tmp_path, formula):
    assert_mistakes(tmp_path, entry(formula))


@pytest.mark.parametrize(
    ("dtypes", "formula"),
    [
        ("floating", "out[i] = self[i] * scale  #! write the formula under `compute:`"),
        ("floating", "out[i] = 1 if self[i] > 0 else 0  #! is a float, but is used as an int"),
        ("all", "out[i] = self[i] + 1  #! may be a float"),
    ],
)
def test_float_arithmetic_in_a_copy_fails_the_check_but_still_generates(tmp_path, dtypes, formula):
    text = entry(formula, "copy", f"self: {dtypes}, out: self")
    assert_mistakes(tmp_path, text)
    with pytest.warns(SyntaxWarning, match="compute:"):
        assert "ops/op.c" in generate(write(tmp_path, text), "my")


@pytest.mark.parametrize(
    "formula", ["out[i] = exp(self[i])  #! needs `compute:`", "out[i] = self[i] * s  #! `compute:`"]
)
def test_a_copy_is_pointed_to_compute(tmp_path, formula):
    assert_mistakes(tmp_path, entry(formula, "copy", "self: uint8, out: self"))


def test_integer_arithmetic_in_a_copy_is_no_mistake(tmp_path):
    text = entry("out[i] = self[i] + 1", "copy", "self: integral, out: self")
    assert len(compile_library(write(tmp_path, text), "my")[1]) == 1


def test_a_users_names_hide_the_built_in_and_shipped_ones(tmp_path):
    text = """
version: 1
dtypes: {mean: [int8]}
define:
  exp(x): x + 1
  sigmoid: 2
  pi: 3
patterns:
  unary: {shape: "[exp(inf) + sigmoid + pi + floor(nan)]"}
ops:
  - schema: "my::op.out(Tensor self, int inf, int nan, *, Tensor(a!) out) -> Tensor(a!)"
    like: unary
    dtypes: {self: mean, out: self}
    let:
      floor(x): x
    copy: out[i] = 0
"""
    assert "__builtin" not in generate(write(tmp_path, text), "my")["ops/op.c"]
