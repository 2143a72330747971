#include "random.h"

static uint64_t choose(owt_random *random, uint64_t count) {
  if (count <= 1) {
    return 0;
  }
  uint64_t bits = owt_bits(random);
  if (random->script_length > 0) {
    bits ^= *random->script++ * 0x0101010101010101U;
    random->script_length--;
  }
  return count >> 32 == 0 ? (bits >> 32) * count >> 32 : bits % count;
}

size_t owt_below(owt_random *random, size_t count) {
  return (size_t)choose(random, count);
}

int64_t owt_between(owt_random *random, int64_t low, int64_t high) {
  const uint64_t count = high < low ? 0 : (uint64_t)high - (uint64_t)low + 1;
  return (int64_t)((uint64_t)low + choose(random, count));
}

bool owt_chance(owt_random *random, size_t percent) {
  return owt_below(random, 256) * 100 < percent * 256;
}

void owt_permutation(owt_random *random, int64_t *order, size_t count) {
  for (size_t k = 0; k < count; k++) {
    const size_t place = owt_below(random, k + 1);
    order[k] = place < k ? order[place] : 0;
    order[place] = (int64_t)k;
  }
}

int64_t owt_extreme(owt_random *random) {
  static const unsigned exponents[] = {63, 63, 63, 63, 62, 62, 61, 60, 59, 32, 32, 31, 31, 21, 16};
  uint64_t value = (uint64_t)1 << OWT_PICK(random, exponents);
  value +=
      (uint64_t)(owt_chance(random, 70) ? owt_between(random, -1, 0) : owt_between(random, -8, 8));
  return (int64_t)(owt_chance(random, 25) ? 0 - value : value);
}

ow_dtype owt_member(owt_random *random, ow_dtype_set set) {
  for (size_t skip = owt_below(random, (size_t)__builtin_popcountll(set)); skip > 0; skip--) {
    set &= set - 1;
  }
  return (ow_dtype)__builtin_ctzll(set);
}
