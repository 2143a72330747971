// Runs a program's `forward` on each of its `inputs_N`, with opweave's kernels, and compares the
// outputs with `expected_N`. It prints a line for each case.
#include <cstdio>
#include <cstring>
#include <executorch/extension/module/module.h>
#include <opweave/executorch.hpp>
#include <string>
#include <test_ops_executorch.hpp>

namespace {

using executorch::extension::Module;
using executorch::runtime::Error;
using executorch::runtime::EValue;

bool same_tensor(const EValue &left, const EValue &right) {
  const auto &a = left.toTensor();
  const auto &b = right.toTensor();
  if (a.scalar_type() != b.scalar_type() || a.sizes() != b.sizes()) {
    return false;
  }
  if (a.numel() == 0) {
    return true;
  }
  for (ssize_t d = 0; d < a.dim(); d++) {
    if (a.size(d) > 1 && a.strides()[d] != b.strides()[d]) {
      return false;
    }
  }
  return std::memcmp(a.const_data_ptr(), b.const_data_ptr(), a.nbytes()) == 0;
}

std::string run_case(Module &module, const std::string &number) {
  const auto inputs = module.execute("inputs_" + number);
  const auto expected = module.execute("expected_" + number);
  const auto outputs = module.forward(*inputs);
  if (!outputs.ok()) {
    return executorch::runtime::to_string(outputs.error());
  }
  // Updated buffers can come before the model's own outputs.
  const auto [output, wanted] = std::mismatch(outputs->rbegin(), outputs->rend(),
                                              expected->rbegin(), expected->rend(), same_tensor);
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
  if (module.load_forward(nullptr, nullptr, nullptr, kernels) != Error::Ok) {
    return 1;
  }
  const auto methods = module.method_names();
  for (int i = 0; methods->count("inputs_" + std::to_string(i)) != 0; i++) {
    std::puts(run_case(module, std::to_string(i)).c_str());
  }
}
