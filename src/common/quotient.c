#include "common/quotient.h"

uint64_t owi_long_division(uint64_t a, uint64_t b) {
  if ((a | b) <= UINT32_MAX) {
    return (uint32_t)a / (uint32_t)b;
  }
  // The quotient's bits come into `a` as its own leave for `rest`.
  uint64_t rest = 0;
  for (int bit = 0; bit < 64; ++bit) {
    rest = rest << 1 | a >> 63;
    a <<= 1;
    if (rest >= b) {
      rest -= b;
      a |= 1;
    }
  }
  return a;
}

int64_t owi_signed_long_division(int64_t a, int64_t b) {
  const uint64_t quotient = owi_long_division(a < 0 ? 0 - (uint64_t)a : (uint64_t)a,
                                              b < 0 ? 0 - (uint64_t)b : (uint64_t)b);
  return (int64_t)((a < 0) != (b < 0) ? 0 - quotient : quotient);
}
