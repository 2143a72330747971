#include "graph.h"

#include "call.h"
#include "numpy.h"
#include "pytorch.h"
#include "values.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace opweave {
namespace {

// Runs `action` on an input or an output, and names that if it is unsuitable.
template <typename Action> void about_end(const Trace &trace, size_t end, Action action) {
  try {
    action();
  } catch (const Unsuitable &unsuitable) {
    const size_t inputs = trace.input_count();
    throw Refusal((end < inputs ? "graph: input " + std::to_string(end)
                                : "graph: output " + std::to_string(end - inputs)) +
                  " " + unsuitable.what());
  }
}

nb::tuple shape_of(const ow_tensor &tensor) {
  return to_tuple({tensor.sizes, static_cast<size_t>(tensor.rank)});
}

void check_result(const ow_tensor &given, const ow_tensor &result) {
  if (given.dtype != result.dtype || given.rank != result.rank ||
      !std::equal(given.sizes, given.sizes + given.rank, result.sizes)) {
    throw Unsuitable(nb::str("is {} of shape {}, but the result is {} of shape {}")
                         .format(ow_dtype_name(given.dtype), shape_of(given),
                                 ow_dtype_name(result.dtype), shape_of(result))
                         .c_str());
  }
}

} // namespace

std::vector<ow_tensor> layouts_of(const Ends &ends) {
  std::vector<ow_tensor> layouts;
  layouts.reserve(ends.arrays.size());
  for (const Array &array : ends.arrays) {
    layouts.push_back(*array.tensor());
  }
  return layouts;
}

Program::Program(std::shared_ptr<Trace> trace, nb::handle model)
    : trace_(std::move(trace)),
      library_(pytorch::is_tensor(model) ? Library::pytorch : Library::numpy) {
  for (const ow_tensor &end : trace_->ends()) {
    elements_ += static_cast<double>(ow_numel(&end));
  }
}

bool Program::gather(nb::handle inputs, nb::handle out, Access access, Ends &ends) const {
  const Trace &trace = *trace_;
  const size_t input_count = trace.input_count();
  const size_t output_count = trace.ends().size() - input_count;
  if (nb::len(inputs) != input_count) {
    return false;
  }
  const auto add = [&](nb::handle object, Access own) {
    if (ends.arrays.emplace_back(object, own).library() == Library::graph) {
      throw Unsuitable("is a value of another graph, and has no elements");
    }
    return ends.arrays.back().tensor();
  };
  bool suits = true;
  for (size_t k = 0; k < input_count && suits; k++) {
    about_end(trace, k, [&] {
      const Access own = trace.writes(k) ? Access::write : Access::read;
      suits = same_layout(*add(inputs[k], own), trace.ends()[k]);
    });
  }
  if (suits && !out.is_none() && nb::len(out) != output_count) {
    throw Refusal("graph: out must list " + std::to_string(output_count) + " arrays, not " +
                  std::to_string(nb::len(out)));
  }
  for (size_t k = 0; k < output_count && suits; k++) {
    about_end(trace, input_count + k, [&] {
      const ow_tensor &result = trace.ends()[input_count + k];
      const Library library = input_count > 0 ? ends.arrays.front().library() : library_;
      const nb::object array = out.is_none() ? allocate(result, library) : out[k];
      check_result(*add(array, out.is_none() ? access : Access::write), result);
      ends.outputs.append(array);
    });
  }
  return suits;
}

ow_context Program::context_for(const ow_context &settings) const {
  ow_context context = settings;
  context.isa = context.isa == OW_ISA_AVX512 && !trace_->knows_avx512() ? OW_ISA_AVX2 : context.isa;
  return context;
}

std::shared_ptr<Plan> Program::plan_for(const std::vector<ow_tensor> &layouts,
                                        const ow_context &settings) {
  if (plan_ == nullptr || plan_->threads() != settings.threads ||
      !std::equal(layouts.begin(), layouts.end(), planned_.begin(), same_layout)) {
    ow_context context = context_for(settings);
    plan_ = std::make_shared<Plan>(context, trace_->box(layouts)->graph, nullptr);
    planned_ = layouts;
  }
  return plan_;
}

