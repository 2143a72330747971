// Gives a move of one dtype its kernel, and adds the step that calls it.
#ifndef OPWEAVE_LOWER_COPY_H
#define OPWEAVE_LOWER_COPY_H

#include "lower/choose.h"

// What a copy may use, beyond the kernels that need nothing.
typedef enum owi_copy_options {
  OWI_TABLES = 1, // Kernels that work from tables, which are not worth making for every tile.
  OWI_BUFFERS =
      2,          // Those with a buffer of their own, which the stack has no room for with scratch.
  OWI_STREAMS = 4 // The output is too large for the caches.
} owi_copy_options;

// Lowers a move whose axes are ordered and merged. It rewrites them.
void owi_lower_copy(owi_builder *builder, owi_move *move, unsigned options);

// Adds the step for a copy whose kernel has been chosen.
void owi_add_copy(owi_builder *builder, const owi_copy *copy, owi_address to, owi_address from);

// Opens the same step with the addresses of several moves, and other parameters.
owi_step *owi_open_copy(owi_builder *builder, const owi_copy *copy, const owi_address *addresses,
                        int count, size_t parameter_bytes);

#endif
