// Finds neighbours in a batch of moves that interleave in memory, such as the pieces of a
// concatenation along an inner axis, and proves that they may share one pass over it.
#ifndef OPWEAVE_LOWER_GROUP_H
#define OPWEAVE_LOWER_GROUP_H

#include "lower/nest.h"

// The most moves in a batch.
#define OWI_MAX_MOVES (OW_SMALL_STACK ? 1 : 16)

// Enough of an arena for the steps of a one-shot call's batch.
#define OWI_MOVES_ARENA_BYTES (OW_SMALL_STACK ? OWI_LEAST_ARENA_BYTES : 4608)

// Moves that have their outer `depth` axes in common.
typedef struct owi_group {
  owi_move *moves;
  size_t count;
  int depth;
  owi_side side; // That on which they interleave. If it is the source, they write different bytes.
} owi_group;

// Takes as many of two or more `moves` as gain from running together, and give the same result if
// they do, and merges their axes. That is none, or at least two. Their axes are ordered.
owi_group owi_find_group(ow_isa isa, owi_move *moves, size_t count);

// The work of each point of a move, in bytes copied. A fill reads nothing, so it counts half.
static inline size_t owi_point_work(const owi_move *move) {
  const size_t width = owi_width(move->to_dtype);
  return owi_fills(move) ? (width + 1) / 2 : width;
}

#endif
