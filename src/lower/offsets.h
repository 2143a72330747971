// Steps that read lookups: to list the offsets that they add up to, or to move what they point at.
#ifndef OPWEAVE_LOWER_OFFSETS_H
#define OPWEAVE_LOWER_OFFSETS_H

#include "lower/lookup.h"

// Sums the offsets that `which` lookups, a bit each, give one side of a tile. The result is int64
// scratch, packed along their axes and `axes`.
owi_operand owi_list_offsets_of(owi_builder *builder, const owi_box *tile,
                                const owi_lookup *lookups, unsigned which, owi_side side,
                                owi_axes axes);

// Copies the rows and columns of a tile, along which no lookup varies, with any kernel that copies.
void owi_lower_displaced(owi_builder *builder, const owi_box *tile, const owi_lookup *lookups);

#endif
