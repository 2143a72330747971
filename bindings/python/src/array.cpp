#include "array.h"

#include "numpy.h"
#include "pytorch.h"
#include "values.h"

namespace opweave {
namespace {

Library library_of(nb::handle object) {
  if (numpy::is_array(object)) {
    return Library::numpy;
  }
  if (pytorch::is_tensor(object)) {
    return Library::pytorch;
  }
  return nb::isinstance<Value>(object) ? Library::graph : Library::other;
}

} // namespace

bool same_layout(const ow_tensor &a, const ow_tensor &b) {
  bool same = a.dtype == b.dtype && a.rank == b.rank;
  for (int d = 0; same && d < a.rank; d++) {
    same = a.sizes[d] == b.sizes[d] && (a.sizes[d] <= 1 || a.strides[d] == b.strides[d]);
  }
  return same;
}

Array::Array(nb::handle object, Access access)
    : object_(numpy::scalar_as_array(object)), library_(library_of(object_)), access_(access),
      capsule_(describe(tensor_)) {
  if (access == Access::write) {
    check_shared();
  }
}

// Returns whatever else must live for as long as `tensor` is used.
nb::object Array::describe(ow_tensor &tensor) const {
  nb::object capsule;
  switch (library_) {
  case Library::numpy: numpy::describe(object_, access_, tensor); break;
  case Library::pytorch: pytorch::describe(object_, access_, tensor); break;
  case Library::graph: tensor = nb::cast<const Value &>(object_).layout; break;
  case Library::other:
    capsule = ask(helper("_arrays", "export"), object_, access_ == Access::write);
    dlpack::describe(capsule, access_, tensor);
    break;
  }
  return capsule;
}

bool Array::is_unchanged() const {
  ow_tensor now;
  describe(now);
  return now.data == tensor_.data && same_layout(now, tensor_);
}

// Older exporters have no flag with which to own up to a copy.
void Array::check_shared() const {
  if (library_ == Library::other && ow_numel(&tensor_) != 0 && !is_unchanged()) {
    throw Unsuitable("exports a copy of its memory, not the memory itself");
  }
}

void Array::check_unchanged() const {
  if (!is_unchanged()) {
    throw Unsuitable("has been given other memory, or another shape, strides or dtype, since it "
                     "was bound; bind it again");
  }
}

nb::object allocate(const ow_tensor &layout, Library library) {
  try {
    return library == Library::pytorch ? pytorch::allocate(layout) : numpy::allocate(layout);
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_Exception)) {
      throw;
    }
    const nb::list shape(to_tuple({layout.sizes, static_cast<size_t>(layout.rank)}));
    throw Unsuitable(
        nb::str("of shape {} cannot be allocated: {}").format(shape, error.value()).c_str());
  }
}

} // namespace opweave
