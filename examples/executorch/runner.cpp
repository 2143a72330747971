// Runs a .pte through ExecuTorch's C++ Module, with or without opweave. It is a Python extension
// because the wheel has its own tile_crop kernel only in a library that needs Python.
#include "op_timer.hpp"

#include <executorch/extension/module/module.h>
#include <executorch/extension/threadpool/threadpool_guard.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <opweave/executorch.hpp>
#include <stdexcept>

namespace {

namespace nb = nanobind;
using executorch::runtime::Error;
using executorch::runtime::EValue;

class Model {
public:
  Model(const std::string &path, bool with_opweave, bool profiled) : path_(path), module_(path) {
    OpTimer *const timer = profiled ? &timer_ : nullptr;
    check(with_opweave
              ? module_.load_forward(nullptr, timer, nullptr, opweave::executorch_kernels())
              : module_.load_forward(nullptr, timer, nullptr));
    inputs_ = values(module_.execute("sample_inputs"));
  }

  void run() { outputs_ = values(module_.forward(inputs_)); }

  // The dtype's name, the shape and the bytes of each output of the last run.
  nb::list outputs() const {
    nb::list outputs;
    for (const EValue &output : outputs_) {
      const auto &tensor = output.toTensor();
      nb::list shape;
      for (const auto size : tensor.sizes()) {
        shape.append(size);
      }
      const char *dtype = ow_dtype_name(static_cast<ow_dtype>(tensor.scalar_type()));
      outputs.append(
          nb::make_tuple(dtype, shape, nb::bytes(tensor.const_data_ptr(), tensor.nbytes())));
    }
    return outputs;
  }

  OpTimer::Totals events() { return timer_.collect(); }

private:
  void check(Error error) const {
    if (error != Error::Ok) {
      throw std::runtime_error(path_ + ": " + executorch::runtime::to_string(error));
    }
  }

  std::vector<EValue> values(executorch::runtime::Result<std::vector<EValue>> result) const {
    check(result.error());
    return std::move(*result);
  }

  std::string path_;
  OpTimer timer_;
  executorch::extension::Module module_;
  std::vector<EValue> inputs_;
  std::vector<EValue> outputs_;
};

// Returns the number of threads that models then run on.
int64_t use_thread_pool(bool use) {
  const int64_t threads = executorch::extension::get_thread_count();
  executorch::extension::threadpool::NoThreadPoolGuard::set_enabled(!use);
  return use ? threads : 1;
}

} // namespace

NB_MODULE(runner, module) {
  nb::class_<Model>(module, "Model")
      .def(nb::init<const std::string &, bool, bool>(), nb::arg("path"), nb::arg("with_opweave"),
           nb::arg("profiled"))
      .def("run", &Model::run)
      .def("outputs", &Model::outputs)
      .def("events", &Model::events);
  module.def("use_thread_pool", use_thread_pool);
}
