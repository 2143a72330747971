"""Writes a computation as batches of points, whose values are computed as they come."""

from collections.abc import Callable
from dataclasses import replace

from .. import ir
from ..conversions import TRUE, ZERO
from ..ir import Apply, Clause, Computation, Node, Reduce, Variable
from ..types import INT, INTS, Sort
from . import batches, columns
from .batches import each_position
from .emitter import Emitter, Item
from .loops import iterate
from .value_plans import KernelWriter, reducer_of
from .values import Kind, Value

Body = Callable[[Emitter], None]


class BatchWriter(KernelWriter):
    kind = Kind.COLUMN
    stem = "owi_batch"
    _pattern: ir.Pattern
    _rows: str
    _folds: dict[Reduce, str]
    """Each reduction that has `over=` is made once for a row."""

    def write(self, emitter: Emitter, computation: Computation, shape: Value) -> None:
        self._pattern = computation.loop.pattern
        by_row = [node for node in computation.reductions if node.over is not None]
        batch = replace(self.inside(emitter), in_batch=True)
        if by_row:
            dims = emitter.operand(by_row[0].args[2], "dims").code
            code = f"owi_rows_of(call, {shape.code}, {dims})"
            self._rows = emitter.block.constant("owi_rows", "rows", code)
            self._folds = {node: _start_fold(batch, node, f"row_{node.name}") for node in by_row}
            self._along_row(batch, lambda loop: self.statements(loop, computation.body))
            shape = Value(f"owi_items(&{self._rows}.across)", INTS)
        else:
            batch.bind(self._pattern, replace(batches.COORDINATE, length=shape.length))
            self.statements(batch, computation.body)
        emitter.block.compound((f"OWI_FOR_EACH_BATCH(call, {shape.code})", batch.block))

    def _along_row(self, emitter: Emitter, body: Body) -> None:
        def turn(loop: Emitter, window: str) -> None:
            kept = {name: value for name, value in loop.variables.items() if not name.definition}
            loop = replace(loop, variables=kept, known={})
            code = f"owi_row_coordinate(call, &{window})"
            loop.bind(self._pattern, Value(code, INTS, kind=Kind.COLUMN))
            body(loop)

        each_position(emitter, Value(f"owi_items(&{self._rows}.along)", INTS), turn)

    def store(self, emitter: Emitter, target: Node, value: Value) -> None:
        cells = batches.cells(emitter, target)
        emitter.block.add(f"owi_batch_store_value(call, {cells}, {value.code});")

    # ---- Values

    def operand(self, emitter: Emitter, node: Node) -> str:
        is_value = node.type.sort is Sort.VALUE
        return super().operand(emitter, node if is_value else columns.pinned(emitter, node))

    def code(self, emitter: Emitter, node: Node, hint: str) -> str:
        """A load or a choice keeps only its result's slot, so that a long formula has enough."""
        is_masked = ir.is_op(node, "if") and columns.has_columns(emitter, node.args[0])
        if not (is_masked or ir.is_op(node, "value_at")) or node in emitter.known:
            return super().code(emitter, node, hint)
        slots = emitter.block.constant("owi_slots", "slots", "owi_free_slots(call)")
        start = len(emitter.block)
        scope = replace(emitter, variables=dict(emitter.variables), known=dict(emitter.known))
        code = super().code(scope, node, hint)
        return f"owi_keep_value(call, {slots}, {code})" if len(emitter.block) > start else code

    def leaf(self, emitter: Emitter, node: Apply) -> str:
        first = node.args[0]
        if node.op == "value_at":
            return f"owi_batch_value_at(call, {batches.cells(emitter, first)})"
        if node.op == "value_of_index":
            return _value_of_number(emitter, first)
        if ir.is_op(first, "to_scalar") and columns.has_columns(emitter, first):
            function, operand = "cast_value", _value_of_number(emitter, first.args[0])
        else:
            function = "cast_value" if node.op == "cast" else "value_of"
            operand = self.operand(emitter, first)
        return f"owi_batch_{function}(call, {operand}, {self.operand(emitter, node.args[1])})"

    def start_choice(self, name: str) -> str:
        return f"owi_batch_value {name} = OWI_NO_BATCH_VALUE;"

    def choose(self, name: str, code: str) -> str:
        return f"owi_choose_value(call, &{name}, {code});"

    # ---- Reductions

    def reduce(self, emitter: Emitter, node: Reduce) -> tuple[str, str]:
        if node.over is None:
            fold = _start_fold(emitter, node, node.name)
            self._fold(emitter, node, fold, node.clauses)
        else:
            fold, detour = self._folds[node], emitter.inner()
            head = f"OWI_FOR_UNFOLDED_ROWS(call, {detour.block.name('detour')}, &{fold})"
            self._along_row(detour, lambda loop: self._fold(loop, node, fold, []))
            emitter.block.compound((head, detour.block))
        dtype = "OW_FLOAT64" if node.wide else "OWI_AS_COMPUTED"
        return (
            f"owi_batch_fold_result(call, &{fold}, {dtype})",
            f"owi_batch_fold_position(call, &{fold})",
        )

    def _fold(self, emitter: Emitter, node: Reduce, fold: str, clauses: list[Clause]) -> None:
        counts = node.locates and node.at is None
        if not clauses:
            terms = self.operand(emitter, node.body)
            at = (
                f"owi_term_counts(call, &{fold})"
                if counts
                else columns.code_of(emitter, node.at or ZERO)
            )
            emitter.block.add(f"owi_fold_terms(call, &{fold}, {terms}, {at});")
            return
        clause, *others = clauses

        def rest(loop: Emitter) -> None:
            self._fold(loop, node, fold, others)

        def turn(loop: Emitter) -> None:
            if clause.condition == TRUE:
                rest(loop)
            else:
                columns.branch(loop, clause.condition, rest)

        _each_item(emitter, clause, turn, in_order=counts)


