// Python's arrays as tensors. Each function may throw Unsuitable.
#ifndef OPWEAVE_PYTHON_ARRAY_H
#define OPWEAVE_PYTHON_ARRAY_H

#include "dlpack.h"

#include <memory>

namespace opweave {

// Whose array it is.
enum class Library { numpy, pytorch, graph, other };

class Trace;

// What stands for an array while a graph is traced. The capacity of its layout, which no other
// array's tensor has, is one more than its number.
struct Value {
  ow_tensor layout;
  std::weak_ptr<Trace> trace;
};

inline bool is_value(const ow_tensor &tensor) {
  return tensor.capacity != 0;
}

inline size_t number_of(const ow_tensor &value) {
  return value.capacity - 1;
}

// Whether two tensors have the same dtype, shape and strides.
bool same_layout(const ow_tensor &a, const ow_tensor &b);

// A tensor over the memory of a Python array, which it keeps alive.
class Array {
public:
  Array(nb::handle object, Access access);

  ow_tensor *tensor() { return &tensor_; }
  const ow_tensor *tensor() const { return &tensor_; }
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
