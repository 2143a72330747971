"""Which class a formula falls in, and what `explain` says of it."""

from pathlib import Path

import pytest

from codegen import compiler
from codegen.compiler.variation import FormulaClass
from codegen.generate import compile_library
from codegen.loader import SHIPPED_SCHEMA

HERE = Path(__file__).parent


def ops_in(path):
    return {op.entry.name: op for op in compile_library(path, "library")[1]}


@pytest.fixture(scope="module")
def shipped():
    return ops_in(SHIPPED_SCHEMA)


@pytest.fixture(scope="module")
def unshipped():
    return ops_in(HERE / "ops.yaml")


def test_only_what_indexes_by_floats_has_batches(shipped):
    assert [name for name, op in shipped.items() if op.classification.has_batches] == [
        "grid_sampler_2d"
    ]


def test_what_boxes_do_not_suit_has_batches_and_explain_says_so():
    for op in ops_in(HERE / "batches.yaml").values():
        assert "batches of points" in compiler.explain(op), op.entry.name


def test_each_wrong_formula_is_of_the_class_it_is_named_for():
    classes = {
        name: op.classification.formula_class for name, op in ops_in(HERE / "wrong.yaml").items()
    }
    assert classes == {member.name.lower(): member for member in FormulaClass}


@pytest.mark.parametrize(
    ("name", "formula_class", "reason"),
    [
        ("zip_rows", "affine", "every coordinate is a sum of multiples"),
        ("depth_to_space", "affine once axes are split", "`i[2] % block` splits an axis"),
        ("pack_weights", "piecewise affine", "`y < rows` cuts the loop"),
        ("im2col", "piecewise affine", "`0 <= y - pad < rows` cuts the loop"),
        ("skew", "piecewise affine", "`i[1] >= i[0]` draws a slanted edge"),
        ("bit_reverse", "indexed", "is listed in a table by `x`"),
        ("paged_rows", "indexed", "`slots[i[0]]` is read from an index tensor"),
        ("swizzle", "indexed", "is listed in a table by `i[0]` and `i[1]`"),
        ("one_hot", "indexed", "compares what is looked up"),
        ("positions", "general", "computes each element's value"),
    ],
)
def test_explain_gives_the_checks_the_class_and_why(unshipped, name, formula_class, reason):
    text = compiler.explain(unshipped[name])
    assert f"Class: {formula_class}\n" in text
    assert reason in text
    assert ("self.rank == 4" if name == "depth_to_space" else "self.rank == 2") in text


def test_an_output_may_be_only_the_inputs_that_are_read_in_place(shipped):
    assert shipped["flip"].reusable == set()
    assert shipped["copy"].reusable == {"self", "src"}
    assert shipped["where"].reusable == {"self", "other"}
    assert shipped["index_put"].reusable == {"self"}
    assert shipped["scatter_src"].reusable == {"self"}
