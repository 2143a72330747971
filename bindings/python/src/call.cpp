#include "call.h"

#include "pytorch.h"
#include "values.h"

#include <cstddef>
#include <cstring>

namespace opweave {
namespace {

// An empty tensor can be cut into more pieces than there is memory to describe.
constexpr size_t most_results = size_t{1} << 20;

// Copying the room for its message would slow a small call down.
struct Context : ow_context {
  // NOLINTNEXTLINE(*-member-init)
  Context(const ow_context &settings, const Op &op) {
    std::memcpy(static_cast<ow_context *>(this), &settings, offsetof(ow_context, message));
    isa = isa == OW_ISA_AVX512 && !op.knows_avx512 ? OW_ISA_AVX2 : isa;
  }
};

} // namespace

std::vector<ow_tensor> describe_results(const Op &op, const ow_context &settings,
                                        const Describer &describe) {
  Context context(settings, op);
  const Outputs outputs = outputs_of(op);
  std::vector<ow_tensor> layouts(outputs.any_number ? 16 : outputs.count);
  for (;;) {
    ow_shapes results = {layouts.data(), layouts.size(), 0};
    const ow_status status = describe(context, results);
    if (status == OW_OK) {
      layouts.resize(results.count);
      return layouts;
    }
    const bool ran_out = status == OW_ERROR_CAPACITY && results.count >= results.capacity;
    if (!outputs.any_number || !ran_out || layouts.size() >= most_results) {
      throw Refusal(context.message);
    }
    layouts.resize(4 * layouts.size());
  }
}

nb::object Call::run_once(const ow_context &settings) {
  check_unwatched();
  provide_output(settings, Access::initialize);
  run(settings);
  note_writes();
  return nb::borrow(arguments_.output());
}

void Call::bind(const ow_context &settings) {
  check_untraced();
  check_unwatched();
  provide_output(settings, Access::write);
  arguments_.for_each_array([](const Array &array) { array.check_shared(); });
  prepare(settings);
}

nb::object Call::run_bound(const ow_context &settings) {
  arguments_.for_each_array([](const Array &array) { array.check_unchanged(); });
  check_unwatched();
  if (plan_->threads() != settings.threads) {
    prepare(settings);
  }
  if (plan_->is_prepared()) {
    run_plan(settings);
  } else {
    run(settings);
  }
  note_writes();
  return nb::borrow(arguments_.output());
}

void Call::run(const ow_context &settings) const {
  Context context(settings, op_);
  const auto call = [&] { return op_.call(&context, arguments_.values(), op_.parameter_count); };
  if (without_gil_if_large(arguments_.elements(), call) != OW_OK) {
    throw Refusal(context.message);
  }
}

void Call::prepare(const ow_context &settings) {
  Context context(settings, op_);
  context.trace = nullptr;
  plan_ = std::make_shared<Plan>(context, op_, arguments_.values());
}

void Call::run_plan(const ow_context &settings) const {
  Context context(settings, op_);
  const std::shared_ptr<Plan> plan = plan_;
  Plan::Memory scratch = plan->take_scratch();
  const ow_status status =
      without_gil_if_large(arguments_.elements(), [&] { return plan->run(context, scratch); });
  plan->return_scratch(std::move(scratch));
  if (status != OW_OK) {
    throw Refusal(context.message);
  }
}

void Call::check_untraced() const {
  if (value().is_valid()) {
    throw refusal(op_, "a value of a graph has no elements, and can only be passed to a call");
  }
}

void Call::check_unwatched() const {
  if (arguments_.has_pytorch() && pytorch::may_be_watching()) {
    arguments_.for_each_array([](const Array &array) {
      if (array.library() == Library::pytorch) {
        pytorch::check_unwatched(array.object());
      }
    });
  }
}

void Call::note_writes() const {
  if (arguments_.has_pytorch()) {
    arguments_.for_each_array([](const Array &array) {
      if (array.library() == Library::pytorch && array.access() == Access::write) {
        pytorch::note_write(array.object());
      }
    });
  }
}

std::vector<ow_tensor> Call::result_layouts(const ow_context &settings) const {
  check_untraced();
  return describe_results(op_, settings, [&](ow_context &context, ow_shapes &results) {
    return without_gil_if_large(arguments_.elements(), [&] {
      return op_.shape(&context, arguments_.values(), op_.parameter_count, &results);
    });
  });
}

// Allocates the output, unless one was given.
void Call::provide_output(const ow_context &settings, Access access) {
  if (arguments_.output().is_valid()) {
    check_dtypes();
    return;
  }
  std::vector<ow_tensor> layouts = result_layouts(settings);
  const std::vector<ow_dtype> dtypes = arguments_.result_dtypes(layouts.size());
  const auto allocate_result = [&](size_t k) {
    layouts[k].dtype = dtypes.empty() ? layouts[k].dtype : dtypes[k];
    return about(op_, "the result", [&] { return allocate(layouts[k], arguments_.library()); });
  };
  if (!outputs_of(op_).listed()) {
    arguments_.set_output(allocate_result(0), access);
    return;
  }
  nb::list results;
  for (size_t k = 0; k < layouts.size(); k++) {
    results.append(allocate_result(k));
  }
  arguments_.set_output(results, access);
}

void Call::check_dtypes() const {
  if (arguments_.out_dtype().is_none()) {
    return;
  }
  std::vector<std::pair<const char *, ow_dtype>> given;
  for (size_t k = 0; k < op_.parameter_count; k++) {
    const ow_value &value = arguments_.values()[k];
    const ow_outputs outputs =
        value.kind == OW_KIND_OUTPUTS
            ? value.as.outputs
            : ow_outputs{&value.as.output, value.kind == OW_KIND_OUTPUT ? 1U : 0U};
    for (size_t item = 0; item < outputs.count; item++) {
      given.emplace_back(op_.parameters[k].name, outputs.at[item]->dtype);
    }
  }
  const std::vector<ow_dtype> dtypes = arguments_.result_dtypes(given.size());
  for (size_t k = 0; k < given.size(); k++) {
    if (const auto [name, dtype] = given[k]; dtype != dtypes[k]) {
      throw refusal(op_, std::string("out_dtype is ") + ow_dtype_name(dtypes[k]) + ", but " + name +
                             " is " + ow_dtype_name(dtype));
    }
  }
}

} // namespace opweave
