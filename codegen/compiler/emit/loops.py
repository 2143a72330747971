"""Loops over lists and streams. A stream is never stored: its loop is written where it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from .. import ir
from ..builtins import is_countable
from ..conversions import TRUE
from ..ir import Apply, Generator, Node, Pattern, Variable, present_if
from ..types import INTS, Sort
from .emitter import Emitter, Item, NeedsPoints
from .values import Binding, Kind, Value, c_type, declaration, int_value

Body = Callable[[Emitter, Item], None]


@dataclass(frozen=True)
class _Sequence:
    """A stream of known length, whose items are asked for once each, in order."""

    count: Value
    item: Callable[[Emitter, str], Item]
    bounded: bool = True
    """Its length is that of something in memory. Otherwise a failed call must end the loop."""


def iterate(
    emitter: Emitter,
    stream: Node,
    body: Body,
    pattern: Pattern | None = None,
    *,
    only_while: str = "",
) -> None:
    """Writes `body` for each item. `pattern` suggests names, and `only_while` is a C condition."""
    if isinstance(stream, Generator):
        _iterate_generator(emitter, stream, body, only_while)
    elif is_countable(stream):
        sequence = _sequence(emitter, stream, pattern)
        count = (
            emitter.named(sequence.count, "count")
            if "(call" in sequence.count.code
            else sequence.count
        )
        loop = emitter.inner()
        k = loop.block.name(_counter_name(stream, pattern))
        body(loop, sequence.item(loop, k))
        tests = [f"{k} < {count.operand()}", only_while, "" if sequence.bounded else "owi_ok(call)"]
        head = f"for (int64_t {k} = 0; {' && '.join(filter(None, tests))}; ++{k})"
        emitter.block.compound((head, loop.block))
    else:
        numbering = ir.is_op(stream, "enumerate")
        total = _running_total(emitter, "k" if numbering else "start")

        def step(inner: Emitter, item: Item) -> None:
            body(inner, (total, item) if numbering else total)
            _advance(inner, total, int_value("1") if numbering else item)

        iterate(emitter, stream.args[0], step, only_while=only_while)


def _iterate_generator(emitter: Emitter, stream: Generator, body: Body, only_while: str) -> None:
    source, condition, result = stream.args

    def step(loop: Emitter, item: Item) -> None:
        loop.bind(stream.pattern, item)
        test = None if condition == TRUE else loop.plain(condition)
        inner = loop if test is None else loop.inner(present_if(condition, True))
        if stream.nested:
            iterate(inner, result, body, only_while=only_while)
        else:
            body(inner, inner.value(result, "item"))
        if test is not None:
            loop.block.compound((f"if ({test.code})", inner.block))

    iterate(emitter, source, step, stream.pattern, only_while=only_while)


def _counter_name(stream: Node, pattern: Pattern | None) -> str:
    if ir.is_op(stream, "enumerate") and isinstance(pattern, tuple):
        pattern = pattern[0]
    elif not ir.is_op(stream, "range") or len(stream.args) > 1:
        pattern = None
    return pattern.name if isinstance(pattern, Variable) else "k"


def _running_total(emitter: Emitter, hint: str) -> Value:
    total = emitter.block.name(hint)
    emitter.block.add(f"int64_t {total} = 0;")
    return int_value(total)


def _advance(loop: Emitter, total: Value, amount: Item) -> None:
    assert isinstance(amount, Value)
    if amount.kind is Kind.COLUMN:
        raise NeedsPoints
    loop.block.last_lines.insert(0, f"{total.code} = owi_add(call, {total.code}, {amount.code});")


def array(emitter: Emitter, literal: Node) -> tuple[str, int]:
    """Declares a literal whose items are not ints. Gives its name and length."""
    items = ", ".join(emitter.borrowed(emitter.plain(item)).code for item in literal.args)
    name = emitter.block.name("items")
    emitter.block.declare(name, f"{declaration(c_type(literal.type.item), name)}[] = {{{items}}};")
    return name, len(literal.args)


def _sequence(emitter: Emitter, stream: Node, pattern: Pattern | None) -> _Sequence:
    if stream.type.sort is not Sort.STREAM:
        items = emitter.named(emitter.value(stream), "list")
        return _Sequence(items.count, lambda _, k: items.item(k))
    if isinstance(stream, Generator):
        return _mapped(emitter, stream)
    assert isinstance(stream, Apply)
    return _SEQUENCES[stream.op](emitter, stream, pattern)


def _mapped(emitter: Emitter, stream: Generator) -> _Sequence:
    source = _sequence(emitter, stream.args[0], stream.pattern)

    def item(loop: Emitter, k: str) -> Item:
        loop.bind(stream.pattern, source.item(loop, k))
        return loop.value(stream.args[2], "item")

    return _Sequence(source.count, item, source.bounded)


def _literal(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    name, count = array(emitter, stream)
    type_ = stream.type.item
    local = type_.sort in (Sort.INTS, Sort.VIEW)
    return _Sequence(
        int_value(str(count), narrow=True), lambda _, k: Value(f"{name}[{k}]", type_, local=local)
    )


def _range(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    if len(stream.args) == 1:
        bounded = ir.is_op(stream.args[0], "rank") or (
            ir.is_op(stream.args[0], "len") and stream.args[0].args[0].type.sort is not Sort.STREAM
        )
        return _Sequence(emitter.plain(stream.args[0]), lambda _, k: int_value(k), bounded)
    start = emitter.named(emitter.plain(stream.args[0]), "start")
    stop = emitter.plain(stream.args[1])
    steps = [emitter.named(emitter.plain(step), "step").operand() for step in stream.args[2:]]
    count = int_value(f"owi_range_length(call, {start.code}, {stop.code}, {(steps or ['1'])[0]})")

    def item(_: Emitter, k: str) -> Item:
        return Value(f"{start.code} + {' * '.join([k, *steps])}", start.type, Binding.BINARY)

    return _Sequence(count, item, bounded=False)


def unravelled(loop: Emitter, position: str, shape: Value, pattern: Pattern | None) -> Value:
    """The coordinate at a row-major position."""
    name = loop.block.name(pattern.name if isinstance(pattern, Variable) else "point")
    loop.block.add(f"owi_list {name};")
    loop.block.add(f"owi_unravel({position}, {shape.code}, &{name});")
    return Value(name, INTS, stored=True, length=shape.length)


def _coords(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    shape = emitter.borrowed(emitter.named(emitter.plain(stream.args[0], "shape"), "shape"))

    def item(loop: Emitter, k: str) -> Item:
        return unravelled(loop, k, shape, pattern)

    return _Sequence(int_value(f"owi_count(call, {shape.code})"), item, bounded=False)


def _enumerate(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    source = _sequence(emitter, stream.args[0], pattern[1] if isinstance(pattern, tuple) else None)
    return _Sequence(
        source.count, lambda loop, k: (int_value(k), source.item(loop, k)), source.bounded
    )


def _zip(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    patterns = pattern if isinstance(pattern, tuple) else (None,) * len(stream.args)
    sources = [_sequence(emitter, *pair) for pair in zip(stream.args, patterns, strict=True)]
    counts = dict.fromkeys(source.count for source in sources)
    return _Sequence(
        emitter.named(
            reduce(lambda a, b: int_value(f"owi_min({a.code}, {b.code})"), counts), "count"
        )
        if len(counts) > 1
        else sources[0].count,
        lambda loop, k: tuple(source.item(loop, k) for source in sources),
        any(source.bounded for source in sources),
    )


def _reversed(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    source = _sequence(emitter, stream.args[0], None)
    return _Sequence(
        source.count, lambda loop, k: source.item(loop, f"{source.count.code} - 1 - {k}")
    )


def _offsets(emitter: Emitter, stream: Apply, pattern: Pattern | None) -> _Sequence:
    source = _sequence(emitter, stream.args[0], None)
    total = _running_total(emitter, pattern.name if isinstance(pattern, Variable) else "start")

    def item(loop: Emitter, k: str) -> Item:
        _advance(loop, total, source.item(loop, k))
        return total

    return _Sequence(source.count, item, source.bounded)


_SEQUENCES = {
    "coords": _coords,
    "enumerate": _enumerate,
    "items": _literal,
    "offsets": _offsets,
    "range": _range,
    "reversed": _reversed,
    "zip": _zip,
}
