// DLPack, through which any library's arrays are shared. Each function may throw Unsuitable.
#ifndef OPWEAVE_PYTHON_DLPACK_H
#define OPWEAVE_PYTHON_DLPACK_H

#include "refusal.h"

#include <nanobind/ndarray.h>
#include <optional>
#include <opweave/tensor.h>

namespace opweave {

enum class Access {
  read,
  write,
  initialize, // The array is new, and nobody else has seen it.
};

// Throws unless a tensor can have `rank` dimensions.
void check_rank(int64_t rank);

} // namespace opweave

namespace opweave::dlpack {

using Tensor = nb::dlpack::dltensor;

// Describes an object without a capsule or any Python code. Returns 0, or -1 with an exception set.
using View = int (*)(void *object, Tensor *tensor);

// That function of a type's C exchange API, or null if the type has none.
View find_view(nb::handle type);

std::optional<ow_dtype> find_dtype(const Tensor &tensor);

void describe(const Tensor &from, ow_tensor &to);

// `to` is valid while the capsule lives.
void describe(nb::handle capsule, Access access, ow_tensor &to);

} // namespace opweave::dlpack

#endif
