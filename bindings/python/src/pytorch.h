// PyTorch's tensors. Only the usual ones are dealt with here: opweave/_pytorch.py judges the rest.
// Each function may throw Unsuitable, and needs is_tensor() to have been true of something.
#ifndef OPWEAVE_PYTHON_PYTORCH_H
#define OPWEAVE_PYTHON_PYTORCH_H

#include "dlpack.h"

namespace opweave::pytorch {

// It never imports PyTorch: if one of its tensors is at hand, it is loaded already.
bool is_tensor(nb::handle object);

// `to` is valid while `tensor` is unchanged.
void describe(nb::handle tensor, Access access, ow_tensor &to);

// Whether PyTorch may be tracing or transforming this thread's code, and so would miss a call.
bool may_be_watching();

// Throws if it is doing so for `tensor`.
void check_unwatched(nb::handle tensor);

// Tells autograd of a write, so that it refuses to go back through the old values.
void note_write(nb::handle tensor);

// A new tensor with the dtype, the sizes and the dense strides of `layout`.
nb::object allocate(const ow_tensor &layout);

} // namespace opweave::pytorch

#endif
