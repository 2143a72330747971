// Arrays of indices, which displace the operands of a move.
#ifndef OPWEAVE_LOWER_LOOKUP_H
#define OPWEAVE_LOWER_LOOKUP_H

#include "lower/move.h"

// The most that one move can have.
#define OWI_MAX_LOOKUPS (OW_SMALL_STACK ? 2 : 5)

// Enough of an arena for the steps of a one-shot call that has lookups.
#define OWI_INDEXED_ARENA_BYTES \
  (OW_SMALL_STACK ? OWI_STEP_BYTES(2 + OWI_MAX_LOOKUPS, 32 * sizeof(ptrdiff_t)) : 3200)

typedef struct owi_range {
  int64_t low;
  int64_t high; // Inclusive.
} owi_range;

// At each point, the index found there, plus `wrap` if it is negative, times `to` and `from` is
// added to the move's addresses.
typedef struct owi_lookup {
  owi_operand indices; // int64 or int32.
  owi_range range;     // Holds every index, before any wrapping.
  int64_t wrap;        // Not negative.
  ptrdiff_t to;
  ptrdiff_t from;
} owi_lookup;

// An indexed move. The box's operands after OWI_TO and OWI_FROM are the indices of the lookups.
#define OWI_FIRST_LOOKUP 2

typedef struct owi_indexed {
  owi_box box; // Merged, with at least three axes: the last are its planes, rows and columns.
  const owi_lookup *lookups;
  bool adds;
  bool is_wide;
  bool ordered;   // Points may collide,
  bool apart;     // but not across axes that move the destination.
  bool is_nested; // It is part of a dataflow's tile.
} owi_indexed;

// A bit for each lookup that varies along an axis.
static inline unsigned owi_lookups_along(const owi_box *box, int axis) {
  unsigned lookups = 0;
  for (int k = OWI_FIRST_LOOKUP; k < box->count; k++) {
    lookups |= (unsigned)(box->operands[k].strides[axis] != 0) << (k - OWI_FIRST_LOOKUP);
  }
  return lookups;
}

// Lowers a gather that is part of a tile, and rewrites its arguments.
typedef void owi_gatherer(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count);

static inline ptrdiff_t owi_scale_of(const owi_lookup *lookup, owi_side side) {
  return side == OWI_TO ? lookup->to : lookup->from;
}

static inline void owi_include(owi_range *range, int64_t index) {
  range->low = index < range->low ? index : range->low;
  range->high = index > range->high ? index : range->high;
}

#endif
