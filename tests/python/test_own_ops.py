"""Ops from a library that opweave_add_ops built."""

import shutil
import subprocess
import sys

import numpy as np
import opweave
import pytest


@pytest.fixture(scope="module")
def library_path(own_ops_build):
    return next(own_ops_build.glob("libmy_ops.*"))


def test_loaded_ops_are_called_like_the_others(library_path):
    my_ops = opweave.load_library(library_path)
    swapped = my_ops.swap_halves(np.arange(4))
    same = opweave.call("mine::swap_halves.out", np.arange(4))
    assert swapped.tolist() == same.tolist() == [2, 3, 0, 1]
    assert "mine::swap_halves.out" in opweave.list_ops()
    assert opweave.bind("mine::swap_halves.out", same)().tolist() == [0, 1, 2, 3]
    with pytest.raises(opweave.Error, match="swap_halves: self must be a vector"):
        my_ops.swap_halves(np.eye(2))


def test_a_loaded_op_has_its_doc_and_schema(library_path):
    doc = opweave.load_library(library_path).swap_halves.__doc__
    assert doc.startswith('Swaps the "halves" \\ of a vector??/ — 100%\n\nmine::swap_halves.out(')


def test_an_op_may_have_the_name_of_a_built_in_one(library_path):
    code = """if True:
        import sys, numpy, opweave
        mine = opweave.load_library(sys.argv[1])
        x = numpy.arange(3)
        print(mine.flip(x), opweave.call("aten::flip.out", x), opweave.ops.flip(x, [0]))
    """
    command = [sys.executable, "-c", code, library_path.with_stem("libtaken")]
    assert subprocess.check_output(command, text=True) == "[0 0 0] [0 0 0] [2 1 0]\n"


@pytest.mark.parametrize("output", ["out", "result"])
def test_any_parameter_names_work(library_path, output):
    opweave.load_library(library_path)
    out = np.empty(4, int)
    opweave.call("mine::stretch", name=np.arange(2), **{output: out})
    assert out.tolist() == [0, 0, 1, 1]


def test_a_relative_path_is_a_file(library_path, monkeypatch):
    monkeypatch.chdir(library_path.parent)
    assert opweave.load_library(library_path.name).stretch(np.arange(1), 3).tolist() == [0, 0, 0]


def test_a_renamed_library_needs_its_name_and_may_not_take_anothers_ops(library_path, tmp_path):
    opweave.load_library(library_path)
    renamed = shutil.copy(library_path, tmp_path / "renamed.so")
    with pytest.raises(opweave.Error, match="has no renamed_op_registry"):
        opweave.load_library(renamed)
    with pytest.raises(opweave.Error, match="already an op called mine::"):
        opweave.load_library(renamed, name="my_ops")


def test_another_maximum_rank_is_refused(library_path):
    with pytest.raises(opweave.Error, match="maximum rank of 6"):
        opweave.load_library(library_path.with_stem("libother_rank"))


@pytest.mark.parametrize("path", ["missing.so", __file__])
def test_what_is_no_library_is_refused(path):
    with pytest.raises(opweave.Error, match="cannot load"):
        opweave.load_library(path)
