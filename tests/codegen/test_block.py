"""When a block of C reuses a constant, and when it must not."""

from codegen.compiler.emit.block import Block


def test_a_repeated_read_is_declared_once():
    block = Block(())
    names = [block.constant("const ow_tensor *", "t", "op->tensors.at[k]") for _ in range(2)]
    block.add("use(t);")
    assert names == ["t", "t"]
    assert block.statements() == [(0, "const ow_tensor *t = op->tensors.at[k];"), (0, "use(t);")]


def test_a_read_after_a_statement_is_made_again():
    block = Block(())
    before = block.constant("int64_t", "n", "sizes[k]")
    block.add("++k;")
    assert block.constant("int64_t", "n", "sizes[k]") != before


def test_a_call_is_made_again():
    block = Block(())
    first = block.constant("int64_t", "n", "next(call)")
    assert block.constant("int64_t", "n", "next(call)") != first
