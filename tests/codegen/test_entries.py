"""How patterns, dtype sets and the shipped names add up to an entry."""

import re

import pytest
from schema_text import ROOT, file, load_clean, load_op, op

from codegen import loader
from codegen.diagnostics import Diagnostics
from codegen.library import Library
from codegen.loader import names

pytestmark = pytest.mark.usefixtures("small_prelude")


def dtype_names(dtype_set):
    return [dtype.name for dtype in dtype_set.dtypes]


def test_patterns_add_or_replace_and_apply_once(tmp_path):
    head = """
        patterns:
          left: {like: base, let: {b: left, c: left}, checks: [left: m], copy: left}
          right: {like: base, needs: c, checks: [right: m], dim_order: right}
          base:
            doc: Not inherited.
            dtypes: {self: all}
            let: {a: base, b: base}
            checks: [base: m]
            broadcast: true
            copy: base
            dim_order: base
    """
    keys = "like: [left, right]\nlet: {c: own}\nchecks: [own: m]\nbroadcast: false"
    (entry,) = load_clean(tmp_path, file(op(keys), head=head)).entries
    assert [check.condition.text for check in entry.checks] == ["base", "left", "right", "own"]
    lets = {name: let.body.text for name, let in entry.lets.items()}
    assert lets == {"a": "base", "b": "left", "c": "own"}
    assert (entry.copy.text, entry.results[0].dim_order.text) == ("left", "right")
    assert (set(entry.dtypes), entry.broadcast, entry.doc) == ({"self", "out"}, False, "")


def test_sets_come_in_any_order_and_keep_only_a_lone_name(tmp_path):
    head = "dtypes: {wide: [double, narrow, bool], narrow: [Byte, bool]}"
    text = file(op("dtypes: {self: wide, out: self}\ncast: [narrow]"), head=head)
    (entry,) = load_clean(tmp_path, text).entries
    assert dtype_names(entry.dtypes["self"]) == ["bool", "uint8", "float64"]
    assert (entry.dtypes["self"].name, entry.cast.name) == ("wide", None)


def test_own_names_hide_shipped_ones_which_keep_referring_to_each_other(tmp_path):
    head = "dtypes: {index: [uint8]}\npatterns: {identity: {copy: own}}"
    arguments = "Tensor self, Tensor indices"
    shipped, own = load_clean(
        tmp_path,
        file(
            op("like: lookup\ncast: all", arguments, "shipped"),
            op("like: identity\ncast: index", arguments, "own"),
            head=head,
        ),
    ).entries
    assert dtype_names(shipped.dtypes["indices"]) == ["int32", "int64"]
    assert "int32" in dtype_names(shipped.cast)
    assert shipped.copy.text == "out[i] = self[i]"
    assert (dtype_names(own.cast), own.copy.text) == (["uint8"], "own")


def test_the_shipped_file_is_the_prelude_of_every_other(tmp_path, small_prelude):
    prelude = load_clean(tmp_path, file()).prelude
    assert (list(prelude.definitions), prelude.entries) == (["ceil_div"], ())
    shipped = loader.load(small_prelude, Diagnostics())
    assert (shipped.prelude, len(shipped.entries)) == (None, 1)


@pytest.mark.parametrize("keys", ["doc: Nothing else.", "like: identity"])
def test_an_in_place_op_needs_no_shape_and_has_no_out_dtype(tmp_path, keys):
    text = file(f"  - schema: my::zero_(Tensor(a!) self) -> ()\n    {keys}")
    (entry,) = load_clean(tmp_path, text).entries
    assert (entry.results[0].shape.text, entry.dtypes, entry.c_name) == (
        "self.shape",
        {},
        "zero_inplace",
    )


def test_an_argument_hides_another_spelling_of_a_dtype(tmp_path):
    assert load_op(tmp_path, "dtypes: {out: long}", "Tensor long").dtypes["out"].text == "long"


def test_a_set_can_share_the_name_of_its_own_argument(tmp_path):
    entry = load_op(tmp_path, "dtypes: {index: index, out: bool}", "Tensor index")
    assert entry.dtypes["index"].name == "index"


@pytest.mark.parametrize(
    ("library", "name", "symbol"),
    [
        ("opweave", "numel", "ow_numel"),
        ("opweave", "boxed", "ow_boxed_shape"),
        ("mine", "numel", None),
        ("mine", "op_registry", "mine_op_registry"),
        ("size", "t", "size_t"),
        ("static", "cast", "static_cast"),
    ],
)
def test_symbols_that_are_taken(tmp_path, library, name, symbol):
    diagnostics = Diagnostics()
    schema = load_clean(tmp_path, file(op(name=name)))
    names.report_taken_symbols(Library(schema, library), diagnostics)
    found = [re.search(r"`(\w+)`", mistake.message)[1] for mistake in diagnostics.mistakes]
    assert found == ([symbol] if symbol else [])


def test_the_list_of_runtime_names_is_that_of_the_headers():
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"\bow_(\w+)", re.sub(r"//.*", "", headers)))
    assert declared == names.RUNTIME_NAMES, "update RUNTIME_NAMES in codegen/loader/names.py"
