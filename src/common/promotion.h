// PyTorch's rules for the dtype of a result.
#ifndef OPWEAVE_COMMON_PROMOTION_H
#define OPWEAVE_COMMON_PROMOTION_H

#include "common/call.h"

// What an ow_number_tensor has for its first size, which no other 0-d tensor uses.
#define OWI_NUMBER_MARK (-INT64_C(0x6E756D6265720001))

// An operand counts only if it is of a higher category than those of the tiers above its own.
typedef enum owi_tier { OWI_TIER_NUMBER, OWI_TIER_0D, OWI_TIER_DIMENSIONED } owi_tier;

static inline owi_tier owi_tier_of(const ow_tensor *tensor) {
  return tensor->rank > 0                      ? OWI_TIER_DIMENSIONED
         : tensor->sizes[0] == OWI_NUMBER_MARK ? OWI_TIER_NUMBER
                                               : OWI_TIER_0D;
}

// The dtypes seen so far in each tier. It starts as all zeros.
typedef struct owi_promotion {
  bool seen[OWI_TIER_DIMENSIONED + 1];
  uint8_t dtype[OWI_TIER_DIMENSIONED + 1];
} owi_promotion;

void owi_promote_dtype(owi_call *call, owi_promotion *promotion, ow_dtype dtype, owi_tier tier);
void owi_promote(owi_call *call, owi_promotion *promotion, const ow_tensor *tensor); // Or None.
void owi_promote_scalar(owi_call *call, owi_promotion *promotion, const ow_scalar *scalar);
ow_dtype owi_promoted(owi_call *call, const owi_promotion *promotion);

// The dtype that a tensor of just this number gets by default.
ow_dtype owi_scalar_dtype(ow_scalar scalar);

#endif
