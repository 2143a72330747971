// Division of 64-bit numbers, rounding toward zero. A 32-bit compiler's own routine takes about a
// kilobyte, so a small build has a shorter one. The divisor is not 0, and the result fits.
#ifndef OPWEAVE_COMMON_QUOTIENT_H
#define OPWEAVE_COMMON_QUOTIENT_H

#include "common/compiler.h"
#include <stdint.h>

#define OWI_DIVIDES_BY_HAND (OWI_FOR_SIZE && SIZE_MAX <= UINT32_MAX)

uint64_t owi_long_division(uint64_t a, uint64_t b);
int64_t owi_signed_long_division(int64_t a, int64_t b);

static inline uint64_t owi_quotient(uint64_t a, uint64_t b) {
  return OWI_DIVIDES_BY_HAND ? owi_long_division(a, b) : a / b;
}

static inline int64_t owi_signed_quotient(int64_t a, int64_t b) {
  return OWI_DIVIDES_BY_HAND ? owi_signed_long_division(a, b) : a / b;
}

#endif
