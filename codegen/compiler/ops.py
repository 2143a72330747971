"""Compiles an entry: its validation, its shapes and its formula, typed and classified."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ..diagnostics import Diagnostics, Mistake
from ..dtypes import DTYPES
from ..model import Check, Definition, DtypeSet, Entry, Kind, Parameter, Result, Schema, Source
from . import aliasing, ir, operators, syntax, types
from .checker import BUILTIN_FUNCTIONS, Checker, FunctionCache, builtin_constant
from .classify import Classification, classify
from .computation import Computations
from .context import Context
from .conversions import TRUE, mismatch, negated, to_bool, to_dtype, to_ints, to_numbers
from .formula import Formula
from .fusion import Fuser
from .ir import Clause, Node, Statement, Variable, apply
from .types import Sort, Type

_SORTS = {
    Kind.BOOL: types.BOOL,
    Kind.INT: types.INT,
    Kind.FLOAT: types.FLOAT,
    Kind.SCALAR: types.SCALAR,
    Kind.MEMORY_FORMAT: types.FORMAT,
    Kind.DTYPE: types.DTYPE,
    Kind.INTS: types.INTS,
    Kind.FLOATS: types.FLOATS,
}
_UNPRINTABLE = (Sort.TENSOR, Sort.VIEW, Sort.RESHAPED, Sort.TENSORS, Sort.DTYPE_SET, Sort.NONE)


@dataclass(frozen=True)
class Op:
    entry: Entry
    arguments: dict[str, Variable]
    members: tuple[Variable, ...]
    """What its scope holds besides the arguments."""
    outputs: tuple[Variable, ...]
    validation: tuple[Statement, ...]
    shapes: tuple[Statement, ...]
    copy: tuple[Statement, ...]
    classification: Classification
    reusable: frozenset[str]
    """The arguments that the output may be."""

    @property
    def shape_reads_contents(self) -> bool:
        """Whether the shape of a result can depend on a tensor's elements."""
        nodes = list(ir.expressions_in(self.shapes))
        for statement in reversed(list(ir.statements_in(self.validation))):
            if isinstance(statement, ir.Assign) and any(
                statement.variable in node.variables for node in nodes
            ):
                nodes.append(statement.value)
        return any(ir.is_op(node, *aliasing.READS) for node in ir.descendants(*nodes))


def compile_schema(schema: Schema, diagnostics: Diagnostics) -> tuple[Op, ...]:
    """The ops that have no mistakes. The others' are reported."""
    shared: FunctionCache = {}
    _check_names(
        Checker(schema, shared, {}, {}), schema.definitions.values(), diagnostics, in_op=False
    )
    ops = (_Compilation(schema, shared, entry, diagnostics).compile() for entry in schema.entries)
    return tuple(op for op in ops if op is not None)


def _check_names(
    checker: Checker, definitions: Iterable[Definition], diagnostics: Diagnostics, *, in_op: bool
) -> None:
    """A function has no types until it is called, but its syntax and names can be checked."""
    for definition in definitions:
        context = Context(definition.body, in_op=in_op)
        with diagnostics.recovering():
            for name in syntax.free_names(syntax.parse_expression(definition.body)):
                if not (
                    name.id in (*(definition.parameters or ()), *BUILTIN_FUNCTIONS)
                    or checker.find(name.id, context)
                    or builtin_constant(name.id)
                ):
                    parameters = dict.fromkeys(definition.parameters or (), TRUE)
                    with diagnostics.recovering(), context.at(name):
                        raise checker.unknown(name.id, context.binding(parameters))


def _listed_dtypes(name: str, entry: Entry) -> frozenset[str]:
    """Those that the entry names for a tensor, or for the one that it must be like."""
    rule = entry.dtypes.get(name)
    if isinstance(rule, Source) and rule.text not in entry.dtypes:
        hidden = rule.text in (*entry.lets, *(p.name for p in entry.signature.inputs))
        return frozenset([rule.text] if rule.text in DTYPES and not hidden else [])
    rule = entry.dtypes[rule.text] if isinstance(rule, Source) else rule
    return (
        frozenset(dtype.name for dtype in rule.dtypes)
        if isinstance(rule, DtypeSet)
        else frozenset()
    )


