#include "walk/formula.h"

#include "kernels/reduce/reducers.h"

// ---- Elements at the loop's coordinate

static const owi_place *locate_broadcast(owi_call *call, const char *name, const ow_tensor *tensor,
                                         owi_form_list *at) {
  const owi_forms i = owi_coordinate(call);
  const int added = (int)owi_max(OWI_LEN(i) - tensor->rank, 0);
  at->count = i.count - (size_t)added;
  for (int d = 0; d < (int)at->count; ++d) {
    at->at[d] = tensor->sizes[d] == 1 ? owi_const(0) : i.at[added + d];
  }
  return owi_locate(call, name, tensor, owi_form_items(at));
}

owi_value owi_input(owi_call *call, const char *name, const ow_tensor *tensor, ow_dtype dtype) {
  owi_form_list at;
  const owi_value value = owi_value_at(call, locate_broadcast(call, name, tensor, &at));
  return dtype == OWI_AS_COMPUTED ? value : owi_cast_value(call, value, dtype);
}

void owi_output(owi_call *call, const char *name, const ow_tensor *out, owi_value value) {
  owi_form_list at;
  owi_store_value(call, locate_broadcast(call, name, out, &at), value);
}

// ---- Maps

// Whether the variant for `narrow` takes the arguments and gives `dtype` with no more rounding than
// that for `working`, which needs casts around it.
static bool serves_directly(const owi_call *call, const owi_map *map, const owi_value *arguments,
                            ow_dtype narrow, ow_dtype working, ow_dtype dtype) {
  const owi_map_variant *variant = map->variants;
  while (variant < map->variants + map->variant_count && !owi_dtype_in(narrow, variant->computes)) {
    ++variant;
  }
  bool serves = variant < map->variants + map->variant_count &&
                owi_widened(OW_DTYPE_BIT(narrow)) == working && variant->dtypes[0] == dtype;
  for (int k = 0; serves && k < map->input_count; ++k) {
    serves = variant->dtypes[1 + k] == owi_dtype_of(call, arguments[k]);
  }
  return serves;
}

owi_value owi_compute_with(owi_call *call, const owi_map *map, unsigned domain, ow_dtype dtype,
                           const owi_value *values, const ow_scalar *scalars, size_t scalar_count) {
  const size_t value_count = map->input_count - scalar_count;
  owi_value arguments[OWI_MAX_ARGUMENTS] = {{0}};
  ow_dtype_set dtypes = (domain & OWI_STORED) != 0 ? OW_DTYPE_BIT(dtype) : 0;
  for (size_t k = 0; k < map->input_count; ++k) {
    dtypes |= k < value_count ? OW_DTYPE_BIT(owi_dtype_of(call, values[k]))
                              : owi_counts_as(scalars[k - value_count]);
  }
  const ow_dtype working = owi_working_dtype(call, domain, dtypes);
  for (size_t k = 0; k < map->input_count; ++k) {
    arguments[k] =
        k < value_count ? values[k] : owi_value_of(call, scalars[k - value_count], working);
  }
  const ow_dtype narrow = owi_dtype_of(call, arguments[0]);
  const bool is_direct = serves_directly(call, map, arguments, narrow, working, dtype);
  const owi_value result = owi_apply(call, map, is_direct ? narrow : working, arguments);
  return dtype == OWI_AS_COMPUTED ? result : owi_cast_value(call, result, dtype);
}

owi_value owi_compute(owi_call *call, const owi_map *map, unsigned domain, ow_dtype dtype,
                      const owi_value *values) {
  return owi_compute_with(call, map, domain, dtype, values, NULL, 0);
}

// ---- Windows

owi_window owi_row_window(owi_call *call, ow_ints shape, ow_ints dims) {
  const owi_list row = owi_row_dims(call, dims, OWI_LEN(shape));
  owi_window window = {owi_axes_of(call, owi_items(&row)), 1, owi_const(0)};
  for (size_t k = 0; k < row.count && owi_ok(call); ++k) {
    window.count *= shape.at[row.at[k]];
  }
  return window;
}

owi_window owi_open_window(owi_call *call, ow_ints shape, owi_form_list *coordinate) {
  owi_window window = {0, 1, owi_const(0)};
  window.axes = owi_open_axes(call, shape, coordinate);
  for (size_t d = 0; d < coordinate->count; ++d) {
    window = owi_join_windows(call, window, (owi_window){0, shape.at[d], coordinate->at[d]});
  }
  return window;
}

owi_window owi_join_windows(owi_call *call, owi_window outer, owi_window inner) {
  const owi_form start = owi_form_mul(call, outer.position, inner.count);
  return (owi_window){outer.axes | inner.axes, owi_mul(call, outer.count, inner.count),
                      owi_form_add(call, start, inner.position)};
}

int64_t owi_pin_form(owi_call *call, owi_form size) {
  owi_form_equal(call, size, owi_const(size.value));
  return size.value;
}

owi_list owi_pin_forms(owi_call *call, owi_forms shape) {
  OWI_EMPTY(owi_list, sizes);
  for (size_t d = 0; d < shape.count; ++d) {
    owi_push(call, &sizes, owi_pin_form(call, shape.at[d]));
  }
  return sizes;
}

// ---- Reductions

static ow_dtype at_least(const owi_call *call, owi_value value, ow_dtype least) {
  return owi_widened(OW_DTYPE_BIT(owi_dtype_of(call, value)) | OW_DTYPE_BIT(least));
}

owi_value owi_total(owi_call *call, const owi_reducer *reducer, owi_value value, owi_window window,
                    ow_dtype dtype) {
  const ow_dtype working = at_least(call, value, OW_INT64);
  const owi_value total = owi_reduce(call, reducer, working, value, window.axes);
  return owi_cast_value(call, total, dtype == OWI_AS_COMPUTED ? working : dtype);
}

owi_value owi_mean(owi_call *call, const owi_map *quotient, owi_value value, owi_window window,
                   ow_dtype dtype) {
  const ow_dtype working = at_least(call, value, OW_FLOAT32);
  const owi_value total = owi_reduce(call, &owi_reducer_sum, working, value, window.axes);
  return owi_compute_with(call, quotient, OWI_FLOATS, dtype == OWI_AS_COMPUTED ? working : dtype,
                          &total, OWI_SCALARS(ow_int_scalar(window.count)));
}

// An extreme is one of the elements, and so can stay in their dtype.
static ow_dtype ordered_dtype(owi_call *call, owi_value value) {
  const ow_dtype own = owi_dtype_of(call, value);
  owi_working_dtype(call, OWI_NUMBERS, OW_DTYPE_BIT(own));
  return own;
}

owi_value owi_extreme(owi_call *call, const owi_reducer *reducer, owi_value value,
                      owi_window window) {
  return owi_reduce(call, reducer, ordered_dtype(call, value), value, window.axes);
}

owi_value owi_extreme_at(owi_call *call, const owi_reducer *reducer, owi_value value,
                         owi_window window, owi_form position, owi_value *found) {
  return owi_locate_extreme(call, reducer, ordered_dtype(call, value), value, window.axes, position,
                            found);
}
