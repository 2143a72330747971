// Python's arrays as tensors. What is particular to NumPy or PyTorch is in opweave/_arrays.py.
#ifndef OPWEAVE_PYTHON_ARRAY_H
#define OPWEAVE_PYTHON_ARRAY_H

#include "refusal.h"

#include <nanobind/ndarray.h>
#include <opweave/tensor.h>

namespace opweave {

enum class Access { read, write };

// A tensor over the memory of a Python array, which it keeps alive.
class Array {
public:
  // Throws Unsuitable.
  Array(nb::handle object, Access access);

  ow_tensor *tensor() { return &tensor_; }

  // PyTorch can free a live tensor's memory, as in resize_() and share_memory_(). After watch(),
  // has_moved() tells if it did.
  void watch();
  bool has_moved() const;

private:
  bool share(nb::handle exporter, Access access);

  nb::object object_;
  nb::ndarray<nb::ro> memory_;
  nb::object get_address_;
  nb::object address_;
  ow_tensor tensor_{};
};

// Looks up the Python half. It comes before any other use of this header.
void import_array_helpers();

// A new array as `layout` describes it, of the same kind as `model`. Throws Unsuitable.
nb::object allocate(const ow_tensor &layout, nb::handle model);

// The dtype that a name, a NumPy dtype or a PyTorch dtype stands for. Throws Unsuitable.
ow_dtype to_dtype(nb::handle value);

} // namespace opweave

#endif
