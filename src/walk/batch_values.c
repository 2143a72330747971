#include "walk/batch_values.h"

#include "walk/variants.h"

#include <string.h>

#define NOTHING ((owi_batch_value){.dtype = OW_BOOL})

owi_batch_value owi_keep_value(owi_call *call, owi_slots free, owi_batch_value kept) {
  if (!owi_ok(call)) {
    return NOTHING;
  }
  if (kept.at != NULL && owi_batch_of(call)->count == 1) {
    memcpy(&kept.only, kept.at, owi_width(kept.dtype));
    kept.at = NULL;
  }
  owi_keep_slots(call, free, owi_slot_at(call, kept.at));
  return kept;
}

static owi_batch_value keep_cells(owi_call *call, owi_slots free, owi_cells packed) {
  const char *at = owi_pointer((uintptr_t)packed.addresses.first);
  return owi_keep_value(call, free, (owi_batch_value){.at = at, .dtype = packed.dtype});
}

// ---- Sources

owi_batch_value owi_batch_value_at(owi_call *call, owi_cells cells) {
  const owi_slots free = owi_free_slots(call) | owi_slot_of(call, cells.addresses);
  owi_batch_value value = {.dtype = cells.dtype};
  owi_working_dtype(call, OWI_NUMBERS | OWI_MODULAR, OW_DTYPE_BIT(cells.dtype));
  if (owi_computes(call) && !owi_is_uniform(cells.addresses)) {
    return keep_cells(call, free, owi_packed_cells(call, cells.dtype, cells));
  }
  if (owi_computes(call)) {
    memcpy(&value.only, owi_pointer((uintptr_t)cells.addresses.first), owi_width(cells.dtype));
  }
  return owi_keep_value(call, free, value);
}

owi_batch_value owi_batch_value_of(owi_call *call, ow_scalar scalar, ow_dtype dtype) {
  owi_batch_value value = {.dtype = dtype};
  owi_working_dtype(call, OWI_NUMBERS | OWI_MODULAR, OW_DTYPE_BIT(dtype));
  return owi_ok(call) && owi_cast_scalar(call, &value.only, dtype, scalar) ? value : NOTHING;
}

owi_batch_value owi_value_of_column(owi_call *call, owi_column column, ow_dtype dtype) {
  if (!owi_computes(call) || owi_is_uniform(column)) {
    return (owi_batch_value){.only = owi_computes(call) ? column.first : 0, .dtype = dtype};
  }
  const owi_slots free = owi_free_slots(call);
  const char *at = (const char *)owi_stored(call, column).at;
  return owi_keep_value(call, free, (owi_batch_value){.at = at, .dtype = dtype});
}

// ---- Casts

owi_batch_value owi_batch_cast_value(owi_call *call, owi_batch_value value, ow_dtype dtype) {
  if (!owi_ok(call) || value.dtype == dtype) {
    return owi_ok(call) ? value : NOTHING;
  }
  owi_working_dtype(call, OWI_NUMBERS | OWI_MODULAR, OW_DTYPE_BIT(dtype));
  if (!owi_ok(call) || !owi_check_kernel_cast(call, dtype, value.dtype)) {
    return NOTHING;
  }
  if (value.at != NULL) {
    const owi_slots free = owi_free_slots(call);
    return keep_cells(call, free, owi_packed_cells(call, dtype, owi_cells_of(&value)));
  }
  owi_batch_value cast = {.dtype = dtype};
  if (owi_computes(call)) {
    owi_cast_element(&cast.only, dtype, &value.only, value.dtype);
  }
  return cast;
}

// Those of a tensor need not be aligned, and so are copied.
static owi_column entries_of(owi_call *call, owi_batch_value value) {
  if (value.at == NULL) {
    return owi_uniform(value.only);
  }
  if (owi_slot_at(call, value.at) != 0) {
    return (owi_column){.at = (int64_t *)owi_pointer((uintptr_t)value.at), .step = OWI_NO_STEP};
  }
  const owi_column entries = owi_new_column(call, sizeof(int64_t));
  if (owi_ok(call)) {
    memcpy(entries.at, value.at, (size_t)owi_batch_of(call)->count * sizeof(int64_t));
  }
  return entries;
}

owi_column owi_column_of_value(owi_call *call, owi_batch_value value) {
  owi_batch *batch = owi_batch_of(call);
  if (!owi_computes(call)) {
    batch->reads_values = true;
    owi_start_over(call);
    return owi_uniform(0);
  }
  const owi_slots free = batch->free;
  const bool is_float = owi_dtype_in(value.dtype, OWI_FLOATING_DTYPES);
  owi_column floats = owi_uniform(0);
  if (is_float || value.dtype == OW_UINT64) { // Truncating a large uint64 fails as it should.
    floats = entries_of(call, owi_batch_cast_value(call, value, OW_FLOAT64));
  }
  if (is_float) {
    return owi_keep_only(call, free, owi_on_column(call, OWI_FLOAT_TO_INT, floats));
  }
  const owi_column ints = entries_of(call, owi_batch_cast_value(call, value, OW_INT64));
  if (value.dtype == OW_UINT64) {
    OWI_BRANCH(call, large, OWI_WHERE, owi_on_columns(call, OWI_INT_LESS, ints, owi_uniform(0))) {
      owi_on_column(call, OWI_FLOAT_TO_INT, floats);
    }
  }
  return owi_keep_only(call, free, ints);
}