def _value_of_number(emitter: Emitter, number: Node) -> str:
    dtype = "OW_FLOAT64" if number.type.sort is Sort.FLOAT else "OW_INT64"
    return f"owi_value_of_column(call, {columns.code_of(emitter, number)}, {dtype})"


def _start_fold(emitter: Emitter, node: Reduce, hint: str) -> str:
    fold = emitter.block.name(hint)
    emitter.block.add(f"owi_batch_fold {fold};")
    listed = f"&{fold}, OWI_FOLD_{node.name.upper()}, {reducer_of(node)}"
    emitter.block.add(f"owi_start_batch_fold(call, {listed});")
    return fold


def _each_item(emitter: Emitter, clause: Clause, body: Body, *, in_order: bool) -> None:
    source, point = clause.source, Variable("point", INTS)
    if ir.is_op(source, "range"):
        shape, item = _range(emitter, source, ir.apply("at", INT, ir.ref(point), ZERO))
    elif ir.is_op(source, "coords"):
        shape, item = source.args[0], ir.ref(point)
    else:
        _each_listed(emitter, clause, body)
        return

    def turn(loop: Emitter, window: str) -> None:
        code = f"owi_window_coordinate(&{window})"
        loop.bind(point, Value(code, INTS, kind=Kind.COLUMN, length=sizes.length))
        loop.bind(clause.pattern, loop.value(item))
        body(loop)

    sizes = columns.list_of(emitter, shape)
    each_position(emitter, sizes, turn, in_order=in_order)


def _range(emitter: Emitter, source: Node, k: Node) -> tuple[Node, Node]:
    """Its length as a shape, and item `k`."""

    def named(name: str, bound: Node) -> Node:
        emitter.define(variable := Variable(name, INT), bound)
        return ir.ref(variable)

    def apply(op: str, *args: Node) -> Node:
        return ir.apply(op, INT, *args)

    match source.args:
        case [length]:
            item = k
        case [start, stop]:
            start = named("start", start)
            length, item = apply("-", stop, start), apply("+", start, k)
        case _:
            start, step = named("start", source.args[0]), named("step", source.args[2])
            length = apply("neg", apply("//", apply("-", start, source.args[1]), step))
            item = apply("+", start, apply("*", k, step))
    return ir.apply("items", INTS, apply("max", length, ZERO)), item


def _each_listed(emitter: Emitter, clause: Clause, body: Body) -> None:
    """A plain loop, each of whose turns is a window of one position."""

    def step(loop: Emitter, item: Item) -> None:
        loop.bind(clause.pattern, item)
        each_position(loop, batches.ONE_POSITION, lambda inner, _: body(inner))

    def point_by_point() -> None:
        alike = columns.with_variables_pinned(emitter, clause.source)
        iterate(alike, columns.pinned(alike, clause.source), step, clause.pattern)

    columns.attempt(
        emitter, lambda: iterate(emitter, clause.source, step, clause.pattern), point_by_point
    )
