// Lowers a move that goes through the true elements of a mask, in their order.
#ifndef OPWEAVE_LOWER_PACK_H
#define OPWEAVE_LOWER_PACK_H

#include "lower/lookup.h"

// Whether a lookup stands for the positions of a mask's true elements, which are not listed. Its
// `indices` are then the mask from the first of them, and its range is exact.
static inline bool owi_is_unlisted(const owi_lookup *lookup) {
  return lookup->indices.dtype == OW_BOOL;
}

// Whether owi_lower_packing can take a move, which assigns and has just this lookup.
bool owi_can_pack(const owi_move *move, const owi_lookup *trues);

void owi_lower_packing(owi_builder *builder, const owi_move *move, const owi_lookup *trues);

#endif
