"""Writes a computation as a reference loop, which works out one element at a time."""

from dataclasses import replace

from ...kernels import terms
from .. import ir
from ..arithmetic import MATHS
from ..conversions import TRUE
from ..ir import Apply, Clause, Computation, Map, Node, Reduce
from ..types import INTS, Sort
from . import computations, text
from .emitter import Emitter, Item
from .loops import iterate, unravelled
from .statements import branch
from .values import Kind, Value

_EXACT = ("floor", "ceil", "trunc", "round", "sqrt", "fmod", "pow")
FROM_LIBM = tuple(name for name in MATHS if name not in _EXACT)
_LOGIC = {"and": "({} && {})", "or": "({} || {})", "xor": "({} != {})", "not": "!{}"}


class ReferenceWriter(computations.Writer):
    kind = Kind.PLAIN

    def __init__(self) -> None:
        self._pattern: ir.Pattern = ()
        self._row = ("", "")
        """The names of the loop's rows, and of the one in hand."""
        self._folds: dict[Reduce, str] = {}
        """Each reduction that has `over=` is made once for a row."""

    def write(self, emitter: Emitter, computation: Computation, shape: Value) -> None:
        self._pattern = computation.loop.pattern
        by_row = [node for node in computation.reductions if node.over is not None]
        if by_row:
            self._write_rows(emitter, computation, shape, by_row)
            return
        count = emitter.block.constant("int64_t", "count", f"owi_count(call, {shape.code})")
        loop = self.inside(emitter)
        k = loop.block.name("k")
        loop.bind(self._pattern, unravelled(loop, k, shape, self._pattern))
        self.statements(loop, computation.body)
        emitter.block.compound((_loop_head(k, count), loop.block))

    def _write_rows(
        self, emitter: Emitter, computation: Computation, shape: Value, reductions: list[Reduce]
    ) -> None:
        dims = emitter.operand(reductions[0].args[2], "dims").code
        rows = emitter.block.constant(
            "owi_rows", "rows", f"owi_rows_of(call, {shape.code}, {dims})"
        )
        outer = self.inside(emitter)
        self._row = (rows, outer.block.name("row"))
        self._folds = {node: outer.block.name(f"row_{node.name}") for node in reductions}
        for node, fold in self._folds.items():
            outer.block.add(f"owi_fold {fold} = {_start(node)};")
        loop, head = self._along_row(outer)
        self.statements(loop, computation.body)
        outer.block.compound((head, loop.block))
        emitter.block.compound((_loop_head(self._row[1], f"{rows}.count"), outer.block))

    def _along_row(self, emitter: Emitter) -> tuple[Emitter, str]:
        """The body of a loop over the row in hand, and its head."""
        rows, row = self._row
        kept = {
            variable: value
            for variable, value in emitter.variables.items()
            if variable.definition is None or not variable.varies_along_row
        }
        loop = replace(emitter.inner(), variables=kept, known={})
        k = loop.block.name("k")
        loop.bind(self._pattern, Value(f"owi_row_point(&{rows}, {row}, {k})", INTS, stored=True))
        return loop, _loop_head(k, f"{rows}.length")

    def store(self, emitter: Emitter, target: Node, value: Value) -> None:
        emitter.block.add(f"owi_store_number(call, {emitter.element(target)[0]}, {value.code});")

    def leaf(self, emitter: Emitter, node: Apply) -> str:
        if node.op == "value_at":
            return f"owi_number_at(call, {emitter.element(node.args[0])[0]})"
        first, *dtype = (self.operand(emitter, arg) for arg in node.args)
        if node.op == "value_of_index":
            return f"owi_integer({first})"
        number = first if node.op == "cast" else f"owi_number_of({first})"
        return f"owi_cast_number({number}, {dtype[0]})"

    def map(self, emitter: Emitter, node: Map) -> str:
        inputs = [self.operand(emitter, arg) for arg in node.inputs(Sort.VALUE)]
        counted = [f"OW_DTYPE_BIT({name}.dtype)" for name in inputs]
        for arg in node.inputs(Sort.SCALAR):
            scalar = emitter.named(emitter.value(arg), "number").code
            inputs.append(f"owi_number_of({scalar})")
            counted.append(f"owi_counts_as({scalar})")
        dtype = self.operand(emitter, node.dtype) if node.dtype else None
        counted += [f"OW_DTYPE_BIT({dtype})"] if node.widens else []
        working = emitter.block.name("working")
        code = f"owi_working_dtype(call, {computations.domain(node.term)}, {' | '.join(counted)})"
        emitter.block.add(f"const ow_dtype {working} = {code};")

        result = _Term(emitter, working, inputs).code(node.term)
        if working not in text.names_in(result):
            emitter.block.add(f"(void){working};")
        result = f"owi_truth({result})" if node.term.sort is terms.Sort.CONDITION else result
        return f"owi_cast_number({result}, {dtype})" if dtype else result

    def reduce(self, emitter: Emitter, node: Reduce) -> tuple[str, str]:
        if node.over is None:
            fold = emitter.block.name(node.name)
            emitter.block.add(f"owi_fold {fold} = {_start(node)};")
            self._fold(emitter, node, fold, node.clauses)
        else:
            fold = self._folds[node]
            first = emitter.inner()
            loop, head = self._along_row(first)
            self._fold(loop, node, fold, [])
            first.block.compound((head, loop.block))
            emitter.block.compound((f"if ({fold}.count == 0)", first.block))
        dtype = "OW_FLOAT64" if node.wide else f"{fold}.dtype"
        return f"owi_fold_result(&{fold}, {dtype})", f"owi_integer({fold}.position)"

    def _fold(self, emitter: Emitter, node: Reduce, fold: str, clauses: list[Clause]) -> None:
        if not clauses:
            body = self.operand(emitter, node.body)
            at = emitter.value(node.at).code if node.at else f"{fold}.count"
            emitter.block.add(f"owi_fold_in(call, &{fold}, {body}, {at});")
            return
        clause, *others = clauses

        def step(loop: Emitter, item: Item) -> None:
            loop.bind(clause.pattern, item)
            if clause.condition == TRUE:
                self._fold(loop, node, fold, others)
            else:
                branch(loop, clause.condition, lambda inner: self._fold(inner, node, fold, others))

        iterate(emitter, clause.source, step, clause.pattern)


