#include "common/boxed.h"

#include "common/call.h"

static const char *kind_name(ow_kind kind) {
  static const char names[][13] = {
      [OW_KIND_NONE] = "None",         [OW_KIND_BOOL] = "bool",
      [OW_KIND_INT] = "int",           [OW_KIND_FLOAT] = "float",
      [OW_KIND_SCALAR] = "Scalar",     [OW_KIND_MEMORY_FORMAT] = "MemoryFormat",
      [OW_KIND_INTS] = "int[]",        [OW_KIND_FLOATS] = "float[]",
      [OW_KIND_TENSOR] = "Tensor",     [OW_KIND_TENSORS] = "Tensor[]",
      [OW_KIND_OUTPUT] = "Tensor(a!)", [OW_KIND_OUTPUTS] = "Tensor(a!)[]",
      [OW_KIND_STRING] = "str",        [OW_KIND_DTYPE] = "ScalarType",
  };
  return (size_t)kind < OWI_COUNT(names) ? names[kind] : "of no kind";
}

static bool suits(const ow_parameter *parameter, ow_kind kind, bool with_output) {
  const bool is_output = parameter->kind == OW_KIND_OUTPUT || parameter->kind == OW_KIND_OUTPUTS;
  return kind == parameter->kind || (is_output && !with_output) ||
         (kind == OW_KIND_NONE && parameter->optional && parameter->kind != OW_KIND_TENSORS);
}

bool owi_check_boxed(ow_context *context, const ow_op *op, const ow_value *args, size_t count,
                     bool with_output) {
  if (context == NULL) {
    return false;
  }
  owi_call call;
  owi_begin_call(&call, context, op->short_name);
  if (args == NULL || count != op->parameter_count) {
    return OWI_REFUSE(&call, "it takes %d arguments, not %d", (int64_t)op->parameter_count,
                      (int64_t)(args == NULL ? 0 : count));
  }
  for (size_t k = 0; k < count; ++k) {
    const ow_parameter *parameter = &op->parameters[k];
    if (!suits(parameter, args[k].kind, with_output || op->in_place)) {
      return OWI_REFUSE(&call, "%s is %s, but must be %s", parameter->name, kind_name(args[k].kind),
                        kind_name(parameter->kind));
    }
  }
  return true;
}