def _type_of(parameter: Parameter, entry: Entry) -> Type:
    if parameter.kind is Kind.STRING:
        return Type(Sort.STRING, parameter.optional, choices=entry.choices[parameter.name])
    dtypes = _listed_dtypes(parameter.name, entry)
    tensor = Type(Sort.TENSOR, parameter.optional, roots=(parameter.name,), dtypes=dtypes)
    if parameter.kind is Kind.TENSORS:
        return Type(Sort.TENSORS, parts=(tensor,))
    return replace(_SORTS.get(parameter.kind, tensor), optional=parameter.optional)


def _nest(clauses: list[Clause], body: tuple[Statement, ...]) -> tuple[Statement, ...]:
    for clause in reversed(clauses):
        guarded = body if clause.condition == TRUE else (ir.When(clause.condition, body),)
        body = (ir.For(clause.pattern, clause.source, guarded),)
    return body


class _Compilation:
    def __init__(
        self, schema: Schema, shared: FunctionCache, entry: Entry, diagnostics: Diagnostics
    ) -> None:
        self._entry = entry
        self._diagnostics = diagnostics
        self._arguments = {
            parameter.name: Variable(parameter.name, _type_of(parameter, entry), in_scope=True)
            for parameter in entry.signature.inputs
        }
        names = {name: ir.ref(variable) for name, variable in self._arguments.items()}
        self._checker = Checker(schema, shared, names, entry.lets)
        self._outputs: dict[str, Variable] = {}
        """By the entry's name for each, and by the signature's."""
        for result, parameter in zip(entry.results, entry.signature.outputs, strict=True):
            output = Variable(result.name, Type(Sort.TENSOR, roots=(parameter.name,)))
            self._outputs |= dict.fromkeys((result.name, parameter.name), output)
        self._own_files = schema.files
        self._assigned: set[Variable] = set()
        self._pieces: dict[str, Node] = {}
        """The names of `for_each`."""

    def compile(self) -> Op | None:
        """Goes on after a mistake, to find those in the entry's other parts too."""
        entry, diagnostics = self._entry, self._diagnostics
        earlier = len(diagnostics.mistakes)
        self._check_lets()
        validation: list[Statement] = []
        for name, rule in entry.dtypes.items():
            if name in self._arguments and isinstance(rule, Source):
                with diagnostics.recovering():
                    validation += self._after_its_lets(self._dtype_rule(name, rule))
        for check in entry.checks:
            with diagnostics.recovering():
                validation += self._after_its_lets(self._check(check))
        validation += self._assignments(self._checker.stored)

        shapes: tuple[Statement, ...] = ()
        copy: tuple[Statement, ...] = ()
        with diagnostics.recovering():
            clauses, assignments = self._for_each()
            results = {self._outputs[result.name]: self._result(result) for result in entry.results}
            shapes = _nest(clauses, (*assignments, *results.values()))
            copy = self._formula(results)
        if len(diagnostics.mistakes) == earlier:
            with diagnostics.recovering():
                return self._op(tuple(validation), shapes, copy)
        diagnostics.mistakes[earlier:] = map(self._in_own_file, diagnostics.mistakes[earlier:])
        return None

    def _in_own_file(self, mistake: Mistake) -> Mistake:
        """What is wrong in a shipped pattern is what the op gave it."""
        if mistake.where.file in self._own_files:
            return mistake
        return Mistake(self._entry.where, f"in a pattern (at {mistake.where}): {mistake.message}")

    def _op(
        self,
        validation: tuple[Statement, ...],
        shapes: tuple[Statement, ...],
        copy: tuple[Statement, ...],
    ) -> Op:
        assignments = (s for s in ir.statements_in(validation + shapes) if isinstance(s, ir.Assign))
        return Op(
            self._entry,
            self._arguments,
            tuple(assignment.variable for assignment in assignments),
            tuple(self._outputs[result.name] for result in self._entry.results),
            validation,
            shapes,
            _fit_checks(copy) + copy,
            classify(_fit_checks(copy) + copy),
            aliasing.reusable_arguments(
                self._entry, self._checker.stored, validation + shapes, copy
            ),
        )

    def _typed(self, source: Source, convert: Callable[[Node], Node]) -> Node:
        context = Context(source, self._pieces)
        tree = syntax.parse_expression(source)
        with context.at(tree):
            return convert(self._checker.expression(tree, context))

    # ---- Validation

    def _check_lets(self) -> None:
        lets = self._entry.lets.values()
        functions = [let for let in lets if let.parameters is not None]
        _check_names(self._checker, functions, self._diagnostics, in_op=True)
        for let in lets:
            with self._diagnostics.recovering():
                if let.parameters is None:
                    if let.name in (*self._arguments, *self._outputs):
                        raise Mistake(let.body.where, f"`{let.name}` is already an argument")
                    self._checker.value(let)

    def _assignments(self, variables: Iterable[Variable]) -> list[Statement]:
        """Sets the lets among `variables`, and those that they need, unless they are set."""
        stored = self._checker.stored
        needed = set(variables)
        for variable in reversed(stored):
            if variable in needed and variable not in self._assigned:
                needed |= stored[variable].variables
        due = [variable for variable in stored if variable in needed - self._assigned]
        self._assigned.update(due)
        return [ir.Assign(variable, stored[variable]) for variable in due]

    def _after_its_lets(self, statements: tuple[Statement, ...]) -> list[Statement]:
        used = (variable for node in ir.expressions_in(statements) for variable in node.variables)
        return [*self._assignments(used), *statements]

    def _dtype_rule(self, name: str, rule: Source) -> tuple[Statement, ...]:
        dtype = self._typed(rule, to_dtype)
        argument = ir.ref(self._arguments[name])
        if argument.type.sort is not Sort.TENSORS:
            return (ir.Evaluate(apply("require_dtype", types.BOOL, argument, dtype)),)
        item = Variable("tensor", argument.type.item)
        check = ir.Evaluate(apply("require_dtype", types.BOOL, ir.ref(item), dtype))
        return (ir.For(item, argument, (check,)),)

    def _check(self, check: Check) -> tuple[Statement, ...]:
        """An outermost `all(...)` becomes a loop, so that the message can quote its names."""
        context = Context(check.condition)
        tree = syntax.parse_expression(check.condition)
        clauses: list[Clause] = []
        match tree:
            case ast.Call(ast.Name("all"), [ast.GeneratorExp() | ast.ListComp() as loop], []):
                clauses, context = self._checker.clauses(loop.generators, context)
                tree = loop.elt
        failed: Node = TRUE
        with self._diagnostics.recovering(), context.at(tree):
            failed = negated(to_bool(self._checker.expression(tree, context)))
            if not clauses:
                self._checker.lengths.learn(negated(failed))
        message: list[str | Node] = []
        for part in syntax.parse_message(check.message):
            with self._diagnostics.recovering():
                message.append(
                    part if isinstance(part, str) else self._quoted(replace(context, source=part))
                )
        return _nest(clauses, (ir.When(failed, (ir.Refuse(tuple(message)),)),))

    def _quoted(self, context: Context) -> Node:
        tree = syntax.parse_expression(context.source)
        node = self._checker.expression(tree, context)
        with context.at(tree):
            if node.type.sort in _UNPRINTABLE:
                raise mismatch(node, "in a message a number, a list, a dtype or a memory format")
            if node.type.sort is Sort.ELEMENT:
                return to_numbers(node)[0]
            return to_ints(node) if node.type.sort is Sort.STREAM else node

    # ---- Results

    def _for_each(self) -> tuple[list[Clause], list[Statement]]:
        """Its loops, and the statements that put their names into the scope, for the formula."""
        source = self._entry.for_each
        if source is None:
            return [], []
        clauses, context = self._checker.clauses(syntax.parse_loop_head(source), Context(source))
        assignments: list[Statement] = []
        for name, node in context.names.items():
            type_ = replace(node.type, sort=Sort.TENSOR) if node.type.is_tensor else node.type
            member = Variable(name, type_, in_scope=True)
            assignments.append(ir.Assign(member, node))
            self._pieces[name] = ir.ref(member)
        return clauses, assignments

    def _result(self, result: Result) -> ir.Yield:
        # After a mistake, stand-ins let the formula be checked too.
        row_major = apply("items", types.INTS)
        dtype: Node = TRUE
        shape: Node = apply("list", types.INTS, row_major)
        dim_order: Node = row_major
        with self._diagnostics.recovering():
            dtype = self._result_dtype(result.name)
        with self._diagnostics.recovering():
            shape = self._typed(result.shape, to_ints)
        if result.dim_order is not None:
            with self._diagnostics.recovering():
                dim_order = self._typed(result.dim_order, to_ints)
        name = result.name if len(self._entry.results) > 1 else None
        return ir.Yield(dtype, shape, dim_order, name)

    def _result_dtype(self, name: str) -> Node:
        signature = self._entry.signature
        if signature.in_place:
            return to_dtype(ir.ref(self._arguments[signature.output.name]))
        rule = self._entry.dtypes[name]
        if not isinstance(rule, DtypeSet):
            return self._typed(rule, to_dtype)
        if len(rule.dtypes) != 1:
            cause = f"`{name}` needs one dtype, such as `self`; list any others under `cast`"
            raise Mistake(self._entry.where, cause)
        return ir.Const(types.DTYPE, (), rule.dtypes[0].name)

    def _formula(self, results: dict[Variable, ir.Yield]) -> tuple[Statement, ...]:
        entry = self._entry
        if entry.formula is None:
            return ()
        out = {name: ir.ref(output) for name, output in self._outputs.items()}
        lengths = self._checker.lengths
        for output, result in results.items() if not entry.broadcast else ():
            lengths.fix(operators.attribute(ir.ref(output), "shape"), lengths.of(result.shape))
        context = Context(entry.formula, {**self._pieces, **out})
        if entry.compute is not None:
            return self._compute(results, context)
        shapes = {output: result.shape for output, result in results.items()}
        tests_dtypes = any(
            "dtype" in s.text for s in (entry.formula, *(c.condition for c in entry.checks))
        )
        formula = Formula(
            self._checker, self._diagnostics, shapes, entry.broadcast, entry.wide_sums, tests_dtypes
        )
        return formula.check(context)

    def _compute(
        self, results: dict[Variable, ir.Yield], context: Context
    ) -> tuple[Statement, ...]:
        entry, checker = self._entry, self._checker
        if entry.broadcast:
            raise Mistake(context.source.where, "`broadcast` is for `copy`; leave it out")
        promotions = {
            name: self._typed(dtype, to_dtype) for name, dtype in entry.promotions.items()
        }
        checker.elements.fuser = Fuser(promotions)
        computations = Computations(checker, self._diagnostics, results)
        statements = computations.check(context)
        checks = (
            ir.Evaluate(apply("check_category", types.BOOL, ir.ref(output), results[output].dtype))
            for output in computations.rounded
            if entry.cast
        )
        return (*checks, *statements)


def _fit_checks(copy: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """A Scalar argument that is stored must fit the output, even if no element gets it."""
    waiting = [(s.value, s.output) for s in ir.statements_in(copy) if isinstance(s, ir.StoreLoop)]
    checks: dict[Node, None] = {}
    for value, output in waiting:
        if ir.is_op(value, "if"):
            waiting += [(arm, output) for arm in value.args[1:]]
        elif isinstance(value, ir.Ref) and value.variable.in_scope:
            checks[apply("fits", types.BOOL, value, output)] = None
    return tuple(map(ir.Evaluate, checks))
