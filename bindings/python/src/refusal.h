// Why a call is refused.
#ifndef OPWEAVE_PYTHON_REFUSAL_H
#define OPWEAVE_PYTHON_REFUSAL_H

#include <nanobind/nanobind.h>
#include <opweave/registry.h>

#include <stdexcept>
#include <string>

namespace opweave {

namespace nb = nanobind;

// Reaches Python as opweave.Error.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A value that does not suit its parameter. The message is a sentence without its subject, which
// only the caller knows: "must be an int, not str".
struct Unsuitable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline Unsuitable wrong_type(const std::string &expected, nb::handle value) {
  const char *actual = value.is_none() ? "None" : Py_TYPE(value.ptr())->tp_name;
  return Unsuitable("must be " + expected + ", not " + actual);
}

inline Refusal refusal(const ow_op &op, const std::string &cause) {
  return Refusal(op.short_name + (": " + cause));
}

// Runs `action`, and supplies the subject if it finds something unsuitable.
template <typename Action> auto about(const ow_op &op, const char *subject, Action action) {
  try {
    return action();
  } catch (const Unsuitable &unsuitable) {
    const char *rest = unsuitable.what();
    throw refusal(op, std::string(subject) + (rest[0] == '[' ? "" : " ") + rest);
  }
}

// Something from one of the package's Python modules.
inline nb::object helper(const std::string &module, const char *name) {
  return nb::module_::import_(("opweave." + module).c_str()).attr(name);
}

// Calls a helper, which says with a ValueError what is unsuitable.
template <typename... Values> nb::object ask(nb::handle function, Values &&...values) {
  try {
    return function(std::forward<Values>(values)...);
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_ValueError)) {
      throw;
    }
    throw Unsuitable(nb::str(error.value()).c_str());
  }
}

// Takes a new reference from Python's C API, or throws the exception that is set.
inline nb::object checked(PyObject *result) {
  if (result == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(result);
}

} // namespace opweave

#endif
