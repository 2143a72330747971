// From columns of coordinates to memory: each batch of a store is a gather and a scatter.
#ifndef OPWEAVE_WALK_BATCH_MOVES_H
#define OPWEAVE_WALK_BATCH_MOVES_H

#include "common/address.h"
#include "common/sums.h"
#include "walk/column.h"

// An element of a tensor for each point, as in cell.h. Those that are not active have one too.
typedef struct owi_cells {
  owi_column addresses;
  ow_dtype dtype;
} owi_cells;

static inline owi_column owi_addresses_from(const void *data, size_t step) {
  return (owi_column){.first = (int64_t)(uintptr_t)data, .step = (int64_t)step};
}

// Side by side, in a slot.
static inline owi_cells owi_new_cells(owi_call *call, ow_dtype dtype) {
  const size_t width = owi_width(dtype);
  return (owi_cells){owi_addresses_from(owi_new_column(call, width).at, width), dtype};
}

owi_cells owi_cells_at(owi_call *call, const char *name, const ow_tensor *tensor,
                       owi_columns coordinate);
owi_cells owi_reshaped_cells_at(owi_call *call, const char *name, const ow_tensor *tensor,
                                ow_ints shape, owi_columns coordinate);
owi_column owi_cell_values(owi_call *call, const char *name, owi_cells cells);

// The address of a tensor's first element, stored, for the active points to replace by their own.
owi_column owi_first_addresses(owi_call *call, const ow_tensor *tensor);

// Eight bytes of copies of an element that is no wider.
int64_t owi_repeated(const void *element, size_t width);

// The same elements side by side, as `to`: a copy, unless they lie so already.
owi_cells owi_packed_cells(owi_call *call, ow_dtype to, owi_cells cells);

// Sets `to` from `chosen` at the active points, which are not all, and else from `other`. The cells
// of each lie side by side, unless a source has only one.
void owi_blend_cells(owi_call *call, owi_cells to, owi_column chosen, owi_column other);

// These set what the active points are to store, as elements of `to`.
void owi_gather_cells(owi_call *call, ow_dtype to, owi_cells cells);
void owi_gather_scalar(owi_call *call, ow_dtype to, ow_scalar value);

// `from` is OW_INT64 or OW_FLOAT64.
void owi_gather_numbers(owi_call *call, ow_dtype to, ow_dtype from, owi_column numbers);

// Stores that, in the order of the points, if the call is `writing`.
void owi_scatter(owi_call *call, owi_store store, owi_cells cells);
void owi_scatter_to_sums(owi_call *call, owi_sums *sums, owi_cells cells);

#endif
