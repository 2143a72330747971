"""An op's C interface: its typed functions, and the stubs that box them for the registry."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..library import Library
from ..model import Entry, Kind, Parameter, Value
from .emit import text
from .emit.values import declaration

# The C type of each kind of argument, and the member of ow_value that holds it.
_KINDS = {
    Kind.BOOL: ("bool", "boolean"),
    Kind.INT: ("int64_t", "integer"),
    Kind.FLOAT: ("double", "real"),
    Kind.SCALAR: ("ow_scalar", "scalar"),
    Kind.MEMORY_FORMAT: ("ow_memory_format", "memory_format"),
    Kind.INTS: ("ow_ints", "ints"),
    Kind.FLOATS: ("ow_floats", "floats"),
    Kind.TENSOR: ("const ow_tensor *", "tensor"),
    Kind.TENSORS: ("ow_tensors", "tensors"),
    Kind.OUTPUT: ("ow_tensor *", "output"),
    Kind.OUTPUTS: ("ow_outputs", "outputs"),
    Kind.STRING: ("const char *", "string"),
    Kind.DTYPE: ("ow_dtype", "dtype"),
}


@dataclass(frozen=True)
class Interface:
    library: Library
    entry: Entry

    @property
    def function(self) -> str:
        return self.library.function(self.entry)

    def outputs(self, values: Mapping[str, str]) -> str:
        """The `ow_outputs` of a call, given each argument's C."""
        signature = self.entry.signature
        listed = ", ".join(values[output.name] for output in signature.outputs)
        if signature.output.kind is Kind.OUTPUTS:
            return listed
        return (
            f"OWI_OUTPUTS({listed})" if signature.has_many_results else f"OWI_ONE_OUTPUT({listed})"
        )

    @property
    def names(self) -> dict[str, str]:
        """The C name of each parameter."""
        names: dict[str, str] = {}
        for parameter in self.entry.signature.parameters:
            names[parameter.name] = text.identifier(
                parameter.name, {"result", "results", *names.values()}
            )
        return names

    def prototype(self, suffix: str = "") -> str:
        """That of the call, or with the suffix `_shape`, of the shape function."""
        signature, names = self.entry.signature, self.names
        parameters = signature.inputs if suffix == "_shape" else signature.parameters
        listed = [declaration(_c_type(p, suffix != "_shape"), names[p.name]) for p in parameters]
        if suffix == "_shape":
            listed.append(
                "ow_shapes *results" if signature.has_many_results else "ow_tensor *result"
            )
        return f"ow_status {self.function}{suffix}({', '.join(['ow_context *context', *listed])})"

    def unboxed(self) -> dict[str, str]:
        """Each argument, as an expression of the boxed `args`."""
        return {
            p.name: _unboxed(p, f"args[{k}]") for k, p in enumerate(self.entry.signature.parameters)
        }

    def parameter_table(self) -> list[str]:
        return list(map(_parameter_row, self.entry.signature.parameters))


def _by_pointer(parameter: Parameter) -> bool:
    return parameter.optional and parameter.kind not in (Kind.TENSOR, Kind.TENSORS, Kind.STRING)


def _c_type(parameter: Parameter, writable: bool) -> str:
    name = _KINDS[parameter.kind if writable or parameter.kind is not Kind.OUTPUT else Kind.TENSOR][
        0
    ]
    return f"const {name} *" if _by_pointer(parameter) else name


def _unboxed(parameter: Parameter, value: str) -> str:
    member = _KINDS[parameter.kind][1]
    if _by_pointer(parameter):
        return f"OWI_UNBOX_OPTIONAL({value}, {member})"
    if parameter.optional and parameter.kind in (Kind.TENSOR, Kind.STRING):
        return f"{value}.kind == OW_KIND_NONE ? NULL : {value}.as.{member}"
    return f"{value}.as.{member}"


def _parameter_row(parameter: Parameter) -> str:
    fields = [f".name = {text.string(parameter.name)}", f".kind = OW_KIND_{parameter.kind.name}"]
    fields += [
        f".{flag} = true" for flag in ("optional", "keyword_only") if getattr(parameter, flag)
    ]
    if parameter.length:
        fields.append(f".length = {parameter.length}")
    if parameter.has_default:
        fields.append(
            f".default_value = &(const ow_value){{{_boxed(parameter.kind, parameter.default)}}}"
        )
    return f"{{{', '.join(fields)}}},"


def _number(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    assert isinstance(value, int | float)
    return text.integer(value) if isinstance(value, int) else text.real(value)


def _boxed(kind: Kind, value: Value) -> str:
    if value is None:
        return ".kind = OW_KIND_NONE"
    if isinstance(value, str):
        code = text.string(value) if kind is Kind.STRING else f"OW_{value.upper()}"
    elif isinstance(value, tuple):
        item = "int64_t" if kind is Kind.INTS else "double"
        items = f"(const {item}[]){{{', '.join(map(_number, value))}}}" if value else "NULL"
        code = f"{{{items}, {len(value)}}}"
    elif kind is not Kind.SCALAR:
        code = _number(value)
    elif isinstance(value, int):
        code = f"{{{'OW_BOOL' if isinstance(value, bool) else 'OW_INT64'}, {_number(value)}, 0, 0}}"
    else:
        assert isinstance(value, float | complex)
        dtype = "OW_COMPLEX128" if isinstance(value, complex) else "OW_FLOAT64"
        code = f"{{{dtype}, 0, {_number(value.real)}, {_number(value.imag)}}}"
    return f"OW_KIND_{kind.name}, {{.{_KINDS[kind][1]} = {code}}}"
