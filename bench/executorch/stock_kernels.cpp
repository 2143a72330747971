// Calls ExecuTorch's own kernels directly, on the caller's memory, with no program around them.
#include <executorch/extension/tensor/tensor.h>
#include <executorch/extension/threadpool/threadpool_guard.h>
#include <executorch/runtime/kernel/kernel_runtime_context.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <memory>
#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace {

namespace nb = nanobind;
using namespace executorch::runtime;
using executorch::aten::ScalarType;
using executorch::aten::Tensor;

// Owns values, which Python refers to by their numbers, and makes one call on some of them.
class Call {
public:
  template <typename T> size_t add(T value) {
    values_.push_back(keep(EValue(value)));
    return values_.size() - 1;
  }

  size_t add_tensor(uintptr_t address, int dtype, std::vector<int> sizes,
                    std::vector<uint8_t> dim_order) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): NumPy hands over addresses as integers.
    void *const data = reinterpret_cast<void *>(address);
    return add(**keep(executorch::extension::make_tensor_ptr(
        std::move(sizes), data, std::move(dim_order), {}, static_cast<ScalarType>(dtype))));
  }

  size_t add_string(std::string_view text) {
    return add(keep(ArrayRef<char>(keep(std::string(text))->data(), text.size())));
  }

  size_t add_floats(const std::vector<double> &items) {
    return add(keep(ArrayRef<double>(keep(items)->data(), items.size())));
  }

  // `blank` fills the memory that the runtime unwraps the items into.
  template <typename T> size_t add_list(const std::vector<size_t> &numbers, const T &blank) {
    auto *const items = keep(look_up(numbers));
    items->push_back(nullptr); // An empty list needs an address too.
    auto *const unwrapped = keep(std::vector<T>(items->size(), blank));
    const int count = static_cast<int>(numbers.size());
    return add(keep(BoxedEvalueList<T>(items->data(), unwrapped->data(), count)));
  }

  // Says whether ExecuTorch has such a kernel.
  bool bind(std::string_view name, const std::vector<size_t> &numbers) {
    stack_ = look_up(numbers);
    for (const Kernel &kernel : get_registered_kernels()) {
      if (kernel.name_ == name) {
        kernel_ = kernel.op_;
      }
    }
    return kernel_ != nullptr;
  }

  // Says whether the kernel accepted the call.
  bool operator()() {
    MemoryAllocator allocator(sizeof scratch_, scratch_);
    KernelRuntimeContext context(nullptr, &allocator);
    kernel_(context, {stack_.data(), stack_.size()});
    return context.failure_state() == Error::Ok;
  }

private:
  template <typename T> T *keep(T object) {
    kept_.push_back(std::make_shared<T>(std::move(object)));
    return static_cast<T *>(kept_.back().get());
  }

  std::vector<EValue *> look_up(const std::vector<size_t> &numbers) const {
    std::vector<EValue *> values(numbers.size());
    std::transform(numbers.begin(), numbers.end(), values.begin(),
                   [this](size_t number) { return values_.at(number); });
    return values;
  }

  std::vector<std::shared_ptr<void>> kept_;
  std::vector<EValue *> values_;
  std::vector<EValue *> stack_;
  OpFunction kernel_ = nullptr;
  static inline uint8_t scratch_[1 << 24];
};

} // namespace

NB_MODULE(stock_kernels, module) {
  using Numbers = const std::vector<size_t> &;
  using executorch::extension::threadpool::NoThreadPoolGuard;

  nb::class_<Call>(module, "Call")
      .def(nb::init<>())
      .def("add_none", [](Call &call) { return call.add(EValue()); })
      .def("add_number", &Call::add<bool>)
      .def("add_number", &Call::add<int64_t>)
      .def("add_number", &Call::add<double>)
      .def("add_tensor", &Call::add_tensor)
      .def("add_string", &Call::add_string)
      .def("add_floats", &Call::add_floats)
      .def("add_ints", [](Call &call, Numbers items) { return call.add_list(items, int64_t{0}); })
      .def("add_tensors",
           [](Call &call, Numbers items) { return call.add_list(items, Tensor(nullptr)); })
      .def("add_optional_tensors",
           [](Call &call, Numbers items) { return call.add_list(items, std::optional<Tensor>()); })
      .def("bind", &Call::bind)
      .def("__call__", &Call::operator());
  module.def("use_thread_pool", [](bool use) { NoThreadPoolGuard::set_enabled(!use); });
}
