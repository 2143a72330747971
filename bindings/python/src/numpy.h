// NumPy's arrays. Each function may throw Unsuitable.
#ifndef OPWEAVE_PYTHON_NUMPY_H
#define OPWEAVE_PYTHON_NUMPY_H

#include "dlpack.h"

namespace opweave::numpy {

// It comes before any other use of this header.
void import_api();

bool is_array(nb::handle object);
bool is_scalar(nb::handle object);

// A read-only array for a NumPy scalar. Anything else is returned as it is.
nb::object scalar_as_array(nb::handle object);

// Throws if `object` is an array with masked elements.
void check_unmasked(nb::handle object);

void describe(nb::handle array, Access access, ow_tensor &tensor);

// A new array with the dtype, the sizes and the dense strides of `layout`.
nb::object allocate(const ow_tensor &layout);

} // namespace opweave::numpy

#endif
