// A call of any op, from Python's arguments to the boxed C call.
#ifndef OPWEAVE_PYTHON_CALL_H
#define OPWEAVE_PYTHON_CALL_H

#include "arguments.h"
#include "plan.h"
#include "registry.h"

namespace opweave {

// Whatever goes wrong is a Refusal.
class Call {
public:
  Call(const Op &op, Given given) : op_(op), arguments_(op, given) {}

  // What the op's shape function says of the results.
  std::vector<ow_tensor> result_layouts(const ow_context &settings) const;

  // Runs the call at once, and returns the output.
  nb::object run_once(const ow_context &settings);

  // Plans the call, to be run after other Python code has had the arrays.
  void bind(const ow_context &settings);

  // Returns the output. Threads may run one bound call at the same time.
  nb::object run_bound(const ow_context &settings);

  const Op &op() const { return op_; }

private:
  void provide_output(const ow_context &settings, Access access);
  std::vector<ow_dtype> result_dtypes(size_t count) const;
  void check_dtypes() const;
  void check_unwatched() const;
  void note_writes() const;
  void prepare(const ow_context &settings);
  void run(const ow_context &settings) const;
  void run_plan(const ow_context &settings) const;

  template <typename Action> ow_status without_gil_if_large(Action action) const;

  const Op &op_;
  Arguments arguments_;
  std::shared_ptr<Plan> plan_; // Of a bound call. A run keeps it alive while it is replaced.
};

} // namespace opweave

#endif
