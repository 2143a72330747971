#include "walk/table.h"

// Divides numbers from 0 to INT32_MAX exactly, by multiplying with a rounded-up reciprocal.
typedef struct reciprocal {
  uint32_t factor;
  int shift;
} reciprocal;

static bool find_reciprocal(owi_table table, int64_t divisor, reciprocal *found) {
  if (OWI_LEAN || divisor < 1 || divisor > INT32_MAX) {
    return false;
  }
  uint64_t bits = 0;
  for (size_t k = 0; k < table.count; ++k) {
    bits |= (uint64_t)table.at[k];
  }
  found->shift = 31 + (divisor > 1 ? 64 - __builtin_clzll((uint64_t)divisor - 1) : 0);
  found->factor = (uint32_t)((UINT64_C(1) << found->shift) / (uint64_t)divisor + 1);
  return bits <= INT32_MAX;
}

static uint64_t quotient(int64_t number, reciprocal by) {
  return (uint64_t)(uint32_t)number * by.factor >> by.shift;
}

void owi_divide_table(owi_call *call, owi_table table, int64_t divisor) {
  if (divisor == 1) {
    return;
  }
  reciprocal by = {0, 0};
  const bool quick = find_reciprocal(table, divisor, &by);
  for (size_t k = 0; k < table.count; ++k) {
    table.at[k] = quick ? (int64_t)quotient(table.at[k], by) : owi_div(call, table.at[k], divisor);
  }
}

void owi_reduce_table(owi_call *call, owi_table table, int64_t divisor) {
  reciprocal by = {0, 0};
  const bool quick = find_reciprocal(table, divisor, &by);
  for (size_t k = 0; k < table.count; ++k) {
    const int64_t number = table.at[k];
    table.at[k] =
        quick ? number - (int64_t)((uint64_t)(uint32_t)quotient(number, by) * (uint32_t)divisor)
              : owi_mod(call, number, divisor);
  }
}

// Splitting an axis into periods leaves a box for each change of the quotient within one.
#define MOST_BOXES 4

owi_form owi_form_fraction(owi_call *call, owi_form a, int64_t divisor) {
  const owi_walk *walk = owi_walk_of(call);
  bool is_regular = divisor == 0 || owi_origin_of(walk, a) == NULL;
  for (int term = a.first; divisor != 0 && is_regular && term < a.first + a.count; ++term) {
    const uint64_t step = owi_magnitude(walk->slopes[term]);
    const uint64_t common = owi_greatest_common_divisor(step, owi_magnitude(divisor));
    is_regular = walk->extents[walk->variables[term]] <= MOST_BOXES ||
                 step / common <= MOST_BOXES || owi_magnitude(divisor) / common <= MOST_BOXES;
  }
  if (is_regular) {
    return owi_form_div(call, a, divisor);
  }
  const owi_table table = owi_tabulate(call, a);
  owi_divide_table(call, table, divisor);
  return owi_look_up(call, table);
}
