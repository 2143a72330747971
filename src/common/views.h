// Other ways to look at a valid tensor's memory. A view that fails the call is empty.
#ifndef OPWEAVE_COMMON_VIEWS_H
#define OPWEAVE_COMMON_VIEWS_H

#include "common/layout.h"

// `tensor` broadcast to `shape`.
ow_tensor owi_expand(owi_call *call, const char *name, const ow_tensor *tensor, ow_ints shape);

// `tensor` with the sizes of a valid `shape` in place of those that it lacks, or that are 1.
ow_tensor owi_broadcast(const ow_tensor *tensor, ow_ints shape);

// Each element as several of a dtype that is no wider, along a new last dimension.
ow_tensor owi_bitcast(owi_call *call, const ow_tensor *tensor, ow_dtype dtype);

// A vector of the memory from the tensor's first element up to its furthest.
ow_tensor owi_memory(const ow_tensor *tensor);

// Checks that `shape` has as many elements as `tensor`.
bool owi_check_reshape(owi_call *call, const char *name, const ow_tensor *tensor, ow_ints shape);

#endif
