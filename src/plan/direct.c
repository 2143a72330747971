// Shortcuts from coordinates straight to a move's strides, which keep small calls cheap.
#include "plan/place.h"

// Sets the source, if each coordinate follows at most one axis and is in range all along it.
static inline bool read_directly(owi_walk *walk, const ow_tensor *tensor, owi_forms coordinate) {
  if (walk->lookup_count != 0 || coordinate.count != (size_t)tensor->rank) {
    return false;
  }
  owi_move *move = walk->move;
  const size_t width = owi_width(tensor->dtype);
  size_t offset = 0;
  for (size_t d = coordinate.count; d-- > 0;) {
    const owi_form *form = &coordinate.at[d];
    const size_t stride = (size_t)tensor->strides[d] * width;
    if ((uint64_t)form->value >= (uint64_t)tensor->sizes[d]) {
      return false;
    }
    offset += (size_t)form->value * stride;
    if (form->count == 1 && owi_ends_below(walk, *form, tensor->sizes[d])) {
      ptrdiff_t *from = &move->axes[walk->variables[form->first]].from;
      *from = (ptrdiff_t)((size_t)*from + (size_t)walk->slopes[form->first] * stride);
    } else if (form->count != 0) {
      return false;
    }
  }
  move->from = (const char *)tensor->data + (ptrdiff_t)offset;
  move->from_dtype = tensor->dtype;
  return true;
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

static OWI_NOINLINE void write_in_general(owi_call *call, const char *name, const ow_tensor *out) {
  owi_write_to(call, owi_locate(call, name, out, owi_coordinate(call)));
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
    write_in_general(call, name, out);
  }
}
