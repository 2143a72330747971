"""Which arguments an op can overwrite while it reads them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ..diagnostics import Mistake
from ..model import Entry, Kind
from . import ir
from .ir import Node, Statement, StoreLoop, Variable
from .types import INTS

READS = ("element", "count_true", "nth_true")


def reusable_arguments(
    entry: Entry,
    lets: Mapping[Variable, Node],
    preparation: tuple[Statement, ...],
    copy: tuple[Statement, ...],
) -> frozenset[str]:
    """Those whose elements are read only by a first statement `out[i] = argument[i]`, if at all.

    Raises if the formula reads its output in any other way.
    """
    nodes = ir.descendants(*ir.expressions_in(preparation + copy))
    reads = Counter(
        root for node in nodes if ir.is_op(node, *READS) for root in node.args[0].type.roots
    )
    for statement in ir.statements_in(copy):
        if isinstance(statement, StoreLoop | ir.Store):
            reads.subtract(statement.target.args[0].type.roots)
    reads.subtract(_computed_in_place(copy, lets))
    if not entry.signature.has_many_results and not entry.broadcast:
        for nest in _first_stores(copy):
            reads.subtract(_read_in_place(nest, lets))

    for output in (output for output in entry.signature.outputs if reads[output.name] > 0):
        cause = f"`{output.name}` is being written, so the formula cannot read its elements"
        if entry.signature.in_place:
            cause += f", but in a first statement `out[i] = {output.name}[i]`"
        raise Mistake((entry.formula or entry.results[0].shape).where, cause)
    tensors = (p.name for p in entry.signature.inputs if p.kind in (Kind.TENSOR, Kind.OUTPUT))
    return frozenset(name for name in tensors if reads[name] == 0)


def _first_stores(statements: tuple[Statement, ...]) -> Iterator[StoreLoop]:
    """Those before which nothing can have been written."""
    match statements:
        case [StoreLoop() as nest, *_]:
            yield nest
        case [ir.When(_, then, otherwise), *_]:
            yield from _first_stores(then)
            yield from _first_stores(otherwise)


def _read_in_place(nest: StoreLoop, lets: Mapping[Variable, Node]) -> Iterator[str]:
    """The root of each element that `nest` reads just where it writes."""
    target, coordinate = nest.target.args
    if not nest.whole or nest.accumulate or not isinstance(target, ir.Ref):
        return
    values = [nest.value]
    for value in values:
        if ir.is_op(value, "if"):
            values += value.args[1:]
        elif ir.is_op(value, "element") and value.args[1] == coordinate:
            yield from _whole_roots(value.args[0], lets)


def _computed_in_place(
    formula: tuple[Statement, ...], lets: Mapping[Variable, Node]
) -> Iterator[str]:
    """The same for a `compute` that makes one store for each `i`, and reduces nothing."""
    match [each for each in ir.statements_in(formula) if isinstance(each, ir.Computation)]:
        case [ir.Computation(loop, body) as computation]:
            names = [ir.ref(variable) for variable in ir.pattern_variables(loop.pattern)]
            i = names[0] if isinstance(loop.pattern, Variable) else ir.apply("items", INTS, *names)
            targets = [store.target.args for store in computation.stores]
            is_whole = all(isinstance(t, ir.Ref) and at == i for t, at in targets)
            if is_whole and _most_stores(body) == 1 and not computation.reductions:
                nodes = ir.descendants(*ir.expressions_in(body))
                for node in (n for n in nodes if ir.is_op(n, "value_at")):
                    tensor, coordinate = node.args[0].args
                    yield from _whole_roots(tensor, lets) if coordinate == i else ()


def _most_stores(statements: tuple[Statement, ...]) -> int:
    return sum(
        max(map(_most_stores, (each.then, each.otherwise)))
        if isinstance(each, ir.When)
        else isinstance(each, ir.Store)
        for each in statements
    )


def _whole_roots(tensor: Node, lets: Mapping[Variable, Node]) -> tuple[str, ...]:
    """If it is the output, then broadcasting it to the output's shape changes nothing."""
    while ir.is_op(tensor, "expand", "broadcast", "given") or (
        isinstance(tensor, ir.Ref) and tensor.variable in lets
    ):
        tensor = lets[tensor.variable] if isinstance(tensor, ir.Ref) else tensor.args[0]
    return tensor.type.roots if isinstance(tensor, ir.Ref) else ()
