"""Writes a store loop: as a plan of boxes, as batches of points, or as a reference loop."""

from collections.abc import Callable
from dataclasses import replace

from .. import ir
from ..ir import Node, StoreLoop
from ..types import INTS, Sort
from . import batches, columns
from .emitter import Emitter
from .loops import unravelled
from .values import Kind, Value

_RELATIONS = {
    "<": "OWI_IS_LESS",
    ">=": "OWI_IS_AT_LEAST",
    "==": "OWI_IS_EQUAL",
    "!=": "OWI_IS_UNEQUAL",
}


def _shape(emitter: Emitter, nest: StoreLoop) -> tuple[Value, list[Value]]:
    """The shape of all its loops together, and of each."""
    shapes = [emitter.named(emitter.value(loop.shape, "shape"), "shape") for loop in nest.loops]
    if len(shapes) <= 1:
        return emitter.borrowed(shapes[0]) if shapes else Value("OWI_NO_INTS", INTS), shapes
    whole = emitter.block.name("shape")
    emitter.block.add(f"OWI_EMPTY(owi_list, {whole});")
    for shape in shapes:
        emitter.block.add(f"owi_extend(call, &{whole}, {emitter.borrowed(shape).code});")
    return Value(f"owi_items(&{whole})", INTS), shapes


def _bind_coordinate(
    emitter: Emitter, nest: StoreLoop, shapes: list[Value], coordinate: Value
) -> None:
    if len(shapes) > 1:
        coordinate = emitter.borrowed(emitter.named(coordinate, "point"))
    start = "0"
    for loop, shape in zip(nest.loops, shapes, strict=True):
        part = coordinate
        if len(shapes) > 1:
            end = f"{start} + {shape.count.code}".removeprefix("0 + ")
            part = replace(part, code=f"{part.list_function('slice')}({part.code}, {start}, {end})")
            start = end
        emitter.bind(loop.pattern, replace(part, length=shape.length))


def _guarded(emitter: Emitter, guards: tuple[Node, ...], body: Callable[[Emitter], None]) -> None:
    if guards:
        columns.branch(emitter, guards[0], lambda inner: _guarded(inner, guards[1:], body))
    else:
        body(emitter)


def _each_source(emitter: Emitter, value: Node, write: Callable[[Emitter, Node], None]) -> None:
    if ir.is_op(value, "if"):
        condition, then, otherwise = value.args
        columns.branch(
            emitter,
            condition,
            lambda inner: _each_source(inner, then, write),
            lambda inner: _each_source(inner, otherwise, write),
        )
    else:
        write(emitter, value)


def _store(nest: StoreLoop) -> str:
    return f"OWI_ACCUMULATE{'_WIDE' * nest.wide}" if nest.accumulate else "OWI_ASSIGN"


# ---- Plans


def _out(emitter: Emitter, nest: StoreLoop) -> str:
    return emitter.value(nest.output).code


def write_plan(emitter: Emitter, nest: StoreLoop) -> None:
    shape, shapes = _shape(emitter, nest)
    batches.boxes_or_batches(
        emitter,
        nest,
        shape,
        lambda side: _write_boxes(side, nest, shape, shapes),
        lambda side: _write_batches(side, nest.in_batches or nest, shape, shapes),
    )


def _write_boxes(emitter: Emitter, nest: StoreLoop, shape: Value, shapes: list[Value]) -> None:
    order = "OWI_ANY_ORDER" if nest.whole else "OWI_IN_ORDER"
    head = f"OWI_FOR_EACH_BOX(call, {shape.code}, {order})"
    box = emitter.inner()
    _bind_coordinate(box, nest, shapes, Value("owi_coordinate(call)", INTS, kind=Kind.FORM))
    if nest.slopes:
        slopes = ", ".join(box.value(slope).code for slope in nest.slopes)
        box.block.add(f"owi_mark_apart(call, OW_INTS({slopes}));")
    _guarded(
        box,
        nest.guards,
        lambda inner: (_plan_choice if nest.chosen else _plan_move)(inner, nest),
    )
    if nest.in_batches is not None:
        box.block.add("owi_weigh_box(call);")
    emitter.block.compound((head, box.block))


