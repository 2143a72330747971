// What an op's checks and shapes can ask of its operands: tensors, of which some may be None, and
// Scalars.
#ifndef OPWEAVE_COMMON_OPERANDS_H
#define OPWEAVE_COMMON_OPERANDS_H

#include "common/list.h"

#define OWI_TENSORS(...)                                 \
  ((ow_tensors){(const ow_tensor *const[]){__VA_ARGS__}, \
                OWI_COUNT(((const ow_tensor *[]){__VA_ARGS__}))})

// The shape that the tensors broadcast to.
owi_list owi_common_shape(owi_call *call, ow_tensors tensors);

// The dim order that PyTorch gives a pointwise result: the first tensor that has a say in the order
// of two dimensions decides it. The tensors must broadcast.
owi_list owi_common_order(ow_tensors tensors);

// Whether any element is zero once it is cast to `dtype`.
bool owi_any_zero(owi_call *call, const ow_tensor *tensor, ow_dtype dtype);
bool owi_is_zero(ow_scalar scalar, ow_dtype dtype);

// These fail the call for a complex number, and the first for a float that is out of range.
int64_t owi_scalar_to_int(owi_call *call, ow_scalar scalar);
double owi_scalar_to_float(owi_call *call, ow_scalar scalar);

bool owi_scalar_fits(ow_scalar scalar, ow_dtype dtype);

#endif
