"""Renders a library's C files: one for each op, the header, and the registry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..cmake_lists import render_cmake
from ..dtypes import DTYPES
from ..kernels.maps import Maps
from ..library import Library
from ..model import DtypeSet, Kind, Parameter
from ..render import Files, render
from .api import Interface
from .documents import render_reference
from .emit import batches, statements, store_loops, text
from .emit.block import function_text
from .emit.computations import shape_of
from .emit.emitter import Emitter
from .emit.functions import Functions, SharedFunctions
from .emit.value_batches import BatchWriter
from .emit.value_loops import ReferenceWriter
from .emit.value_plans import PlanWriter, may_give_up
from .emit.values import Value, declaration, dtype_mask
from .ir import Computation, Statement, StoreLoop, Table, descendants, expressions_in, statements_in
from .ops import Op

_TEXT = {"wrapped": text.wrapped, "comment": text.comment, "string": text.string}


def render_ops(library: Library, ops: Sequence[Op]) -> Files:
    shared = _Shared(library)
    sources = [_OpSource(library, op, shared) for op in ops]
    patterns = _shared_checks(sources)
    files = {f"ops/{each.op.entry.c_name}.c": each.render(patterns.get(each)) for each in sources}
    for pattern, source in {pattern: source for source, pattern in patterns.items()}.items():
        files |= source.render_checks(pattern)
    files |= shared.maps.render()
    files |= render_cmake(library, {each.op.entry.name: name for each, name in patterns.items()})
    interfaces = [Interface(library, op.entry) for op in ops]
    by_name = sorted(interfaces, key=lambda interface: interface.entry.signature.full_name)
    return files | {
        "ops/shared-definitions.h": render("ops/definitions.h.j2", shared=shared, **_TEXT),
        f"include/{library.header}": render(
            "ops/header.h.j2", library=library, ops=interfaces, **_TEXT
        ),
        "registry.c": render("ops/registry.c.j2", library=library, ops=by_name, **_TEXT),
        **render_reference(library, ops),
    }


def _shared_checks(sources: list["_OpSource"]) -> dict["_OpSource", str]:
    """Ops of a pattern whose checks and shapes are the same C have one copy, under this name."""
    groups: dict[tuple[str, ...], list[_OpSource]] = {}
    for source in sources:
        if source.op.entry.compute and source.op.entry.pattern:
            groups.setdefault(source.checks_text, []).append(source)
    names: dict[_OpSource, str] = {}
    taken: set[str] = set()
    for group in (group for group in groups.values() if len(group) > 1):
        taken.add(name := text.identifier(group[0].op.entry.pattern.lower(), taken))
        names |= dict.fromkeys(group, name)
    return names


class _Shared:
    """What the ops of a library have in common."""

    def __init__(self, library: Library) -> None:
        files = (library.schema, library.schema.prelude)
        names = (name for file in files if file for name in file.definitions)
        self.functions = SharedFunctions(library.prefix, names)
        self.maps = Maps(library)
        self.dtype_sets: dict[str, tuple[str, ...]] = {}

    def dtypes(self, rule: object) -> str:
        """The C for what an entry's rule lets an argument be, before any narrower check."""
        if not isinstance(rule, DtypeSet) or len(rule.dtypes) == len(DTYPES):
            return "OWI_ALL_DTYPES"
        names = tuple(dtype.name for dtype in rule.dtypes)
        macro = f"DTYPES_{(rule.name or '').upper()}"
        if rule.name is not None and self.dtype_sets.setdefault(macro, names) == names:
            return macro
        return dtype_mask(names)

    @property
    def macros(self) -> list[str]:
        lines = (text.wrapped(f"({dtype_mask(names)})", 2) for names in self.dtype_sets.values())
        return [
            f"#define {macro}\n{body}".replace("\n", " \\\n")
            for macro, body in zip(self.dtype_sets, lines, strict=True)
        ]


@dataclass(frozen=True)
class _Section:
    """C functions, after the helpers that only they need."""

    helpers: list[str]
    functions: list[str]


