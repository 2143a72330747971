// Random loop nests, and operands for them in buffers of exactly their size.
#ifndef OPWEAVE_TESTS_INDEXED_OPERANDS_H
#define OPWEAVE_TESTS_INDEXED_OPERANDS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/address.h"
#include "engine/lowering.h"
#include "harness/src/random.h"
#include "lower/indexed.h"

#define MAX_DIMS 7

typedef struct dims {
  int rank;
  ptrdiff_t extents[MAX_DIMS];
} dims;

typedef struct operand {
  char *memory;
  size_t bytes;
  char *origin;
  ptrdiff_t strides[MAX_DIMS];
} operand;

// One random case. Its context may have any instruction set, and threads that run in reverse.
typedef struct trial {
  owt_random random;
  ow_context context;
  dims loops;
  bool plain;         // Operands are mostly contiguous, as they are in models.
  unsigned byte_mask; // The bits that random data can have in each byte.
} trial;

// Counts the steps that took each of `kernels`, and that were split between threads.
typedef struct coverage {
  const char *const *kernels;
  size_t count;
  size_t steps[16];
  size_t split;
} coverage;

trial start_trial(uint64_t seed, coverage *seen);

// At once, or as a plan.
owi_builder start_either_way(trial *t);

void use_threads(trial *t);

// Fails unless every kernel ran, and so did threads.
void assert_covered(const coverage *seen);

// Lays out `shape`, with a stride of 0 where an extent is 1, and fills it with random bytes.
operand make_operand(trial *t, const dims *shape, size_t width);

// `shape` with some of its extents, each with `percent` chance, cut to 1.
dims broadcast_some(trial *t, dims shape, size_t percent);

// Steps `point` through `loops` in row-major order, and returns false after the last.
bool next_point(const dims *loops, ptrdiff_t *point);

ptrdiff_t offset_of(const dims *loops, const ptrdiff_t *point, const ptrdiff_t *strides);

// A move over the trial's loops, or a fill of a random value if `from` is NULL.
owi_move make_move(trial *t, const operand *to, ow_dtype to_dtype, const operand *from,
                   ow_dtype from_dtype);

// The element that `move` reads at `point`, before any lookup.
const char *source_at(const owi_move *move, const ptrdiff_t *point);

// The same dtype, or sometimes one that casts to it.
ow_dtype draw_source_dtype(trial *t, ow_dtype to);

operand copy_of(const operand *original);

void assert_same_bytes(const operand *actual, const operand *expected, uint64_t seed);

void indexed_moves_match_a_plain_loop(void **state);
void moves_along_one_axis_match_a_plain_loop(void **state);
void scans_find_the_extremes(void **state);
void nonzero_bytes_are_counted(void **state);
void tables_divide_like_single_numbers(void **state);
void tables_find_true_elements(void **state);
void selects_match_a_plain_loop(void **state);
void extreme_affine_conditions_do_not_overflow(void **state);

#endif
