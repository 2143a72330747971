// Lowers a select whose condition compares looked-up indices, or is an equality: by a mask of each
// tile, or if it holds just once in a row, by moving one source and then placing single elements.
#ifndef OPWEAVE_LOWER_COMPARE_H
#define OPWEAVE_LOWER_COMPARE_H

#include "lower/move.h"

// It holds where `counter`, an absolute address, plus `scale` times the index is at most `most`,
// all in wrapping arithmetic on 32 bits.
typedef struct owi_comparison {
  owi_operand counter;
  owi_operand indices; // int64 or int32.
  uint32_t scale;
  uint32_t most;
} owi_comparison;

// As owi_lower_select.
void owi_lower_comparison(owi_builder *builder, const owi_comparison *comparison,
                          const owi_move *chosen, const owi_move *other);

#endif
