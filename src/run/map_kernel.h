// The loops of a map's kernel. The generator writes the expression inside them.
#ifndef OPWEAVE_RUN_MAP_KERNEL_H
#define OPWEAVE_RUN_MAP_KERNEL_H

#include "run/kernel.h"
#include "simd/maths.h"
#include "simd/memory.h"

#define MAP_KERNEL(name) TARGET void FOR_SET(name)(char *const *at, const void *parameters)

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
INLINE char *next(cursor *place) {
  fetch_ahead(place->at);
  place->at += place->advance;
  return place->at - place->advance;
}

#define OUTPUT(name, width) cursor name = {ROW(0), step * (width)}
#define INPUT(name, input, width) \
  vbits name##_copies;            \
  cursor name =                   \
      start_input(ROW(1 + (input)), width, step, MATRIX->constant >> (input)&1, &name##_copies)

#endif
