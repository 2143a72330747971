"""A file as people really save it loads like a clean one."""

import codecs
import json

import pytest
import yaml
from schema_text import VERSION_1, file, load, load_clean, load_op, meaning, op

pytestmark = pytest.mark.usefixtures("small_prelude", "either_parser")

CLEAN = VERSION_1.read_text().replace("Every `step`", "Déjà vu, 逆 🙂 `step`")


def dumped(**style):
    return yaml.safe_dump(yaml.safe_load(CLEAN), **style)


FORMS = {
    "crlf": lambda: CLEAN.replace("\n", "\r\n"),
    "cr": lambda: CLEAN.replace("\n", "\r"),
    "mixed line endings": lambda: CLEAN.replace("\n", "\r\n", 30),
    "utf-8 with a mark": lambda: CLEAN.encode("utf-8-sig"),
    "two marks": lambda: codecs.BOM_UTF8 + CLEAN.encode("utf-8-sig"),
    **{
        f"{encoding}{mark and ' with a mark'}": lambda e=encoding, m=mark: (m + CLEAN).encode(e)
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for mark in ("", "\ufeff")
    },
    "notepad": lambda: CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda: CLEAN.rstrip(),
    "trailing blanks": lambda: CLEAN.replace("\n", " \t\n"),
    "comments": lambda: CLEAN.replace("\n\n", "  # why: [\n\t# é\n"),
    "document markers": lambda: f"%YAML 1.2\n---\n{CLEAN}...\n---\n",
    "block style": lambda: dumped(default_flow_style=False, allow_unicode=True),
    "flow style": lambda: dumped(default_flow_style=True, width=10_000),
    "all quoted and tagged": lambda: dumped(canonical=True),
    "json": lambda: json.dumps(yaml.safe_load(CLEAN), ensure_ascii=False, indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_loads_like_the_clean_file(tmp_path, form):
    expected = meaning(load_clean(tmp_path, CLEAN))
    assert expected["entries"][0]["doc"].startswith("Déjà vu, 逆 🙂")
    assert meaning(load_clean(tmp_path, FORMS[form]())) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_count_alike_in_every_form(tmp_path, encoding):
    text = file(op("doc: é\nshap: self.rank\nshape: self.shape")).replace("\n", "\r\n")
    (mistake,) = load(tmp_path, text.encode(encoding))[1]
    assert "my.yaml:6: unknown key `shap`" in mistake


def test_a_code_page_is_not_guessed(tmp_path):
    text = file(op("doc: Déjà vu"), op("like: nothing", name="other"))
    first, second = load(tmp_path, text.encode("cp1252"))[1]
    assert first.endswith("my.yaml:5: byte 0xE9 is not valid UTF-8; save the file as UTF-8")
    assert "unknown pattern" in second


def test_anchors_and_merge_keys(tmp_path):
    head = """
        x-first: &first {doc: first, shape: self.shape}
        x-second: &second {doc: second, dtypes: &same {out: self}, copy: "out[i] = 0"}
    """
    merged = """\
  - <<: [*first, *second]
    schema: "my::op.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    copy: out[i] = self[i]
    dtypes: {<<: *same, self: index}
"""
    plain = op("doc: first\ncopy: out[i] = self[i]\ndtypes: {out: self, self: index}")
    expected = meaning(load_clean(tmp_path, file(plain)))
    assert meaning(load_clean(tmp_path, file(merged, head=head))) == expected


@pytest.mark.parametrize("word", ["on", "no", "y", "null", "true", "inf", "e3"])
def test_words_that_yaml_would_convert_stay_names(tmp_path, word):
    keys = f"name: {word}\nlet: {{{word}_: 1}}\ndtypes: {{{word}: index, out: {word}}}"
    entry = load_op(tmp_path, keys, f"Tensor {word}")
    assert (entry.name, entry.dtypes[word].name, entry.dtypes["out"].text) == (word, "index", word)


@pytest.mark.parametrize(
    "text", ["0x10", "1e3", "1_000", "1.10", "12:30", "2024-01-02", "off", "="]
)
def test_text_that_yaml_would_convert_stays_text(tmp_path, text):
    entry = load_op(tmp_path, f"doc: {text}\nlet:\n  a: {text}\nchecks:\n  - {text}: {text}")
    (check,) = entry.checks
    assert {entry.doc, entry.lets["a"].body.text, check.condition.text, check.message.text} == {
        text
    }


@pytest.mark.parametrize(
    ("written", "expression"),
    [
        ("[wrap_dim(d, self.rank) for d in dims]", "[wrap_dim(d, self.rank) for d in dims]"),
        ("[ a,b ,\n   c, ]", "[a, b, c]"),
        ('["xs[0]", [1, 2]]', "[xs[0], [1, 2]]"),
        ("\n  - a\n  - xs[0]", "[a, xs[0]]"),
        ("[]", "[]"),
        ("true", "True"),
    ],
)
def test_a_yaml_list_is_the_expression_it_looks_like(tmp_path, written, expression):
    assert load_op(tmp_path, f"shape: {written}").results[0].shape.text == expression


def test_a_block_starts_on_its_first_line_of_text(tmp_path):
    entry = load_op(tmp_path, "copy: |\n\n  a\n    b\nshape: >-\n  c\n  d\ndim_order:\n  e")
    found = [
        (s.text, s.where.line)
        for s in (entry.copy, entry.results[0].shape, entry.results[0].dim_order)
    ]
    assert found == [("a\n  b", 7), ("c d", 10), ("e", 13)]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("float", "float32"), ("half", "float16"), ("Long", "int64"), ("torch.cfloat", "complex64")],
)
def test_other_spellings_of_dtypes(tmp_path, spelling, name):
    keys = f"""
        dtypes: {{self: [{spelling}], out: {spelling}}}
        cast: {spelling}
        examples: [{{self: {{dtype: {spelling}}}, out: 0}}]
    """
    entry = load_op(tmp_path, keys)
    assert entry.dtypes["out"].text == name
    found = [*entry.dtypes["self"].dtypes, *entry.cast.dtypes]
    assert [d.name for d in [*found, entry.examples[0].arguments["self"].dtype]] == [name] * 3
