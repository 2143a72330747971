// From coordinates to memory: each box of a statement becomes one move.
#ifndef OPWEAVE_WALK_PLACE_H
#define OPWEAVE_WALK_PLACE_H

#include "common/access.h"
#include "walk/form.h"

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

// The same for `out[i] = ...` in a loop over the shape of `out`, where there is nothing to prove.
void owi_write_all(owi_call *call, const ow_tensor *out);

// ---- For the other kinds of move

// Starts the walk's place, at offset 0.
owi_place *owi_start_place(owi_walk *walk, const char *name, const ow_tensor *tensor,
                           owi_forms coordinate);

// Proves `coordinate` inside `shape`, and adds it, by `strides`, to the walk's place.
void owi_add_coordinate(owi_call *call, ow_ints shape, const int64_t *strides,
                        owi_forms coordinate);

// How far the place's first element is from the tensor's.
static inline ptrdiff_t owi_byte_offset(const owi_place *place) {
  return (ptrdiff_t)((size_t)place->offset.value * owi_width(place->tensor->dtype));
}

// That element. The call must not have failed.
static inline const char *owi_first_element(const owi_place *place) {
  return (const char *)place->tensor->data + owi_byte_offset(place);
}

// A tensor's data, as a step finds it.
static inline owi_address owi_start_of(const owi_walk *walk, const ow_tensor *tensor) {
  owi_builder *builder = walk->builder;
  return owi_keeps_steps(builder) ? builder->find_slot(builder, tensor->data)
                                  : owi_absolute(tensor->data);
}

static inline owi_address owi_address_of(const owi_walk *walk, const owi_place *place) {
  return owi_displaced(owi_start_of(walk, place->tensor), 1, owi_byte_offset(place));
}

// The bytes that the place moves by, per unit of a variable.
static inline ptrdiff_t owi_byte_stride(const owi_place *place, int variable) {
  return (ptrdiff_t)((size_t)place->offset.slopes[variable] * owi_width(place->tensor->dtype));
}

// The place as an operand of the box, but for its lookups.
owi_operand owi_operand_at(const owi_walk *walk, const owi_place *place);

// Completes `move` with its extents and destination. False if the box is to move nothing.
bool owi_set_destination(owi_call *call, owi_move *move, const owi_place *place);

// Whether the strides of `move` prove that it writes no element twice.
bool owi_writes_once(const owi_move *move);

// Cuts the box, and `move` with it, until that is so. Steps pick their own order, so writes that
// collide must be in separate boxes.
void owi_cut_collisions(owi_walk *walk, owi_move *move);

#endif
