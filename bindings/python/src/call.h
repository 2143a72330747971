// A call of any op, from Python's arguments to the boxed C call.
#ifndef OPWEAVE_PYTHON_CALL_H
#define OPWEAVE_PYTHON_CALL_H

#include "array.h"

#include <opweave/registry.h>

#include <forward_list>
#include <vector>

namespace opweave {

// Owns everything that its boxed arguments point to. Whatever goes wrong is a Refusal.
class Call {
public:
  // Converts the arguments, and allocates the results if no output is given.
  Call(const ow_op &op, const nb::args &args, const nb::kwargs &kwargs, ow_context context);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  // Readies the call to be run after other Python code has had the arrays.
  void keep();

  // Returns the output. Threads may run one call at the same time.
  nb::object run(ow_context context) const;

  const ow_op &op() const { return op_; }

private:
  struct Given;

  Given match(const nb::args &args, const nb::kwargs &kwargs) const;
  ow_value convert(const ow_parameter &parameter, nb::handle value);
  ow_tensor *share(nb::handle object, Access access);
  std::vector<ow_tensor> result_layouts(ow_context &context) const;
  std::vector<ow_dtype> result_dtypes(nb::handle out_dtype, size_t count) const;
  nb::object allocate_results(nb::handle out_dtype, ow_context &context) const;
  void check_dtypes(nb::handle out_dtype) const;

  template <typename Action> auto about(const char *subject, Action action) const;
  template <typename Action> ow_status without_gil_if_large(Action action) const;
  Refusal refusal(const std::string &cause) const;

  const ow_op &op_;
  size_t output_; // Its position among the parameters.
  std::vector<ow_value> values_;
  nb::object result_;
  nb::handle first_array_;
  double elements_ = 0; // In all of its tensors.

  // Lists, so that what the values point to never moves.
  std::forward_list<Array> arrays_;
  std::forward_list<std::vector<int64_t>> ints_;
  std::forward_list<std::vector<double>> floats_;
  std::forward_list<std::vector<ow_tensor *>> tensors_;
};

} // namespace opweave

#endif
