"""What the batches of a store and of a computation have in common."""

from collections.abc import Callable
from dataclasses import replace

from .. import ir
from ..ir import Node
from ..types import INTS
from . import columns
from .emitter import Emitter
from .values import Binding, Kind, Value

COORDINATE = Value("owi_batch_coordinate(call)", INTS, kind=Kind.COLUMN)
ONE_POSITION = Value("OWI_NO_COLUMNS", INTS, kind=Kind.COLUMN)


def boxes_or_batches(
    emitter: Emitter,
    loop: ir.StoreLoop | ir.Computation,
    shape: Value,
    write_boxes: columns.Body,
    write_batches: columns.Body,
) -> None:
    if loop.in_batches is None or not loop.boxed:
        (write_boxes if loop.boxed else write_batches)(emitter)
        return
    first, second = emitter.inner(), emitter.inner()
    write_boxes(first)
    write_batches(second)
    head = f"if (owi_tries_boxes(call, {shape.code}))"
    emitter.block.compound((head, first.block), ("else", second.block))


def tensor_of(element: Node) -> Node:
    """Before any reshape."""
    view = element.args[0]
    return view.args[0] if ir.is_op(view, "reshape") else view


def cells(emitter: Emitter, element: Node) -> str:
    view, coordinate = element.args
    tensor = columns.pinned(emitter, tensor_of(element))
    view = replace(view, args=(tensor, view.args[1])) if ir.is_op(view, "reshape") else tensor
    element = replace(element, args=(view, coordinate))

    def at_once(node: Node) -> str:
        return emitter.element(node, Kind.COLUMN)[0]

    def address(point: Emitter) -> str:
        return f"(int64_t)(uintptr_t){point.element(element)[0]}.data"

    def point_by_point() -> str:
        if columns.reads_values(element):
            return at_once(columns.pinned(emitter, element))
        pointer = emitter.operand(tensor)
        start = f"owi_first_addresses(call, {pointer.code})"
        addresses = columns.fill(emitter, start, element, address)
        return f"(owi_cells){{{addresses}, {pointer.operand(Binding.ATOM)}->dtype}}"

    return columns.attempt(emitter, lambda: at_once(element), point_by_point)


def each_position(
    emitter: Emitter, shape: Value, body: Callable[[Emitter, str], None], *, in_order: bool = False
) -> None:
    """Writes `body`, which is given the window's name, for each position. See src/walk/sweep.h."""
    sizes = emitter.borrowed(emitter.as_kind(shape, Kind.COLUMN), "sizes").code
    window = emitter.block.name("window")
    emitter.block.add(f"owi_batch_window {window};")
    loop = emitter.inner()
    body(loop, window)
    order = "OWI_IN_ORDER" if in_order else "OWI_ANY_ORDER"
    emitter.block.compound((f"OWI_FOR_EACH_POSITION(call, {window}, {sizes}, {order})", loop.block))
