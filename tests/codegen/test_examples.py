"""The values of worked examples."""

import math

import pytest
from schema_text import assert_marked, file, load, load_op, op

pytestmark = pytest.mark.usefixtures("small_prelude")


def example(folder, text, arguments="Tensor self", dtypes="{out: self}", **more):
    entry = load_op(folder, f"dtypes: {dtypes}\nexamples:\n  - {text}", arguments, **more)
    return entry.examples[0]


def described(tensor):
    """With repr, which tells 1 from 1.0 and True."""
    return tensor and f"{tensor.dtype.name} {list(tensor.shape)} {list(tensor.values)}"


@pytest.mark.parametrize(
    ("written", "allowed", "expected"),
    [
        ("3", "all", "float32 [] [3.0]"),
        ("[[1], [2]]", "index", "int64 [2, 1] [1, 2]"),
        ("[1e3]", "[int16, uint16]", "uint16 [1] [1000]"),
        ("[-1]", "[int16, uint16]", "int16 [1] [-1]"),
        ("[[], []]", "half", "float16 [2, 0] []"),
        ("[true, False]", "all", "bool [2] [True, False]"),
        ("[1+2j, 3]", "all", "complex64 [2] [(1+2j), (3+0j)]"),
        ("[.inf, -inf, .NaN, -0.0]", "all", "float32 [4] [inf, -inf, nan, -0.0]"),
        ("[0x10, 0o10, 1_0, '7']", "index", "int64 [4] [16, 8, 10, 7]"),
        ("{}", "all", "float32 [] [0.0]"),
        ("{shape: [1, 3], dtype: bool}", "all", "bool [1, 3] [False, True, False]"),
        ("{data: [1, 2], shape: [2, 1]}", "index", "int64 [2, 1] [1, 2]"),
        ("{data: 5, shape: [2]}", "index", "int64 [2] [5, 5]"),
        ("{data: 18446744073709551615, dtype: uint64}", "all", f"uint64 [] [{2**64 - 1}]"),
    ],
)
def test_tensor(tmp_path, written, allowed, expected):
    found = example(
        tmp_path, f"{{self: {written}, out: 0}}", dtypes=f"{{self: {allowed}, out: self}}"
    )
    assert described(found.arguments["self"]) == expected


def test_counting_wraps_in_a_narrow_dtype(tmp_path):
    found = example(tmp_path, "{self: {shape: [300], dtype: int8}, out: 0}")
    assert found.arguments["self"].values[126:130] == (126, 127, -128, -127)


def test_a_tensor_takes_the_dtype_of_the_argument_that_its_rule_names(tmp_path):
    text = "{a: 1, b: [2, null], c: {dtype: int8}, out: 3}"
    found = example(tmp_path, text, "Tensor a, Tensor?[] b, Tensor c", "{a: b, b: c, out: a}")
    tensors = [found.arguments["a"], *found.arguments["b"], *found.results]
    assert [described(t) for t in tensors] == ["int8 [] [1]", "int8 [] [2]", None, "int8 [] [3]"]
    assert not found.result_dtype_given


def test_rules_that_name_each_other_end(tmp_path):
    found = example(tmp_path, "{a: 1, b: 2, out: 3}", "Tensor a, Tensor b", "{a: b, b: a, out: a}")
    assert described(found.arguments["a"]) == "float32 [] [1.0]"


def test_a_result_of_computed_dtype_is_kept_exactly(tmp_path):
    found = example(tmp_path, f"{{self: 0, out: {2**60 + 1}}}", dtypes="{out: f(self)}")
    assert described(found.results[0]) == f"int64 [] [{2**60 + 1}]"


def test_in_place(tmp_path):
    schema = "my::op_(Tensor(a!) self) -> ()"
    found = example(tmp_path, "{self: [1], out: [2]}", dtypes="{self: index}", schema=schema)
    assert [described(found.arguments["self"]), described(found.results[0])] == [
        "int64 [1] [1]",
        "int64 [1] [2]",
    ]


def test_other_arguments_and_defaults(tmp_path):
    arguments = "Scalar s, float f, int[2] p, int? n, bool b, MemoryFormat m, int d=4"
    text = "{s: 2, f: .inf, p: 1, n: None, b: yes, m: torch.channels_last, refused with: no}"
    found = example(tmp_path, text, arguments, "{out: bool}")
    expected = {"s": 2, "f": math.inf, "p": (1, 1), "n": None, "b": True, "m": "channels_last"}
    assert repr(found.arguments) == repr({**expected, "d": 4})
    assert (found.given, found.refusal, found.results) == (tuple(expected), "no", ())


@pytest.mark.parametrize(
    "marked",
    [
        "{out: 1}  #! the example lacks `self`",
        "{slef: 1, out: 1}  #! did you mean `self`?",
        "{self: 1, refused_with: x}  #! did you mean `refused with`?",
        "{self: 1, refused with: a, b}  #! quote text that has a comma",
        "{self: null, out: 1}  #! must be a number, not `null`",
        "{self: [[1], [1, 2]], out: 1}  #! differ in shape: [1] and [2]",
        "{self: {data: [1, 2], shape: [3]}, out: 1}  #! has 2 values, but shape [3] holds 3",
        "{self: {shape: [-1]}, out: 1}  #! negative size",
        f"{{self: {{shape: [0, {2**62}, 4]}}, out: 1}}  #! more than int64 holds",
        "{self: {dtype: flaot16}, out: 1}  #! did you mean `float16`?",
        "{self: {shap: [1]}, out: 1}  #! did you mean `shape`?",
        "{self: {data: 256, dtype: uint8}, out: 1}  #! `self` is uint8, which cannot hold 256",
        "{self: {dtype: int32}, out: 0.5}  #! `out` is int32, which cannot hold 0.5",
        "{self: 1, dim: 010, out: 1}  #! could mean octal",
        "{self: 1, dim: 1e3, out: 1}  #! `dim` must be an integer, not `1e3`",
        "{self: 1, dim: true, out: 1}  #! must be an integer",
        f"{{self: {2**64}, out: 1}}  #! fits in 64 bits",
        "[1]  #! an example must be a mapping",
    ],
)
def test_mistake(tmp_path, marked):
    text = file(op(f"examples:\n  - {marked}\n  - {{self: 1, out: 1}}", "Tensor self, int dim=0"))
    schema, mistakes = load(tmp_path, text)
    assert_marked(text, mistakes)
    assert len(schema.entries[0].examples) == 1


def test_a_list_of_outputs_gives_all_dtypes_or_none(tmp_path):
    keys = """
        for_each: n in sizes
        examples:
          - {self: 1, out: 1}  #! must be a list of tensors
          - {self: 1, out: [{dtype: int8}, 1]}  #! for every tensor of `out`, or for none
          - {self: 1, out: [{dtype: int8}, {dtype: half}]}
    """
    text = file(op(keys, schema="my::op(Tensor self, Tensor(a!)[] out) -> ()"))
    schema, mistakes = load(tmp_path, text)
    assert_marked(text, mistakes)
    (found,) = schema.entries[0].examples
    assert [tensor.dtype.name for tensor in found.results] == ["int8", "float16"]
    assert found.result_dtype_given
