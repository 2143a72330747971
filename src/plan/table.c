#include "plan/table.h"

// Divides numbers from 0 to INT32_MAX exactly, by multiplying with a rounded-up reciprocal.
typedef struct reciprocal {
  uint64_t factor;
  int shift;
} reciprocal;

static bool find_reciprocal(owi_table table, int64_t divisor, reciprocal *found) {
  if (!OW_SIMD || divisor < 1 || divisor > INT32_MAX) {
    return false;
  }
  uint64_t bits = 0;
  for (size_t k = 0; k < table.count; ++k) {
    bits |= (uint64_t)table.at[k];
  }
  found->shift = 31 + (divisor > 1 ? 64 - __builtin_clzll((uint64_t)divisor - 1) : 0);
  found->factor = (UINT64_C(1) << found->shift) / (uint64_t)divisor + 1;
  return bits <= INT32_MAX;
}

static int64_t quotient(int64_t number, reciprocal by) {
  return (int64_t)((uint64_t)number * by.factor >> by.shift);
}

void owi_divide_table(owi_call *call, owi_table table, int64_t divisor) {
  reciprocal by = {0, 0};
  const bool quick = find_reciprocal(table, divisor, &by);
  for (size_t k = 0; divisor != 1 && k < table.count; ++k) {
    table.at[k] = quick ? quotient(table.at[k], by) : owi_div(call, table.at[k], divisor);
  }
}

void owi_reduce_table(owi_call *call, owi_table table, int64_t divisor) {
  reciprocal by = {0, 0};
  const bool quick = find_reciprocal(table, divisor, &by);
  for (size_t k = 0; k < table.count; ++k) {
    const int64_t number = table.at[k];
    table.at[k] = quick ? number - quotient(number, by) * divisor : owi_mod(call, number, divisor);
  }
}
