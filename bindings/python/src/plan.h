// A call or a graph that is checked and planned once.
#ifndef OPWEAVE_PYTHON_PLAN_H
#define OPWEAVE_PYTHON_PLAN_H

#include <cstddef>
#include <memory>
#include <opweave/graph.h>
#include <vector>

namespace opweave {

class Plan {
public:
  using Memory = std::unique_ptr<std::max_align_t[]>;

  static Memory allocate(size_t bytes);

  // `values` must keep their addresses.
  Plan(ow_context &context, const ow_op &op, const ow_value *values);

  // Throws a Refusal. `reports` may be null.
  Plan(ow_context &context, const ow_graph &graph, ow_value_report *reports);

  // False if the call is refused, or its shape depends on data.
  bool is_prepared() const { return memory_ != nullptr; }
  size_t threads() const { return threads_; } // Those of the context that it was made for.
  const ow_graph_size &size() const { return size_; }

  // Scratch serves one run at a time. These two need the GIL, and `run` does not.
  Memory take_scratch();
  void return_scratch(Memory scratch) { spare_scratch_ = std::move(scratch); }

  ow_status run(ow_context &context, const Memory &scratch) const {
    return run(context, data_.data(), scratch);
  }
  ow_status run(ow_context &context, void *const *data, const Memory &scratch) const;

private:
  size_t threads_;
  ow_graph_size size_{};
  Memory memory_;
  Memory spare_scratch_;
  std::vector<void *> data_;
};

} // namespace opweave

#endif