void Program::run(const Ends &ends, const std::shared_ptr<Plan> &plan,
                  const ow_context &settings) const {
  const auto is_pytorch = [](const Array &array) { return array.library() == Library::pytorch; };
  const bool is_watched =
      std::any_of(ends.arrays.begin(), ends.arrays.end(), is_pytorch) && pytorch::may_be_watching();
  std::vector<void *> data(ends.arrays.size() + 1); // It is never null.
  for (size_t k = 0; k < ends.arrays.size(); k++) {
    const Array &array = ends.arrays[k];
    data[k] = array.tensor()->data;
    if (is_watched && is_pytorch(array)) {
      about_end(*trace_, k, [&] { pytorch::check_unwatched(array.object()); });
    }
  }
  ow_context context = context_for(settings);
  Plan::Memory scratch = plan->take_scratch();
  const ow_status status =
      without_gil_if_large(elements_, [&] { return plan->run(context, data.data(), scratch); });
  plan->return_scratch(std::move(scratch));
  for (const Array &array : ends.arrays) {
    if (is_pytorch(array) && array.access() == Access::write) {
      pytorch::note_write(array.object());
    }
  }
  if (status != OW_OK) {
    throw Refusal(context.message);
  }
}

nb::tuple Program::report(const ow_context &settings) const {
  const std::unique_ptr<BoxedGraph> boxed = trace_->box(trace_->ends());
  std::vector<ow_value_report> reports(boxed->values.size());
  ow_context context = context_for(settings);
  const Plan plan(context, boxed->graph, reports.data());
  nb::list nodes;
  for (const ow_node &node : boxed->nodes) {
    nb::list read;
    nb::list written;
    for (const ow_value *value = node.args; value < node.args + node.count; value++) {
      const ow_tensors tensors = tensors_in(*value);
      const bool is_written = value->kind == OW_KIND_OUTPUT || value->kind == OW_KIND_OUTPUTS;
      for (size_t k = 0; k < tensors.count; k++) {
        if (tensors.at[k] != nullptr) {
          (is_written ? written : read).append(tensors.at[k] - boxed->values.data());
        }
      }
    }
    nodes.append(nb::make_tuple(node.op->short_name, node.op->in_place, read, written));
  }
  nb::list values;
  for (size_t k = 0; k < reports.size(); k++) {
    const ow_tensor &value = boxed->values[k];
    const ow_value_report &own = reports[k];
    values.append(nb::make_tuple(ow_dtype_name(value.dtype), shape_of(value),
                                 ow_dtype_size(value.dtype), static_cast<int>(own.fate),
                                 own.reason != nullptr ? own.reason : "", own.bytes_read,
                                 own.bytes_written));
  }
  return nb::make_tuple(nodes, values, boxed->graph.input_count, boxed->graph.output_count,
                        plan.size().plan_bytes, plan.size().scratch_bytes);
}

double Program::time_preparing(const ow_context &settings, size_t tries) const {
  const std::unique_ptr<BoxedGraph> boxed = trace_->box(trace_->ends());
  ow_context context = context_for(settings);
  ow_graph_size size = Plan(context, boxed->graph, nullptr).size();
  const Plan::Memory plan = Plan::allocate(size.plan_bytes);
  const Plan::Memory work = Plan::allocate(size.work_bytes);
  const ow_graph_memory memory = {plan.get(), size.plan_bytes, work.get(), size.work_bytes,
                                  nullptr};
  std::chrono::duration<double> best(INFINITY);
  for (size_t k = 0; k < tries; k++) {
    const auto start = std::chrono::steady_clock::now();
    if (ow_prepare_graph(&context, &boxed->graph, &memory, &size) != OW_OK) {
      throw Refusal(context.message);
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

BoundGraph::BoundGraph(std::shared_ptr<Program> program, Ends ends, nb::object result,
                       const ow_context &settings)
    : program_(std::move(program)), ends_(std::move(ends)), result_(std::move(result)) {
  for (size_t k = 0; k < ends_.arrays.size(); k++) {
    about_end(program_->trace(), k, [&] { ends_.arrays[k].check_shared(); });
  }
  plan_ = program_->plan_for(layouts_of(ends_), settings);
}

nb::object BoundGraph::run_bound(const ow_context &settings) {
  for (size_t k = 0; k < ends_.arrays.size(); k++) {
    about_end(program_->trace(), k, [&] { ends_.arrays[k].check_unchanged(); });
  }
  if (plan_->threads() != settings.threads) {
    plan_ = program_->plan_for(layouts_of(ends_), settings);
  }
  const std::shared_ptr<Plan> plan = plan_; // Another thread may replace it meanwhile.
  program_->run(ends_, plan, settings);
  return result_;
}

} // namespace opweave
