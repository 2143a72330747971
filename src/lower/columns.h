// Gathers whose rows share their indices, which makes it worth looking for order in them. Runs of
// consecutive indices are copied whole, and indices that stay close together become byte shuffles.
#ifndef OPWEAVE_LOWER_COLUMNS_H
#define OPWEAVE_LOWER_COLUMNS_H

#include "kernels/indexed/pick.h"
#include "run/kernel.h"

// The parameters of a step that picks. Its operands are the destination, the source, the indices
// and any shifts.
typedef struct owi_picking {
  owi_picks picks; // But for its addresses.
  owi_pick_kernel *kernel;
  bool has_shifts;

  // Only for the routines below.
  owi_pick_loop planes;
  owi_local_kernel *local;  // NULL if too few rows would repay its table,
  owi_word_kernel *words;   // or if this serves.
  owi_group_kernel *groups; // Likewise, or if the CPU cannot permute bytes.
  ow_isa isa;
  bool wide; // The indices are int64.
  ptrdiff_t width;
} owi_picking;

static inline void owi_address_picks(owi_picks *picks, char *const *at, bool has_shifts) {
  picks->to = (uintptr_t)at[0];
  picks->from = (uintptr_t)at[1];
  picks->indices = (uintptr_t)at[2];
  picks->shifts = has_shifts ? (const int64_t *)at[3] : NULL;
}

// For indices that are contiguous along a row, and count the source's elements.
owi_routine owi_gather_columns;

// For many rows of at most OWI_FEW_COLUMNS, which are moved as pieces that interleave. The
// instruction set has vectors, the output's strides are positive, and there are no shifts.
owi_routine owi_gather_interleaved;

#endif
