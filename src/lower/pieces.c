// Moves as the pieces of one kernel.
#include "lower/tables.h"

static bool keeps_step(const owi_piece *a, const owi_piece *b, owi_side side) {
  return owi_stride(&a->columns, side) == owi_stride(&b->columns, side) &&
         owi_stride(&a->rows, side) == owi_stride(&b->rows, side);
}

const owi_piece *owi_add_piece(owi_piece *pieces, owi_move *moves, size_t index, int depth) {
  owi_move *move = &moves[index];
  const owi_nest nest = owi_nest_of(move, 0);
  owi_piece *piece = &pieces[index];
  *piece = owi_piece_at(&nest, depth - 1);
  piece->fill = owi_fills(move) ? (const char *)move->value.bytes : NULL;
  owi_fold_run(&piece->pattern);
  for (owi_side side = OWI_TO; side <= OWI_FROM; side++) {
    const owi_address own = owi_end_of(move, side);
    size_t anchor = side == OWI_FROM && owi_fills(move) ? index : 0;
    while (owi_end_of(&moves[anchor], side).slot != own.slot ||
           !keeps_step(&pieces[anchor], piece, side)) {
      anchor++;
    }
    piece->anchors[side] = (uint8_t)anchor;
    *(side == OWI_TO ? &piece->to : &piece->from) =
        owi_distance(owi_end_of(&moves[anchor], side), own);
  }
  return piece;
}

bool owi_find_stack(owi_stack *stack, const owi_piece *pieces, size_t count) {
  const ptrdiff_t width = pieces->pattern.width;
  const owi_side side = pieces[1].anchors[OWI_TO] == 0 && pieces[1].to == width ? OWI_TO : OWI_FROM;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->pattern.rank != 0 || piece->pattern.width != width || piece->anchors[side] != 0 ||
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
