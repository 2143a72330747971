// Sees a transposition in pieces that are single elements.
#include "engine/strided/tables.h"

#if OWI_VECTORS

bool owi_find_stack(owi_stack *stack, const owi_piece *pieces, size_t count) {
  const ptrdiff_t width = pieces->pattern.width;
  const owi_side side = pieces[1].to == width ? OWI_TO : OWI_FROM;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->pattern.rank != 0 || piece->pattern.width != width ||
        (side == OWI_TO ? piece->to : piece->from) != (piece - pieces) * width ||
        owi_stride(&piece->columns, side == OWI_TO ? OWI_FROM : OWI_TO) != width ||
        piece->rows.to != pieces->rows.to || piece->rows.from != pieces->rows.from) {
      return false;
    }
  }
  const owi_axis across = {(ptrdiff_t)count, side == OWI_TO ? width : 0,
                           side == OWI_TO ? 0 : width};
  *stack = (owi_stack){.pieces = pieces,
                       .count = count,
                       .side = side,
                       .axes = {pieces->rows, pieces->columns, across}};
  stack->nest = (owi_nest){stack->axes, 3, width};
  return true;
}

#endif
