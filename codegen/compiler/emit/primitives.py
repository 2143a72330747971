"""The operations that are one C expression of their operands."""

from dataclasses import replace

from ..ir import Apply
from ..types import Sort
from .values import Binding, Kind, Value, bool_value, c_type, int_value, list_name, tensor_name

# In these, `{name}` is what messages call the first operand, a tensor.
_CALLS = {
    "+": "owi_add(call, {0}, {1})",
    "-": "owi_sub(call, {0}, {1})",
    "*": "owi_mul(call, {0}, {1})",
    "/": "owi_true_div(call, {0}, {1})",
    "//": "owi_div(call, {0}, {1})",
    "%": "owi_mod(call, {0}, {1})",
    "<<": "owi_shift_left(call, {0}, {1})",
    ">>": "owi_shift_right(call, {0}, {1})",
    "neg": "owi_neg(call, {0})",
    "abs": "owi_abs(call, {0})",
    "min": "owi_min({0}, {1})",
    "max": "owi_max({0}, {1})",
    "truncate": "owi_truncate(call, {0})",
    "round_float32": "owi_round_float32({0})",
    "wrap_dim": "owi_wrap_dim(call, {0}, {1})",
    "wrap_index": "owi_wrap_index(call, {0}, {1})",
    "contains": "owi_contains({0}, {1})",
    "index_of": "owi_index_of(call, {0}, {1})",
    "same_list": "owi_equal({0}, {1})",
    "same_string": "owi_same_string({0}, {1})",
    "distinct": "owi_distinct({0})",
    "in_set": "owi_dtype_in({0}, {1})",
    "scalar_dtype": "owi_scalar_dtype({0})",
    "scalar_to_int": "owi_scalar_to_int(call, {0})",
    "scalar_to_float": "owi_scalar_to_float(call, {0})",
    "scalar_fits": "owi_scalar_fits({0}, {1})",
    "is_zero": "owi_is_zero({0}, {1})",
    "any_zero": "owi_any_zero(call, {0}, {1})",
    "value_to_int": "owi_number_to_int(call, {0})",
    "check_category": "owi_check_category(call, {name}, {0}, {1})",
    "numel": "ow_numel({0})",
    "count_true": "owi_count_true(call, {0})",
    "nth_true": "owi_nth_true(call, {0}, {1})",
    "require_dtype": "owi_require_dtype(call, {name}, {0}, {1})",
}
_STORED_RESULTS = {
    "dim_order": "owi_dim_order({0})",
    "expand": "owi_expand(call, {name}, {0}, {1})",
    "broadcast": "owi_broadcast({0}, {1})",
    "bitcast": "owi_bitcast(call, {0}, {1})",
    "memory": "owi_memory({0})",
}
_FORM_FUNCTIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "//": "div",
    "%": "mod",
    "neg": "neg",
    "abs": "abs",
    "min": "min",
    "max": "max",
}
_LIBM_NAMES = {"abs": "fabs", "round": "rint"}
_SCALAR_MAKERS = {Sort.BOOL: "bool", Sort.INT: "int", Sort.FLOAT: "float"}
_ITEM_READERS = {Sort.FLOATS: "owi_float_at", Sort.TENSORS: "owi_tensor_at"}

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def primitive(node: Apply, args: list[Value]) -> Value:
    """Lists among `args` are borrowed, and tensors are pointers."""
    op, first = node.op, args[0]
    codes = [arg.code for arg in args]
    if op in OPPOSITES:
        return _comparison(op, *args)
    if node.type.sort is Sort.FLOAT and op in ("+", "-", "*", "neg", "min", "max"):
        return _float_arithmetic(node, args)
    if op in _FORM_FUNCTIONS and any(arg.kind for arg in args):
        return _form_arithmetic(op, args)
    if template := _CALLS.get(op) or _STORED_RESULTS.get(op):
        code = template.format(*codes, name=tensor_name(first.type))
        return Value(code, node.type, stored=op in _STORED_RESULTS)
    if op.startswith("math."):
        name = op.removeprefix("math.")
        return Value(f"__builtin_{_LIBM_NAMES.get(name, name)}({', '.join(codes)})", node.type)
    match op:
        case "own_dtype":
            return Value(f"{first.operand(Binding.ATOM)}.dtype", node.type)
        case "unpack":
            code = f"{first.list_function('unpack')}(call, {', '.join(codes)})"
            return Value(code, node.type, kind=first.kind)
        case "&" | "|" | "^":
            code = f"{first.operand()} {op} {args[1].operand()}"
            return Value(code, node.type, Binding.BINARY, narrow=first.narrow and args[1].narrow)
        case "bool_to_int":
            return Value(f"(int64_t){first.operand()}", node.type, Binding.UNARY)
        case "int_to_float":
            return Value(f"(double){first.operand()}", node.type, Binding.UNARY)
        case "to_scalar":
            return Value(f"ow_{_SCALAR_MAKERS[first.type.sort]}_scalar({first.code})", node.type)
        case "is_none":
            return bool_value(f"{first.operand()} == NULL", Binding.BINARY)
        case "given" if first.type.is_tensor:
            return Value(f"owi_given_tensor(call, {first.code})", node.type)
        case "given" if first.type.sort is Sort.STRING:
            return Value(f"owi_given_string(call, {first.code})", node.type)
        case "given":
            return Value(f"OWI_GIVEN(call, {c_type(node.type)}, {first.code})", node.type)
        case "rank" | "dtype":
            return Value(f"{first.operand(Binding.ATOM)}->{op}", node.type, narrow=op == "rank")
        case "shape":
            tensor = first.operand(Binding.ATOM)
            return Value(f"owi_shape({first.code})", node.type, local=first.local, shape_of=tensor)
        case "at":
            reader = _ITEM_READERS.get(first.type.sort, first.list_function("at"))
            listed = ", ".join([list_name(node.args[0]), *codes])
            return Value(f"{reader}(call, {listed})", node.type, kind=first.kind)
        case "slice":
            code = f"{first.list_function('slice')}({', '.join([*codes, 'OWI_END'][:3])})"
            return Value(code, node.type, kind=first.kind, local=first.local)
        case "fits":
            name = f'"{first.code.removeprefix("op->")}"'
            return bool_value(f"owi_check_fits(call, {name}, &{first.code}, {codes[1]}->dtype)")
    raise NotImplementedError(op)