class _OpSource:
    def __init__(self, library: Library, op: Op, shared: _Shared) -> None:
        self.op = op
        self._shared = shared
        self._interface = Interface(library, op.entry)
        own = (let.name for let in op.entry.lets.values() if let.parameters is not None)
        self._functions = Functions(shared.functions, own)
        for variable in op.arguments.values():
            statements.member(self._functions.emitter(), variable)
        self._checks = [self._check_arguments(), self._validate(), self._infer_shapes()]
        self._members = [
            declaration(value.c_type, value.code.removeprefix("op->"))
            for value in self._functions.members.values()
        ]
        if len(op.outputs) > 1:
            self._members.append(f"ow_tensor owi_targets[{len(op.outputs)}]")
        self._check_helpers = self._sections(self._checks, [], [])[0].helpers
        self.checks_text = (*self._members, *self._check_helpers, *self._checks)

    def _symbol_prefix(self, pattern: str) -> str:
        library = self._interface.library
        return f"owi_{pattern}" if library.shipped else f"owi_{library.name}_{pattern}"

    def render_checks(self, pattern: str) -> Files:
        values = {
            "pattern": pattern,
            "prefix": self._symbol_prefix(pattern),
            "members": self._members,
            "helpers": self._check_helpers,
            "functions": [code.removeprefix("static ") for code in self._checks],
        }
        return {
            f"patterns/{pattern}.{end}": render(f"ops/pattern.{end}.j2", **values) for end in "hc"
        }

    def render(self, pattern: str | None) -> str:
        """`pattern` names the checks that it shares with other ops, if it does."""
        op, plan = self.op, self.op.classification.plan
        common = [] if pattern else self._checks
        reference = [self._copy("copy_elements", op.copy, self._write_reference)] if op.copy else []
        planned = [self._copy("plan_moves", plan, self._write_plan)] if plan else []
        loops = [each for each in statements_in(plan) if isinstance(each, StoreLoop | Computation)]
        falls_back = any(isinstance(each, Computation) and may_give_up(each) for each in loops)
        if falls_back:
            common, reference = common + reference, []
        sections = self._sections(common, reference, planned)

        members = self._functions.members
        arguments = {
            name: members[variable].code[len("op->") :] for name, variable in op.arguments.items()
        }
        return render(
            "ops/op.c.j2",
            op=op,
            entry=op.entry,
            interface=self._interface,
            pattern=pattern,
            prefix=f"{self._symbol_prefix(pattern)}_" if pattern else "",
            members=self._members,
            arguments=arguments,
            sections=sections,
            casts=self._shared.dtypes(op.entry.cast) if op.entry.cast else None,
            workspace=self._workspace(loops),
            falls_back=falls_back,
            kernels=self._kernel_headers("".join(planned)),
            **_TEXT,
        )

    def _workspace(self, loops: list[StoreLoop | Computation]) -> str:
        """See src/walk/workspace.h."""
        values = ["values"] * any(isinstance(each, Computation) and each.boxed for each in loops)
        if any(each.in_batches for each in loops):
            return "_and_".join([*values, "batches"])
        if not any(each.indexed for each in loops):
            return "values" if values else "moves"
        # Shipped ops that only move data are promised to take less stack than long tables do.
        has_tables = any(isinstance(n, Table) for n in descendants(*expressions_in(tuple(loops))))
        if has_tables and not values and not self._interface.library.shipped:
            return "long_tables"
        return "_and_".join([*values, "lookups"])

    def _kernel_headers(self, plan: str) -> list[str]:
        needs = {
            self._shared.maps.header: "owi_(batch_)?compute|owi_mean",
            "kernels/reduce/reducers.h": "&owi_reducer",
        }
        return [header for header, mark in needs.items() if re.search(mark, plan)]

    def _write_reference(self, emitter: Emitter, loop: StoreLoop | Computation) -> None:
        if isinstance(loop, StoreLoop):
            store_loops.write_reference(emitter, loop)
        else:
            ReferenceWriter().write(emitter, loop, shape_of(emitter, loop))

    def _write_plan(self, emitter: Emitter, loop: StoreLoop | Computation) -> None:
        if isinstance(loop, StoreLoop):
            store_loops.write_plan(emitter, loop)
            return
        shape, owner = shape_of(emitter, loop), (self._shared.maps, self.op.entry.c_name)
        batches.boxes_or_batches(
            emitter,
            loop,
            shape,
            lambda side: PlanWriter(*owner).write(side, loop, shape),
            lambda side: BatchWriter(*owner).write(side, loop.in_batches or loop, shape),
        )

    def _sections(self, *groups: list[str]) -> list[_Section]:
        """The first is in both builds, the second in the reference, the third in the library."""
        own = self._functions.own
        common, reference, planned = (own.reachable("\n".join(group)) for group in groups)
        common |= reference & planned
        return [
            _Section(
                [helper.text for name, helper in own.instances.items() if name in names], group
            )
            for names, group in zip(
                (common, reference - common, planned - common), groups, strict=True
            )
        ]

    def _function(self, head: str, emitter: Emitter) -> str:
        body = emitter.block.statements()
        uses = set().union(*(text.names_in(code) for _, code in body))
        unused = [name for name in ("call", "op") if name not in uses]
        return function_text(f"static {head}", [(0, f"(void){name};") for name in unused] + body)

    def _check_arguments(self) -> str:
        emitter = self._functions.emitter()
        checks = filter(None, map(self._argument_check, self.op.entry.signature.inputs))
        emitter.block.add(f"return {' && '.join(checks) or 'true'};")
        return self._function("bool check_arguments(owi_call *call, const owi_scope *op)", emitter)

    def _argument_check(self, parameter: Parameter) -> str | None:
        name = text.string(parameter.name)
        value = self._functions.members[self.op.arguments[parameter.name]].code
        if parameter.kind in (Kind.TENSOR, Kind.TENSORS, Kind.OUTPUT):
            flags = ["OWI_OPTIONAL"] * parameter.optional
            flags += ["OWI_REUSABLE"] * (parameter.name in self.op.reusable)
            dtypes = self._shared.dtypes(self.op.entry.dtypes.get(parameter.name))
            function = "owi_check_tensors" if parameter.kind is Kind.TENSORS else "owi_check_tensor"
            listed = [name, value, dtypes, " | ".join(flags) or "OWI_REQUIRED"]
            return f"{function}(call, {', '.join(listed)})"
        if parameter.kind is Kind.STRING:
            choices = text.string(", ".join(self.op.entry.choices[parameter.name]))
            listed = [name, value, choices]
            test = f"owi_check_string(call, {', '.join(listed)})"
            return f"({value} == NULL || {test})" if parameter.optional else test
        whole, part = (f"*{value}", f"{value}->") if parameter.optional else (value, f"{value}.")
        computes = self.op.entry.compute is not None
        dtype_check = "real_dtype" if computes else "scalar_type"
        check = {
            Kind.INTS: f"owi_check_list(call, {name}, {part}at, {part}count)",
            Kind.FLOATS: f"owi_check_list(call, {name}, {part}at, {part}count)",
            Kind.SCALAR: f"owi_check_{'real_' * computes}scalar(call, {name}, {whole})",
            Kind.MEMORY_FORMAT: f"owi_check_memory_format(call, {name}, {whole})",
            Kind.DTYPE: f"owi_check_{dtype_check}(call, {name}, {whole})",
        }.get(parameter.kind)
        return f"({value} == NULL || {check})" if check and parameter.optional else check

    def _validate(self) -> str:
        emitter = self._functions.emitter()
        statements.write(emitter, self.op.validation)
        emitter.block.add("return owi_ok(call);")
        return self._function("bool validate(owi_call *call, owi_scope *op)", emitter)

    def _infer_shapes(self) -> str:
        emitter = self._functions.emitter()
        statements.write(emitter, self.op.shapes)
        return self._function("void infer_shapes(owi_call *call, owi_scope *op)", emitter)

    def _copy(self, name: str, formula: tuple[Statement, ...], nest: statements.LoopWriter) -> str:
        emitter = self._functions.emitter()
        out, outputs = emitter.block.name("out"), self.op.outputs
        for k, output in enumerate(outputs):
            value = Value(f"&{out}[{k}]" if len(outputs) > 1 else out, output.type)
            emitter.variables[output] = emitter.named(value, output.name)
        statements.write(emitter, formula, nest)
        return self._function(
            f"void {name}(owi_call *call, const owi_scope *op, const ow_tensor *out)", emitter
        )
