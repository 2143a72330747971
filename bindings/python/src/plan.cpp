#include "plan.h"

#include "arguments.h"

namespace opweave {
namespace {

// Enough for most plans. A larger one is prepared twice.
constexpr size_t usual_plan_bytes = 4096;

} // namespace

Plan::Memory Plan::allocate(size_t bytes) {
  return Memory(new std::max_align_t[bytes / sizeof(std::max_align_t) + 1]);
}

Plan::Plan(ow_context &context, const ow_op &op, const ow_value *values)
    : threads_(context.threads) {
  const auto prepare = [&](size_t bytes) {
    memory_ = allocate(bytes);
    ow_plan_size size = {0, 0};
    const ow_status status =
        ow_prepare(&context, &op, values, op.parameter_count, memory_.get(), bytes, &size);
    size_ = {size.plan_bytes, size.scratch_bytes, 0};
    return status;
  };
  ow_status status = prepare(usual_plan_bytes);
  if (status == OW_ERROR_CAPACITY && size_.plan_bytes > usual_plan_bytes) {
    status = prepare(size_.plan_bytes);
  }
  if (status != OW_OK) {
    memory_.reset();
    return;
  }
  for (size_t k = 0; k < op.parameter_count; k++) {
    const ow_tensors tensors = tensors_in(values[k]);
    for (size_t item = 0; item < tensors.count; item++) {
      if (tensors.at[item] != nullptr) {
        data_.push_back(tensors.at[item]->data);
      }
    }
  }
}

Plan::Plan(ow_context &context, const ow_graph &graph, ow_value_report *reports)
    : threads_(context.threads) {
  ow_graph_memory memory = {nullptr, usual_plan_bytes * (1 + graph.node_count / 2), nullptr, 0,
                            reports};
  for (;;) {
    const Memory work = allocate(memory.work_capacity);
    memory_ = allocate(memory.plan_capacity);
    memory.plan = memory_.get();
    memory.work = work.get();
    if (ow_prepare_graph(&context, &graph, &memory, &size_) == OW_OK) {
      return;
    }
    if (size_.work_bytes > memory.work_capacity) {
      memory.work_capacity = size_.work_bytes;
    } else if (size_.plan_bytes > memory.plan_capacity) {
      memory.plan_capacity = size_.plan_bytes;
    } else {
      throw Refusal(context.message);
    }
  }
}

Plan::Memory Plan::take_scratch() {
  return spare_scratch_ != nullptr ? std::move(spare_scratch_) : allocate(size_.scratch_bytes);
}

ow_status Plan::run(ow_context &context, void *const *data, const Memory &scratch) const {
  const auto *plan = reinterpret_cast<const ow_plan *>(memory_.get());
  return ow_run(&context, plan, data, scratch.get());
}

} // namespace opweave
