#include "common/working.h"

#define LONG_DTYPES (OW_DTYPE_BIT(OW_UINT32) | OW_DTYPE_BIT(OW_INT64) | OW_DTYPE_BIT(OW_UINT64))

ow_dtype owi_widened(ow_dtype_set dtypes) {
  if ((dtypes & OWI_FLOATING_DTYPES) != 0) {
    return owi_dtype_in(OW_FLOAT64, dtypes) ? OW_FLOAT64 : OW_FLOAT32;
  }
  return (dtypes & LONG_DTYPES) != 0 ? OW_INT64 : OW_INT32;
}

ow_dtype owi_working_dtype(owi_call *call, unsigned domain, ow_dtype_set dtypes) {
  const bool floats = (dtypes & OWI_FLOATING_DTYPES) != 0 || (domain & OWI_INTEGERS) == 0;
  ow_dtype_set unfit = dtypes & ~OWI_REAL_DTYPES;
  if ((domain & OWI_FLOATS) == 0) {
    unfit |= dtypes & OWI_FLOATING_DTYPES;
  }
  if (!floats && (domain & OWI_MODULAR) == 0) {
    unfit |= dtypes & OW_DTYPE_BIT(OW_UINT64);
  }
  if (unfit != 0) {
    owi_fail(call, OW_ERROR_DTYPE, "it cannot be computed in %T", unfit);
  }
  return owi_widened(floats ? dtypes | OW_DTYPE_BIT(OW_FLOAT32) : dtypes);
}

ow_dtype_set owi_counts_as(ow_scalar number) {
  if (number.dtype == OW_FLOAT64) {
    return OW_DTYPE_BIT(OW_FLOAT32);
  }
  const bool is_large = number.dtype == OW_UINT64 && number.integer < 0;
  const bool is_small = number.integer == (int32_t)number.integer;
  return OW_DTYPE_BIT(is_large ? OW_UINT64 : is_small ? OW_INT32 : OW_INT64);
}

bool owi_check_real_scalar(owi_call *call, const char *name, ow_scalar scalar) {
  const ow_dtype_set kinds = OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_INT64) |
                             OW_DTYPE_BIT(OW_UINT64) | OW_DTYPE_BIT(OW_FLOAT64);
  return owi_dtype_in(scalar.dtype, kinds) ||
         owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, but must be %T", name, scalar.dtype,
                  kinds);
}

bool owi_check_real_dtype(owi_call *call, const char *name, ow_dtype dtype) {
  const ow_dtype_set allowed = OWI_REAL_DTYPES & OW_BUILT_DTYPES;
  return owi_dtype_in(dtype, allowed) ||
         owi_fail(call, OW_ERROR_DTYPE, "%s is %t, but must be %T", name, dtype, allowed);
}

static int category_of(ow_dtype dtype) {
  return (dtype != OW_BOOL) + !owi_dtype_in(dtype, OWI_INTEGRAL_DTYPES);
}

bool owi_check_category(owi_call *call, const char *name, const ow_tensor *out, ow_dtype result) {
  return category_of(out->dtype) >= category_of(result) ||
         owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, which cannot take a result of %t", name,
                  out->dtype, result);
}

owi_list owi_row_dims(owi_call *call, ow_ints dims, int64_t rank) {
  OWI_EMPTY(owi_list, row);
  for (size_t k = 0; k < dims.count; ++k) {
    const int64_t dim = owi_wrap_dim(call, dims.at[k], rank);
    if (rank > 0 && !owi_contains(owi_items(&row), dim)) {
      owi_push(call, &row, dim);
    }
  }
  return row;
}
