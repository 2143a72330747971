#include "common/operands.h"

#include "common/arithmetic.h"
#include "common/element.h"
#include "common/layout.h"

#include <string.h>

owi_list owi_common_shape(owi_call *call, ow_tensors tensors) {
  OWI_EMPTY(owi_list, shape);
  for (size_t k = 0; k < tensors.count; ++k) {
    if (tensors.at[k] != NULL) {
      owi_broadcast_with(call, &shape, owi_shape(tensors.at[k]));
    }
  }
  return shape;
}

// The length of a step along the dimension that is `back` from the last; 0 if there are no steps.
static uint64_t step_of(const ow_tensor *tensor, int64_t back) {
  const int64_t d = tensor == NULL ? -1 : tensor->rank - 1 - back;
  return d >= 0 && tensor->sizes[d] != 1 ? owi_magnitude(tensor->strides[d]) : 0;
}

// Positive if `a` is to lie outside `b`, negative if inside, and 0 if no tensor has a say.
static int compare_dims(ow_tensors tensors, int64_t a, int64_t b) {
  for (size_t k = 0; k < tensors.count; ++k) {
    const uint64_t of_a = step_of(tensors.at[k], a);
    const uint64_t of_b = step_of(tensors.at[k], b);
    if (of_a == 0 || of_b == 0) {
      continue;
    }
    const int64_t *last = &tensors.at[k]->sizes[tensors.at[k]->rank - 1];
    if (of_a != of_b || last[-a] > last[-b]) {
      return of_a >= of_b ? 1 : -1;
    }
  }
  return 0;
}

owi_list owi_common_order(ow_tensors tensors) {
  int64_t rank = 0;
  for (size_t k = 0; k < tensors.count; ++k) {
    rank = owi_max(rank, tensors.at[k] == NULL ? 0 : tensors.at[k]->rank);
  }
  owi_list order;
  order.count = (size_t)rank;
  for (int64_t d = rank - 1; d >= 0; --d) {
    int64_t place = d;
    for (int64_t k = d + 1; k < rank; ++k) {
      const int side = compare_dims(tensors, rank - 1 - order.at[k], rank - 1 - d);
      if (side < 0) {
        break;
      }
      if (side > 0) {
        order.at[place] = order.at[k];
        place = k;
      }
    }
    order.at[place] = d;
  }
  return order;
}

static bool is_zero(owi_number x, ow_dtype dtype) {
  return owi_cast_number(owi_cast_number(x, dtype), OW_BOOL).integer == 0;
}

// For a constant width, this is a loop that the compiler vectorises.
OWI_INLINE bool has_zero_bytes(const char *at, int64_t count, size_t width) {
  unsigned found = 0;
  for (int64_t k = 0; k < count; ++k) {
    uint32_t halves[2] = {0, 0};
    memcpy(halves, at + (size_t)k * width, width);
    found |= (halves[0] | halves[1]) == 0;
  }
  return found != 0;
}

static bool row_has_zero(owi_call *call, owi_cell first, owi_stretch row, ow_dtype dtype) {
  const size_t width = owi_width(first.dtype);
  const bool stays_whole = !owi_is_float(first.dtype) && width <= owi_width(dtype);
  if (stays_whole && row.stride == 1) {
    switch (width) {
    case 1: return has_zero_bytes(first.data, row.size, 1);
    case 2: return has_zero_bytes(first.data, row.size, 2);
    case 4: return has_zero_bytes(first.data, row.size, 4);
    default: return has_zero_bytes(first.data, row.size, 8);
    }
  }
  for (int64_t k = 0; k < row.size; ++k) {
    const owi_cell cell = {first.data + k * row.stride * (int64_t)width, first.dtype};
    if (is_zero(owi_number_at(call, cell), dtype)) {
      return true;
    }
  }
  return false;
}

bool owi_any_zero(owi_call *call, const ow_tensor *tensor, ow_dtype dtype) {
  if (!owi_may_read(call) || ow_numel(tensor) == 0) {
    return false;
  }
  // The order makes no difference, and what is broadcast need be read only once.
  const owi_list order = owi_dim_order(tensor);
  ow_tensor rows = *tensor;
  for (int d = 0; d < tensor->rank; ++d) {
    rows.strides[d] = tensor->strides[order.at[d]];
    rows.sizes[d] = rows.strides[d] == 0 ? 1 : tensor->sizes[order.at[d]];
  }
  const owi_stretch row = owi_last_stretch(&rows, &rows.rank);
  const int64_t count = ow_numel(&rows);
  for (int64_t k = 0; k < count; ++k) {
    owi_list point;
    owi_unravel(k, owi_shape(&rows), &point);
    if (row_has_zero(call, owi_cell_at(call, "", &rows, owi_items(&point)), row, dtype)) {
      return true;
    }
  }
  return false;
}

bool owi_is_zero(ow_scalar scalar, ow_dtype dtype) {
  return is_zero(owi_number_of(scalar), dtype);
}

int64_t owi_scalar_to_int(owi_call *call, ow_scalar scalar) {
  owi_check_real_scalar(call, "a Scalar", scalar);
  return owi_number_to_int(call, owi_number_of(scalar));
}

double owi_scalar_to_float(owi_call *call, ow_scalar scalar) {
  owi_check_real_scalar(call, "a Scalar", scalar);
  return owi_as_real(OW_FLOAT64, owi_number_of(scalar));
}

bool owi_scalar_fits(ow_scalar scalar, ow_dtype dtype) {
  owi_element unused;
  return owi_scalar_to_element(&scalar, dtype, &unused);
}
