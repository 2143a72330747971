"""Writes a computation as a plan: for each box, the values that kernels are to compute."""

from ...dtypes import DTYPES
from ...kernels import terms
from ...kernels.maps import Maps
from .. import ir
from ..conversions import TRUE
from ..fusion import ACCUMULATING
from ..ir import Apply, Clause, Computation, Map, Node, Reduce
from ..types import INTS, Sort
from . import computations
from .emitter import Emitter
from .values import Kind, Value, int_value, tensor_name

_QUOTIENT = terms.Apply("div", (terms.Input(0), terms.Input(1, uniform=True)))


_FEW_VALUES = 24


def may_give_up(computation: Computation) -> bool:
    """Whether some calls may be irregular, as src/walk/value.h says, and it has no batches."""
    if computation.in_batches is not None:
        return False
    nodes = set(ir.descendants(*ir.expressions_in(computation.body)))
    values = [node for node in nodes if node.type.sort is Sort.VALUE]
    is_plain = not any(isinstance(n, Reduce) or ir.is_op(n, "value_of_index") for n in values)
    return computation.indexed or not is_plain or len(values) > _FEW_VALUES


def reducer_of(node: Reduce) -> str:
    name = {"prod": "product", "mean": "sum"}.get(node.name, node.name)
    return f"&owi_reducer_{'arg' * node.locates}{name}"


class KernelWriter(computations.Writer):
    """Its maps are computed by generated kernels."""

    stem: str
    """Of the names of the runtime's functions."""

    def __init__(self, maps: Maps, op: str) -> None:
        self._maps = maps
        self._op = op

    def map(self, emitter: Emitter, node: Map) -> str:
        name = self._maps.add(node.term, (DTYPES[each] for each in node.computes), self._op)
        values, scalars = (
            ", ".join(self.operand(emitter, arg) for arg in node.inputs(sort))
            for sort in (Sort.VALUE, Sort.SCALAR)
        )
        listed = [
            f"&{name}",
            computations.domain(node.term) + " | OWI_STORED" * node.widens,
            self.operand(emitter, node.dtype) if node.dtype else "OWI_AS_COMPUTED",
            f"{self.stem.upper()}_VALUES({values})" if values else "NULL",
            *([f"OWI_SCALARS({scalars})"] if scalars else []),
        ]
        return f"{self.stem}_compute{'_with' if scalars else ''}(call, {', '.join(listed)})"


