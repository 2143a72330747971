// PyTorch's rules for the dtype of a result.
#ifndef OPWEAVE_COMMON_PROMOTION_H
#define OPWEAVE_COMMON_PROMOTION_H

#include "common/call.h"

// The dtypes seen so far. 0-d tensors only count if they are of a higher kind than the others.
// It starts as all zeros.
typedef struct owi_promotion {
  bool seen[2]; // Indexed by whether the tensor has dimensions.
  ow_dtype dtype[2];
} owi_promotion;

void owi_promote(owi_call *call, owi_promotion *promotion, const ow_tensor *tensor);
ow_dtype owi_promoted(owi_call *call, const owi_promotion *promotion);

// The dtype that a tensor of just this number gets by default.
ow_dtype owi_scalar_dtype(ow_scalar scalar);

#endif
