"""Any input gives mistakes with their lines, or C that compiles: never a traceback.

Set OPWEAVE_FUZZ_ROUNDS for a longer search. Each round has its own seed.
"""

import os
import re
from random import Random

import pytest
from random_ops import damaged, random_op
from schema_text import VERSION_1, file, load, op
from toolchain import check_ops, write_files

from codegen import compiler
from codegen.diagnostics import Diagnostics, SchemaError
from codegen.library import Library

# A random expression such as `n != n` earns its warning.
ERRORS_ONLY = ("-Wno-error", "-pedantic-errors")

rounds = pytest.mark.parametrize("seed", range(int(os.environ.get("OPWEAVE_FUZZ_ROUNDS", "1"))))


def compile_what_is_sound(folder, text):
    schema, mistakes = load(folder, text)
    diagnostics = Diagnostics()
    ops = compiler.compile_schema(schema, diagnostics)
    mistakes += str(SchemaError(diagnostics.mistakes)).splitlines()
    assert [line for line in mistakes if not re.match(r".*\.yaml:\d+: \S", line)] == []
    assert mistakes or len(ops) == len(schema.entries)
    for compiled in ops:
        assert compiled.entry.signature.text in compiler.explain(compiled)
    return ops, compiler.render_ops(Library(schema, "my"), ops), mistakes


@rounds
def test_ops_from_the_grammar(tmp_path, seed):
    random = Random(seed)
    text = file(*(random_op(random, f"op{n}") for n in range(40)))
    ops, files, _ = compile_what_is_sound(tmp_path, text)
    assert len(ops) >= 20
    write_files(tmp_path, files)
    check_ops(tmp_path, *ERRORS_ONLY)


@rounds
def test_ops_with_damaged_expressions(tmp_path, seed):
    random = Random(seed)
    text = file(*(random_op(random, f"op{n}", damage=True) for n in range(100)))
    _, files, mistakes = compile_what_is_sound(tmp_path, text)
    assert len(mistakes) >= 50
    write_files(tmp_path, files)
    check_ops(tmp_path, *ERRORS_ONLY)


@rounds
@pytest.mark.usefixtures("small_prelude")
def test_damaged_files(tmp_path, seed):
    random = Random(seed)
    refused = 0
    for _ in range(60):
        text = VERSION_1.read_text()
        for _ in range(random.choice([1, 1, 3])):
            text = damaged(random, text)
        refused += bool(compile_what_is_sound(tmp_path, text)[2])
    assert 20 <= refused < 60


def chain(body, length):
    steps = "".join(f"  f{n}(x): {body.replace('@', f'f{n - 1}')}\n" for n in range(1, length))
    return f"let:\n  f0(x): x + self.rank\n{steps}shape: '[f{length - 1}(1)]'"


EXTREMES = {
    "brackets": f"shape: '{'(' * 3000}self.shape{')' * 3000}'",
    "signs": f"shape: '[{'-' * 9000}1]'",
    "long sum": f"shape: '[{'+'.join(['self.rank'] * 1500)}]'",
    "attributes": f"shape: self{'.shape' * 2500}",
    "conditionals": f"shape: '[{'1 if self.rank > 1 else ' * 500}1]'",
    "long chain": chain("'@(x) + 1'", 2000),
    "doubling calls": chain("'@(x) + @(x + 1)'", 60),
    "doubling arguments": chain("'@(x * x + x)'", 60),
    "recursion": "let:\n  f(x): f(x)\nshape: '[f(1)]'",
    "cycle": "let: {a: b, b: a}\nshape: a",
    "huge range": "shape: '[sum(x for x in range(1000000000000))]'",
    "huge list": "shape: '[x for x in range(1000000000000)]'",
    "huge power": "shape: '[9 ** 9 ** 9 ** 9]'",
    "huge repeat": "shape: '[1] * 1000000000000'",
    "nested loops": f"shape: '[sum(1 {'for x in self.shape ' * 300})]'",
    "unused items": "shape: '[len([[1]])]'",
    "long message": f"checks: [self.rank > 0: '{'{self.rank} ' * 1000}']",
    "long text": f"doc: {'a' * 9000}\nchecks: [self.rank > 0: {'a' * 9000}]",
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_expressions(tmp_path, name):
    ops, files, _ = compile_what_is_sound(tmp_path, file(op(EXTREMES[name])))
    assert sum(map(len, files.values())) < 1_000_000
    if ops:
        write_files(tmp_path, files)
        check_ops(tmp_path)
