// Lowers the moves of an op: orders their axes, and runs together those that interleave.
#ifndef OPWEAVE_LOWER_MOVES_H
#define OPWEAVE_LOWER_MOVES_H

#include "lower/group.h"

// The moves run as if one after the other. None writes an element twice, or reads what any of them
// writes, but a later one may overwrite an earlier one. They are rewritten.
void owi_lower_moves(owi_builder *builder, owi_move *moves, size_t count);

#endif
