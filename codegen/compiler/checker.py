"""Resolves the names in an op's expressions, and gives each expression a type."""

from __future__ import annotations

import ast
import keyword
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ..diagnostics import Mistake, suggestion
from ..dtypes import DTYPES, REAL_DTYPES, find_dtype
from ..model import MEMORY_FORMATS, Definition, DtypeSet, Schema, Source
from . import arithmetic, builtins, ir, operators, reducing, syntax, types
from .conversions import (
    TRUE,
    Fault,
    known_dtypes,
    negated,
    to_bool,
    to_dtype,
    to_ints,
    to_iterable,
    to_numbers,
)
from .fusion import Fuser
from .ir import Clause, Const, Node, Pattern, Variable, apply
from .syntax import quote
from .types import BOOL, Sort, Type

MOST_NODES = 5000
"""In one expression, with the names that are not stored written out."""

MOST_STEPS = 100_000
"""Of type checking, for one op."""

FunctionCache = dict[tuple[Definition, tuple[Type, ...], bool | None], ir.Function]
"""By definition, the types of the arguments, and whether elements were values."""

FLOAT_CONSTANTS = {"inf": math.inf, "nan": math.nan, "pi": math.pi}
BUILTIN_FUNCTIONS = {*builtins.FUNCTIONS, *arithmetic.FUNCTIONS, *reducing.REDUCTIONS}