def _start(node: Reduce) -> str:
    return f"owi_start_fold(OWI_FOLD_{node.name.upper()})"


def _loop_head(k: str, count: str) -> str:
    return f"for (int64_t {k} = 0; {k} < {count} && owi_ok(call); ++{k})"


class _Term:
    """A number is an `owi_number`, and a condition a bool."""

    def __init__(self, emitter: Emitter, working: str, inputs: list[str]) -> None:
        self._emitter = emitter
        self._working = working
        self._inputs = inputs
        self._named: dict[terms.Term, str] = {}

    def code(self, term: terms.Term) -> str:
        if isinstance(term, terms.Input):
            name = self._inputs[term.position]
            return f"({name}.integer != 0)" if term.sort is terms.Sort.CONDITION else name
        if isinstance(term, terms.Literal):
            is_float = isinstance(term.value, float)
            return (
                f"owi_real({text.real(term.value)})" if is_float else f"owi_integer({term.value})"
            )
        args, working = list(map(self._operand, term.operands)), self._working
        if term.name in _LOGIC:
            return _LOGIC[term.name].format(*args)
        if term.name == "select":
            return f"owi_cast_number({args[0]} ? {args[1]} : {args[2]}, {working})"
        if term.name == "number":
            return f"owi_cast_number(owi_truth({args[0]}), {working})"
        if term.name in FROM_LIBM:
            reals = ", ".join(f"owi_as_real({working}, {arg})" for arg in args)
            return f"owi_about({working}, __builtin_{term.name}({reals}))"
        return f"owi_number_{term.name}({', '.join([working, *args])})"

    def _operand(self, term: terms.Term) -> str:
        if not isinstance(term, terms.Apply):
            return self.code(term)
        if term not in self._named:
            c_type = "bool" if term.sort is terms.Sort.CONDITION else "owi_number"
            self._named[term] = self._emitter.block.constant(c_type, term.name, self.code(term))
        return self._named[term]
