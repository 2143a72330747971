"""Whatever a schema's texts and names look like, the generated code compiles and keeps them.

test_messages.c checks at run time that the messages of awkward.yaml are exact.
"""

import ast
import json
import keyword
import re

import pytest
from schema_text import HERE, file, op, write
from toolchain import check_c, check_cpp, check_ops, generate_into

from codegen.diagnostics import SchemaError
from codegen.generate import generate
from codegen.loader.names import LIBRARY_SYMBOLS, SYMBOL_SUFFIXES

AWKWARD = (HERE / "awkward.yaml").read_text(encoding="utf-8")
DOC_WORDS = AWKWARD.partition("doc: |")[2].partition("dtypes:")[0].split()

C_WORDS = """
    auto case char const default do double enum extern float goto inline int long register restrict
    short signed sizeof static struct switch typedef union unsigned void volatile asm typeof _Bool
    _Atomic __attribute__ __LINE__ alignas catch concept constexpr delete explicit export friend
    mutable namespace new noexcept nullptr operator private protected public requires template this
    throw typename using virtual xor bitand compl not_eq co_await char8_t wchar_t true false
    class return while try break continue
"""
LIBRARY_WORDS = """
    NULL EOF errno assert offsetof stdin stdout INT64_MAX INT64_C SIZE_MAX size_t int64_t uint8_t
    memcpy memset linux unix I complex NAN INFINITY major main OW_OK OW_MAX_RANK ow_tensor owi_call
    index strlen ffs free remainder exit
"""
# What generated code might call its own variables and functions.
OWN_WORDS = """
    context call args count result results status plan shape rank k j d n _ __ x_ int_ a1 validate
    run my_op my_op_shape out_dtype at data tensor value
"""
WORDS = (C_WORDS + LIBRARY_WORDS + OWN_WORDS).split()
PYTHON_WORDS = [word for word in keyword.kwlist if word not in ("True", "False", "None")]

# A user's program may have included these first.
USER_HEADERS = "".join(f"#include <{h}.h>\n" for h in ("assert", "errno", "math", "stdio"))


def check_library(folder, text):
    generate_into(folder, text)
    check_ops(folder)
    check_c(folder, [folder / "out/registry.c", *folder.glob("out/tests/**/*.c")])
    user = [write(folder, f"{USER_HEADERS}#include <my.h>\n", "user.c")]
    check_c(folder, user)
    check_cpp(folder, user)


