// The values of a `compute` formula in a batch. Each is computed as soon as it is asked for, by the
// kernels of formula.h and with its results, and is harmless once the call has failed.
#ifndef OPWEAVE_WALK_BATCH_VALUES_H
#define OPWEAVE_WALK_BATCH_VALUES_H

#include "walk/batch_moves.h"
#include "walk/formula.h"

// An element for each point, side by side, in a slot or in a tensor.
typedef struct owi_batch_value {
  const char *at; // NULL if all the points have the same,
  int64_t only;   // which is at the start of this.
  ow_dtype dtype;
} owi_batch_value;

#define OWI_BATCH_VALUES(...) ((const owi_batch_value[]){__VA_ARGS__})

// Nothing has been chosen for it.
#define OWI_NO_BATCH_VALUE ((owi_batch_value){.dtype = OWI_AS_COMPUTED})

// Otherwise values have only their dtypes, and are 0.
static inline bool owi_computes(const owi_call *call) {
  return owi_ok(call) && (call->writing || owi_batch_of(call)->reads_values);
}

// They are good for as long as `*value` is.
static inline owi_cells owi_cells_of(const owi_batch_value *value) {
  return (owi_cells){value->at != NULL ? owi_addresses_from(value->at, owi_width(value->dtype))
                                       : owi_addresses_from(&value->only, 0),
                     value->dtype};
}

owi_batch_value owi_batch_value_at(owi_call *call, owi_cells cells);
owi_batch_value owi_batch_value_of(owi_call *call, ow_scalar scalar, ow_dtype dtype);

// `dtype` is OW_INT64 or OW_FLOAT64.
owi_batch_value owi_value_of_column(owi_call *call, owi_column column, ow_dtype dtype);

// Truncates floats. Fails the call if a result does not fit.
owi_column owi_column_of_value(owi_call *call, owi_batch_value value);

owi_batch_value owi_batch_cast_value(owi_call *call, owi_batch_value value, ow_dtype dtype);

owi_batch_value owi_batch_compute_with(owi_call *call, const owi_map *map, unsigned domain,
                                       ow_dtype dtype, const owi_batch_value *values,
                                       const ow_scalar *scalars, size_t scalar_count);

static inline owi_batch_value owi_batch_compute(owi_call *call, const owi_map *map, unsigned domain,
                                                ow_dtype dtype, const owi_batch_value *values) {
  return owi_batch_compute_with(call, map, domain, dtype, values, NULL, 0);
}

// `chosen` at the active points, and else `other`, which has the same dtype.
owi_batch_value owi_blend_values(owi_call *call, owi_batch_value chosen, owi_batch_value other);

// Sets the elements of the active points, or puts those off if others have another dtype.
void owi_choose_value(owi_call *call, owi_batch_value *outcome, owi_batch_value value);

// As owi_keep_only.
owi_batch_value owi_keep_value(owi_call *call, owi_slots free, owi_batch_value kept);

// Casts the value to its destination.
void owi_batch_store_value(owi_call *call, owi_cells to, owi_batch_value value);

#endif