def _place(emitter: Emitter, element: Node) -> str:
    return emitter.element(element, Kind.FORM)[0]


def _read(emitter: Emitter, nest: StoreLoop, source: Node) -> None:
    if ir.is_op(source, "element"):
        emitter.block.add(f"owi_read(call, {_place(emitter, source)});")
    else:
        dtype = f"{_out(emitter, nest)}->dtype"
        emitter.block.add(f"owi_read_scalar(call, {emitter.value(source).code}, {dtype});")


def _plan_move(emitter: Emitter, nest: StoreLoop) -> None:
    _each_source(emitter, nest.value, lambda inner, source: _read(inner, nest, source))
    if nest.indexed:
        write = f"owi_store_indexed(call, {_store(nest)}, {_place(emitter, nest.target)});"
    elif nest.whole and isinstance(nest.target.args[0], ir.Ref):
        write = f"owi_write_all(call, {_out(emitter, nest)});"
    else:
        write = f"owi_write_to(call, {_place(emitter, nest.target)});"
    emitter.block.add(write)


def _plan_choice(emitter: Emitter, nest: StoreLoop) -> None:
    test, *sources = nest.value.args
    choice = emitter.block.name("choice")
    emitter.block.add(f"owi_choice {choice};")
    if ir.is_op(test, "element"):
        emitter.block.add(f"owi_choose_by_mask(call, &{choice}, {_place(emitter, test)});")
    elif nest.indexed:
        assert isinstance(test, ir.Apply)
        left, right = (emitter.value(arg).as_form for arg in test.args)
        relation = f"{left}, {_RELATIONS[test.op]}, {right}"
        emitter.block.add(f"owi_choose_by_lookups(call, &{choice}, {relation});")
    else:
        left, right = (emitter.value(arg).as_form for arg in test.args)
        emitter.block.add(f"owi_choose_by_order(call, &{choice}, {left}, {right});")
    if nest.target not in sources:
        _plan_sides(emitter, nest, choice)
        return
    storing = emitter.inner()
    _plan_sides(storing, nest, choice)
    side = "when_false" if sources[0] == nest.target else "when_true"
    emitter.block.compound((f"if ({choice}.{side})", storing.block))


def _plan_sides(emitter: Emitter, nest: StoreLoop, choice: str) -> None:
    heads = (f"if (owi_true_side(&{choice}))", f"if (owi_false_side(call, &{choice}))")
    for head, source in zip(heads, nest.value.args[1:], strict=True):
        side = emitter.inner()
        _read(side, nest, source)
        emitter.block.compound((head, side.block))
    write = "owi_write_lookup_choice" if nest.indexed else "owi_write_choice"
    emitter.block.add(f"{write}(call, &{choice}, {_place(emitter, nest.target)});")


# ---- Batches


def _picks(emitter: Emitter, source: Node) -> bool:
    """Whether the points of a batch may differ in the tensor or the Scalar that they store."""
    if ir.is_op(source, "if"):
        return any(_picks(emitter, arm) for arm in source.args[1:])
    picked = batches.tensor_of(source) if ir.is_op(source, "element") else source
    return not ir.is_op(source, "to_scalar") and columns.has_columns(emitter, picked)


