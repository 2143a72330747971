// The source of every choice that the harness makes.
#ifndef OPWEAVE_HARNESS_RANDOM_H
#define OPWEAVE_HARNESS_RANDOM_H

#include <opweave/dtype.h>
#include <stdbool.h>

#define OWT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OWT_PICK(random, array) ((array)[owt_below(random, OWT_COUNT(array))])

// While `script` lasts, each choice is mixed with its next byte. A fuzzer can so steer any one
// choice, and even a dull script gives varied calls.
typedef struct owt_random {
  uint64_t state;
  const uint8_t *script;
  size_t script_length;
} owt_random;

// SplitMix64. It ignores the script.
static inline uint64_t owt_bits(owt_random *random) {
  uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31);
}

// One of 0 to count - 1, or 0 if there are none.
size_t owt_below(owt_random *random, size_t count);

// One of `low` to `high` inclusive, or `low` if there are none.
int64_t owt_between(owt_random *random, int64_t low, int64_t high);

bool owt_chance(owt_random *random, size_t percent);

// The numbers 0 to count - 1 in some order.
void owt_permutation(owt_random *random, int64_t *order, size_t count);

// An integer at or near a point where arithmetic wraps.
int64_t owt_extreme(owt_random *random);

// A member of a set that is not empty.
ow_dtype owt_member(owt_random *random, ow_dtype_set set);

#endif
