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
  Call(const ow_op &op, const nb::args &args, const nb::kwargs &kwargs);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  // What the op's shape function says of the results.
  std::vector<ow_tensor> result_layouts(ow_context context) const;

  // Allocates the output, unless one was given. It comes before run().
  void provide_output(const ow_context &context);

  // Readies the call to be run after other Python code has had the arrays.
  void keep();

  // Returns the output. Threads may run one call at the same time.
  nb::object run(const ow_context &settings) const;

  const ow_op &op() const { return op_; }

private:
  std::vector<nb::handle> match(const nb::args &args, const nb::kwargs &kwargs);
  ow_value convert(const ow_parameter &parameter, nb::handle value);
  ow_tensor *share(nb::handle object, Access access);
  std::vector<ow_dtype> result_dtypes(size_t count) const;
  nb::object allocate_results(const ow_context &context) const;
  void check_dtypes() const;

  template <typename Action> auto about(const char *subject, Action action) const;
  template <typename Action> ow_status without_gil_if_large(Action action) const;
  Refusal refusal(const std::string &cause) const;

  const ow_op &op_;
  size_t output_; // Its position among the parameters.
  std::vector<ow_value> values_;
  nb::object out_dtype_ = nb::none();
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
