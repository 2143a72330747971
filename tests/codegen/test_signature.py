import pytest
from hypothesis import given
from hypothesis import strategies as st
from schema_text import signature

from codegen.diagnostics import Location, Mistake
from codegen.loader.signature import parse_signature
from codegen.model import Kind, Parameter, Source


def parse(text):
    return parse_signature(Source(text, Location("my.yaml", 7)))


ARGUMENTS = {
    "Tensor x": Parameter("x", Kind.TENSOR),
    "Tensor? x=None": Parameter("x", Kind.TENSOR, optional=True, has_default=True),
    "Tensor[] x": Parameter("x", Kind.TENSORS),
    "Tensor?[] x": Parameter("x", Kind.TENSORS, optional=True),
    "SymInt? x": Parameter("x", Kind.INT, optional=True),
    "int x=-9223372036854775808": Parameter("x", Kind.INT, has_default=True, default=-(2**63)),
    "int[2] x=3": Parameter("x", Kind.INTS, length=2, has_default=True, default=(3, 3)),
    "int[1] x=[]": Parameter("x", Kind.INTS, length=1, has_default=True, default=()),
    "SymInt[]? x=[0, -1]": Parameter("x", Kind.INTS, True, has_default=True, default=(0, -1)),
    "float x=1": Parameter("x", Kind.FLOAT, has_default=True, default=1.0),
    "float x=1e-05": Parameter("x", Kind.FLOAT, has_default=True, default=1e-5),
    "float[] x=[.5,2.]": Parameter("x", Kind.FLOATS, has_default=True, default=(0.5, 2.0)),
    "bool x=False": Parameter("x", Kind.BOOL, has_default=True, default=False),
    "Scalar x=1": Parameter("x", Kind.SCALAR, has_default=True, default=1),
    "Scalar x=-inf": Parameter("x", Kind.SCALAR, has_default=True, default=float("-inf")),
    "MemoryFormat x=channels_last": Parameter(
        "x", Kind.MEMORY_FORMAT, has_default=True, default="channels_last"
    ),
}


@pytest.mark.parametrize("text", ARGUMENTS)
def test_argument(text):
    first, out = parse(signature(text)).parameters
    assert repr(first) == repr(ARGUMENTS[text])  # Unlike ==, this tells 1 from 1.0.
    assert out == Parameter("out", Kind.OUTPUT, keyword_only=True)


@pytest.mark.parametrize(
    ("text", "full_name", "output", "in_place"),
    [
        ("a::_b.c(*, Tensor(b!) y) -> Tensor(b!) y", "a::_b.c", Kind.OUTPUT, False),
        ("a::b(Tensor x, Tensor! y) -> ()", "a::b", Kind.OUTPUT, False),
        ("a::b.c(Tensor x, *, Tensor(a!)[] out) -> ()", "a::b.c", Kind.OUTPUTS, False),
        (" a::b_ (\n  Tensor(a!) self )->(Tensor(a!))", "a::b_", Kind.OUTPUT, True),
    ],
)
def test_name_and_output(text, full_name, output, in_place):
    parsed = parse(text)
    assert (parsed.full_name, parsed.output.kind, parsed.in_place) == (full_name, output, in_place)
    assert "\n" not in parsed.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("flip.out(Tensor self) -> Tensor", "needs a namespace"),
        ("a::b(Tensor self) -> Tensor", "has no output; give its out variant"),
        ("a::b(Tensor(a) self) -> Tensor(a)", "declares a view"),
        ("a::b(Tensor(a!)[] x, Tensor(b!) y) -> ()", "must be the op's only output"),
        ("a::b_(Tensor(a!)[] self) -> ()", "updates one tensor, not a list"),
        ("a::b_(Tensor(a!) out) -> ()", "call its argument `self`"),
        ("a::b(Tensor out, Tensor(a!) y) -> ()", "its type must be `Tensor(a!)`"),
        ("a::b(Tensor(a!) out)", "expected `->` and the return type after `)`, but found the end"),
        ("a::b(Tensor(a!) out) -> Tensor", "returns its output"),
        ("a::b(Tensor(a!) out) -> () x", "expected the end"),
        ("a::é(Tensor(a!) out) -> ()", "`é` cannot name an op"),
        (signature("Tenser x"), "did you mean `Tensor`?"),
        (signature("Device x"), "the type `Device` is not supported; the types are"),
        (signature("Scalar[] x"), "`Scalar[]` is not supported"),
        (signature("int?[] x"), "`int?[]` is not supported"),
        (signature("Tensor[]? x"), "`Tensor[]?` is not supported"),
        (signature("Tensor(a!)? x"), "`Tensor(a!)?` is not supported"),
        (signature("int[256] x"), "a length from 1 to 255"),
        (signature("int"), "expected the name of an argument after `int`"),
        (signature("int x int y"), "expected `,` or `)` after `x`, but found `int`"),
        (signature("int x, int x"), "two arguments are called `x`"),
        (signature("int from, int from_"), "two arguments are called `from_`"),
        (signature("int x=1, int y"), "`y` follows an argument with a default"),
        (signature("*, int x"), "expected a type after `,`, but found `*`"),
        (signature("int x="), "expected a default value"),
        (signature("int x=None"), "the default of `x` must be an integer, not `None`"),
        (signature("int x=1.5"), "must be an integer"),
        (signature("int x=9223372036854775808"), "fits in int64"),
        (signature(f"int x={'9' * 5000}"), "must be an integer"),
        (signature("int[] x=1"), "must be a list of numbers"),
        (signature("Tensor x=None"), "only a `Tensor?` has one"),
        (signature("MemoryFormat x=channels_first"), "did you mean `channels_last`?"),
    ],
    ids=lambda value: value[:40],
)
def test_mistake(text, cause):
    with pytest.raises(Mistake) as raised:
        parse(text)
    assert str(raised.value).startswith("my.yaml:7: ")
    assert cause in raised.value.message


@given(st.lists(st.sampled_from(sorted(ARGUMENTS)), max_size=8), st.sampled_from(["", " ", "\n  "]))
def test_any_arguments_in_any_spacing(texts, space):
    named = [text.replace(" x", f" x{number}") for number, text in enumerate(texts)]
    parsed = parse(f"a::b({space}{f'{space},{space}'.join(['*', *named, 'Tensor! y'])})->()")
    assert [(p.kind, p.default) for p in parsed.inputs] == [
        (ARGUMENTS[text].kind, ARGUMENTS[text].default) for text in texts
    ]


PIECES = [*"()[],*?!=.- \"'\\é²0", "::", "->", "Tensor", "int", "None", "1e999", "0x", "(a!)", ""]


@given(st.lists(st.sampled_from(sorted(ARGUMENTS)), min_size=1, max_size=2), st.data())
def test_a_damaged_signature_is_parsed_or_is_a_mistake(texts, data):
    text = signature(", ".join(t.replace(" x", f" x{n}") for n, t in enumerate(texts)))
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        piece = data.draw(st.sampled_from(PIECES) | st.text(max_size=2))
        text = text[:start] + piece + text[start + data.draw(st.integers(0, 4)) :]
    try:
        parsed = parse(text)
    except Mistake as mistake:
        assert "\n" not in mistake.message
    else:
        assert parsed.text.isascii()
        assert parse(parsed.text) == parsed
