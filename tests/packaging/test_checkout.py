"""Configuring the checkout itself, and adding an op to it."""

import re

import pytest
from projects import (
    NEW_OP,
    ROOT,
    WITH_PYTHON,
    WITHOUT_PYTHON,
    build,
    configure,
    copy_checkout,
    ctest,
    symbols,
)

WITHOUT_CMOCKA = ["-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]


def test_a_plain_build_is_optimised_and_needs_no_test_tools(tmp_path):
    assert "Tests are OFF" in configure(ROOT, tmp_path, *WITHOUT_CMOCKA, WITHOUT_PYTHON)
    assert "CMAKE_BUILD_TYPE:STRING=Release" in (tmp_path / "CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-DBUILD_TESTING=ON", *WITHOUT_CMOCKA], "tests need CMocka"),
        (["-DBUILD_TESTING=ON", WITHOUT_PYTHON], "needs Python 3.10"),
        (["-DOPWEAVE_OPS=cat;filp"], "unknown op 'filp'; did you mean 'flip'?"),
        (["-DOPWEAVE_OPS=permute"], "did you mean 'permute_copy'?"),
        (["-DOPWEAVE_OPS=aten::flip"], "did you mean 'aten::flip.out'?"),
        (["-DOPWEAVE_DTYPES=int8;flaot32"], "unknown dtype 'flaot32'; did you mean 'float32'?"),
        (["-DOPWEAVE_MAX_RANK=17"], "must be from 1 to 16"),
    ],
)
def test_a_wrong_option_is_an_error(options, message, tmp_path):
    assert message in configure(ROOT, tmp_path, *options, fails=True)


def test_an_unmatched_bracket_in_the_path_is_an_error(tmp_path):
    assert "unmatched" in configure(copy_checkout(tmp_path / "a[b"), tmp_path / "build", fails=True)


@pytest.mark.parametrize("level", ["-Os", "-O0"])
def test_a_selective_build_leaves_out_the_rest_and_passes_its_tests(level, tmp_path):
    ops = (
        "-DOPWEAVE_OPS=aten::flip.out;unfold_copy;constant_pad_nd;index_select;detach_copy;add;mean"
    )
    options = [ops, "-DOPWEAVE_DTYPES=int8;float;long", "-DOPWEAVE_MAX_RANK=6"]
    strict = ["-DOPWEAVE_SIMD=OFF", "-DOPWEAVE_WERROR=ON", f"-DCMAKE_C_FLAGS={level}"]
    configure(ROOT, tmp_path, *options, *strict, "-DBUILD_TESTING=ON", WITH_PYTHON)
    build(tmp_path)
    assert "unfold_copy" in ctest(tmp_path, "--verbose", "--label-exclude", "python")
    built = symbols(tmp_path / "libopweave.a")
    assert {"ow_flip", "ow_unfold_copy", "ow_cat"} & built == {"ow_flip", "ow_unfold_copy"}
    assert not any(name.endswith(("_simd", "_avx512")) for name in built)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_editing_ops_yaml_is_the_whole_job(generator, tmp_path):
    source = copy_checkout(tmp_path / "a [checkout]")
    folder, schema = source / "build", source / "ops.yaml"
    quick = ["-DCMAKE_C_FLAGS=-O0", "-DOPWEAVE_SIMD=OFF", "-DOPWEAVE_MAX_RANK=8"]
    configure(source, folder, WITH_PYTHON, *quick, generator=generator)

    # All the ops but the first go, which also keeps the builds short.
    original = "\n  - schema:".join(schema.read_text().split("\n  - schema:")[:2])
    original = re.sub(r"  - ops/(?!definitions).*\n", "", original)
    schema.write_text(original)
    build(folder, "regenerate")
    build(folder)

    schema.write_text(original + NEW_OP)
    assert "every_other.c" in ctest(folder, "-R", "generated_is_current", fails=True)
    build(folder, "regenerate")
    build(folder)
    assert re.search(r"OK \] .*every_other", ctest(folder, "--verbose"))
