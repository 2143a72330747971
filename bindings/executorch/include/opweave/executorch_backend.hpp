// opweave's backend for ExecuTorch. Linking opweave::executorch_backend registers it.
#ifndef OPWEAVE_EXECUTORCH_BACKEND_HPP
#define OPWEAVE_EXECUTORCH_BACKEND_HPP

#include <executorch/runtime/backend/interface.h>
#include <executorch/runtime/core/event_tracer_hooks_delegate.h>
#include <opweave/executorch/delegate.hpp>

namespace opweave {
namespace detail {

class Backend final : public executorch::runtime::BackendInterface {
public:
  explicit Backend(OpFinder *finder) : finder_(finder) {}

  Error enrol() { return executorch::runtime::register_backend({"OpweaveBackend", this}); }

  bool is_available() const override { return true; }

  executorch::runtime::Result<executorch::runtime::DelegateHandle *>
  init(executorch::runtime::BackendInitContext &context, executorch::runtime::FreeableBuffer *blob,
       ArrayRef<executorch::runtime::CompileSpec> /*specs*/) const override {
    auto &allocator = *context.get_runtime_allocator();
    void *memory = allocator.allocate(sizeof(Delegate), alignof(Delegate));
    if (memory == nullptr) {
      return Error::MemoryAllocationFailed;
    }
    auto *delegate = new (memory) Delegate(allocator, finder_);
    const ow_status status = delegate->load(blob->data(), blob->size());
    if (status == OW_OK) {
      return delegate;
    }
    ET_LOG(Error, "opweave: %s", delegate->message());
    return status == OW_ERROR_CAPACITY ? Error::MemoryAllocationFailed
                                       : Error::DelegateInvalidCompatibility;
  }

  Error execute(executorch::runtime::BackendExecutionContext &context,
                executorch::runtime::DelegateHandle *handle, Stack stack) const override {
    auto &delegate = *static_cast<Delegate *>(handle);
    const auto event = executorch::runtime::event_tracer_start_profiling_delegate(
        context.event_tracer(), delegate.label(), executorch::runtime::kUnsetDelegateDebugIntId);
    const ow_status status = delegate.run(stack);
    executorch::runtime::event_tracer_end_profiling_delegate(context.event_tracer(), event);
    if (status != OW_OK) {
      ET_LOG(Error, "opweave: %s", delegate.message());
      return Error::InvalidArgument;
    }
    return Error::Ok;
  }

private:
  OpFinder *finder_;
};

} // namespace detail

// While one of these exists, delegates that are loaded can use the ops of its registry, which win
// over opweave's own. Make and destroy them while no method is being loaded.
class ExecuTorchBackendOps {
public:
  explicit ExecuTorchBackendOps(const ow_registry *registry) : registry_(registry) {
    latest_ = this;
  }
  ExecuTorchBackendOps(const ExecuTorchBackendOps &) = delete;
  ExecuTorchBackendOps &operator=(const ExecuTorchBackendOps &) = delete;

  ~ExecuTorchBackendOps() {
    ExecuTorchBackendOps **link = &latest_;
    while (*link != this) {
      link = &(*link)->earlier_;
    }
    *link = earlier_;
  }

  static const ow_op *find(const char *name) {
    for (const auto *ops = latest_; ops != nullptr; ops = ops->earlier_) {
      if (const ow_op *op = ow_find_op_in(ops->registry_, name)) {
        return op;
      }
    }
    return ow_find_op(name);
  }

private:
  static inline ExecuTorchBackendOps *latest_ = nullptr;
  const ow_registry *registry_;
  ExecuTorchBackendOps *earlier_ = latest_;
};

} // namespace opweave

#endif
