// A call of any op, from Python's arguments to the boxed C call.
#ifndef OPWEAVE_PYTHON_CALL_H
#define OPWEAVE_PYTHON_CALL_H

#include "arguments.h"
#include "plan.h"
#include "registry.h"

#include <functional>

namespace opweave {

// A small call is over in microseconds, sooner than another thread could wake to the GIL.
template <typename Action> ow_status without_gil_if_large(double elements, Action action) {
  if (elements < 262144) {
    return action();
  }
  const nb::gil_scoped_release released;
  return action();
}

// Asks `describe` for the results of an op, with as much room as they take.
using Describer = std::function<ow_status(ow_context &, ow_shapes &)>;
std::vector<ow_tensor> describe_results(const Op &op, const ow_context &settings,
                                        const Describer &describe);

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
  nb::handle value() const { return arguments_.value(); }

private:
  void provide_output(const ow_context &settings, Access access);
  void check_dtypes() const;
  void check_untraced() const;
  void check_unwatched() const;
  void note_writes() const;
  void prepare(const ow_context &settings);
  void run(const ow_context &settings) const;
  void run_plan(const ow_context &settings) const;

  const Op &op_;
  Arguments arguments_;
  std::shared_ptr<Plan> plan_; // Of a bound call. A run keeps it alive while it is replaced.
};

} // namespace opweave

#endif
