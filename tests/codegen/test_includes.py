"""A schema of several files."""

import pytest
from schema_text import file, load, load_clean, op, write

from codegen.generate import generate
from codegen.loader import limits

pytestmark = pytest.mark.usefixtures("small_prelude")


def test_included_files_share_their_names_and_are_read_once(tmp_path):
    (tmp_path / "more").mkdir()
    write(tmp_path, "version: 1\ndefine: {two: 2}", "common.yaml")
    write(tmp_path, file(op("like: pair", name="b"), head="include: ../common.yaml"), "more/b.yaml")
    head = "include: [more/b.yaml, common.yaml]\npatterns: {pair: {let: {n: two}}}"
    schema = load_clean(tmp_path, file(op(name="a"), head=head))
    assert [entry.name for entry in schema.entries] == ["a", "b"]
    assert '"more/b.yaml"\n  "common.yaml"' in generate(tmp_path / "my.yaml", "my")["ops.cmake"]


@pytest.mark.parametrize(
    ("other", "place", "cause"),
    [
        ("version: 1\ninclude: my.yaml", "other.yaml:2", "my.yaml -> other.yaml -> my.yaml"),
        ("version: 1\n\ninclude: gone.yaml", "other.yaml:3", "No such file"),
        ("version: 1\ninclude: .", "other.yaml:2", "it is not a file"),
        ("version: 1\ndefine: {two: 3}", "other.yaml:2", "`two` is already defined at"),
        (file(op()), "other.yaml:4", "`my::op.out` is already defined at"),
        (file(op("shap: x", name="b")), "other.yaml:5", "unknown key `shap`"),
    ],
)
def test_a_mistake_names_its_own_file(tmp_path, other, place, cause):
    write(tmp_path, other, "other.yaml")
    _, (mistake,) = load(tmp_path, file(op(), head="include: other.yaml\ndefine: {two: 2}"))
    assert mistake.startswith(f"{tmp_path / place}: ")
    assert cause in mistake


def test_a_long_chain_is_refused(tmp_path):
    for k in range(limits.FILES + 1):
        write(tmp_path, f"version: 1\ninclude: {k + 1}.yaml", f"{k}.yaml")
    _, (mistake,) = load(tmp_path, "version: 1\ninclude: 0.yaml")
    assert "over the limit of 256 files" in mistake
