// The dtypes that a formula computes in: int32, int64, float32 and float64.
#ifndef OPWEAVE_COMMON_WORKING_H
#define OPWEAVE_COMMON_WORKING_H

#include "common/dtype.h"
#include "common/list.h"

#define OWI_REAL_DTYPES (OWI_ARITHMETIC_DTYPES & ~OWI_COMPLEX_DTYPES)

// What an expression can be computed on.
typedef enum owi_domain {
  OWI_INTEGERS = 1,
  OWI_FLOATS = 2,
  OWI_NUMBERS = OWI_INTEGERS | OWI_FLOATS,
  OWI_MODULAR = 4 // It never asks for an integer's sign, so int64 serves for uint64.
} owi_domain;

// The first working dtype that is no lower than any of `dtypes`.
ow_dtype owi_widened(ow_dtype_set dtypes);

// The same within a domain. Fails the call if there is none.
ow_dtype owi_working_dtype(owi_call *call, unsigned domain, ow_dtype_set dtypes);

// What a number counts as: int32 if it fits that, and float32 if it is a float.
ow_dtype_set owi_counts_as(ow_scalar number);

// The checks of arguments, for an op that computes.
bool owi_check_real_scalar(owi_call *call, const char *name, ow_scalar scalar);
bool owi_check_real_dtype(owi_call *call, const char *name, ow_dtype dtype);

// Checks that `out` is of no lower a category (bool, integer, floating) than `result`.
bool owi_check_category(owi_call *call, const char *name, const ow_tensor *out, ow_dtype result);

// The dimensions that `over=` names: in range, and each once. Rank 0 takes 0 and -1, and has none.
owi_list owi_row_dims(owi_call *call, ow_ints dims, int64_t rank);

#endif