def _comparison(op: str, left: Value, right: Value) -> Value:
    if not left.kind and not right.kind:
        return bool_value(f"{left.operand()} {op} {right.operand()}", Binding.BINARY)
    if op in (">", ">="):
        left, right = right, left
    function = "less" if op in ("<", ">") else "at_most" if op in ("<=", ">=") else "equal"
    test = bool_value(f"owi_form_{function}(call, {left.as_form}, {right.as_form})")
    return replace(test, code=f"!{test.code}", binding=Binding.UNARY) if op == "!=" else test


def _float_arithmetic(node: Apply, args: list[Value]) -> Value:
    if node.op in ("min", "max"):
        return Value(f"owi_float_{node.op}({args[0].code}, {args[1].code})", node.type)
    if node.op == "neg":
        return Value(f"-{args[0].operand(Binding.ATOM)}", node.type, Binding.UNARY)
    return Value(f"{args[0].operand()} {node.op} {args[1].operand()}", node.type, Binding.BINARY)


def _form_arithmetic(op: str, args: list[Value]) -> Value:
    if op in ("*", "//", "%"):  # These take a form and then a number.
        operands = [arg.code for arg in sorted(args, key=lambda arg: not arg.kind)]
    else:
        operands = [arg.as_form for arg in args]
    return int_value(f"owi_form_{_FORM_FUNCTIONS[op]}(call, {', '.join(operands)})", kind=Kind.FORM)
