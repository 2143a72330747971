#include "common/cell.h"

#include "common/access.h"
#include "common/views.h"
#include <opweave/index.h>

#include <string.h>

static bool is_inside(owi_call *call, const char *name, ow_ints shape, ow_ints coordinate) {
  if (coordinate.count != shape.count) {
    return owi_wrong_rank(call, name, shape, coordinate.count);
  }
  for (size_t d = 0; d < shape.count; ++d) {
    if (coordinate.at[d] < 0 || coordinate.at[d] >= shape.at[d]) {
      return owi_out_of_range(call, name, shape, d, coordinate.at[d]);
    }
  }
  return owi_may_read(call);
}

static char *address_of(const ow_tensor *tensor, const int64_t *coordinate) {
  const int64_t width = (int64_t)owi_width(tensor->dtype);
  return (char *)tensor->data + ow_coordinate_to_index(tensor, coordinate) * width;
}

owi_cell owi_cell_at(owi_call *call, const char *name, const ow_tensor *tensor,
                     ow_ints coordinate) {
  owi_cell cell = {NULL, tensor->dtype};
  if (is_inside(call, name, owi_shape(tensor), coordinate)) {
    cell.data = address_of(tensor, coordinate.at);
  }
  return cell;
}

owi_cell owi_reshaped_cell_at(owi_call *call, const char *name, const ow_tensor *tensor,
                              ow_ints shape, ow_ints coordinate) {
  owi_cell cell = {NULL, tensor->dtype};
  if (owi_check_reshape(call, name, tensor, shape) && is_inside(call, name, shape, coordinate)) {
    int64_t position = 0;
    for (size_t d = 0; d < shape.count; ++d) {
      position = position * shape.at[d] + coordinate.at[d];
    }
    int64_t own[OW_MAX_RANK];
    ow_index_to_coordinate(tensor, position, own);
    cell.data = address_of(tensor, own);
  }
  return cell;
}

int64_t owi_cell_value(owi_call *call, const char *name, owi_cell cell) {
  return owi_ok(call) ? owi_read_integer(call, name, cell.data, cell.dtype) : 0;
}

void owi_store_cell(owi_call *call, owi_store store, owi_cell to, owi_cell from) {
  if (!owi_ok(call) || !owi_check_cast(call, to.dtype, from.dtype) ||
      (store == OWI_ACCUMULATE && !owi_check_addable(call, to.dtype))) {
    return;
  }
  call->replay = true;
  if (!call->writing) {
    return;
  }
  if (store == OWI_ACCUMULATE) {
    owi_element value;
    owi_cast_element(&value, to.dtype, from.data, from.dtype);
    owi_add_element(to.data, &value, to.dtype);
  } else if (to.dtype == from.dtype) {
    memmove(to.data, from.data, owi_width(to.dtype));
  } else {
    owi_cast_element(to.data, to.dtype, from.data, from.dtype);
  }
}

void owi_store_scalar(owi_call *call, owi_store store, owi_cell to, ow_scalar value) {
  owi_element element;
  if (owi_convert(call, "the value", &value, to.dtype, &element)) {
    owi_store_cell(call, store, to, (owi_cell){(char *)element.bytes, to.dtype});
  }
}
