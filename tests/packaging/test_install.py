"""An install serves its users once its source and build trees are gone and it has been moved."""

import os
import re
import shutil

import pytest
from projects import (
    CONSUMER,
    CXX_OF,
    NEW_OP,
    ROOT,
    SMALL,
    WITH_PYTHON,
    WITHOUT_PYTHON,
    build,
    configure,
    copy_checkout,
    ctest,
    run,
    symbols,
)


def install(folder, *options, compiler):
    source = copy_checkout(folder / "source[1]")
    options = [*options, "-DBUILD_TESTING=OFF", "-DCMAKE_C_FLAGS=-O0", "-DCMAKE_INSTALL_LIBDIR=lib"]
    configure(source, source / "build", WITHOUT_PYTHON, *options, compiler=compiler)
    build(source / "build")
    run("cmake", "--install", source / "build", "--prefix", folder / "first")
    shutil.rmtree(source)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    return install(tmp_path_factory.mktemp("static"), *SMALL, compiler="gcc")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return install(tmp_path_factory.mktemp("shared"), "-DBUILD_SHARED_LIBS=ON", compiler="clang")


@pytest.fixture(params=["static", "shared"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("compiler", CXX_OF)
def test_find_package(prefix, compiler, tmp_path):
    options = ["-DROUTE=find_package", f"-DCMAKE_PREFIX_PATH={prefix}", "-DOWN_OPS=ON", WITH_PYTHON]
    configure(CONSUMER, tmp_path, *options, compiler=compiler)
    build(tmp_path)
    ctest(tmp_path)
    exported = symbols(tmp_path / "libright.so", "--dynamic")
    assert exported == {"right_rotate", "right_rotate_shape", "right_op_registry"}


@pytest.mark.parametrize(
    ("compiler", "standard"),
    [("gcc", "c11"), ("clang", "c11"), ("g++", "c++11"), ("clang++", "c++20")],
)
def test_pkg_config(prefix, compiler, standard, tmp_path):
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    environment = os.environ | paths
    source = CONSUMER / ("app.cpp" if "++" in compiler else "app.c")
    flags = run("pkg-config", "--cflags", "--libs", "opweave", env=environment).split()
    strict = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    run(compiler, *strict, source, *flags, "-o", tmp_path / "app")
    run(tmp_path / "app", env=environment)


def test_exactly_the_public_api_is_exported(shared):
    headers = [path for path in shared.glob("include/opweave/*.h") if path.name != "openmp.h"]
    text = "".join(path.read_text() for path in headers)
    declared = set(re.findall(r"^OW_API [^(]*?(\w+)\(", text, re.MULTILINE))
    assert "ow_flip" in declared
    assert symbols(shared / "lib/libopweave.so", "--dynamic") == declared


def test_a_program_links_only_the_ops_that_it_calls(static, tmp_path):
    library = static / "lib/libopweave.a"
    run("gcc", CONSUMER / "app.c", f"-I{static}/include", library, "-o", tmp_path / "app")
    assert {"ow_flip", "ow_tile_crop"} <= symbols(library)
    assert {"ow_flip", "ow_tile_crop"} & symbols(tmp_path / "app") == {"ow_flip"}


@pytest.mark.parametrize(("kind", "generator"), [("static", "Unix Makefiles"), ("shared", "Ninja")])
def test_the_example_follows_its_schema(kind, generator, request, tmp_path):
    source = shutil.copytree(ROOT / "examples/custom_ops", tmp_path / "my project")
    folder, schema = source / "build", source / "my_ops.yaml"
    original = schema.read_text()
    prefix = request.getfixturevalue(kind)
    configure(source, folder, f"-DCMAKE_PREFIX_PATH={prefix}", WITH_PYTHON, generator=generator)
    build(folder)

    schema.write_text(original + NEW_OP)
    build(folder)
    assert "every_other" in ctest(folder, "--verbose")

    schema.write_text(original + NEW_OP.replace("ceil_div", "ceil_dvi"))
    assert re.search(r"my_ops\.yaml:\d+: .*ceil_dvi", build(folder, fails=True))

    schema.write_text(original)
    build(folder)
    assert "every_other" not in ctest(folder, "--verbose")
    assert "my_ops_every_other" not in symbols(folder / "libmy_ops.a")


def test_own_ops_say_how_to_get_a_python(static, tmp_path):
    options = [f"-DCMAKE_PREFIX_PATH={static}", WITHOUT_PYTHON]
    log = configure(ROOT / "examples/custom_ops", tmp_path, *options, fails=True)
    assert "pip install pyyaml jinja2" in log
