// A finished trace, prepared and run on arrays.
#ifndef OPWEAVE_PYTHON_GRAPH_H
#define OPWEAVE_PYTHON_GRAPH_H

#include "plan.h"
#include "trace.h"

namespace opweave {

// The arrays of a run. A deque, so that they never move.
struct Ends {
  std::deque<Array> arrays;
  nb::list outputs;
};

// Whatever goes wrong is a Refusal.
class Program {
public:
  // With no inputs, its outputs are arrays of the library of `model`.
  Program(std::shared_ptr<Trace> trace, nb::handle model);

  // False if the inputs are not laid out as the trace's. `out` is a list or None.
  bool gather(nb::handle inputs, nb::handle out, Access access, Ends &ends) const;

  // The latest plan, if it suits. Otherwise a new one takes its place.
  std::shared_ptr<Plan> plan_for(const std::vector<ow_tensor> &layouts, const ow_context &settings);

  void run(const Ends &ends, const std::shared_ptr<Plan> &plan, const ow_context &settings) const;

  // For `explain`: the nodes, the values and the sizes.
  nb::tuple report(const ow_context &settings) const;

  // The shortest time that ow_prepare_graph takes in some tries, in memory that is ready.
  double time_preparing(const ow_context &settings, size_t tries) const;

  const Trace &trace() const { return *trace_; }

private:
  ow_context context_for(const ow_context &settings) const;

  std::shared_ptr<Trace> trace_;
  Library library_;
  double elements_ = 0;
  std::shared_ptr<Plan> plan_;
  std::vector<ow_tensor> planned_;
};

std::vector<ow_tensor> layouts_of(const Ends &ends);

// A program on arrays that are checked once.
class BoundGraph {
public:
  BoundGraph(std::shared_ptr<Program> program, Ends ends, nb::object result,
             const ow_context &settings);

  nb::object run_bound(const ow_context &settings);

private:
  std::shared_ptr<Program> program_;
  Ends ends_;
  nb::object result_;
  std::shared_ptr<Plan> plan_;
};

} // namespace opweave

#endif
