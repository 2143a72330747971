#include "trace.h"

#include "call.h"
#include "plan.h"

#include <algorithm>

namespace opweave {
namespace {

constexpr size_t unplaced = SIZE_MAX;

ow_tensor packed(ow_tensor layout, const std::vector<int64_t> &order) {
  std::vector<int64_t> sorted = order;
  std::sort(sorted.begin(), sorted.end());
  for (size_t d = 0; d < sorted.size(); d++) {
    if (sorted[d] != static_cast<int64_t>(d) || sorted.size() != static_cast<size_t>(layout.rank)) {
      throw Refusal("graph: a dim order does not suit its output");
    }
  }
  int64_t stride = 1;
  for (auto d = order.rbegin(); d != order.rend(); ++d) {
    layout.strides[*d] = stride;
    stride *= std::max<int64_t>(layout.sizes[*d], 1);
  }
  return layout;
}

} // namespace

nb::object Trace::add_value(const ow_tensor &layout) {
  Value value{layout, weak_from_this()};
  value.layout.data = nullptr;
  layouts_.push_back(value.layout);
  is_mutated_.push_back(false);
  value.layout.capacity = layouts_.size();
  return nb::cast(std::move(value));
}

nb::object Trace::add_input(const ow_tensor &layout) {
  if (!nodes_.empty() || is_finished_) {
    throw Refusal("graph: its inputs come before its calls");
  }
  input_count_++;
  return add_value(layout);
}

void Trace::check_own(const Value &value) const {
  if (value.trace.lock().get() != this || is_finished_) {
    throw Refusal("graph: a value belongs to another graph, or to one that is finished");
  }
}

nb::object Trace::add_call(const Op &op, Given given, const ow_context &settings) {
  if (nodes_.size() == OW_MAX_GRAPH_NODES) {
    throw Refusal("graph: it has more than " + std::to_string(OW_MAX_GRAPH_NODES) + " nodes");
  }
  Node node;
  node.op = &op;
  node.arguments = std::make_unique<Arguments>(op, given);
  const Arguments &arguments = *node.arguments;
  arguments.for_each_array([&](const Array &array) {
    if (array.library() == Library::graph) {
      check_own(nb::cast<const Value &>(array.object()));
    }
  });
  if (arguments.output().is_valid() &&
      !(op.in_place && nb::isinstance<Value>(arguments.output()))) {
    throw refusal(op, "within a graph it takes no out, and changes only the graph's own values");
  }
  std::vector<ow_tensor> layouts =
      describe_results(op, settings, [&](auto &context, auto &results) {
        const ow_node call = {&op, arguments.values(), op.parameter_count};
        Plan::Memory work;
        size_t bytes = 0;
        const ow_status status = ow_node_shapes(&context, &call, &results, nullptr, &bytes);
        work = Plan::allocate(bytes);
        return bytes > 0 ? ow_node_shapes(&context, &call, &results, work.get(), &bytes) : status;
      });
  const std::vector<ow_dtype> dtypes = arguments.result_dtypes(layouts.size());
  nb::list results;
  if (op.in_place) {
    results.append(arguments.output());
    is_mutated_[number_of(nb::cast<const Value &>(arguments.output()).layout)] = true;
  }
  for (size_t k = 0; k < layouts.size() && !op.in_place; k++) {
    layouts[k].dtype = dtypes.empty() ? layouts[k].dtype : dtypes[k];
    node.results.push_back(layouts_.size());
    results.append(add_value(layouts[k]));
  }
  for (size_t k = 0; k < op.parameter_count; k++) {
    constant_count_ += tensors_in(arguments.values()[k]).count;
  }
  knows_avx512_ &= op.knows_avx512;
  nodes_.push_back(std::move(node));
  return outputs_of(op).listed() ? nb::object(results) : nb::object(results[0]);
}

void Trace::finish(const std::vector<Value> &outputs,
                   const std::vector<std::vector<int64_t>> &orders) {
  ends_.assign(layouts_.begin(), layouts_.begin() + static_cast<ptrdiff_t>(input_count_));
  for (size_t k = 0; k < outputs.size(); k++) {
    check_own(outputs[k]);
    outputs_.push_back(number_of(outputs[k].layout));
    ends_.push_back(packed(layouts_[outputs_.back()], orders.at(k)));
  }
  is_finished_ = true;
}

std::unique_ptr<BoxedGraph> Trace::box(const std::vector<ow_tensor> &ends) const {
  auto boxed = std::make_unique<BoxedGraph>();
  std::vector<ow_tensor> &values = boxed->values;
  values.reserve(ends.size() + layouts_.size() + constant_count_); // So that they never move.
  values.assign(ends.begin(), ends.end());
  std::vector<size_t> places(layouts_.size(), unplaced);
  for (size_t k = 0; k < ends.size(); k++) {
    places[k < input_count_ ? k : outputs_[k - input_count_]] = k;
  }
  const auto place = [&](size_t number) {
    if (places[number] == unplaced) {
      places[number] = values.size();
      values.push_back(layouts_[number]);
    }
    return &values[places[number]];
  };
  const auto find = [&](const ow_tensor *tensor) -> ow_tensor * {
    if (tensor == nullptr) {
      return nullptr;
    }
    return is_value(*tensor) ? place(number_of(*tensor)) : &values.emplace_back(*tensor);
  };

  for (const Node &node : nodes_) {
    node.arguments->for_each_array([](const Array &array) { array.check_unchanged(); });
    const ow_op &op = *node.op;
    const ow_value *given = node.arguments->values();
    std::vector<ow_value> &args = boxed->arguments.emplace_back(given, given + op.parameter_count);
    auto result = node.results.begin();
    for (size_t k = 0; k < op.parameter_count; k++) {
      ow_value &value = args[k];
      const ow_kind kind = op.parameters[k].kind;
      if (value.kind == OW_KIND_TENSOR || value.kind == OW_KIND_OUTPUT) {
        value.as.output = find(value.as.tensor);
      } else if (kind == OW_KIND_OUTPUT) {
        value.kind = kind;
        value.as.output = place(*result++);
      } else if (kind == OW_KIND_TENSORS || kind == OW_KIND_OUTPUTS) {
        std::vector<ow_tensor *> &list = boxed->lists.emplace_back();
        const ow_tensors items = tensors_in(value);
        std::transform(items.at, items.at + items.count, std::back_inserter(list), find);
        if (kind == OW_KIND_OUTPUTS) {
          std::transform(result, node.results.end(), std::back_inserter(list), place);
        }
        value.kind = kind;
        value.as.outputs = {list.data(), list.size()};
      }
    }
    boxed->nodes.push_back({&op, args.data(), args.size()});
  }
  boxed->graph = {boxed->nodes.data(), boxed->nodes.size(), values.data(), values.size(),
                  input_count_,        outputs_.size(),     !fuses_};
  return boxed;
}

} // namespace opweave
