// The binding compiles, links and runs with nothing but ExecuTorch's core runtime.
#include <opweave/executorch.hpp>

int main() {
  using namespace executorch::runtime;
  constexpr int kCount = 100000; // Enough for the thread pool, if there were one.
  static int32_t data[kCount];
  int32_t size = kCount;
  int32_t stride = 1;
  uint8_t order = 0;
  executorch::aten::TensorImpl tensor(executorch::aten::ScalarType::Int, 1, &size, data, &order,
                                      &stride);
  EValue out = executorch::aten::Tensor(&tensor);
  EValue value = int64_t{7};
  EValue *stack[] = {&out, &value, &out, &out};

  const auto kernels = opweave::executorch_kernels();
  const auto fill =
      get_op_function_from_registry("aten::fill.Scalar_out", {}, {kernels.data(), kernels.size()});
  KernelRuntimeContext context;
  (*fill)(context, {stack, std::size(stack)});
  const bool filled = std::count(data, data + kCount, 7) == kCount;
  return context.failure_state() == Error::Ok && filled ? 0 : 1;
}
