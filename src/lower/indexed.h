// Lowers a move that has lookups, or writes whose order matters, or both.
#ifndef OPWEAVE_LOWER_INDEXED_H
#define OPWEAVE_LOWER_INDEXED_H

#include "lower/lookup.h"

typedef enum owi_write {
  OWI_WRITE_ONCE,     // No element is written twice, so any order will do.
  OWI_WRITE_IN_ORDER, // Points may collide; the last in the order of the axes wins.
  OWI_ADD_IN_ORDER,   // Each is cast, then added, in the order of the axes.
  OWI_ADD_WIDE        // The same, but float16 and bfloat16 are rounded only at the end.
} owi_write;

// The lookups have strides along the axes of `move`. All of them are rewritten.
void owi_lower_indexed(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count,
                       owi_write write);

owi_gatherer owi_lower_gather;

#endif
