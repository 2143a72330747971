#include "common/fold.h"

#include "common/layout.h"

#include <float.h>
#include <math.h>

owi_fold owi_start_fold(owi_fold_kind kind) {
  owi_fold fold = {.kind = kind, .largest = kind == OWI_FOLD_PROD, .least = 1};
  if (kind == OWI_FOLD_MAX || kind == OWI_FOLD_MIN) {
    fold.total = owi_real(kind == OWI_FOLD_MAX ? -INFINITY : INFINITY);
  } else {
    fold.total = owi_truth(kind == OWI_FOLD_PROD || kind == OWI_FOLD_ALL);
  }
  fold.dtype = kind >= OWI_FOLD_ANY                            ? OW_BOOL
               : kind == OWI_FOLD_SUM || kind == OWI_FOLD_PROD ? OW_INT64
                                                               : OW_FLOAT32;
  return fold;
}

static void add_real(owi_fold *fold, double x) {
  const double before = owi_as_real(OW_FLOAT64, fold->total);
  const double sum = before + x;
  if (isfinite(sum)) {
    fold->lost += fabs(before) >= fabs(x) ? before - sum + x : x - sum + before;
  }
  fold->total = owi_real(sum);
  fold->largest += isfinite(x) ? fabs(x) : 0;
}

static void multiply_real(owi_fold *fold, double x) {
  fold->total = owi_real(owi_as_real(OW_FLOAT64, fold->total) * x);
  fold->largest *= isfinite(x) && fabs(x) > 1 ? fabs(x) : 1;
  fold->least *= x != 0 && fabs(x) < 1 ? fabs(x) : 1;
}

// NaN is the most extreme, and of equals the one at the lowest position wins.
static bool wins(const owi_fold *fold, owi_number x, int64_t position) {
  const ow_dtype dtype = fold->dtype;
  const bool is_nan = owi_number_ne(dtype, x, x);
  if (is_nan != owi_number_ne(dtype, fold->total, fold->total)) {
    return is_nan;
  }
  if (is_nan || owi_number_eq(dtype, x, fold->total)) {
    return position < fold->position;
  }
  return owi_number_gt(dtype, x, fold->total) == (fold->kind == OWI_FOLD_MAX);
}

void owi_fold_in(owi_call *call, owi_fold *fold, owi_number x, int64_t position) {
  const ow_dtype_set dtypes = OW_DTYPE_BIT(x.dtype) | OW_DTYPE_BIT(fold->dtype);
  switch (fold->kind) {
  case OWI_FOLD_ANY: fold->total.integer |= owi_cast_number(x, OW_BOOL).integer; break;
  case OWI_FOLD_ALL: fold->total.integer &= owi_cast_number(x, OW_BOOL).integer; break;
  case OWI_FOLD_MAX:
  case OWI_FOLD_MIN:
    fold->dtype =
        owi_working_dtype(call, OWI_NUMBERS, fold->count > 0 ? dtypes : OW_DTYPE_BIT(x.dtype));
    if (fold->count == 0 || wins(fold, x, position)) {
      fold->total = x;
      fold->position = position;
    }
    break;
  default:
    fold->dtype = owi_widened(dtypes);
    if (owi_is_float(fold->dtype)) {
      (fold->kind == OWI_FOLD_PROD ? multiply_real : add_real)(fold, owi_as_real(fold->dtype, x));
    } else {
      fold->total =
          (fold->kind == OWI_FOLD_PROD ? owi_number_mul : owi_number_add)(OW_INT64, fold->total, x);
    }
  }
  ++fold->count;
}

owi_number owi_fold_total(const owi_fold *fold) {
  if (fold->kind > OWI_FOLD_MEAN || !owi_is_float(fold->dtype)) {
    return fold->total;
  }
  const double sum = owi_as_real(OW_FLOAT64, fold->total) + fold->lost;
  return owi_real(fold->kind == OWI_FOLD_MEAN ? sum / (double)fold->count : sum);
}

double owi_fold_magnitude(const owi_fold *fold) {
  const bool is_double = fold->dtype == OW_FLOAT64;
  if (fold->largest > (is_double ? DBL_MAX : FLT_MAX) ||
      fold->least < (is_double ? DBL_MIN : FLT_MIN)) {
    return NAN;
  }
  const double count = (double)owi_max(fold->count, 1);
  if (fold->kind == OWI_FOLD_PROD) {
    return isfinite(fold->total.real) ? fold->total.real * count : 0;
  }
  // Narrower floats add up in float64, where the errors of a long sum do not show.
  const double units = 1 + (is_double ? count / 8 : sqrt(count) / 4);
  const double growth = units / (fold->kind == OWI_FOLD_MEAN ? count : 1);
  return isinf(fold->largest * growth) ? DBL_MAX : fold->largest * growth;
}

owi_rows owi_rows_of(owi_call *call, ow_ints shape, ow_ints dims) {
  if (owi_count(call, shape) == 0) {
    return (owi_rows){.across = {.count = 1}};
  }
  owi_rows rows = {.count = 0};
  const owi_list row = owi_row_dims(call, dims, OWI_LEN(shape));
  for (size_t d = 0; d < shape.count; ++d) {
    const bool is_along = owi_contains(owi_items(&row), (int64_t)d);
    owi_push(call, &rows.across, is_along ? 1 : shape.at[d]);
    owi_push(call, &rows.along, is_along ? shape.at[d] : 1);
  }
  rows.count = owi_count(call, owi_items(&rows.across));
  rows.length = owi_count(call, owi_items(&rows.along));
  return rows;
}

owi_list owi_row_point(const owi_rows *rows, int64_t row, int64_t k) {
  owi_list point;
  owi_list step;
  owi_unravel(row, owi_items(&rows->across), &point);
  owi_unravel(k, owi_items(&rows->along), &step);
  for (size_t d = 0; d < point.count; ++d) {
    point.at[d] += step.at[d];
  }
  return point;
}
