// From coordinates to memory: each box of a statement becomes one move.
#ifndef OPWEAVE_PLAN_PLACE_H
#define OPWEAVE_PLAN_PLACE_H

#include "common/access.h"
#include "plan/form.h"

// Proves `coordinate` inside `tensor`. The result is valid until the next place is located.
const owi_place *owi_locate(owi_call *call, const char *name, const ow_tensor *tensor,
                            owi_forms coordinate);

// The same, once the tensor is reshaped to `shape`.
const owi_place *owi_locate_reshaped(owi_call *call, const char *name, const ow_tensor *tensor,
                                     ow_ints shape, owi_forms coordinate);

// Sets the source of the box's move.
void owi_read(owi_call *call, const owi_place *place);
void owi_read_scalar(owi_call *call, ow_scalar value, ow_dtype dtype);

// Sets its destination, and queues it. For formulas with neither lookups nor `+=`.
void owi_write_to(owi_call *call, const owi_place *place);

// owi_read and owi_write_to with owi_locate, but quicker. The last is for `out[i] = ...`.
void owi_read_at(owi_call *call, const char *name, const ow_tensor *tensor, owi_forms coordinate);
void owi_write_at(owi_call *call, const char *name, const ow_tensor *out, owi_forms coordinate);
void owi_write_all(owi_call *call, const char *name, const ow_tensor *out);

// ---- For the other kinds of move

// Starts the walk's place, at offset 0.
owi_place *owi_start_place(owi_walk *walk, const char *name, const ow_tensor *tensor,
                           owi_forms coordinate);

// Proves `coordinate` inside `shape`, and adds it, by `strides`, to the walk's place.
void owi_add_coordinate(owi_call *call, ow_ints shape, const int64_t *strides,
                        owi_forms coordinate);

// Whether a form of one axis ends in 0..size-1.
static inline bool owi_ends_below(const owi_walk *walk, owi_form form, int64_t size) {
  return (uint64_t)owi_last_value(walk, form) < (uint64_t)size;
}

// The place's first element. The call must not have failed.
static inline char *owi_address(const owi_place *place) {
  const size_t bytes = (size_t)place->offset.value * owi_width(place->tensor->dtype);
  return (char *)place->tensor->data + (ptrdiff_t)bytes;
}

// The bytes that the place moves by, per unit of a variable.
static inline ptrdiff_t owi_byte_stride(const owi_place *place, int variable) {
  return (ptrdiff_t)((size_t)place->offset.slopes[variable] * owi_width(place->tensor->dtype));
}

// The strides of an axis of one position were never proven, and may be anything.
static inline void owi_settle_unit_axis(owi_axis *axis) {
  if (axis->extent == 1) {
    axis->to = axis->from = 0;
  }
}

// Completes `move` with its extents and destination. False if the box is to move nothing.
bool owi_aim(owi_call *call, owi_move *move, const owi_place *place);

// Whether the strides of `move` prove that it writes no element twice.
bool owi_writes_once(const owi_move *move);

#endif