// ---- Maps

static owi_batch_value apply(owi_call *call, const owi_map *map, const owi_map_variant *variant,
                             owi_batch_value *inputs) {
  owi_batch_value result = {.dtype = (ow_dtype)variant->dtypes[0]};
  union {
    owi_matrix matrix;
    ptrdiff_t room[sizeof(owi_matrix) / sizeof(ptrdiff_t) + OWI_MAX_ARGUMENTS];
  } parameters;
  owi_matrix *matrix = &parameters.matrix;
  *matrix = (owi_matrix){.rows = 1, .columns = 1};
  matrix->row_strides[0] = 0;
  char *at[OWI_MAX_ARGUMENTS];
  at[0] = (char *)&result.only;
  for (int k = 0; k < map->input_count; ++k) {
    inputs[k] = owi_batch_cast_value(call, inputs[k], (ow_dtype)variant->dtypes[1 + k]);
    at[1 + k] = owi_pointer((uintptr_t)owi_cells_of(&inputs[k]).addresses.first);
    matrix->row_strides[1 + k] = 0;
    matrix->constant |= (uint32_t)(inputs[k].at == NULL) << k;
  }
  if (matrix->constant != (UINT32_C(1) << map->input_count) - 1) {
    matrix->columns = owi_batch_of(call)->count;
    result.at = at[0] = (char *)owi_new_column(call, owi_width(result.dtype)).at;
  }
  if (owi_computes(call)) {
    owi_kernel_for(variant->kernels, owi_walk_of(call)->builder->isa)(at, matrix);
  }
  return result;
}

owi_batch_value owi_batch_compute_with(owi_call *call, const owi_map *map, unsigned domain,
                                       ow_dtype dtype, const owi_batch_value *values,
                                       const ow_scalar *scalars, size_t scalar_count) {
  if (!owi_ok(call)) {
    return NOTHING;
  }
  const owi_slots free = owi_free_slots(call);
  const size_t value_count = map->input_count - scalar_count;
  ow_dtype_set dtypes = (domain & OWI_STORED) != 0 ? OW_DTYPE_BIT(dtype) : 0;
  for (size_t k = 0; k < map->input_count; ++k) {
    dtypes |=
        k < value_count ? OW_DTYPE_BIT(values[k].dtype) : owi_counts_as(scalars[k - value_count]);
  }
  const ow_dtype working = owi_working_dtype(call, domain, dtypes);
  const owi_map_variant *variant = owi_map_variant_for(call, map, working);
  if (variant == NULL) {
    return NOTHING;
  }
  owi_batch_value inputs[OWI_MAX_ARGUMENTS];
  for (size_t k = 0; k < map->input_count; ++k) {
    inputs[k] =
        k < value_count ? values[k] : owi_batch_value_of(call, scalars[k - value_count], working);
  }
  const owi_batch_value result = owi_keep_value(call, free, apply(call, map, variant, inputs));
  return dtype == OWI_AS_COMPUTED
             ? result
             : owi_keep_value(call, free, owi_batch_cast_value(call, result, dtype));
}

// ---- Choices and stores

owi_batch_value owi_blend_values(owi_call *call, owi_batch_value chosen, owi_batch_value other) {
  if (!owi_computes(call) || owi_is_uniform(owi_batch_of(call)->active)) {
    return chosen;
  }
  const owi_slots free = owi_free_slots(call);
  const owi_cells blended = owi_new_cells(call, chosen.dtype);
  owi_blend_cells(call, blended, owi_cells_of(&chosen).addresses, owi_cells_of(&other).addresses);
  return keep_cells(call, free, blended);
}

void owi_choose_value(owi_call *call, owi_batch_value *outcome, owi_batch_value value) {
  if (outcome->dtype == OWI_AS_COMPUTED) {
    *outcome = value;
  } else if (outcome->dtype == value.dtype) {
    *outcome = owi_blend_values(call, value, *outcome);
  } else {
    owi_put_off(call, owi_uniform(true));
  }
}

void owi_batch_store_value(owi_call *call, owi_cells to, owi_batch_value value) {
  owi_batch *batch = owi_batch_of(call);
  const owi_slots free = batch->free | owi_slot_of(call, to.addresses);
  value = owi_batch_cast_value(call, value, to.dtype);
  if (owi_ok(call)) {
    batch->source = owi_cells_of(&value).addresses;
    owi_scatter(call, OWI_ASSIGN, to);
    owi_keep_slots(call, free, 0);
  }
}
