// Shortcuts from coordinates straight to a move's strides, which keep small calls cheap.
#include "plan/place.h"

// Adds to one side's strides, and gives that side's first element, if each coordinate follows at
// most one axis and is in range all along it. Otherwise NULL.
OWI_INLINE char *locate_directly(owi_walk *walk, const ow_tensor *tensor, owi_forms coordinate,
                                 bool is_source) {
  if (walk->lookup_count != 0 || coordinate.count != (size_t)tensor->rank) {
    return NULL;
  }
  owi_axis *axes = walk->move->axes;
  const size_t width = owi_width(tensor->dtype);
  size_t offset = 0;
  for (size_t d = coordinate.count; d-- > 0;) {
    const owi_form *form = &coordinate.at[d];
    const size_t stride = (size_t)tensor->strides[d] * width;
    if ((uint64_t)form->value >= (uint64_t)tensor->sizes[d]) {
      return NULL;
    }
    offset += (size_t)form->value * stride;
    if (form->count == 1 && owi_ends_below(walk, *form, tensor->sizes[d])) {
      owi_axis *axis = &axes[walk->variables[form->first]];
      ptrdiff_t *sum = is_source ? &axis->from : &axis->to;
      *sum = (ptrdiff_t)((size_t)*sum + (size_t)walk->slopes[form->first] * stride);
    } else if (form->count != 0) {
      return NULL;
    }
  }
  return (char *)tensor->data + (ptrdiff_t)offset;
}

static inline bool is_uncut(const owi_walk *walk) {
  return walk->leading_rank == 0 && walk->cut_count == 0 && walk->lookup_count == 0;
}

// For the loop's own coordinate, in an uncut loop over the tensor's own shape.
static inline char *locate_whole(owi_walk *walk, const ow_tensor *tensor) {
  const ptrdiff_t width = (ptrdiff_t)owi_width(tensor->dtype);
  owi_axis *axis = walk->move->axes;
  for (int d = 0; d < tensor->rank; ++d) {
    if (tensor->sizes[d] > 1) {
      (axis++)->from = (ptrdiff_t)tensor->strides[d] * width;
    }
  }
  return tensor->data;
}

static inline bool read_directly(owi_walk *walk, const ow_tensor *tensor, owi_forms coordinate) {
  owi_move *move = walk->move;
  const bool is_whole = coordinate.at == walk->coordinate.at && walk->shape.at == tensor->sizes &&
                        walk->shape.count == (size_t)tensor->rank &&
                        coordinate.count == walk->shape.count && is_uncut(walk);
  move->from =
      is_whole ? locate_whole(walk, tensor) : locate_directly(walk, tensor, coordinate, true);
  move->from_dtype = tensor->dtype;
  return move->from != NULL;
}

static OWI_NOINLINE void read_in_general(owi_call *call, const char *name, const ow_tensor *tensor,
                                         owi_forms coordinate) {
  owi_read(call, owi_locate(call, name, tensor, coordinate));
}

void owi_read_at(owi_call *call, const char *name, const ow_tensor *tensor, owi_forms coordinate) {
  if (!OWI_SHORTCUT(read_directly(call->walk, tensor, coordinate))) {
    read_in_general(call, name, tensor, coordinate);
  }
}

// For the loop's own coordinate plus constants, in an uncut loop. No two points can then collide.
static inline bool write_shifted(owi_walk *walk, const ow_tensor *out, owi_forms coordinate) {
  owi_move *move = walk->move;
  if (!is_uncut(walk) || walk->again || move->from_dtype != out->dtype ||
      coordinate.count != (size_t)out->rank || coordinate.count != walk->shape.count) {
    return false;
  }
  const ptrdiff_t width = (ptrdiff_t)owi_width(out->dtype);
  const int64_t *const extents = walk->shape.at;
  owi_axis *axis = move->axes;
  char *to = out->data;
  unsigned term = 0;
  OWI_KEEP_LOOP for (size_t d = 0; d < coordinate.count; ++d) {
    const owi_form *form = &coordinate.at[d];
    const ptrdiff_t stride = (ptrdiff_t)out->strides[d] * width;
    if (OWI_UNLIKELY(form->value < 0 || form->value > out->sizes[d] - extents[d])) {
      return false;
    }
    to += (ptrdiff_t)form->value * stride;
    if (extents[d] > 1) {
      if (OWI_UNLIKELY(form->count != 1 || form->first != term++)) {
        return false;
      }
      axis->extent = (ptrdiff_t)extents[d];
      (axis++)->to = stride;
    } else if (OWI_UNLIKELY(form->count != 0)) {
      return false;
    }
  }
  move->to = to;
  move->to_dtype = out->dtype;
  move->rank = walk->rank;
  return move->to != move->from;
}

static inline bool write_directly(owi_walk *walk, const ow_tensor *out, owi_forms coordinate) {
  owi_move *move = walk->move;
  if (walk->again || move->from_dtype != out->dtype) {
    return false;
  }
  for (int axis = 0; axis < walk->rank; ++axis) {
    move->axes[axis].extent = walk->extents[axis];
    move->axes[axis].to = 0;
  }
  move->to = locate_directly(walk, out, coordinate, false);
  move->to_dtype = out->dtype;
  move->rank = walk->rank;
  for (int axis = 0; walk->cut_count != 0 && axis < walk->rank; ++axis) {
    owi_settle_unit_axis(&move->axes[axis]);
  }
  return move->to != NULL && move->to != move->from &&
         (walk->order == OWI_ANY_ORDER || owi_writes_once(move));
}

OWI_ASIDE void write_anywhere(owi_call *call, const char *name, const ow_tensor *out,
                              owi_forms coordinate) {
  if (OWI_SHORTCUT(owi_ok(call) && write_directly(call->walk, out, coordinate))) {
    ++call->walk->move;
  } else {
    owi_write_to(call, owi_locate(call, name, out, coordinate));
  }
}

void owi_write_at(owi_call *call, const char *name, const ow_tensor *out, owi_forms coordinate) {
  if (OWI_SHORTCUT(out == call->plain_output && owi_ok(call) &&
                   write_shifted(call->walk, out, coordinate))) {
    ++call->walk->move;
  } else {
    write_anywhere(call, name, out, coordinate);
  }
}

void owi_write_all(owi_call *call, const char *name, const ow_tensor *out) {
  owi_walk *walk = call->walk;
  owi_move *move = walk->move;
  if (OWI_SHORTCUT(walk->aimed && owi_ok(call) && move->from_dtype == out->dtype &&
                   move->from != out->data)) {
    move->to = out->data;
    move->to_dtype = out->dtype;
    move->rank = walk->rank;
    ++walk->move;
  } else {
    write_anywhere(call, name, out, owi_coordinate(call));
  }
}
