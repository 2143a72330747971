// Chooses the kernels of an indexed move, which gather, scatter or add, and the tiles they run on.
#ifndef OPWEAVE_LOWER_PICK_H
#define OPWEAVE_LOWER_PICK_H

#include "lower/lookup.h"

void owi_lower_picks(owi_builder *builder, owi_indexed *move);

#endif
