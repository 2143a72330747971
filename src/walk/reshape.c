// Subscripts of a reshaped tensor, whether or not strides can express the new shape.
#include "common/views.h"
#include "walk/lookup.h"
#include "walk/place.h"
#include <opweave/index.h>

// Row-major positions that were looked up follow no pattern: their offsets are listed one by one.
static owi_form list_offsets(owi_call *call, const ow_tensor *tensor, owi_form position) {
  const owi_table table = owi_tabulate(call, position);
  for (size_t k = 0; k < table.count; ++k) {
    int64_t coordinate[OW_MAX_RANK];
    ow_index_to_coordinate(tensor, table.at[k], coordinate);
    table.at[k] = ow_coordinate_to_index(tensor, coordinate);
  }
  return owi_look_up(call, table);
}

static void add_position(owi_call *call, const ow_tensor *tensor, owi_form position) {
  owi_walk *walk = owi_walk_of(call);
  if (owi_origin_of(walk, position) != NULL) {
    owi_add_form(walk, &walk->place.offset, list_offsets(call, tensor, position), 1);
    return;
  }
  for (int rank = tensor->rank; rank > 0;) {
    const owi_stretch inner = owi_last_stretch(tensor, &rank);
    owi_add_form(walk, &walk->place.offset, owi_form_mod(call, position, inner.size), inner.stride);
    position = owi_form_div(call, position, inner.size);
  }
}

const owi_place *owi_locate_reshaped(owi_call *call, const char *name, const ow_tensor *tensor,
                                     ow_ints shape, owi_forms coordinate) {
  if (owi_equal(shape, owi_shape(tensor))) {
    return owi_locate(call, name, tensor, coordinate);
  }
  const owi_place *place = owi_start_place(owi_walk_of(call), name, tensor, coordinate);
  if (!owi_check_reshape(call, name, tensor, shape)) {
    return place;
  }

  // A tensor that is one stretch takes any shape. Otherwise these strides only serve the range
  // check.
  int rank_left = tensor->rank;
  const owi_stretch whole = owi_last_stretch(tensor, &rank_left);
  int64_t strides[OW_MAX_RANK];
  uint64_t stride = rank_left == 0 ? (uint64_t)whole.stride : 0;
  for (size_t d = shape.count; d-- > 0; stride *= (uint64_t)shape.at[d]) {
    strides[d] = (int64_t)stride;
  }
  owi_add_coordinate(call, shape, strides, coordinate);

  if (rank_left > 0 && owi_ok(call)) {
    owi_form position = owi_const(0);
    for (size_t d = 0; d < shape.count; ++d) {
      position = owi_form_add(call, owi_form_mul(call, position, shape.at[d]), coordinate.at[d]);
    }
    add_position(call, tensor, position);
  }
  return place;
}