@dataclass(frozen=True)
class Context:
    """Where an expression stands."""

    source: Source
    names: Mapping[str, Node] = field(default_factory=dict)
    in_op: bool = True
    """False in a `define`, which cannot see an op's arguments and lets."""

    def binding(self, names: Mapping[str, Node]) -> Context:
        return replace(self, names={**self.names, **names})

    @contextmanager
    def at(self, tree: ast.AST) -> Iterator[None]:
        """Gives the line of `tree` to a fault that is found in the block."""
        try:
            yield
        except Fault as fault:
            raise Mistake(syntax.locate(self.source, tree), str(fault)) from None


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
        self.fuser = Fuser({})
        self.shapes: dict[Variable, Node] = {}
        """The shape that each `i` of `compute` runs over."""
        self.equals: dict[Node, Node] = {}
        """The expression that gives each output's shape."""
        self._computes: bool | None = None
        """Whether elements are values: False in a subscript, and None outside `compute`."""
        self._schema = schema
        self._shared = shared
        self._arguments = arguments
        self._lets = lets
        self._values: dict[Definition, Node] = {}
        self._functions: FunctionCache = {}
        self._active: list[Definition] = []
        self._depth = 0
        self._steps = 0

    @contextmanager
    def computing(self, computes: bool | None) -> Iterator[None]:
        outer, self._computes = self._computes, computes
        try:
            yield
        finally:
            self._computes = outer

    def _are_values(self, *nodes: Node, scalars: bool = False) -> bool:
        """Whether an operation on `nodes` is computed by a kernel."""
        sorts = [Sort.ELEMENT, *[Sort.SCALAR] * scalars] if self._computes else []
        return any(node.type.sort in (Sort.VALUE, *sorts) for node in nodes)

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
                if self._are_values(left, right, scalars=True):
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
                if self._are_values(condition) or Sort.VALUE in (
                    then.type.sort,
                    otherwise.type.sort,
                ):
                    return arithmetic.conditional(condition, then, otherwise)
                return operators.conditional(to_bool(condition), then, otherwise)
            case ast.List() | ast.Tuple():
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
                return self._reduction(name, body, keywords, context)
        raise Fault(f"{quote(tree)} is not part of the language")

    def _unary(self, tree: ast.UnaryOp, operand: Node) -> Node:
        if self._are_values(operand, scalars=True):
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
        if self._are_values(*operands):
            return arithmetic.logic(op, *operands)
        return apply(op, BOOL, *map(to_bool, operands))

    def _compare(self, operator: ast.cmpop, left: Node, right: Node) -> Node:
        if self._are_values(left, right):
            return arithmetic.operator(operator, left, right)
        return operators.compare(operator, left, right)

    def subscript(self, container: Node, index: ast.expr, context: Context) -> Node:
        with self.computing(None if self._computes is None else False):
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
            return operators.element(self._broadcast(container, coordinate), coordinate)
        return operators.item(container, self.expression(index, context))

    def _broadcast(self, tensor: Node, coordinate: list[Node]) -> Node:
        """In `compute`, `t[i]` broadcasts."""
        match coordinate:
            case [ir.Ref(variable=variable)] if variable in self.shapes:
                shape = self.shapes[variable]
                own = operators.attribute(tensor, "shape")
                if tensor.type.sort is not Sort.RESHAPED and own not in (
                    shape,
                    self.equals.get(shape),
                ):
                    return builtins.view("broadcast", tensor, shape)
        return tensor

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
        return self._stream(tree, clauses, self.expression(tree.elt, inner))

    def _stream(
        self, tree: ast.ListComp | ast.GeneratorExp, clauses: list[Clause], node: Node
    ) -> Node:
        item = node.type
        if not item.is_storable and item.sort is not Sort.ELEMENT:
            raise Fault(f"{quote(tree.elt)} is {item}, which cannot be an item")
        if item.sort is Sort.ELEMENT:
            [node] = to_numbers(node)
            item = node.type
        for clause in reversed(clauses):
            arguments = (clause.source, clause.condition, node)
            nested = clause is not clauses[-1]
            node = ir.Generator(types.stream_of(item), arguments, clause.pattern, nested)
        is_list = isinstance(tree, ast.ListComp) and item.sort in (Sort.INT, Sort.BOOL)
        return to_ints(node) if is_list else node

    def _reduction(
        self, name: str, tree: ast.expr, keywords: list[ast.keyword], context: Context
    ) -> Node:
        """Of values; or else, if it has no keywords, the built-in of that name."""
        options = {keyword.arg: keyword.value for keyword in keywords}
        if not self._computes:
            raise Fault(f"`{name}` of values stands only in `compute`, and not in a subscript")
        if options.keys() - {"over", "at"}:
            raise Fault(f"`{name}` takes only the keywords `over=` and `at=`")
        clauses: list[Clause] = []
        if isinstance(tree, ast.GeneratorExp | ast.ListComp):
            clauses, context = self.clauses(tree.generators, context)
            body = self.expression(tree.elt, context)
            is_plain = body.type.sort in (Sort.INT, Sort.BOOL) and name in builtins.FUNCTIONS
            if is_plain and not options:
                return builtins.FUNCTIONS[name](self._stream(tree, clauses, body))
        else:
            body = self.expression(tree, context)
        if bool(clauses) == ("over" in options):
            raise Fault(f"write `{name}(x, over=dims)` or `{name}(x for k in coords(shape))`")
        with self.computing(False):
            over, at = (
                self.expression(options[k], context) if k in options else None
                for k in ("over", "at")
            )
        return reducing.reduction(self.fuser, name, body, clauses, over, at)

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
            with self.computing(None):
                node = self._body(definition, [])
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
                return self._cast(tree.func.value, tree.args, context)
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
            return self._call_builtin(name, tree.args, context)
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

    def _call_builtin(self, name: str, trees: list[ast.expr], context: Context) -> Node:
        match trees:
            case [ast.GeneratorExp() | ast.ListComp() as tree] if (
                self._computes and name in reducing.REDUCTIONS
            ):
                return self._reduction(name, tree, [], context)
        with self.computing(True if name == "int" and self._computes is False else self._computes):
            args = [self.expression(tree, context) for tree in trees]
            if name == "int" and len(args) == 1 and self._are_values(*args):
                return self._to_int(args[0])
        on_values = self._are_values(*args, scalars=True)
        if name in arithmetic.FUNCTIONS and (
            on_values or (self._computes and name not in builtins.FUNCTIONS)
        ):
            return arithmetic.function(name, args)
        if name in reducing.REDUCTIONS and (
            on_values or (self._computes and name not in builtins.FUNCTIONS)
        ):
            raise Fault(f"write `{name}(x, over=dims)` or `{name}(x for k in coords(shape))`")
        if name == "float" and self._are_values(*args):
            raise Fault("an element becomes a float with `.to(float32)`")
        if name not in builtins.FUNCTIONS:
            raise Fault(f"`{name}` stands only in `compute`, and not in a subscript")
        return builtins.call_builtin(name, builtins.FUNCTIONS[name], args)

    def _to_int(self, value: Node) -> Node:
        dtypes = value.args[0].type.dtypes if ir.is_op(value, "element") else ()
        if dtypes and not any(name.endswith(("float16", "float32", "float64")) for name in dtypes):
            return to_numbers(value)[0]
        return apply("value_to_int", types.INT, self.fuser.fuse(value))

    def _cast(self, tree: ast.expr, args: list[ast.expr], context: Context) -> Node:
        if self._computes is None:
            raise Fault("`.to` stands only in `compute`; a `copy` casts to the dtype of `out`")
        if len(args) != 1:
            raise Fault("`.to` takes one dtype")
        dtype = to_dtype(self.expression(args[0], context))
        if known_dtypes(dtype) and not known_dtypes(dtype) & REAL_DTYPES:
            raise Fault("`compute` takes only real dtypes")
        with self.computing(True):
            return self.fuser.fuse(arithmetic.operand(self.expression(tree, context)), dtype)

    def _call_definition(self, definition: Definition, args: list[Node]) -> Node:
        """A call of a C function where values can be passed and returned; else the body itself."""
        if not all(arg.type.is_storable and arg.type.sort is not Sort.VIEW for arg in args):
            return self._body(definition, args)
        cache = self._functions if self.is_let(definition) else self._shared
        key = (definition, tuple(arg.type for arg in args), self._computes)
        if key not in cache:
            names = definition.parameters or ()
            parameters = tuple(Variable(n, arg.type) for n, arg in zip(names, args, strict=True))
            body = self._body(definition, list(map(ir.ref, parameters)))
            cache[key] = ir.Function(definition.name, parameters, body, cache is self._shared)
        result = cache[key].body.type
        parts = () if self._computes is None else ir.descendants(cache[key].body)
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


def bind_pattern(target: ast.expr, item: Type, context: Context) -> tuple[Pattern, Context]:
    """New variables for the names of a `for`, and the context that has them."""
    if isinstance(target, ast.Name):
        if item.sort is Sort.TUPLE:
            raise Fault(f"each item has {len(item.parts)} parts, so `{target.id}` is too few names")
        variable = Variable(target.id, item)
        return variable, context.binding({target.id: ir.ref(variable)})
    if not isinstance(target, ast.Tuple | ast.List) or not target.elts:
        raise Fault(f"a `for` binds names, not {quote(target)}")
    members = (types.INT,) * len(target.elts) if item == types.INTS else item.parts
    if item.sort not in (Sort.TUPLE, Sort.INTS) or len(members) != len(target.elts):
        found = f"has {len(members)} parts" if item.sort is Sort.TUPLE else f"is {item}"
        raise Fault(f"each item {found}, and cannot be unpacked into {quote(target)}")
    patterns = []
    for part, member in zip(target.elts, members, strict=True):
        pattern, context = bind_pattern(part, member, context)
        patterns.append(pattern)
    return tuple(patterns), context
