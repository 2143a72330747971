// Element values in a formula's plan. They live until the box ends, and are harmless once the call
// has failed. What cannot be planned is irregular, and the whole call then goes by batches, or runs
// its reference loop if the formula is irregular only in corners.
#ifndef OPWEAVE_WALK_VALUE_H
#define OPWEAVE_WALK_VALUE_H

#include "lower/dataflow.h"
#include "walk/place.h"

// A box's nodes grow up from one end of some memory, and their operands down from the other.
typedef struct owi_values {
  owi_node *nodes;
  owi_operand *operands_end;
  int operand_count;
  int most_arguments; // That any node's kernel takes.
  int reduction_count;
  bool ran_out;
} owi_values;

typedef struct owi_value {
  uint8_t node;
} owi_value;

// An element, in its tensor's dtype.
owi_value owi_value_at(owi_call *call, const owi_place *place);

// A constant, converted as a cast does.
owi_value owi_value_of(owi_call *call, ow_scalar scalar, ow_dtype dtype);

// An index, as an int64.
owi_value owi_value_of_form(owi_call *call, owi_form form);

owi_value owi_cast_value(owi_call *call, owi_value value, ow_dtype dtype);
ow_dtype owi_dtype_of(const owi_call *call, owi_value value);

// Applies the first variant of `map` that computes `dtype`. The arguments are cast to suit it.
owi_value owi_apply(owi_call *call, const owi_map *map, ow_dtype dtype, const owi_value *arguments);

// `then` where `lead` is not negative, and else `otherwise`. Both have been planned for the whole
// box, which they need not be fit for, so any failure so far is left to batches to confirm.
owi_value owi_select_value(owi_call *call, owi_form lead, owi_value then, owi_value otherwise);

// Casts the value to its destination. A box may have several stores.
void owi_store_value(owi_call *call, const owi_place *to, owi_value value);

// ---- Reductions. Whatever would cut an axis that they run along is irregular.

// The axes of those `dims` of the loop's own coordinate.
owi_axes owi_axes_of(owi_call *call, ow_ints dims);

// New axes, for a reduction alone. `coordinate` then runs over `shape`.
owi_axes owi_open_axes(owi_call *call, ow_ints shape, owi_form_list *coordinate);

// The result has the dtype of the reducer's accumulators.
owi_value owi_reduce(owi_call *call, const owi_reducer *reducer, ow_dtype dtype, owi_value value,
                     owi_axes axes);

// The same for a reducer that locates. `found` gets the `position` of the extreme.
owi_value owi_locate_extreme(owi_call *call, const owi_reducer *reducer, ow_dtype dtype,
                             owi_value value, owi_axes axes, owi_form position, owi_value *found);

#endif
