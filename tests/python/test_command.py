"""The parts of the `opweave` command that compile and run ops."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from opweave._command import main

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/custom_ops"
SCHEMA = EXAMPLE / "my_ops.yaml"
SVG = "{http://www.w3.org/2000/svg}"

EVERY_KIND = """\
version: 1
ops:
  - schema: >-
      kinds::pick.out(Tensor[] parts, Tensor? other, Scalar filler, bool flag, int[] ints,
      float real, float[] reals, str mode, *, ScalarType? dtype=None, MemoryFormat? layout=None,
      Tensor(a!) first, Tensor(b!) second) -> (Tensor(a!), Tensor(b!))
    dtypes: {parts: real, first: "parts[0].dtype", second: int64}
    choices: {mode: [one, two]}
    checks:
      - len(parts) > 0: there are no parts
    shape: {first: "parts[0].shape", second: []}
    copy: |
      first[i] = parts[0][i]
      second[i] = len(ints) + len(reals) + (10 if flag else 0) + (100 if mode == "one" else 0)
  - schema: "kinds::wrong.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    shape: self.shape
    copy: out[i] = self[i]
    examples:
      - {self: [1, 2], out: [2, 1]}
"""
PICK = """
def pick(parts, other, filler, flag, ints, real, reals, mode, *, dtype, layout):
    assert type(parts[0]).__name__ == "{array}" and not isinstance(dtype, str)
    return parts[0], len(ints) + len(reals) + 10 * flag + 100 * (mode == "one")
"""


@pytest.fixture
def command(capfd, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def command(*words, status=0):
        returned, output = main(list(map(str, words))), "".join(capfd.readouterr())
        assert returned == status, output
        return output

    return command


def test_where_has_the_headers_and_the_cmake_package(command):
    prefix = Path(command("where").strip())
    assert (prefix / "include/opweave/opweave.h").exists()
    assert (prefix / "lib/cmake/opweave/opweave-config.cmake").exists()


def test_right_ops_pass(command):
    output = command("test", SCHEMA, "--reference", EXAMPLE / "reference.py", "--calls", 50)
    assert "pack_rows: passed 1 example" in output
    counts = re.findall(r"agrees with the reference on (\d+) calls", output)
    assert len(counts) == 2 and min(map(int, counts)) > 40


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("right(x, panel) + 1", r"has 1.0 at \[0, 0, 0\], but the reference's has 2.0\n  self = "),
        ("right(x if x.shape == (3, 2) else x[::-1], panel)", "but the reference's has"),
        ("x", r"has shape \(2, 2, 2\), but the reference's has \(3, 2\)"),
        ("1 / 0", "the reference raised ZeroDivisionError"),
    ],
)
def test_a_difference_from_the_reference_is_shown(command, body, message):
    right = (EXAMPLE / "reference.py").read_text() + "right = pack_rows\n"
    Path("mine.py").write_text(f"{right}def f(x, panel): return {body}\n")
    output = command(
        "test", SCHEMA, "--reference", "mine.py:f", "pack_rows", "--calls=20", status=1
    )
    assert re.search(message, output)
    assert re.search(r"1 of 1 failed: pack_rows \(.*my_ops.yaml:\d+\)", output)


@pytest.mark.parametrize(("array", "options"), [("ndarray", []), ("Tensor", ["--torch"])])
def test_every_kind_of_argument_reaches_the_reference(command, array, options):
    Path("kinds.yaml").write_text(EVERY_KIND)
    Path("mine.py").write_text(PICK.format(array=array))
    output = command("test", "kinds.yaml", "--reference=mine.py", *options, status=1)
    assert "pick: agrees with the reference" in output and "raised" not in output
    assert "wrong: FAILED on example 1" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["test", SCHEMA, "pack_row"], "did you mean `pack_rows`?"),
        (["test", SCHEMA, "--reference", "missing.py"], "cannot load missing.py"),
        (["test", SCHEMA, "--reference", "math"], "math has no function called depth_to_space or"),
        (["test", SCHEMA, "--reference", "math:exp"], "say which op"),
        (["explain", "flip", "flaot32[3]"], "cannot work out the argument `flaot32[3]`"),
        (["explain", "flip", "float32[3]", "[4]"], "flip: dimension 4 is out of range"),
        (["explain", "scatter", "float32[3]"], "name one of"),
        (["explain", "flip", "int32[99, 99]", "[0]", "--svg", "a.svg"], "up to 512 elements"),
        (["explain", "ones", "[2]", "--svg", "a.svg"], "can be followed only if"),
    ],
)
def test_a_wrong_request_is_explained(command, words, message):
    assert message in command(*words, status=1)
    assert not Path("a.svg").exists()


def test_explain_shows_the_plan_and_the_speed(command):
    output = command(
        "explain", "depth_to_space", "--schema", SCHEMA, "uint8[12, 64, 64]", "block=2"
    )
    assert "Result: uint8[3, 128, 128]" in output
    assert re.search(r"\n  .*\w+ \(\w+\) on \d+-byte elements", output)
    assert re.search(r"Speed: [\d.]+ of memcpy's .* 49,152 bytes", output)


def test_a_picture_gives_an_element_one_colour_in_both_places(command):
    command("explain", "index_select", "int8[2, 3].T", "0", "int64([2, 0])", "--svg", "a.svg")
    shapes = list(ElementTree.parse("a.svg").find(f"{SVG}g"))
    cells = [
        (text.text, box.get("fill")) for box, text in zip(shapes[::2], shapes[1::2], strict=True)
    ]
    inputs, indices, result = cells[:6], cells[6:8], cells[8:]
    assert [label for label, _ in inputs] == list("142536")
    assert result == inputs[4:] + inputs[:2]
    assert len({colour for _, colour in inputs + indices}) == 7
