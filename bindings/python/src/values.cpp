#include "values.h"

#include "numpy.h"

#include <nanobind/stl/string_view.h>

namespace opweave {
namespace {

bool has_rank(nb::handle value, int rank) {
  return nb::getattr(value, "ndim", nb::none()).equal(nb::int_(rank));
}

// The Python number in a NumPy scalar or a 0-d array. Anything else is returned as it is.
nb::object unwrapped(nb::handle value) {
  if (is_python_number(value)) {
    return nb::borrow(value);
  }
  numpy::check_unmasked(value);
  try {
    if (has_rank(value, 0)) {
      return value.attr("item")();
    }
    if (!nb::hasattr(value, "ndim") && nb::hasattr(value, "__index__")) {
      return value.attr("__index__")();
    }
  } catch (const nb::python_error &error) {
    throw Unsuitable(std::string("cannot be read as a number: ") + nb::str(error.value()).c_str());
  }
  return nb::borrow(value);
}

} // namespace

bool to_bool(nb::handle value) {
  const nb::object number = unwrapped(value);
  if (!PyLong_Check(number.ptr())) {
    throw wrong_type("a bool", value);
  }
  return static_cast<bool>(nb::bool_(number));
}

int64_t to_int(nb::handle value) {
  const nb::object number = unwrapped(value);
  if (!PyLong_Check(number.ptr())) {
    throw wrong_type("an int", value);
  }
  int overflow = 0;
  const int64_t integer = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow != 0) {
    throw Unsuitable("does not fit in int64");
  }
  return integer;
}

double to_float(nb::handle value) {
  const nb::object number = unwrapped(value);
  if (!PyFloat_Check(number.ptr()) && !PyLong_Check(number.ptr())) {
    throw wrong_type("a float", value);
  }
  double real = 0;
  if (!nb::try_cast(number, real)) {
    throw Unsuitable("does not fit in float64");
  }
  return real;
}

ow_scalar to_scalar(nb::handle value) {
  const nb::object number = unwrapped(value);
  if (!is_python_number(number)) {
    throw wrong_type("a number", value);
  }
  if (PyBool_Check(number.ptr())) {
    return ow_bool_scalar(to_bool(number));
  }
  if (PyFloat_Check(number.ptr())) {
    return ow_float_scalar(to_float(number));
  }
  if (PyComplex_Check(number.ptr())) {
    return ow_complex_scalar(PyComplex_RealAsDouble(number.ptr()),
                             PyComplex_ImagAsDouble(number.ptr()));
  }
  if (int64_t integer = 0; nb::try_cast(number, integer)) {
    return ow_int_scalar(integer);
  }
  if (uint64_t bits = 0; nb::try_cast(number, bits)) {
    return ow_scalar{OW_UINT64, static_cast<int64_t>(bits), 0, 0};
  }
  throw Unsuitable("fits neither in int64 nor in uint64");
}

std::string_view to_text(nb::handle value) {
  if (!nb::isinstance<nb::str>(value)) {
    throw wrong_type("a str", value);
  }
  std::string_view text;
  if (!nb::try_cast(value, text) || text.find('\0') != std::string_view::npos) {
    throw Unsuitable("has a NUL or a lone surrogate in it");
  }
  return text;
}

ow_memory_format to_memory_format(nb::handle value) {
  static constexpr std::pair<std::string_view, ow_memory_format> formats[] = {
      {"torch.contiguous_format", OW_CONTIGUOUS_FORMAT},
      {"torch.preserve_format", OW_PRESERVE_FORMAT},
      {"torch.channels_last", OW_CHANNELS_LAST},
      {"torch.channels_last_3d", OW_CHANNELS_LAST_3D},
  };
  // Going by the printed name recognises PyTorch's objects without importing it.
  const nb::str text = nb::str(nb::isinstance<nb::str>(value) ? "torch.{}" : "{}").format(value);
  for (const auto &[name, format] : formats) {
    if (text.equal(nb::str(name.data(), name.size()))) {
      return format;
    }
  }
  throw Unsuitable(std::string("must be contiguous_format, preserve_format, channels_last or "
                               "channels_last_3d, not ") +
                   nb::repr(value).c_str());
}

ow_dtype to_dtype(nb::handle value) {
  static const nb::handle dtype_name = helper("_arrays", "dtype_name").release();
  const nb::str name(ask(dtype_name, value));
  const std::string_view text = name.c_str();
  for (int number = 0; number <= OW_UINT64; number++) {
    const auto dtype = static_cast<ow_dtype>(number);
    if (ow_dtype_size(dtype) != 0 && text == ow_dtype_name(dtype)) {
      return dtype;
    }
  }
  throw Unsuitable("has the unknown dtype " + std::string(text));
}

nb::tuple number_items(nb::handle value, size_t length) {
  if (is_list(value) || PyRange_Check(value.ptr()) || has_rank(value, 1)) {
    return nb::tuple(value);
  }
  if (length == 0 || !is_python_number(unwrapped(value))) {
    throw wrong_type("a list of numbers", value);
  }
  return nb::tuple(nb::make_tuple(value) * nb::int_(length));
}

nb::tuple list_items(nb::handle value) {
  if (!is_list(value)) {
    throw wrong_type("a list of arrays", value);
  }
  return nb::tuple(value);
}

nb::tuple to_tuple(ow_ints ints) {
  nb::object items = checked(PyTuple_New(static_cast<Py_ssize_t>(ints.count)));
  for (size_t k = 0; k < ints.count; k++) {
    PyTuple_SET_ITEM(items.ptr(), k, nb::int_(ints.at[k]).release().ptr());
  }
  return nb::steal<nb::tuple>(items.release());
}

} // namespace opweave
