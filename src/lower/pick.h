// Chooses the kernels of an indexed move, which gather, scatter or add, and the tiles they run on.
#ifndef OPWEAVE_LOWER_PICK_H
#define OPWEAVE_LOWER_PICK_H

#include "lower/lookup.h"

// The box's operands after OWI_TO and OWI_FROM are the indices of the lookups.
#define OWI_FIRST_LOOKUP 2

typedef struct owi_indexed {
  owi_box box; // Merged, with at least three axes: the last are its planes, rows and columns.
  const owi_lookup *lookups;
  bool adds;
  bool is_wide;
  bool ordered;   // Points may collide,
  bool apart;     // but not across axes that move the destination.
  bool is_nested; // It is part of a tile, so the stack has no room for kernels that make tables.
} owi_indexed;

// A bit for each lookup that varies along an axis.
static inline unsigned owi_lookups_along(const owi_box *box, int axis) {
  unsigned lookups = 0;
  for (int k = OWI_FIRST_LOOKUP; k < box->count; k++) {
    lookups |= (unsigned)(box->operands[k].strides[axis] != 0) << (k - OWI_FIRST_LOOKUP);
  }
  return lookups;
}

void owi_lower_picks(owi_builder *builder, owi_indexed *move);

#endif
