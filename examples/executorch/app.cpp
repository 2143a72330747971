// The least that an application does. It runs one of the models that `run` has exported.
#include <cstdio>
#include <executorch/extension/module/module.h>
#include <opweave/executorch.hpp>

int main(int argc, char **argv) {
  if (argc != 2) {
    std::fputs("usage: app MODEL.pte\n", stderr);
    return 2;
  }
  executorch::extension::Module module(argv[1]);
  const auto loaded = module.load_forward(nullptr, nullptr, nullptr, opweave::executorch_kernels());
  const auto inputs = module.execute("sample_inputs");
  if (loaded != executorch::runtime::Error::Ok || !inputs.ok()) {
    return 1; // ExecuTorch has logged why.
  }

  const auto outputs = module.forward(*inputs);
  if (!outputs.ok()) {
    return 1;
  }
  std::printf("The model's first output has %zd elements.\n", outputs->at(0).toTensor().numel());
}
