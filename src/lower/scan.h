// Finds the range of an array of indices: at once, or in each run of a prepared plan.
#ifndef OPWEAVE_LOWER_SCAN_H
#define OPWEAVE_LOWER_SCAN_H

#include "lower/lookup.h"

// The least and greatest of `indices` over `extents`. Their address is absolute, and `context` may
// be NULL.
owi_range owi_scan_indices(const ow_context *context, ow_isa isa, const owi_operand *indices,
                           const ptrdiff_t *extents, int rank);

// Adds steps that set OWI_VERDICT unless every index is within `allowed`.
void owi_lower_range_check(owi_builder *builder, const owi_operand *indices,
                           const ptrdiff_t *extents, int rank, owi_range allowed);

#endif
