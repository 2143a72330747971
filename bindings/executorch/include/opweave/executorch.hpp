// opweave's kernels for ExecuTorch.
#ifndef OPWEAVE_EXECUTORCH_HPP
#define OPWEAVE_EXECUTORCH_HPP

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <opweave/ops_executorch.hpp>
#include <vector>

namespace opweave {

// The `kernel_registry` to load a method with. Each op gets its kernel from the first that has
// one: `libraries` in their order, opweave, ExecuTorch's global registry. Nothing is registered
// globally, so nothing can be registered twice.
inline std::vector<executorch::runtime::Kernel>
executorch_kernels(std::initializer_list<ExecuTorchOps> libraries = {}) {
  using executorch::runtime::Kernel;
  std::vector<Kernel> kernels;

  const auto among_first = [&kernels](size_t count, const Kernel &kernel) {
    return std::any_of(kernels.data(), kernels.data() + count, [&kernel](const Kernel &taken) {
      return std::strcmp(taken.name_, kernel.name_) == 0;
    });
  };
  const auto add = [&](const ExecuTorchOps &library) {
    const size_t earlier = kernels.size();
    for (const Kernel &stub : library.stubs) {
      const bool built = ow_find_op_in(library.registry, stub.name_) != nullptr;
      if (built && !among_first(earlier, stub)) {
        kernels.push_back(stub);
      }
    }
  };
  std::for_each(libraries.begin(), libraries.end(), add);
  add(ow_executorch_ops());

  // ExecuTorch would find its own kernels anyway, but logs an error for each that is not listed.
  const size_t ours = kernels.size();
  for (const Kernel &stock : executorch::runtime::get_registered_kernels()) {
    if (!among_first(ours, stock)) {
      kernels.push_back(stock);
    }
  }
  return kernels;
}

} // namespace opweave

#endif
