// Python's arrays as tensors. Each function may throw Unsuitable.
#ifndef OPWEAVE_PYTHON_ARRAY_H
#define OPWEAVE_PYTHON_ARRAY_H

#include "dlpack.h"

namespace opweave {

// Whose array it is.
enum class Library { numpy, pytorch, other };

// A tensor over the memory of a Python array, which it keeps alive.
class Array {
public:
  Array(nb::handle object, Access access);

  ow_tensor *tensor() { return &tensor_; }
  nb::handle object() const { return object_; }
  Library library() const { return library_; }
  Access access() const { return access_; }

  // Throws if the array shows other memory each time that it is asked.
  void check_shared() const;

  // Throws if it would now be refused, or be described otherwise.
  void check_unchanged() const;

private:
  nb::object describe(ow_tensor &tensor) const;
  bool is_unchanged() const;

  nb::object object_;
  Library library_;
  Access access_;
  ow_tensor tensor_{};
  nb::object capsule_; // Keeps another library's memory alive.
};

// A new array as `layout` describes it: PyTorch's if `library` is, and otherwise NumPy's.
nb::object allocate(const ow_tensor &layout, Library library);

} // namespace opweave

#endif
