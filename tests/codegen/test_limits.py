"""A file past a stated limit is refused, and one at the limit is not."""

import pytest
from schema_text import ROOT, file, load, load_clean, op

from codegen.loader import limits

pytestmark = pytest.mark.usefixtures("small_prelude")


def sized(size):
    return file(op()).ljust(size, "#")


def nested(levels):
    return file(head=f"x-a: {'[' * levels}{']' * levels}")


def nested_by_aliases(levels):
    chain = (f"x-{n}: &n{n} [*n{n - 1}]" for n in range(2, levels + 1))
    return file(head="\n".join(["x-1: &n1 []", *chain]))


def long_text(length):
    return file(op(f"doc: {'a' * length}"))


def many_arguments(count):
    return file(op(arguments=", ".join(["Tensor self", *(f"int a{n}" for n in range(count - 2))])))


def many_patterns(count):
    chain = "".join(f"  p{n}: {{like: p{n - 1}}}\n" for n in range(1, count))
    return file(op(f"like: p{count - 1}"), head=f"patterns:\n  p0: {{}}\n{chain}")


def example_of_shape(shape):
    return file(op(f"examples: [{{self: {{shape: {shape}}}, out: 0}}]"))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (sized, limits.FILE_BYTES),
        (lambda count: "\n" * (count - 2) + "version: 1\nops: []", limits.LINES),
        (nested, limits.NESTING),
        (nested_by_aliases, limits.NESTING),
        (long_text, limits.TEXT_LENGTH),
        (many_arguments, limits.ARGUMENTS),
        (many_patterns, limits.PATTERNS_PER_OP),
        (lambda count: example_of_shape([count]), limits.EXAMPLE_ELEMENTS),
        (lambda rank: example_of_shape([1] * rank), limits.EXAMPLE_RANK),
    ],
)
def test_limit_is_exact(tmp_path, make, limit):
    load_clean(tmp_path, make(limit))
    (mistake,) = load(tmp_path, make(limit + 1))[1]
    assert "over the limit of" in mistake


def doubling(first, double):
    steps = (f"x-{n}: &n{n} " + double.replace("@", f"*n{n - 1}") for n in range(1, 25))
    return file(head="\n".join([f"x-0: &n0 {first}", *steps]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: doubling("a", "[@, @, @, @]"),
        lambda: doubling("{a: b}", "{<<: [@, @, @, @]}"),
        lambda: doubling("a" * 10_000, "[@, @]"),
        lambda: nested(200_000),
        lambda: file(op(f"let: {{a: &a {'a' * 9000}}}\nshape: [*a, *a]")),
        lambda: example_of_shape([2**40, 2**20]),
        lambda: file(
            op(f"examples: [&a {{self: {{data: 0, shape: [60000]}}, out: 0}}{', *a' * 999}]")
        ),
    ],
)
def test_a_few_lines_cannot_ask_for_unbounded_work(tmp_path, make):
    (mistake,) = load(tmp_path, make())[1]
    assert "over the limit of" in mistake


def test_patterns_that_share_bases_are_visited_once(tmp_path):
    ladder = "".join(f"  p{n}: {{like: [p{n - 1}, p{n - 1}]}}\n" for n in range(1, 60))
    text = file(op("like: p59"), head=f"patterns:\n  p0: {{checks: [a: b]}}\n{ladder}")
    assert len(load_clean(tmp_path, text).entries[0].checks) == 1


def test_a_long_chain_of_sets_needs_no_deep_stack(tmp_path):
    chain = "".join(f"  s{n}: [s{n + 1}]\n" for n in range(2000))
    sets = load_clean(tmp_path, file(head=f"dtypes:\n{chain}  s2000: [bool]")).dtype_sets
    assert [dtype.name for dtype in sets["s0"].dtypes] == ["bool"]


def test_parsing_stops_after_many_syntax_errors(tmp_path):
    text = file(*(op("doc: a: b", name=f"op{n}") for n in range(50)))
    assert len(load(tmp_path, text)[1]) == limits.SYNTAX_ERRORS


def test_a_binary_file_is_one_mistake(tmp_path):
    (mistake,) = load(tmp_path, b"PK\x03\x04\x00\x00\xff\n" * 100)[1]
    assert "not a text file" in mistake


def test_the_docs_state_every_limit():
    table = (ROOT / "docs/schema.md").read_text().partition("## Limits")[2]
    for name, value in vars(limits).items():
        if name.isupper():
            assert f" {value:,}" in table or f" {value >> 20} MiB" in table, name
