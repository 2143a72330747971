#include "walk/place.h"

owi_place *owi_start_place(owi_walk *walk, const char *name, const ow_tensor *tensor,
                           owi_forms coordinate) {
  owi_place *place = &walk->place;
  place->tensor = tensor;
  place->name = name;
  place->coordinate = coordinate;
  place->offset.value = 0;
  OWI_UNROLL for (int variable = 0; variable < OWI_MAX_VARIABLES; ++variable) {
    place->offset.slopes[variable] = 0;
  }
  return place;
}

static OWI_COLD void out_of_range(owi_call *call, ow_ints shape, size_t dim, owi_form form) {
  if (owi_ok(call)) {
    owi_out_of_range(call, owi_walk_of(call)->place.name, shape, dim, form.value);
    const owi_origin *origin = owi_origin_of(owi_walk_of(call), form);
    if (origin != NULL && origin->name != NULL) {
      owi_add_to_message(call, ", at %s%D", origin->name, owi_items(&origin->position));
    }
  }
}

void owi_add_coordinate(owi_call *call, ow_ints shape, const int64_t *strides,
                        owi_forms coordinate) {
  owi_walk *walk = owi_walk_of(call);
  if (coordinate.count != shape.count) {
    owi_wrong_rank(call, walk->place.name, shape, coordinate.count);
    return;
  }
  for (size_t d = 0; d < shape.count; ++d) {
    const owi_form *form = &coordinate.at[d];
    if ((uint64_t)form->value >= (uint64_t)shape.at[d]) {
      out_of_range(call, shape, d, *form);
      return;
    }
    owi_shrink_to(call, form, owi_margins_of(form->value, 0, shape.at[d] - 1));
    owi_add_form(walk, &walk->place.offset, *form, strides[d]);
  }
}

const owi_place *owi_locate(owi_call *call, const char *name, const ow_tensor *tensor,
                            owi_forms coordinate) {
  const owi_place *place = owi_start_place(owi_walk_of(call), name, tensor, coordinate);
  owi_add_coordinate(call, owi_shape(tensor), tensor->strides, coordinate);
  return place;
}

owi_operand owi_operand_at(const owi_walk *walk, const owi_place *place) {
  owi_operand operand = {.at = owi_address_of(walk, place), .dtype = place->tensor->dtype};
  for (int axis = 0; axis < walk->rank; ++axis) {
    operand.strides[axis] = walk->extents[axis] > 1 ? owi_byte_stride(place, axis) : 0;
  }
  return operand;
}

void owi_read(owi_call *call, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call)) {
    return;
  }
  owi_move *move = walk->move;
  move->from = owi_address_of(walk, place);
  move->from_dtype = place->tensor->dtype;
  const size_t width = owi_width(move->from_dtype);
  const int rank = walk->rank;
  OWI_KEEP_LOOP for (int axis = 0; axis < rank; ++axis) {
    move->axes[axis].from = (ptrdiff_t)((size_t)place->offset.slopes[axis] * width);
  }
  for (int k = 0; k < walk->lookup_count; ++k) {
    walk->lookups->at[k].from = owi_byte_stride(place, OWI_MAX_AXES + k);
  }
}

void owi_read_scalar(owi_call *call, ow_scalar value, ow_dtype dtype) {
  owi_move *move = owi_walk_of(call)->move;
  owi_convert(call, "the value", &value, dtype, &move->value);
  move->from = OWI_FILL;
  move->from_dtype = dtype;
  for (int axis = 0; axis < owi_walk_of(call)->rank; ++axis) {
    move->axes[axis].from = 0;
  }
}

bool owi_set_destination(owi_call *call, owi_move *move, const owi_place *place) {
  const owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call) || !owi_check_cast(call, place->tensor->dtype, move->from_dtype)) {
    return false;
  }
  move->to = owi_address_of(walk, place);
  move->to_dtype = place->tensor->dtype;
  move->rank = walk->rank;
  for (int k = 0; k < walk->rank; ++k) {
    owi_axis *axis = &move->axes[k];
    axis->extent = walk->extents[k];
    axis->to = owi_byte_stride(place, k);
    if (axis->extent == 1) { // Its strides were never proven, and may be anything.
      axis->to = axis->from = 0;
    }
  }
  return !walk->again;
}

bool owi_writes_once(const owi_move *move) {
  for (int k = 0; k < move->rank; ++k) {
    const uint64_t stride = owi_magnitude(move->axes[k].to);
    uint64_t inner_span = 0;
    for (int other = 0; other < move->rank; ++other) {
      const uint64_t other_stride = owi_magnitude(move->axes[other].to);
      if (other != k && other_stride <= stride) {
        inner_span += other_stride * (uint64_t)(move->axes[other].extent - 1);
      }
    }
    if (move->axes[k].extent > 1 && stride <= inner_span) {
      return false;
    }
  }
  return true;
}

static bool changes_nothing(const owi_move *move) {
  bool same = owi_same_address(move->to, move->from);
  for (int axis = 0; same && axis < move->rank; ++axis) {
    same = move->axes[axis].extent == 1 || move->axes[axis].to == move->axes[axis].from;
  }
  return same;
}

void owi_cut_collisions(owi_walk *walk, owi_move *move) {
  for (int axis = 0; walk->order == OWI_IN_ORDER && !owi_writes_once(move); ++axis) {
    owi_cut_axis(walk, axis, 1);
    move->axes[axis] = (owi_axis){1, 0, 0};
  }
}

void owi_write_to(owi_call *call, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  if (owi_set_destination(call, walk->move, place) && !changes_nothing(walk->move)) {
    owi_cut_collisions(walk, walk->move);
    ++walk->move;
  }
}

void owi_write_all(owi_call *call, const ow_tensor *out) {
  owi_walk *walk = owi_walk_of(call);
  owi_move *move = walk->move;
  if (!owi_ok(call) || !owi_check_cast(call, out->dtype, move->from_dtype) || walk->again) {
    return;
  }
  const ptrdiff_t width = owi_bytes_of(out->dtype);
  ptrdiff_t offset = 0;
  ptrdiff_t axis = 0;
  const size_t dims = walk->coordinate.count;
  for (size_t d = 0; d < dims; ++d) {
    const owi_form *form = &walk->coordinate.at[d];
    const size_t stride = (size_t)out->strides[d] * (size_t)width;
    offset += (ptrdiff_t)((size_t)form->value * stride);
    const ptrdiff_t end = axis + form->count;
    OWI_KEEP_LOOP for (; axis < end; ++axis) {
      move->axes[axis].extent = walk->extents[axis];
      move->axes[axis].to = (ptrdiff_t)((size_t)walk->slopes[axis] * stride);
    }
  }
  move->to = owi_displaced(owi_start_of(walk, out), 1, offset);
  move->to_dtype = out->dtype;
  move->rank = walk->rank;
  walk->move += !changes_nothing(move);
}
