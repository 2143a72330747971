// Calls that are noted instead of made, and so become a graph.
#ifndef OPWEAVE_PYTHON_TRACE_H
#define OPWEAVE_PYTHON_TRACE_H

#include "arguments.h"
#include "registry.h"

#include <deque>
#include <memory>
#include <opweave/graph.h>

namespace opweave {

// A trace as the C API takes it. It borrows from the trace.
struct BoxedGraph {
  ow_graph graph{};
  std::vector<ow_tensor> values;
  std::vector<ow_node> nodes;
  std::deque<std::vector<ow_value>> arguments;
  std::deque<std::vector<ow_tensor *>> lists;
};

// Whatever goes wrong is a Refusal.
class Trace : public std::enable_shared_from_this<Trace> {
public:
  explicit Trace(bool fuses) : fuses_(fuses) {}
  Trace(const Trace &) = delete;
  Trace &operator=(const Trace &) = delete;

  // All inputs come before the first call.
  nb::object add_input(const ow_tensor &layout);

  // Returns a Value, or a list of them.
  nb::object add_call(const Op &op, Given given, const ow_context &settings);

  // Each output is another result. An empty dim order leaves the one that its op gives.
  void finish(const std::vector<Value> &outputs, const std::vector<std::vector<int64_t>> &orders);

  // The layouts of the inputs, and then the usual ones of the outputs.
  const std::vector<ow_tensor> &ends() const { return ends_; }
  size_t input_count() const { return input_count_; }
  bool writes(size_t end) const { return end >= input_count_ || is_mutated_[end]; }
  bool knows_avx512() const { return knows_avx512_; }

  // For inputs and outputs of the shapes of ends().
  std::unique_ptr<BoxedGraph> box(const std::vector<ow_tensor> &ends) const;

private:
  struct Node {
    const Op *op = nullptr;
    std::unique_ptr<Arguments> arguments;
    std::vector<size_t> results;
  };

  nb::object add_value(const ow_tensor &layout);
  void check_own(const Value &value) const;

  bool fuses_;
  bool is_finished_ = false;
  bool knows_avx512_ = true;
  size_t input_count_ = 0;
  size_t constant_count_ = 0;
  std::vector<ow_tensor> layouts_; // By the number of a Value.
  std::vector<bool> is_mutated_;
  std::vector<Node> nodes_;
  std::vector<size_t> outputs_;
  std::vector<ow_tensor> ends_;
};

} // namespace opweave

#endif
