"""`opweave.build`."""

import subprocess
import sys

import numpy as np
import opweave
import pytest

SCHEMA = """\
version: 1
ops:
  - schema: "built::every.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Some of the elements.
    dtypes: {out: self}
    shape: "[self.numel // STEP]"
    copy: out[i] = self[STEP * i[0]]
"""
X = np.arange(6)


@pytest.fixture
def schema(tmp_path):
    return tmp_path / "2 my ops; $(of mine).yaml"


def write(path, step):
    path.write_text(SCHEMA.replace("STEP", str(step)))
    return path


def test_an_edit_is_built_in_the_same_process(schema):
    first = opweave.build(write(schema, 2))
    assert first.every(X).tolist() == [0, 2, 4]
    assert first.every.__doc__.startswith("Some of the elements.")

    second = opweave.build(str(write(schema, 3)))
    assert second.every(X).tolist() == opweave.call("built::every.out", X).tolist() == [0, 3]
    assert first.every(X).tolist() == [0, 2, 4]

    opweave.build(write(schema, 2))
    assert opweave.bind("built::every.out", X)().tolist() == [0, 2, 4]


def test_an_edit_of_an_included_file_is_built(schema):
    schema.write_text("version: 1\ninclude: part.yaml\n")
    for step in (2, 3):
        write(schema.with_name("part.yaml"), step)
        assert opweave.build(schema).every(X)[1] == step


def test_the_same_content_is_compiled_once(schema, tmp_path, monkeypatch):
    opweave.build(write(schema, 2))
    monkeypatch.delattr(subprocess, "run")
    assert opweave.build(write(tmp_path / "other.yaml", 2)).every(X)[1] == 2


def test_processes_build_at_once(schema, tmp_path, monkeypatch):
    monkeypatch.setenv("OPWEAVE_CACHE", str(tmp_path / "new" / "cache"))
    code = "import sys, numpy, opweave; assert opweave.build(sys.argv[1]).every(numpy.ones(2)) == 1"
    command = [sys.executable, "-c", code, write(schema, 2)]
    assert [child.wait() for child in [subprocess.Popen(command) for _ in range(3)]] == [0, 0, 0]
    assert len(list((tmp_path / "new" / "cache").iterdir())) == 1


def test_a_mistake_has_its_file_and_line(schema):
    with pytest.raises(opweave.Error, match=r"mine\)\.yaml:6: .*stride"):
        opweave.build(write(schema, "stride"))


def test_a_missing_file_is_named():
    with pytest.raises(opweave.Error, match=r"missing\.yaml: No such file"):
        opweave.build("missing.yaml")


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("PATH", "", "needs a C compiler.*apt install gcc"),
        ("CC", "no-such-cc", "CC names no-such-cc.*apt install gcc"),
        ("CC", "cc --no-such-option", "(?s)the compiler failed.*\n.*no-such-option"),
        ("OPWEAVE_CACHE", __file__, "cannot build in .*OPWEAVE_CACHE"),
    ],
)
def test_what_keeps_it_from_compiling_is_named(schema, monkeypatch, variable, value, message):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv(variable, value)
    with pytest.raises(opweave.Error, match=message):
        opweave.build(write(schema, 5))
