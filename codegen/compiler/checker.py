"""Resolves the names in an op's expressions, and gives each expression a type."""

from __future__ import annotations

import ast
import keyword
import math
from collections.abc import Mapping
from dataclasses import replace

from ..diagnostics import Mistake, suggestion
from ..dtypes import DTYPES, find_dtype
from ..model import MEMORY_FORMATS, Definition, DtypeSet, Schema
from . import arithmetic, builtins, elements, ir, operators, reducing, syntax, types
from .context import Context, bind_pattern
from .conversions import (
    TRUE,
    Fault,
    known_dtypes,
    negated,
    to_bool,
    to_ints,
    to_iterable,
    to_numbers,
)
from .elements import Elements, Place
from .ir import Clause, Const, Node, Variable, apply
from .lengths import Lengths
from .syntax import quote
from .types import BOOL, Sort, Type

MOST_NODES = 5000
"""In one expression, with the names that are not stored written out."""

MOST_STEPS = 100_000
"""Of type checking, for one op."""

FunctionCache = dict[tuple[Definition, tuple[Type, ...], Place], ir.Function]
"""By definition, the types of the arguments, and where it is called."""

FLOAT_CONSTANTS = {"inf": math.inf, "nan": math.nan, "pi": math.pi}
BUILTIN_FUNCTIONS = {*builtins.FUNCTIONS, *elements.FUNCTIONS}


