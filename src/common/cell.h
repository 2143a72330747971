// One element at a time, on the index helpers: what reference loops are made of.
#ifndef OPWEAVE_COMMON_CELL_H
#define OPWEAVE_COMMON_CELL_H

#include "common/list.h"

// An element of a tensor. `data` is NULL once the call has failed.
typedef struct owi_cell {
  char *data;
  ow_dtype dtype;
} owi_cell;

owi_cell owi_cell_at(owi_call *call, const char *name, const ow_tensor *tensor, ow_ints coordinate);

// The element at `coordinate` once the tensor is reshaped to `shape`.
owi_cell owi_reshaped_cell_at(owi_call *call, const char *name, const ow_tensor *tensor,
                              ow_ints shape, ow_ints coordinate);

// The value of a bool or integer element.
int64_t owi_cell_value(owi_call *call, const char *name, owi_cell cell);

// Only plans take the last. A reference loop has sums.h for it.
typedef enum owi_store { OWI_ASSIGN, OWI_ACCUMULATE, OWI_ACCUMULATE_WIDE } owi_store;

// These check the store, and make it only when the call is `writing`.
void owi_store_cell(owi_call *call, owi_store store, owi_cell to, owi_cell from);
void owi_store_scalar(owi_call *call, owi_store store, owi_cell to, ow_scalar value);

#endif
