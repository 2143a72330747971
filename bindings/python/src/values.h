// Python values as op arguments other than tensors. Each function may throw Unsuitable.
#ifndef OPWEAVE_PYTHON_VALUES_H
#define OPWEAVE_PYTHON_VALUES_H

#include "refusal.h"

#include <string_view>

namespace opweave {

bool to_bool(nb::handle value);
int64_t to_int(nb::handle value);
double to_float(nb::handle value);
ow_scalar to_scalar(nb::handle value);
std::string_view to_text(nb::handle value); // Valid while `value` lives.
ow_memory_format to_memory_format(nb::handle value);

// The dtype that a name, a NumPy dtype or a PyTorch dtype stands for.
ow_dtype to_dtype(nb::handle value);

// The items of a list of numbers. As in PyTorch, a bare number stands for `length` equal ones.
nb::tuple number_items(nb::handle value, size_t length);

// The items of a list or a tuple.
nb::tuple list_items(nb::handle value);

inline bool is_python_number(nb::handle value) {
  return PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || PyComplex_Check(value.ptr());
}

inline bool is_list(nb::handle value) {
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}

template <typename Item, typename Convert>
void convert_items(const nb::tuple &items, Item *converted, Convert convert_item) {
  size_t k = 0;
  try {
    for (const nb::handle item : items) {
      converted[k] = convert_item(item);
      k++;
    }
  } catch (const Unsuitable &unsuitable) {
    throw Unsuitable("[" + std::to_string(k) + "] " + unsuitable.what());
  }
}

nb::tuple to_tuple(ow_ints ints);

} // namespace opweave

#endif
