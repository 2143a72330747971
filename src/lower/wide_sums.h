// Lowers a move that adds to float16 or bfloat16, and rounds each element once.
#ifndef OPWEAVE_LOWER_WIDE_SUMS_H
#define OPWEAVE_LOWER_WIDE_SUMS_H

#include "lower/lookup.h"

void owi_lower_wide_sums(owi_builder *builder, owi_indexed *move);

#endif