def _write_batches(emitter: Emitter, nest: StoreLoop, shape: Value, shapes: list[Value]) -> None:
    dtype = f"{_out(emitter, nest)}->dtype"

    def gather(side: Emitter, source: Node) -> None:
        if ir.is_op(source, "element"):
            side.block.add(f"owi_gather_cells(call, {dtype}, {batches.cells(side, source)});")
        elif ir.is_op(source, "to_scalar") and columns.has_columns(side, source):
            [number] = source.args
            given = "OW_FLOAT64" if number.type.sort is Sort.FLOAT else "OW_INT64"
            listed = f"{dtype}, {given}, {columns.code_of(side, number)}"
            side.block.add(f"owi_gather_numbers(call, {listed});")
        else:
            scalar = side.value(columns.pinned(side, source)).code
            side.block.add(f"owi_gather_scalar(call, {dtype}, {scalar});")

    def gather_in_turns(inner: Emitter) -> None:
        """The turns fill a buffer, so that the points are still stored in order."""
        picked = inner.block.constant("owi_cells", "picked", f"owi_new_cells(call, {dtype})")

        def turn(loop: Emitter, _: str) -> None:
            _each_source(loop, nest.value, gather)
            loop.block.add(f"owi_scatter(call, OWI_ASSIGN, {picked});")

        batches.each_position(inner, batches.ONE_POSITION, turn)
        inner.block.add(f"owi_gather_cells(call, {dtype}, {picked});")

    def loop(outer: Emitter, sums: str | None) -> None:
        def move(inner: Emitter) -> None:
            if _picks(inner, nest.value):
                gather_in_turns(inner)
            else:
                _each_source(inner, nest.value, gather)
            start = (
                f"owi_scatter_to_sums(call, {sums}" if sums else f"owi_scatter(call, {_store(nest)}"
            )
            inner.block.add(f"{start}, {batches.cells(inner, nest.target)});")

        batch = outer.inner()
        _bind_coordinate(batch, nest, shapes, batches.COORDINATE)
        _guarded(batch, nest.guards, move)
        outer.block.compound((f"OWI_FOR_EACH_BATCH(call, {shape.code})", batch.block))

    _with_sums(emitter, nest, loop)


def _with_sums(
    emitter: Emitter, nest: StoreLoop, loop: Callable[[Emitter, str | None], None]
) -> None:
    """Writes a loop once; or for wide sums once for each of their windows, with their address."""
    if not nest.wide:
        loop(emitter, None)
        return
    sums, more = emitter.block.name("sums"), emitter.block.name("more")
    emitter.block.add(f"owi_sums {sums};")
    emitter.block.add(f"owi_start_sums_of(&{sums}, {_out(emitter, nest)});")
    window = emitter.inner()
    loop(window, f"&{sums}")
    head = f"for (bool {more} = true; {more}; {more} = owi_next_sums(&{sums}))"
    emitter.block.compound((head, window.block))


# ---- Reference loops


def write_reference(emitter: Emitter, nest: StoreLoop) -> None:
    _with_sums(emitter, nest, lambda outer, sums: _write_loop(outer, nest, sums))


def _write_loop(emitter: Emitter, nest: StoreLoop, sums: str | None) -> None:
    function, manner = ("owi_add", sums) if sums else ("owi_store", _store(nest))

    def move_one_element(inner: Emitter) -> None:
        to = inner.block.constant("owi_cell", "to", inner.element(nest.target)[0])

        def store(side: Emitter, source: Node) -> None:
            is_cell = ir.is_op(source, "element")
            code = side.element(source)[0] if is_cell else side.value(source).code
            kind = "cell" if is_cell else "scalar"
            side.block.add(f"{function}_{kind}(call, {manner}, {to}, {code});")

        _each_source(inner, nest.value, store)

    shape, shapes = _shape(emitter, nest)
    count = emitter.block.constant("int64_t", "count", f"owi_count(call, {shape.code})")
    loop = emitter.inner()
    k = loop.block.name("k")
    pattern = nest.loops[0].pattern if len(nest.loops) == 1 else None
    _bind_coordinate(loop, nest, shapes, unravelled(loop, k, shape, pattern))
    _guarded(loop, nest.guards, move_one_element)
    head = f"for (int64_t {k} = 0; {k} < {count} && owi_ok(call); ++{k})"
    emitter.block.compound((head, loop.block))