class Checker:
    """Types the expressions of one op. Its lets and functions are typed as they are first used."""

    def __init__(
        self,
        schema: Schema,
        shared: FunctionCache,
        arguments: Mapping[str, Node],
        lets: Mapping[str, Definition],
    ) -> None:
        self.stored: dict[Variable, Node] = {}
        """The value of each let that has a place in the op's scope, after those that it needs."""
        self.elements = Elements(self)
        self.lengths = Lengths(self.stored)
        self._schema = schema
        self._shared = shared
        self._arguments = arguments
        self._lets = lets
        self._values: dict[Definition, Node] = {}
        self._functions: FunctionCache = {}
        self._active: list[Definition] = []
        self._depth = 0
        self._steps = 0

    def check(self, context: Context) -> Node:
        return self.expression(syntax.parse_expression(context.source), context)

    def expression(self, tree: ast.expr, context: Context) -> Node:
        where = syntax.locate(context.source, tree)
        self._steps += 1
        if self._depth >= syntax.MOST_DEPTH:
            raise syntax.too_deep(where)
        self._depth += 1
        try:
            with context.at(tree):
                node = self._visit(tree, context)
        finally:
            self._depth -= 1
        if node.depth > syntax.MOST_DEPTH:
            raise syntax.too_deep(where)
        if node.size > MOST_NODES or self._steps > MOST_STEPS:
            raise Mistake(where, "this is too large once the names in it are written out")
        return (
            node if node.written and not isinstance(tree, ast.Name) else replace(node, written=tree)
        )

    def _visit(self, tree: ast.expr, context: Context) -> Node:
        def typed(part: ast.expr) -> Node:
            return self.expression(part, context)

        match tree:
            case ast.Constant(value=value):
                return _constant(value)
            case ast.Name(id=name):
                return self._name(name, context)
            case ast.BinOp():
                left, right = typed(tree.left), typed(tree.right)
                if self.elements.are_values(left, right, scalars=True):
                    return arithmetic.operator(tree.op, left, right)
                return operators.binary(tree.op, left, right)
            case ast.UnaryOp():
                return self._unary(tree, typed(tree.operand))
            case ast.BoolOp():
                op = "and" if isinstance(tree.op, ast.And) else "or"
                return self._logic(op, list(map(typed, tree.values)))
            case ast.Compare():
                operands = [typed(operand) for operand in (tree.left, *tree.comparators)]
                tests = list(map(self._compare, tree.ops, operands, operands[1:]))
                tests = [replace(test, written=tree) for test in tests]
                return tests[0] if len(tests) == 1 else self._logic("and", tests)
            case ast.IfExp():
                condition, then, otherwise = map(typed, (tree.test, tree.body, tree.orelse))
                if self.elements.are_values(condition) or Sort.VALUE in (
                    then.type.sort,
                    otherwise.type.sort,
                ):
                    return arithmetic.conditional(condition, then, otherwise)
                return operators.conditional(to_bool(condition), then, otherwise)
            case ast.List() | ast.Tuple():
                if table := operators.table(tree.elts):
                    return table
                return operators.literal([typed(item) for item in tree.elts])
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(tree, context)
            case ast.Attribute(ast.Name("torch"), name) if not self.find("torch", context):
                if constant := builtin_constant(name):
                    return constant
                hint = suggestion(name, [*DTYPES, *MEMORY_FORMATS])
                raise Fault(f"{quote(tree)} is not a dtype or a memory format{hint}")
            case ast.Attribute():
                return operators.attribute(typed(tree.value), tree.attr)
            case ast.Subscript():
                return self.subscript(typed(tree.value), tree.slice, context)
            case ast.Call(keywords=[]):
                return self._call(tree, context)
            case ast.Call(ast.Name(name), [body], keywords) if name in reducing.REDUCTIONS:
                return self.elements.reduction(name, body, keywords, context)
        raise Fault(f"{quote(tree)} is not part of the language")

    def _unary(self, tree: ast.UnaryOp, operand: Node) -> Node:
        if self.elements.are_values(operand, scalars=True):
            return (
                operand if isinstance(tree.op, ast.UAdd) else arithmetic.operator(tree.op, operand)
            )
        match tree.op:
            case ast.Not():
                return negated(to_bool(operand))
            case ast.USub():
                return operators.minus(operand)
            case ast.UAdd():
                return to_numbers(operand)[0]
        raise Fault(f"{quote(tree)} is not part of the language")

    def _logic(self, op: str, operands: list[Node]) -> Node:
        if self.elements.are_values(*operands):
            return arithmetic.logic(op, *operands)
        return apply(op, BOOL, *map(to_bool, operands))

    def _compare(self, operator: ast.cmpop, left: Node, right: Node) -> Node:
        if self.elements.are_values(left, right):
            return arithmetic.operator(operator, left, right)
        return operators.compare(operator, left, right)

    def subscript(self, container: Node, index: ast.expr, context: Context) -> Node:
        with self.elements.within(Place.INDEX):
            return self._subscript(container, index, context)

    def _subscript(self, container: Node, index: ast.expr, context: Context) -> Node:
        def typed(part: ast.expr | None) -> Node | None:
            return None if part is None else self.expression(part, context)

        if isinstance(index, ast.Slice):
            if ast.unparse(index) == "::-1":
                return to_ints(builtins.FUNCTIONS["reversed"](container))
            if index.step is not None:
                raise Fault("a slice takes no step but in `[::-1]`; use `range` with a step")
            return operators.part(container, typed(index.lower), typed(index.upper))
        if container.type.is_tensor:
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            coordinate = [self.expression(k, context) for k in indices]
            return operators.element(self.elements.broadcast(container, coordinate), coordinate)
        return operators.item(container, self.expression(index, context))

    # ---- Loops

    def clauses(
        self, trees: list[ast.comprehension], context: Context
    ) -> tuple[list[Clause], Context]:
        """Types the `for`s of a comprehension, and gives the context that lies within them."""
        clauses = []
        for tree in trees:
            with context.at(tree.target):
                if tree.is_async:
                    raise Fault("`async` is not part of the language")
                source = to_iterable(self.expression(tree.iter, context))
                pattern, context = bind_pattern(tree.target, source.type.item, context)
                tests = [to_bool(self.expression(test, context)) for test in tree.ifs]
            condition = apply("and", BOOL, *tests) if len(tests) > 1 else (tests or [TRUE])[0]
            clauses.append(Clause(pattern, source, condition))
        return clauses, context

    def _comprehension(self, tree: ast.ListComp | ast.GeneratorExp, context: Context) -> Node:
        clauses, inner = self.clauses(tree.generators, context)
        return operators.comprehension(tree, clauses, self.expression(tree.elt, inner))

    # ---- Names

    def _files(self, context: Context) -> list[Schema]:
        """The files whose names an expression sees. The shipped one does not see a user's."""
        prelude = self._schema.prelude
        if prelude is None:
            return [self._schema]
        return [prelude] if context.source.where.file in prelude.files else [self._schema, prelude]

    def find(self, name: str, context: Context) -> Node | Definition | DtypeSet | None:
        """What `name` stands for, unless it is built in."""
        if name in context.names:
            return context.names[name]
        if context.in_op:
            # An argument that is called like a Python keyword is written with an underscore.
            own = name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
            for spelling in (name, own):
                if found := self._arguments.get(spelling) or self._lets.get(spelling):
                    return found
        for file in self._files(context):
            if declared := file.definitions.get(name) or file.dtype_sets.get(name):
                return declared
        return None

    def is_free(self, name: str, context: Context) -> bool:
        """Whether it can be given to a coordinate or a value without hiding one of the op's."""
        found = self.find(name, context)
        is_own = isinstance(found, Definition) and found.parameters is None and self.is_let(found)
        return not isinstance(found, Node) and not is_own

    def named_coordinates(self, index: ast.expr, context: Context) -> ast.Tuple | None:
        """The `y, x` of a store to `out[y, x]`, if those are names that mean nothing yet."""
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        new = [name for name in names if self._is_unknown(name, context)]
        if not new or len(names) < len(parts) or (names == ["i"] and parts[0] is index):
            return None
        for name in names:
            if not self.is_free(name, context) or names.count(name) > 1:
                raise Fault(f"`{name}` already has a value, and so cannot name a coordinate")
        return ast.Tuple(parts)

    def _is_unknown(self, name: str, context: Context) -> bool:
        found = self.find(name, context)
        is_value = isinstance(found, Definition) and found.parameters is None
        return not isinstance(found, Node) and not is_value

    def unknown(self, name: str, context: Context) -> Fault:
        if name in ("out", "i"):
            where = "in a formula" if name == "out" else "in a store such as `out[i] = ...`"
            return Fault(
                f"`{name}` has a meaning only {where}; a function can take it as a parameter"
            )
        known = {*context.names, *BUILTIN_FUNCTIONS, *FLOAT_CONSTANTS, *DTYPES, *MEMORY_FORMATS}
        known |= {"True", "False", "None"}
        if context.in_op:
            known |= {*self._arguments, *self._lets}
        for file in self._files(context):
            known |= {*file.definitions, *file.dtype_sets}
        return Fault(f"unknown name `{name}`{suggestion(name, known)}")

    def _name(self, name: str, context: Context) -> Node:
        found = self.find(name, context)
        if isinstance(found, Node):
            return found
        if isinstance(found, DtypeSet):
            return Const(types.DTYPE_SET, (), tuple(dtype.name for dtype in found.dtypes))
        if isinstance(found, Definition) and found.parameters is None:
            return self.value(found)
        if found is None and (constant := builtin_constant(name)):
            return constant
        if found is not None or name in BUILTIN_FUNCTIONS:
            raise Fault(f"`{name}` is a function; call it")
        raise self.unknown(name, context)

    def is_let(self, definition: Definition) -> bool:
        return self._lets.get(definition.name) is definition

    def _body(self, definition: Definition, arguments: list[Node]) -> Node:
        if definition in self._active:
            cycle = [*self._active[self._active.index(definition) :], definition]
            path = " -> ".join(step.name for step in cycle)
            raise Mistake(definition.body.where, f"`{definition.name}` depends on itself: {path}")
        self._active.append(definition)
        try:
            names = dict(zip(definition.parameters or (), arguments, strict=True))
            return self.check(Context(definition.body, names, self.is_let(definition)))
        finally:
            self._active.pop()

    def value(self, definition: Definition) -> Node:
        if definition not in self._values:
            with self.elements.at(Place.OUTSIDE):
                node = self._body(definition, [])
            if definition.names:
                with Context(definition.body).at(ast.Pass()):
                    node = operators.unpacked(node, definition.names)[
                        definition.names.index(definition.name)
                    ]
                if self.is_let(definition) and ir.is_op(node, "unpack"):
                    self.lengths.fix(node.args[0], len(definition.names))
            if (
                self.is_let(definition)
                and node.type.is_storable
                and not isinstance(node, ir.Ref | Const)
            ):
                type_ = replace(node.type, sort=Sort.TENSOR) if node.type.is_tensor else node.type
                if type_.sort is Sort.DTYPE:
                    type_ = replace(type_, dtypes=known_dtypes(node))
                variable = Variable(definition.name, type_, in_scope=True)
                self.stored[variable] = node
                node = ir.ref(variable)
            self._values[definition] = node
        return self._values[definition]

    # ---- Calls

    def _call(self, tree: ast.Call, context: Context) -> Node:
        if isinstance(tree.func, ast.Attribute):
            name = tree.func.attr
            if name == "to":
                return self.elements.cast(tree.func.value, tree.args, context)
            if name not in builtins.METHODS:
                known = [*builtins.METHODS, *operators.ATTRIBUTES]
                hint = "; drop the brackets" if name in known else suggestion(name, known)
                raise Fault(f"there is no method `{name}`{hint}")
            args = [self.expression(arg, context) for arg in (tree.func.value, *tree.args)]
            return builtins.call_builtin(name, builtins.METHODS[name], args)
        if not isinstance(tree.func, ast.Name):
            raise Fault(f"{quote(tree.func)} is not a function")

        # Values and functions have separate names, so an argument called `max` hides nothing.
        name = tree.func.id
        candidates = [self._lets.get(name)] if context.in_op else []
        candidates += [file.definitions.get(name) for file in self._files(context)]
        function = next((d for d in candidates if d and d.parameters is not None), None)
        if function is None and name not in BUILTIN_FUNCTIONS:
            found = self.find(name, context)
            raise Fault(f"`{name}` is not a function") if found else self.unknown(name, context)
        if function is None:
            return self.elements.call(name, tree.args, context)
        args = [self.expression(arg, context) for arg in tree.args]
        if len(args) != len(function.parameters or ()):
            parameters = ", ".join(function.parameters or ["none"])
            raise Fault(f"wrong number of arguments for `{name}`, which takes {parameters}")
        try:
            return self._call_definition(function, args)
        except Mistake as mistake:
            if mistake.where.file == context.source.where.file and self.is_let(function):
                raise
            # What is wrong in a shared function is most often what it was given.
            raise Fault(f"in `{name}` (at {mistake.where}): {mistake.message}") from None

    def _call_definition(self, definition: Definition, args: list[Node]) -> Node:
        """A call of a C function where values can be passed and returned; else the body itself."""
        if not all(arg.type.is_storable and arg.type.sort is not Sort.VIEW for arg in args):
            return self._body(definition, args)
        cache = self._functions if self.is_let(definition) else self._shared
        key = (definition, tuple(arg.type for arg in args), self.elements.place)
        if key not in cache:
            names = definition.parameters or ()
            parameters = tuple(Variable(n, arg.type) for n, arg in zip(names, args, strict=True))
            body = self._body(definition, list(map(ir.ref, parameters)))
            cache[key] = ir.Function(definition.name, parameters, body, cache is self._shared)
        result = cache[key].body.type
        parts = () if self.elements.place is Place.OUTSIDE else ir.descendants(cache[key].body)
        has_elements = any(part.type.sort in (Sort.ELEMENT, Sort.VALUE) for part in parts)
        if not result.is_storable or result.is_tensor or has_elements:
            return self._body(definition, args)
        return ir.Call(result, tuple(args), cache[key])


def builtin_constant(name: str) -> Const | None:
    if name in MEMORY_FORMATS:
        return Const(types.FORMAT, (), name)
    if name in FLOAT_CONSTANTS:
        return Const(types.FLOAT, (), FLOAT_CONSTANTS[name])
    dtype = find_dtype(name)
    return Const(types.DTYPE, (), dtype.name) if dtype else None


def _constant(value: object) -> Const:
    if value is None:
        return Const(types.NONE, (), None)
    if isinstance(value, bool):
        return Const(BOOL, (), value)
    if isinstance(value, str):
        return Const(Type(Sort.STRING, choices=(value,)), (), value)
    if isinstance(value, int) and value < 2**63:
        return Const(types.INT, (), value)
    if isinstance(value, float) and math.isfinite(value):
        return Const(types.FLOAT, (), value)
    if isinstance(value, int | float):
        raise Fault("this number does not fit 64 bits")
    raise Fault(f"the language has no {type(value).__name__} values")
