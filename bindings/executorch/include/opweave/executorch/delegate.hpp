// One delegate of a method: its graph, its plan and its memory. Not public.
#ifndef OPWEAVE_EXECUTORCH_DELEGATE_HPP
#define OPWEAVE_EXECUTORCH_DELEGATE_HPP

#include <executorch/runtime/core/memory_allocator.h>
#include <opweave/executorch/blob.hpp>
#include <opweave/executorch/call.hpp>

namespace opweave::detail {

using OpFinder = const ow_op *(const char *name);

class Delegate {
public:
  Delegate(executorch::runtime::MemoryAllocator &allocator, OpFinder *finder)
      : allocator_(allocator), finder_(finder) {}

  // For BlobReader.
  void *allocate(size_t bytes) { return allocator_.allocate(bytes, alignof(std::max_align_t)); }
  const ow_op *find_op(const char *name) const { return finder_(name); }

  const char *label() const { return stored_.label; }
  const char *message() const { return context_.message; }

  // The blob must last as long as the delegate.
  ow_status load(const void *blob, size_t bytes) {
    const ow_status status = BlobReader<Delegate>(*this, context_, blob, bytes).read(stored_);
    if (status != OW_OK) {
      return status;
    }
    const ow_graph &graph = stored_.graph;
    const size_t ends = graph.input_count + graph.output_count;
    data_ = static_cast<void **>(allocate((ends + 1) * sizeof *data_));
    if (data_ == nullptr) {
      return out_of_memory();
    }
    for (size_t k = stored_.tensor_count; k < graph.input_count; k++) {
      const ow_tensor &state = graph.values[k];
      Buffer memory;
      if (!reserve(memory, std::max<size_t>(state.capacity, 1))) {
        return out_of_memory();
      }
      data_[k] = state.data != nullptr ? std::memcpy(memory.at, state.data, state.capacity)
                                       : std::memset(memory.at, 0, state.capacity);
    }
    return stored_.has_examples ? prepare() : OW_OK;
  }

  // The outputs follow the arguments.
  ow_status run(Stack stack) {
    const ow_graph &graph = stored_.graph;
    const size_t arguments = stored_.tensor_count + stored_.number_count;
    if (stack.size() != arguments + graph.output_count || !take_arguments(stack)) {
      return refuse(OW_ERROR_ARGUMENT, "the program's arguments do not match the delegate's blob");
    }
    const ow_status status = is_prepared_ ? OW_OK : prepare();
    if (status != OW_OK) {
      return status;
    }
    for (size_t k = 0; k < graph.output_count; k++) {
      const Tensor &output = stack[arguments + k]->toTensor();
      const ow_tensor &result = graph.values[graph.input_count + k];
      if (!std::equal(result.sizes, result.sizes + result.rank, output.sizes().begin()) &&
          !resize(output, result)) {
        return refuse(OW_ERROR_CAPACITY, "a result outgrows the bound that it was exported with");
      }
      data_[graph.input_count + k] = output.mutable_data_ptr();
    }
    lend_threads(context_);
    return ow_run(&context_, static_cast<const ow_plan *>(plan_.at), data_, scratch_.at);
  }

private:
  struct Buffer {
    void *at = nullptr;
    size_t capacity = 0;
  };

  ow_status refuse(ow_status status, const char *cause) {
    (void)std::snprintf(context_.message, sizeof context_.message, "%s", cause);
    return status;
  }

  ow_status out_of_memory() {
    return refuse(OW_ERROR_CAPACITY, "the method's allocator has too little for a delegate");
  }

  // The allocator never frees, so a buffer that grows at least doubles.
  bool reserve(Buffer &buffer, size_t bytes) {
    constexpr size_t kCacheLine = 64;
    if (bytes > buffer.capacity) {
      bytes = std::max(bytes, 2 * buffer.capacity);
      void *larger = bytes < PTRDIFF_MAX ? allocator_.allocate(bytes, kCacheLine) : nullptr;
      if (larger == nullptr) {
        return false;
      }
      buffer = {larger, bytes};
    }
    return true;
  }

  // The scratch of the runs serves as the memory to prepare in.
  ow_status prepare() {
    for (const NumberUse *use = stored_.number_uses; use != nullptr; use = use->next) {
      *use->at = use->number->value;
    }
    lend_threads(context_);
    for (;;) {
      const ow_graph_memory memory = {plan_.at, plan_.capacity, scratch_.at, scratch_.capacity,
                                      nullptr};
      ow_graph_size size = {};
      const ow_status status = ow_prepare_graph(&context_, &stored_.graph, &memory, &size);
      const bool lacks_room = status == OW_ERROR_CAPACITY && (size.plan_bytes > plan_.capacity ||
                                                              size.work_bytes > scratch_.capacity);
      if (status != OW_OK && !lacks_room) {
        return status;
      }
      if (!reserve(plan_, size.plan_bytes) ||
          !reserve(scratch_, std::max(size.work_bytes, size.scratch_bytes))) {
        return out_of_memory();
      }
      if (status == OW_OK) {
        is_prepared_ = true;
        return OW_OK;
      }
    }
  }

  // Outdates the plan if `to` has another dim order or, with `sizes`, another shape.
  bool take_layout(const EValue &from, ow_tensor &to, bool sizes) {
    if (!from.isTensor()) {
      return false;
    }
    const Tensor &tensor = from.toTensor();
    if (static_cast<int>(tensor.scalar_type()) != static_cast<int>(to.dtype) ||
        static_cast<size_t>(tensor.dim()) != to.dim_order.count) {
      return false;
    }
    auto *order = const_cast<int64_t *>(to.dim_order.at);
    if (!std::equal(order, order + to.dim_order.count, tensor.dim_order().begin()) ||
        (sizes && !std::equal(to.sizes, to.sizes + to.rank, tensor.sizes().begin()))) {
      std::copy_n(tensor.dim_order().data(), to.dim_order.count, order);
      std::copy_n(tensor.sizes().data(), to.dim_order.count, to.sizes);
      set_strides(to, order);
      is_prepared_ = false;
    }
    return true;
  }

  bool take_arguments(Stack stack) {
    const ow_graph &graph = stored_.graph;
    Number *number = stored_.numbers;
    size_t tensors = 0;
    for (size_t k = 0; k < stack.size(); k++) {
      const EValue &given = *stack[k];
      if (number < stored_.numbers + stored_.number_count && number->position == k) {
        if (!given.isInt()) {
          return false;
        }
        is_prepared_ &= number->value == given.toInt();
        number++->value = given.toInt();
        continue;
      }
      const bool is_input = tensors < stored_.tensor_count;
      const size_t value = is_input ? tensors : tensors - stored_.tensor_count + graph.input_count;
      if (!take_layout(given, graph.values[value], is_input)) {
        return false;
      }
      data_[value] = given.toTensor().mutable_data_ptr();
      tensors++;
    }
    return true;
  }

  executorch::runtime::MemoryAllocator &allocator_;
  OpFinder *finder_;
  ow_context context_ = ow_default_context();
  StoredGraph stored_;
  void **data_ = nullptr;
  Buffer plan_;
  Buffer scratch_;
  bool is_prepared_ = false;
};

} // namespace opweave::detail

#endif
