#include "plan.h"

namespace opweave {
namespace {

// Enough for most plans. A larger one is prepared twice.
constexpr size_t usual_plan_bytes = 4096;

Plan::Memory allocate(size_t bytes) {
  return Plan::Memory(new std::max_align_t[bytes / sizeof(std::max_align_t) + 1]);
}

ow_tensors tensors_in(const ow_value &value) {
  switch (value.kind) {
  case OW_KIND_TENSOR: return {&value.as.tensor, 1};
  case OW_KIND_OUTPUT: return {&value.as.output, 1};
  case OW_KIND_TENSORS: return value.as.tensors;
  case OW_KIND_OUTPUTS: return {value.as.outputs.at, value.as.outputs.count};
  default: return {};
  }
}

} // namespace

Plan::Plan(ow_context &context, const ow_op &op, const ow_value *values)
    : threads_(context.threads) {
  const auto prepare = [&](size_t bytes) {
    memory_ = allocate(bytes);
    return ow_prepare(&context, &op, values, op.parameter_count, memory_.get(), bytes, &size_);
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

Plan::Memory Plan::take_scratch() {
  return spare_scratch_ != nullptr ? std::move(spare_scratch_) : allocate(size_.scratch_bytes);
}

ow_status Plan::run(ow_context &context, const Memory &scratch) const {
  const auto *plan = reinterpret_cast<const ow_plan *>(memory_.get());
  return ow_run(&context, plan, data_.data(), scratch.get());
}

} // namespace opweave
