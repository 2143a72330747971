// The loops of a map's kernel. The generator writes the expression inside them.
#ifndef OPWEAVE_RUN_MAP_KERNEL_H
#define OPWEAVE_RUN_MAP_KERNEL_H

#include "run/kernel.h"
#include "simd/maths.h"
#include "simd/memory.h"

// With `restrict`, the operands and strides are read once, and not again for each row.
#define MAP_KERNEL(name) \
  TARGET void FOR_SET(name)(char *const *restrict at, const void *restrict parameters)

#define MATRIX ((const owi_matrix *)parameters)

// It copies what the inner loop needs, which the compiler would otherwise read after each store.
#define EACH_ROW(type)                                                                  \
  for (ptrdiff_t row = 0, columns = MATRIX->columns, step = PER_REGISTER(sizeof(type)); \
       row < MATRIX->rows; row++)
#define ROW(operand) (at[operand] + row * MATRIX->row_strides[operand])

// An operand's place in a row. One that is constant along the row stays on a register's worth of
// its element, so that one loop serves every mix of constant and contiguous inputs.
typedef struct cursor {
  char *at;
  ptrdiff_t advance;
} cursor;

INLINE cursor start_input(char *row, size_t width, ptrdiff_t step, bool is_constant,
                          vbits *copies) {
#if REGISTER
  if (is_constant) {
    *copies = repeat(row, width);
    row = (char *)copies;
  }
#else
  (void)copies;
#endif
  return (cursor){row, is_constant ? 0 : step * (ptrdiff_t)width};
}

// Gives the place, and moves past it.
INLINE char *next(cursor *place, bool fetches) {
  if (fetches) {
    fetch_ahead(place->at);
  }
  place->at += place->advance;
  return place->at - place->advance;
}

#define NEXT(name) next(&(name), fetches)

// Runs a block for each register of a row. If the operands are cached, the loop and its prefetches
// cost a light expression more than it does itself, so that takes a `group` of registers at a time.
#define ALONG_ROW(type, group, ...)                                        \
  do {                                                                     \
    ptrdiff_t left = columns;                                              \
    if (REGISTER && (group) > 1 && (MATRIX->constant & OWI_CACHED) != 0) { \
      const bool fetches = false;                                          \
      const size_t part = WHOLE;                                           \
      OWI_KEEP_LOOP for (; left >= (group)*step; left -= (group)*step) {   \
        OWI_UNROLL for (int k = 0; k < (group); k++) {                     \
          __VA_ARGS__                                                      \
        }                                                                  \
      }                                                                    \
    }                                                                      \
    const bool fetches = true;                                             \
    EACH_REGISTER(type, left, __VA_ARGS__);                                \
  } while (0)

#define OUTPUT(name, width) cursor name = {ROW(0), step * (width)}
#define INPUT(name, input, width) \
  vbits name##_copies;            \
  cursor name =                   \
      start_input(ROW(1 + (input)), width, step, MATRIX->constant >> (input)&1, &name##_copies)

#endif
