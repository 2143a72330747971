"""Finds how expressions vary with a loop's coordinate, and puts tables where forms will not do.

A plan evaluates a formula on forms: affine functions of the coordinate. What forms cannot express
becomes a table if it is a function of a few varying integers. If it is not, the op is general.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from . import ir
from .conversions import known_dtypes, to_bool, to_int
from .ir import Apply, Call, Generator, Node, Variable
from .syntax import quote
from .types import INT, Sort

_MOST_KEYS = 4
"""OWI_MAX_KEYS in src/walk/variables.h."""


class FormulaClass(IntEnum):
    AFFINE = 0
    SPLIT = 1
    PIECEWISE = 2
    INDEXED = 3
    GENERAL = 4


class Varies(IntEnum):
    """How a value varies in a box. The outcome of a comparison does not: the box is cut to it."""

    FIXED = 0
    AFFINE = 1
    LOOKED_UP = 2


_Items = Varies | tuple["_Items", ...]

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_LOADS = ("load", "load_wrapped")
_DIRECT_INDICES = {"int64", "int32"}
"""Kernels read these where they are. Others go into tables."""
_MASKS = {"bool", "uint8", "int8"}
_CUTTING = (*COMPARISONS, "min", "max", "abs")

# The operations that take forms: in any operand, or only in the one at a given position.
_ANY_OPERAND = (*_CUTTING, "+", "-", "neg", "if", "items", "join", "list", "len", "sum", "load")
_ANY_OPERAND_STREAMS = ("enumerate", "zip", "reversed")
_ONE_OPERAND = {"//": 0, "%": 0, "at": 0, "unpack": 0, "slice": 0, "element": 1, "load_wrapped": 0}


class General(Exception):
    """Its text says why."""


class Findings:
    def __init__(self) -> None:
        self.reasons: dict[str, FormulaClass] = {}
        self.may_splinter = False
        """Some calls may come to a box or a table entry for every few points, or have no boxes."""
        self.callees: dict[tuple[ir.Function, tuple[Varies, ...]], _Callee] = {}

    def note(self, formula_class: FormulaClass, node: Node, remark: str) -> None:
        self.reasons.setdefault(f"{spelling(node)} {remark}", formula_class)


def spelling(node: Node) -> str:
    written = next((part.written for part in ir.descendants(node) if part.written), None)
    return quote(written) if written else "the formula"


@dataclass(frozen=True)
class _Callee:
    result: Varies
    planned: ir.Function | None
    """None if it cannot run on forms."""
    findings: Findings


def reads_mask(node: Node) -> bool:
    """The runtime fills such a table in bulk."""
    return any(ir.is_op(part, "nth_true") for part in ir.descendants(node))


def _always_evaluated(node: Node) -> Iterator[Node]:
    yield node
    is_lazy = isinstance(node, Generator) or ir.is_op(node, "if", "and", "or")
    for arg in node.args[:1] if is_lazy else node.args:
        yield from _always_evaluated(arg)


class Analysis:
    """Of the expressions in one store loop, or in one function for one kind of arguments."""

    def __init__(
        self, variables: dict[Variable, Varies], findings: Findings, *, is_callee: bool = False
    ) -> None:
        self.findings = findings
        self._is_callee = is_callee
        """Its caller may have fewer keys for a table than it has parameters."""
        self._variables = variables
        self._batch_coordinates = None if is_callee else set(variables)
        self.reduced: set[Variable] = set()
        """Those that a reduction may run along. A box cannot be cut there."""
        self._known: dict[int, tuple[Node, Varies]] = {}

    # ---- How values vary

    def varies(self, node: Node) -> Varies:
        """For a list or a stream, how its items do."""
        if id(node) not in self._known:
            self._known[id(node)] = (node, self._find_variation(node))
        return self._known[id(node)][1]

    def _find_variation(self, node: Node) -> Varies:
        if isinstance(node, ir.Ref):
            return self._variables.get(node.variable, Varies.FIXED)
        if isinstance(node, Generator):
            self.bind(node.pattern, self._items(node.args[0]))
        operands = [self.varies(arg) for arg in node.args]
        if node.type.sort is Sort.BOOL or ir.is_op(node, "len") or not any(operands):
            return Varies.FIXED
        if isinstance(node, Generator):
            return operands[2]
        if ir.is_op(node, *_LOADS) or self._needs_numbers(node) or self._is_fraction(node):
            return Varies.LOOKED_UP
        return self._callee(node).result if isinstance(node, Call) else max(operands)

    def _items(self, stream: Node) -> _Items:
        if ir.is_op(stream, "enumerate"):
            return (Varies.FIXED, self._items(stream.args[0]))
        if ir.is_op(stream, "zip"):
            return tuple(map(self._items, stream.args))
        return self.varies(stream)

    def bind(self, pattern: ir.Pattern, items: _Items) -> None:
        if isinstance(items, Varies):
            self._variables.update(dict.fromkeys(ir.pattern_variables(pattern), items))
        elif isinstance(pattern, tuple):
            for part, item in zip(pattern, items, strict=True):
                self.bind(part, item)

    def _callee(self, call: Call) -> _Callee:
        key = (call.function, tuple(map(self.varies, call.args)))
        if key not in self.findings.callees:
            findings = Findings()
            findings.callees = self.findings.callees
            parameters = dict(zip(call.function.parameters, key[1], strict=True))
            inner = Analysis(parameters, findings, is_callee=True)
            try:
                body = inner.rewrite(call.function.body)
                result = inner.varies(call.function.body)
                callee = _Callee(result, replace(call.function, body=body), findings)
            except General as reason:
                findings.reasons = {str(reason): FormulaClass.GENERAL}
                callee = _Callee(Varies.LOOKED_UP, None, findings)
            self.findings.callees[key] = callee
        return self.findings.callees[key]

    def _needs_numbers(self, node: Node) -> bool:
        """Whether `node` has a varying operand that its operation cannot take as a form."""
        varying = [k for k, arg in enumerate(node.args) if self.varies(arg)]
        if not varying or isinstance(node, Generator):
            return False
        if isinstance(node, Call):
            return self._callee(node).planned is None
        if any(node.args[k].type.sort is Sort.FLOAT for k in varying):
            return True
        if ir.is_op(node, "items"):
            return node.type.sort is not Sort.INTS
        if ir.is_op(node, "*"):
            return len(varying) > 1
        if isinstance(node, Apply) and node.op in _ONE_OPERAND:
            return varying != [_ONE_OPERAND[node.op]]
        return not ir.is_op(node, *_ANY_OPERAND, *_ANY_OPERAND_STREAMS)

    def _is_fraction(self, node: Node) -> bool:
        """Whether it is like `x * a // b`, whose steps are as a rule uneven."""
        if not ir.is_op(node, "//") or self.varies(node.args[1]):
            return False
        while ir.is_op(node, "//", "+", "-"):
            varying = [arg for arg in node.args if self.varies(arg)]
            if len(varying) != 1:
                return False
            node = varying[0]
        return ir.is_op(node, "*") and self.varies(node) is Varies.AFFINE

    def _wants_table(self, node: Node, *, or_prefers: bool) -> bool:
        """Whether a table must, or had better, replace something within `node`.

        Cutting the box serves looked-up values badly, as they follow no pattern. What has its own
        guard or function is left to get its own table.
        """
        self.varies(node)
        if self._needs_numbers(node):
            return True
        if ir.is_op(node, *_LOADS) or (self._is_guarded(node) and node.type.sort is not Sort.FLOAT):
            return False
        if (
            or_prefers
            and ir.is_op(node, *_CUTTING, "//", "%")
            and Varies.LOOKED_UP in map(self.varies, node.args)
            and not self._is_worth_trying_uncut(node)
        ):
            return True
        return any(self._wants_table(arg, or_prefers=or_prefers) for arg in node.args)

    def _is_worth_trying_uncut(self, node: Node) -> bool:
        """Whether it tests an index of which each point has its own.

        Often all give one answer, as in a clamp. If not, batches are no slower than such a table.
        """

        def is_whole_coordinate(subscript: Node) -> bool:
            parts = subscript.args if ir.is_op(subscript, "items") else (subscript,)
            named = {part.variable for part in parts if isinstance(part, ir.Ref)}
            return named == self._batch_coordinates

        return ir.is_op(node, *_CUTTING) and any(
            ir.is_op(part, *_LOADS) and is_whole_coordinate(part.args[0].args[1])
            for part in ir.descendants(node)
        )

    def _is_guarded(self, node: Node) -> bool:
        return ir.is_op(node, "if", "and", "or") and self.keys(node.args[0], self.is_atom) == []

    def looks_up(self, node: Node) -> bool:
        if self.varies(node) is Varies.LOOKED_UP or self._needs_numbers(node):
            return True
        reasons = self._callee(node).findings.reasons if isinstance(node, Call) else {}
        if FormulaClass.INDEXED in reasons.values():
            return True
        return any(map(self.looks_up, node.args))

    # ---- Tables

    def is_atom(self, node: Node) -> bool:
        return (
            isinstance(node, ir.Ref)
            or ir.is_op(node, *_LOADS)
            or (ir.is_op(node, "at", "unpack") and not self.varies(node.args[1]))
        )

    def keys(self, root: Node, is_key: Callable[[Node], bool]) -> list[Node] | None:
        """The varying ints, among those that `is_key` accepts, that `root` is a function of."""
        self.varies(root)
        keys: list[Node] = []

        def collect(node: Node, bound: frozenset[Variable]) -> bool:
            varying = self.varies(node) is not Varies.FIXED
            if (
                varying
                and node.type == INT
                and node is not root
                and not node.variables & bound
                and is_key(node)
            ):
                keys.extend([] if node in keys else [node])
                return True
            if isinstance(node, ir.Ref):
                return not varying or node.variable in bound
            if ir.is_op(node, "len") and isinstance(node.args[0], ir.Ref):
                return True
            if isinstance(node, Generator):
                bound = bound.union(ir.pattern_variables(node.pattern))
            return all(collect(arg, bound) for arg in node.args)

        return keys if collect(root, frozenset()) else None

    def _table(self, node: Node, keys: list[Node]) -> Node:
        names = {
            k: Variable(k.variable.name if isinstance(k, ir.Ref) else "key", INT) for k in keys
        }

        def substitute(part: Node) -> Node:
            if part in keys:
                return ir.ref(names[part])
            return replace(part, args=tuple(map(substitute, part.args)))

        listed = " and ".join(map(spelling, keys))
        self.findings.note(FormulaClass.INDEXED, node, f"is listed in a table by {listed}")
        self.findings.may_splinter |= self._is_costly_table(node, keys) or self._is_reduced(node)
        args = (*map(self.rewrite, keys), to_int(substitute(node)))
        table = ir.Table(INT, args, tuple(names.values()))
        return to_bool(table) if node.type.sort is Sort.BOOL else table

    def _is_costly_table(self, node: Node, keys: list[Node]) -> bool:
        """One by a single coordinate is shared along the other axes."""
        return not reads_mask(node) and (
            [self.varies(key) for key in keys] != [Varies.AFFINE]
            or any(isinstance(part, Generator) for part in ir.descendants(node))
        )

    def table_of(self, node: Node, *, may_fail: bool = False) -> Node | None:
        """An int or a bool as a table by all the coordinates and indices in it, if it can be one.

        A table works out its keys everywhere. Unless it `may_fail`, `node` must do so too.
        """
        keys = self.keys(node, self.is_atom) or []
        certain = list(_always_evaluated(node))
        is_safe = may_fail or all(isinstance(key, ir.Ref) or key in certain for key in keys)
        return self._table(node, keys) if is_safe and 0 < len(keys) <= _MOST_KEYS else None

    def rewrite(self, node: Node) -> Node:
        """`node`, with tables for whatever forms cannot express."""
        self.varies(node)
        is_int = node.type.sort is Sort.INT
        if not is_int and node.type.sort is not Sort.BOOL:
            return self._rewrite_parts(node)
        if self._wants_table(node, or_prefers=is_int):
            candidates = [self.is_atom, lambda key: not self._wants_table(key, or_prefers=False)]
            if self._needs_numbers(node):
                candidates.append(lambda _: True)
            for is_key in candidates:
                if len(keys := self.keys(node, is_key) or []) == 1:
                    return self._table(node, keys)
        if self._is_fraction(node):
            return self._table(node, [node.args[0]])
        try:
            return self._rewrite_parts(node)
        except General:
            if not self._is_callee and (table := self.table_of(node)):
                return table
            raise

    def _rewrite_parts(self, node: Node) -> Node:
        if self._needs_numbers(node):
            raise General(self._why_general(node))
        self._note(node)
        rewritten = replace(node, args=tuple(map(self.rewrite, node.args)))
        if (
            isinstance(rewritten, Call)
            and isinstance(node, Call)
            and any(map(self.varies, node.args))
        ):
            callee = self._callee(node)
            self.findings.reasons |= callee.findings.reasons
            may_cut = bool(callee.findings.reasons) and self._is_reduced(node)
            self.findings.may_splinter |= callee.findings.may_splinter or may_cut
            return replace(rewritten, function=callee.planned or node.function)
        return rewritten

    def _why_general(self, node: Node) -> str:
        if isinstance(node, Call):
            return next(iter(self._callee(node).findings.reasons))
        if ir.is_op(node, "to_scalar"):
            return f"{spelling(node)} computes each element's value"
        return f"{spelling(node)} is neither affine nor a function of a few varying integers"

    def _is_reduced(self, node: Node) -> bool:
        return not self.reduced.isdisjoint(node.variables)

    def cuts_badly(self, node: Node) -> bool:
        """Whether it would cut a box at a slant, or along a reduction."""
        return len(self.keys(node, self.is_atom) or ()) > 1 or self._is_reduced(node)

    def _splinters(self, node: Node) -> bool:
        if ir.is_op(node, *_LOADS):
            dtypes = known_dtypes(node.args[0].args[0])
            return not dtypes <= (_DIRECT_INDICES | _MASKS if dtypes & _DIRECT_INDICES else set())
        if not ir.is_op(node, *_CUTTING, "//", "%"):
            return False
        return self.cuts_badly(node) or Varies.LOOKED_UP in map(self.varies, node.args)

    def _note(self, node: Node) -> None:
        if not any(map(self.varies, node.args)):
            return
        self.findings.may_splinter |= self._splinters(node)
        note = self.findings.note
        if ir.is_op(node, *_LOADS):
            note(FormulaClass.INDEXED, node, "is read from an index tensor")
        elif ir.is_op(node, *_CUTTING):
            note(FormulaClass.PIECEWISE, node, "cuts the loop into boxes")
        elif ir.is_op(node, "%") and ir.is_op(node.args[0], "+", "-"):
            note(FormulaClass.PIECEWISE, node, "wraps around, which cuts the loop into boxes")
        elif ir.is_op(node, "//", "%"):
            note(FormulaClass.SPLIT, node, "splits an axis in two")
