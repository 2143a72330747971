// Runs an op as an ExecuTorch kernel. Generated stubs call it; only ExecuTorchOps is public.
#ifndef OPWEAVE_EXECUTORCH_CALL_HPP
#define OPWEAVE_EXECUTORCH_CALL_HPP

#include <cstdio>
#include <cstring>
#include <executorch/runtime/core/event_tracer_hooks.h>
#include <executorch/runtime/core/exec_aten/util/tensor_util.h>
#include <executorch/runtime/kernel/kernel_runtime_context.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <limits>
#include <opweave/executorch/arguments.hpp>
#include <opweave/executorch/threads.hpp>

namespace opweave {

// The ops of one schema file, for executorch_kernels().
struct ExecuTorchOps {
  const ow_registry *registry;
  executorch::runtime::Span<const executorch::runtime::Kernel> stubs;
};

namespace detail {

using executorch::runtime::Error;
using executorch::runtime::Kernel;
using executorch::runtime::KernelRuntimeContext;

inline bool is_dynamic(const Tensor *tensor) {
  return tensor->shape_dynamism() != executorch::runtime::TensorShapeDynamism::STATIC;
}

inline bool resize(const Tensor &output, const ow_tensor &result) {
  using Size = executorch::aten::SizesType;
  Size sizes[OW_MAX_RANK];
  for (int d = 0; d < result.rank; d++) {
    if (result.sizes[d] > std::numeric_limits<Size>::max()) {
      return false;
    }
    sizes[d] = static_cast<Size>(result.sizes[d]);
  }
  const ArrayRef<Size> shape(sizes, static_cast<size_t>(result.rank));
  return executorch::runtime::resize_tensor(output, shape) == Error::Ok;
}

// A dynamic tensor does not tell its capacity, so it is resized before the call, which then sees
// a fixed shape. The call itself refuses an output of the wrong rank or static shape.
inline ow_status resize_outputs(ow_context &context, const ow_op &op, const Arguments &arguments) {
  const Tensors outputs = arguments.outputs();
  if (op.in_place || std::none_of(outputs.begin(), outputs.end(), is_dynamic)) {
    return OW_OK;
  }
  ow_shapes results = {arguments.output_descriptions(), outputs.size(), 0};
  const ow_status status = op.shape(&context, arguments.values(), op.parameter_count, &results);
  if (status != OW_OK) {
    return status;
  }
  for (size_t i = 0; i < results.count; i++) {
    const bool resizable = is_dynamic(outputs[i]) && outputs[i]->dim() == results.at[i].rank;
    if (resizable && !resize(*outputs[i], results.at[i])) {
      (void)std::snprintf(context.message, sizeof context.message,
                          "%s: the result outgrows the bound that its output was exported with",
                          op.short_name);
      return OW_ERROR_CAPACITY;
    }
    describe(*outputs[i], results.at[i]);
  }
  return OW_OK;
}

inline ow_status call(ow_context &context, const ow_op &op, Stack stack) {
  // A value for the result follows the arguments.
  if (stack.size() != op.parameter_count + 1) {
    (void)std::snprintf(context.message, sizeof context.message,
                        "%s: the program's arguments do not match %s", op.short_name, op.schema);
    return OW_ERROR_ARGUMENT;
  }
  const Arguments arguments(op, stack);
  if (arguments.mistyped() != nullptr) {
    (void)std::snprintf(context.message, sizeof context.message,
                        "%s: the program gives %s a value of the wrong type", op.short_name,
                        arguments.mistyped()->name);
    return OW_ERROR_ARGUMENT;
  }
  if (!arguments.described()) {
    (void)std::snprintf(context.message, sizeof context.message,
                        "%s: an argument has an unknown dtype, or more than %d dimensions",
                        op.short_name, OW_MAX_RANK);
    return OW_ERROR_DTYPE;
  }
  const ow_status status = resize_outputs(context, op, arguments);
  if (status != OW_OK) {
    return status;
  }
  offer_threads(context, arguments.tensors());
  return op.call(&context, arguments.values(), op.parameter_count);
}

inline const Kernel *find_stock_kernel(const char *name) {
  for (const Kernel &kernel : executorch::runtime::get_registered_kernels()) {
    if (kernel.kernel_key_.is_fallback() && std::strcmp(kernel.name_, name) == 0) {
      return &kernel;
    }
  }
  return nullptr;
}

// `event` is the call's name in a profile.
inline void run(const ow_op &op, const char *event, KernelRuntimeContext &runtime, Stack stack) {
  namespace tracing = executorch::runtime::internal;
  const tracing::EventTracerProfileOpScope scope(runtime.internal_event_tracer(), event);

  static const ow_context detected = ow_default_context();
  ow_context context = detected;
  const ow_status status = call(context, op, stack);

  if (status == OW_OK) {
    EValue &result = *stack[op.parameter_count];
    if (op.in_place) {
      result = *stack[0];
    }
    tracing::event_tracer_log_evalue(runtime.internal_event_tracer(), result);
    return;
  }
  // A model that ran before still runs if this build of opweave lacks one of its dtypes or ranks.
  const Kernel *stock = status == OW_ERROR_DTYPE ? find_stock_kernel(op.name) : nullptr;
  if (stock != nullptr) {
    stock->op_(runtime, stack);
    return;
  }
  ET_LOG(Error, "opweave: %s", context.message);
  runtime.fail(Error::InvalidArgument);
}

} // namespace detail
} // namespace opweave

#endif