class PlanWriter(KernelWriter):
    kind = Kind.FORM
    stem = "owi"

    def __init__(self, maps: Maps, op: str) -> None:
        super().__init__(maps, op)
        self._loop = ir.Loop((), TRUE)
        self._shape = ""
        self._windows: list[str] = []
        """Those of the reductions that are being written."""

    def write(self, emitter: Emitter, computation: Computation, shape: Value) -> None:
        self._loop, self._shape = computation.loop, shape.code
        box = self.inside(emitter)
        coordinate = Value("owi_coordinate(call)", INTS, kind=Kind.FORM, length=shape.length)
        box.bind(computation.loop.pattern, coordinate)
        self.statements(box, computation.body)
        if computation.in_batches is not None:
            box.block.add("owi_weigh_box(call);")
        emitter.block.compound((f"OWI_FOR_EACH_BOX(call, {shape.code}, OWI_ANY_ORDER)", box.block))

    def _at_i(self, emitter: Emitter, element: Node) -> str | None:
        """The name and the tensor of `t[i]`, if that broadcasts or has no need to."""
        tensor, coordinate = element.args
        if not isinstance(coordinate, ir.Ref) or coordinate.variable is not self._loop.pattern:
            return None
        if ir.is_op(tensor, "broadcast"):
            tensor = tensor.args[0]
        elif not self._loop.covers(tensor):
            return None
        return f"{tensor_name(tensor.type)}, {emitter.operand(tensor).code}"

    def store(self, emitter: Emitter, target: Node, value: Value) -> None:
        if whole := self._at_i(emitter, target):
            emitter.block.add(f"owi_output(call, {whole}, {value.code});")
            return
        place = emitter.element(target, Kind.FORM)[0]
        emitter.block.add(f"owi_store_value(call, {place}, {value.code});")

    def leaf(self, emitter: Emitter, node: Apply) -> str:
        load = node.args[0] if node.op == "cast" else node
        if (
            ir.is_op(load, "value_at")
            and load not in emitter.known
            and (whole := self._at_i(emitter, load.args[0]))
        ):
            dtype = "OWI_AS_COMPUTED" if load is node else self.operand(emitter, node.args[1])
            return f"owi_input(call, {whole}, {dtype})"
        if node.op == "value_at":
            return f"owi_value_at(call, {emitter.element(node.args[0], Kind.FORM)[0]})"
        if node.op == "select":
            lead = emitter.named(emitter.value(node.args[0]), "lead").as_form
            sides = ", ".join(self.operand(emitter, side) for side in node.args[1:])
            return f"owi_select_value(call, {lead}, {sides})"
        if node.op == "value_of_index":
            return f"owi_value_of_form(call, {emitter.value(node.args[0]).as_form})"
        listed = ", ".join(self.operand(emitter, arg) for arg in node.args)
        return f"{'owi_cast_value' if node.op == 'cast' else 'owi_value_of'}(call, {listed})"

    def reduce(self, emitter: Emitter, node: Reduce) -> tuple[str, str]:
        enclosing = len(self._windows)
        if node.over is None:
            for clause in node.clauses:
                self._windows.append(self._open(emitter, clause))
            windows = self._windows[enclosing:]
        else:
            dims = emitter.operand(node.over, "dims").code
            windows = [
                self._window(emitter, node.over, f"owi_row_window(call, {self._shape}, {dims})")
            ]
        body = self.operand(emitter, node.body)
        del self._windows[enclosing:]
        window = windows[0]
        for other in windows[1:]:
            window = f"owi_join_windows(call, {window}, {other})"

        dtype = "OW_FLOAT64" if node.wide else "OWI_AS_COMPUTED"
        if node.name == "mean":
            quotient = self._maps.add(_QUOTIENT, [DTYPES["float64"]], self._op)
            return f"owi_mean(call, &{quotient}, {body}, {window}, {dtype})", ""
        reducer = reducer_of(node)
        if node.name in ACCUMULATING:
            return f"owi_total(call, {reducer}, {body}, {window}, {dtype})", ""
        if not node.locates:
            return f"owi_extreme(call, {reducer}, {body}, {window})", ""
        at = emitter.value(node.at).as_form if node.at else f"{window}.position"
        found = emitter.block.name("found")
        emitter.block.add(f"owi_value {found};")
        extreme = emitter.block.name("extreme")
        code = f"owi_extreme_at(call, {reducer}, {body}, {window}, {at}, &{found})"
        emitter.block.add(f"const owi_value {extreme} = {code};")
        return extreme, found

    def _window(self, emitter: Emitter, key: Node, code: str) -> str:
        if key not in emitter.windows:
            emitter.windows[key] = (emitter.block.constant("owi_window", "window", code), "")
        return emitter.windows[key][0]

    def _open(self, emitter: Emitter, clause: Clause) -> str:
        """Reductions over one source share its axes, unless one is inside the other."""
        source = clause.source
        bounds = (
            []
            if ir.is_op(source, "coords")
            else [emitter.named(emitter.value(arg), "bound") for arg in source.args]
        )
        if source not in emitter.windows or emitter.windows[source][0] in self._windows:
            shape = _extents(emitter, source, bounds)
            point = emitter.block.name("point")
            emitter.block.add(f"owi_form_list {point};")
            window = emitter.block.name("window")
            emitter.block.add(
                f"const owi_window {window} = owi_open_window(call, {shape}, &{point});"
            )
            emitter.windows[source] = (window, point)
        window, point = emitter.windows[source]
        item = Value(point, INTS, kind=Kind.FORM, stored=True)
        if bounds:
            code = f"{point}.at[0]"
            if len(bounds) > 2:
                code = f"owi_form_mul(call, {code}, {_pinned(bounds[2])})"
            if len(bounds) > 1:
                code = f"owi_form_add(call, {bounds[0].as_form}, {code})"
            item = int_value(code, kind=Kind.FORM)
        emitter.bind(clause.pattern, item)
        return window


def _pinned(number: Value) -> str:
    return f"owi_pin_form(call, {number.code})" if number.kind else number.code


def _extents(emitter: Emitter, source: Node, bounds: list[Value]) -> str:
    """A window's shape. Where that varies, the box is cut to where it does not."""
    if not bounds:
        shape = emitter.operand(source.args[0], "shape")
        if shape.kind:
            code = f"owi_pin_forms(call, {shape.code})"
            shape = emitter.borrowed(Value(code, INTS, stored=True), "shape")
        return shape.code
    span = bounds[0]
    if len(bounds) > 1:
        span = int_value(
            f"owi_form_sub(call, {bounds[1].as_form}, {bounds[0].as_form})", kind=Kind.FORM
        )
    step = _pinned(bounds[2]) if len(bounds) > 2 else "1"
    return f"OW_INTS(owi_range_length(call, 0, {_pinned(span)}, {step}))"
