// Runs a program's `forward` on each of its `inputs_N`, with opweave's kernels and backend, and
// compares the outputs with `expected_N`. It prints a line for each case. Float32 outputs may
// differ by the program's `tolerance`, relative plus absolute.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <executorch/extension/module/module.h>
#include <opweave/executorch.hpp>
#include <opweave/executorch_backend.hpp>
#include <string>
#include <test_ops.h>
#include <test_ops_executorch.hpp>

namespace {

using executorch::aten::Tensor;
using executorch::extension::Module;
using executorch::runtime::Error;
using executorch::runtime::EValue;

// The element that comes `index`-th in row-major order, whatever the dim order.
const char *element(const Tensor &tensor, ssize_t index) {
  ssize_t offset = 0;
  for (ssize_t d = tensor.dim() - 1; d >= 0; d--) {
    offset += index % tensor.size(d) * tensor.strides()[d];
    index /= tensor.size(d);
  }
  return tensor.const_data_ptr<char>() + offset * tensor.element_size();
}

bool close(const char *left, const char *right, double tolerance) {
  const float a = *reinterpret_cast<const float *>(left);
  const float b = *reinterpret_cast<const float *>(right);
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         std::abs(a - b) < tolerance * (1 + std::abs(b));
}

bool same_tensor(const EValue &left, const EValue &right, double tolerance) {
  const Tensor &a = left.toTensor();
  const Tensor &b = right.toTensor();
  bool same = a.scalar_type() == b.scalar_type() && a.sizes() == b.sizes();
  const bool rounds = tolerance > 0 && a.scalar_type() == executorch::aten::ScalarType::Float;
  for (ssize_t i = 0; same && i < a.numel(); i++) {
    same = rounds ? close(element(a, i), element(b, i), tolerance)
                  : std::memcmp(element(a, i), element(b, i), a.element_size()) == 0;
  }
  return same;
}

std::string run_case(Module &module, const std::string &number) {
  const auto inputs = module.execute("inputs_" + number);
  const auto expected = module.execute("expected_" + number);
  const auto outputs = module.forward(*inputs);
  if (!outputs.ok()) {
    return executorch::runtime::to_string(outputs.error());
  }
  const double tolerance = module.get("tolerance")->toDouble();
  const auto same = [=](const EValue &a, const EValue &b) { return same_tensor(a, b, tolerance); };
  // Updated buffers can come before the model's own outputs.
  const auto [output, wanted] =
      std::mismatch(outputs->rbegin(), outputs->rend(), expected->rbegin(), expected->rend(), same);
  const auto left = expected->rend() - wanted;
  return left == 0 ? "same" : "output " + std::to_string(left - 1) + " differs";
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 2) {
    return 2;
  }
  Module module(argv[1]);
  const auto kernels = opweave::executorch_kernels({test_ops_executorch_ops()});
  const opweave::ExecuTorchBackendOps backend_ops(test_ops_op_registry());
  if (module.load_forward(nullptr, nullptr, nullptr, kernels) != Error::Ok) {
    return 1;
  }
  const auto methods = module.method_names();
  for (int i = 0; methods->count("inputs_" + std::to_string(i)) != 0; i++) {
    std::puts(run_case(module, std::to_string(i)).c_str());
  }
}