def python_stubs(folder, text):
    source = generate(write(folder, text), "opweave")["python/ops.pyi"]
    compile(source, "ops.pyi", "exec")  # Unlike parsing, this finds repeated parameters.
    return [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


def in_groups(words):
    return [words[start : start + 40] for start in range(0, len(words), 40)]


def test_awkward_text_compiles_and_is_kept(tmp_path):
    check_library(tmp_path, AWKWARD)
    header = (tmp_path / "out/include/my.h").read_text(encoding="utf-8")
    assert [word for word in DOC_WORDS if word not in header] == ["??/", "??/"]  # Broken up.
    reference = (tmp_path / "out/reference.md").read_text(encoding="utf-8")
    assert [word for word in DOC_WORDS if word not in reference] == []
    (stub,) = python_stubs(tmp_path, AWKWARD)
    assert ast.get_docstring(stub).split()[: len(DOC_WORDS)] == DOC_WORDS


def op_with_texts_that_end_in(ending, name):
    text = json.dumps(f"a {ending}")
    formula = json.dumps(f"out[i] = self[i]  # a {ending.splitlines()[0]}")
    keys = f"""
        doc: {text}
        checks: [self.rank > 0: {text}]
        copy: {formula}
        examples: [{{self: 0, refused with: {text}}}]
    """
    return op(keys, name=name)


def test_text_can_end_in_anything(tmp_path):
    endings = ["\\", "??/", "*/", '"', "\\\n", "\n#error x", "```"]
    ops = (op_with_texts_that_end_in(ending, f"op{n}") for n, ending in enumerate(endings))
    check_library(tmp_path, file(*ops))


def uses_as_arguments(words):
    arguments = ", ".join(["Tensor self", *(f"int {word}" for word in words)])
    return f"copy: out[i] = self[i]\nchecks:\n{checks_of(words)}", arguments


def uses_as_tensors(words):
    arguments = ", ".join(["Tensor self", *(f"Tensor {word}" for word in words)])
    return "checks:\n" + checks_of(f"{word}.rank" for word in words), arguments


def uses_as_lets(words):
    lets = "".join(f"  {word}: self.numel + {n}\n" for n, word in enumerate(words))
    return (f"let:\n{lets}checks:\n{checks_of(words)}",)


def uses_as_functions(words):
    lets = "".join(f"  {word}(p): sum(q * p for q in self.shape)\n" for word in words)
    return (f"let:\n{lets}checks:\n" + checks_of(f"{word}(2)" for word in words),)


def uses_as_loop_variables(words):
    return ("checks:\n" + checks_of(f"sum({word} for {word} in self.shape)" for word in words),)


def checks_of(expressions):
    return "".join(f"  - {value} > 0: it is {{{value}}}\n" for value in expressions)


@pytest.mark.parametrize(
    "uses",
    [uses_as_arguments, uses_as_tensors, uses_as_lets, uses_as_functions, uses_as_loop_variables],
)
def test_names_that_c_and_cpp_reserve(tmp_path, uses):
    groups = in_groups(WORDS)
    names = ["op", *(f"op{n}" for n in range(1, len(groups)))]
    check_library(
        tmp_path, file(*(op(*uses(g), name=n) for g, n in zip(groups, names, strict=True)))
    )


def test_names_that_python_reserves(tmp_path):
    words = [*PYTHON_WORDS, "out_dtype", "Array"]
    text = file(op("", ", ".join(["Tensor self", *(f"int {word}" for word in words)]), "words"))
    check_library(tmp_path, text)
    (stub,) = python_stubs(tmp_path, text)
    assert len(stub.args.args) == 1 + len(words)


def test_a_keyword_of_the_language_takes_an_underscore(tmp_path):
    check_library(tmp_path, file(op("shape: [if_]", "Tensor self, int if")))
    with pytest.raises(SchemaError, match="an argument called `if` is written `if_`"):
        generate_into(tmp_path, file(op("shape: [if]", "Tensor self, int if")))


def test_ops_named_like_keywords(tmp_path):
    names = ["int", "class", "lambda", "NULL", "main", "suite", "fill", "copy", "list", "h"]
    text = file(*(op("copy: out[i] = self[i]", name=name) for name in names))
    check_library(tmp_path, text)
    assert len({stub.name for stub in python_stubs(tmp_path, text)}) == len(names)


def test_the_loader_knows_every_symbol_that_could_collide(tmp_path):
    files = generate(write(tmp_path, file(op("copy: out[i] = self[i]"))), "mine")
    code = "".join(text for path, text in files.items() if path.endswith((".c", ".h", ".hpp")))
    symbols = set(re.findall(r"\bmine_(\w+)\b(?!\.h)", code))
    assert symbols == {*LIBRARY_SYMBOLS, *(f"op{suffix}" for suffix in SYMBOL_SUFFIXES)}


@pytest.mark.parametrize(
    "template",
    ["shape: {}", "copy: {}", "let:\n  a: {}\nshape: a", "checks:\n  - self.rank > 0: a {{{}}}"],
)
def test_nothing_is_run_as_python(tmp_path, template):
    witness = tmp_path / "witness"
    keys = template.format(f"__import__('pathlib').Path('{witness}').touch()")
    with pytest.raises(SchemaError):
        generate(write(tmp_path, file(op(keys))), "my")
    assert not witness.exists()
