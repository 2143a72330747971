// The reductions of `compute`, one element at a time, for reference loops.
#ifndef OPWEAVE_COMMON_FOLD_H
#define OPWEAVE_COMMON_FOLD_H

#include "common/arithmetic.h"

typedef enum owi_fold_kind {
  OWI_FOLD_SUM,
  OWI_FOLD_MEAN,
  OWI_FOLD_PROD,
  OWI_FOLD_MAX,
  OWI_FOLD_MIN,
  OWI_FOLD_ANY,
  OWI_FOLD_ALL
} owi_fold_kind;

typedef struct owi_fold {
  owi_fold_kind kind;
  ow_dtype dtype; // Of the result.
  int64_t count;
  int64_t position; // Of the extreme.
  owi_number total; // A sum or a product of floats is kept in float64,
  double lost;      // and a sum beside what its rounding has lost.
  // No partial result, in any order, is further from zero than `largest`, or nearer than `least`.
  double largest;
  double least;
} owi_fold;

owi_fold owi_start_fold(owi_fold_kind kind);
void owi_fold_in(owi_call *call, owi_fold *fold, owi_number x, int64_t position);

// The result before it is rounded, and the magnitude that a kernel's rounding errors scale with:
// NaN if it may overflow or underflow on the way.
owi_number owi_fold_total(const owi_fold *fold);
double owi_fold_magnitude(const owi_fold *fold);

static inline owi_number owi_fold_result(const owi_fold *fold, ow_dtype dtype) {
  owi_number total = owi_fold_total(fold);
  if (owi_is_float(total.dtype)) {
    total.real = owt_blur(fold->dtype, total.real, owi_fold_magnitude(fold));
  }
  return owi_cast_number(total, dtype);
}

// A loop's coordinates as rows: those of one row differ only along some dimensions.
typedef struct owi_rows {
  owi_list across; // The loop's shape, with 1 for those dimensions,
  owi_list along;  // and with 1 for the others.
  int64_t count;
  int64_t length;
} owi_rows;

owi_rows owi_rows_of(owi_call *call, ow_ints shape, ow_ints dims);
owi_list owi_row_point(const owi_rows *rows, int64_t row, int64_t k);

#endif
