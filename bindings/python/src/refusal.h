// Why a call is refused.
#ifndef OPWEAVE_PYTHON_REFUSAL_H
#define OPWEAVE_PYTHON_REFUSAL_H

#include <nanobind/nanobind.h>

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

} // namespace opweave

#endif
