#include "plan/place.h"

#include "plan/lookup.h"

owi_place *owi_start_place(owi_walk *walk, const char *name, const ow_tensor *tensor,
                           owi_forms coordinate) {
  owi_place *place = &walk->place;
  place->tensor = tensor;
  place->name = name;
  place->coordinate = coordinate;
  place->offset.value = 0;
  for (int axis = 0; axis < walk->rank; ++axis) {
    place->offset.slopes[axis] = 0;
  }
  for (int lookup = 0; lookup < OWI_MAX_LOOKUPS; ++lookup) {
    place->offset.slopes[OWI_MAX_AXES + lookup] = 0;
  }
  return place;
}

static OWI_COLD void out_of_range(owi_call *call, ow_ints shape, size_t dim, owi_form form) {
  if (owi_ok(call)) {
    owi_out_of_range(call, call->walk->place.name, shape, dim, form.value);
    const owi_origin *origin = owi_origin_of(call->walk, form);
    if (origin != NULL && origin->name != NULL) {
      owi_add_to_message(call, ", at %s%D", origin->name, owi_items(&origin->position));
    }
  }
}

void owi_add_coordinate(owi_call *call, ow_ints shape, const int64_t *strides,
                        owi_forms coordinate) {
  owi_walk *walk = call->walk;
  if (coordinate.count != shape.count) {
    owi_wrong_rank(call, walk->place.name, shape, coordinate.count);
    return;
  }
  for (size_t d = 0; d < shape.count; ++d) {
    const owi_form form = coordinate.at[d];
    if (form.value < 0 || form.value >= shape.at[d]) {
      out_of_range(call, shape, d, form);
      return;
    }
    if (!OWI_SHORTCUT(form.count == 0 ||
                      (form.count == 1 && walk->variables[form.first] < OWI_MAX_AXES &&
                       owi_ends_below(walk, form, shape.at[d])))) {
      owi_confine(call, form, owi_room(form.value, 0, shape.at[d] - 1));
    }
    owi_add_form(walk, &walk->place.offset, form, strides[d]);
  }
}

const owi_place *owi_locate(owi_call *call, const char *name, const ow_tensor *tensor,
                            owi_forms coordinate) {
  const owi_place *place = owi_start_place(call->walk, name, tensor, coordinate);
  owi_add_coordinate(call, owi_shape(tensor), tensor->strides, coordinate);
  return place;
}

void owi_read(owi_call *call, const owi_place *place) {
  owi_walk *walk = call->walk;
  if (!owi_ok(call)) {
    return;
  }
  owi_move *move = walk->move;
  move->from = owi_address(place);
  move->from_dtype = place->tensor->dtype;
  for (int axis = 0; axis < walk->rank; ++axis) {
    move->axes[axis].from = owi_byte_stride(place, axis);
  }
  for (int k = 0; k < walk->lookup_count; ++k) {
    walk->lookups->at[k].from = owi_byte_stride(place, OWI_MAX_AXES + k);
  }
}

void owi_read_scalar(owi_call *call, ow_scalar value, ow_dtype dtype) {
  owi_move *move = call->walk->move;
  owi_convert(call, "the value", &value, dtype, &move->value);
  move->from = NULL;
  move->from_dtype = dtype;
  for (int axis = 0; axis < call->walk->rank; ++axis) {
    move->axes[axis].from = 0;
  }
}

bool owi_aim(owi_call *call, owi_move *move, const owi_place *place) {
  const owi_walk *walk = call->walk;
  if (!owi_ok(call) || !owi_check_cast(call, place->tensor->dtype, move->from_dtype)) {
    return false;
  }
  move->to = owi_address(place);
  move->to_dtype = place->tensor->dtype;
  move->rank = walk->rank;
  for (int k = 0; k < walk->rank; ++k) {
    owi_axis *axis = &move->axes[k];
    axis->extent = walk->extents[k];
    axis->to = owi_byte_stride(place, k);
    owi_settle_unit_axis(axis);
  }
  return !walk->again;
}

// Whether each axis steps over all that the later ones cover.
static inline bool writes_forward(const owi_move *move) {
  ptrdiff_t covered = 0;
  for (int k = move->rank; k-- > 0;) {
    if (move->axes[k].to <= covered) {
      return false;
    }
    covered += move->axes[k].to * (move->axes[k].extent - 1);
  }
  return true;
}

bool owi_writes_once(const owi_move *move) {
  if (OWI_SHORTCUT(writes_forward(move))) {
    return true;
  }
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
  bool same = move->to == move->from;
  for (int axis = 0; same && axis < move->rank; ++axis) {
    same = move->axes[axis].to == move->axes[axis].from;
  }
  return same;
}

void owi_write_to(owi_call *call, const owi_place *place) {
  owi_walk *walk = call->walk;
  owi_move *move = walk->move;
  if (!owi_aim(call, move, place) || changes_nothing(move)) {
    return;
  }
  // The engine picks its own order, so writes that collide go into separate boxes.
  for (int axis = 0; walk->order == OWI_IN_ORDER && !owi_writes_once(move); ++axis) {
    owi_cut_axis(walk, axis, 1);
    move->axes[axis] = (owi_axis){1, 0, 0};
  }
  ++walk->move;
}
