// Tests for the dtypes in this build. They are constant when none of a set is built, so that the
// compiler drops the code behind them.
#ifndef OPWEAVE_COMMON_BUILT_H
#define OPWEAVE_COMMON_BUILT_H

#include "common/dtype.h"

#define OWI_ANY_BUILT(set) (((ow_dtype_set)OW_BUILT_DTYPES & (set)) != 0)
#define OWI_BUILT(dtype) OWI_ANY_BUILT(OW_DTYPE_BIT(dtype))

// Whether `dtype`, which is built, is one of `set`.
#define OWI_BUILT_IN(dtype, set) (OWI_ANY_BUILT(set) && owi_dtype_in(dtype, set))

// Scalars, conditions and intermediate values have these dtypes in any build, so every build
// converts them.
#define OWI_WORKING_DTYPES                                                   \
  (OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_INT32) | OW_DTYPE_BIT(OW_INT64) | \
   OW_DTYPE_BIT(OW_UINT64) | OW_DTYPE_BIT(OW_FLOAT32) | OW_DTYPE_BIT(OW_FLOAT64))
#define OWI_ANY_CONVERTED(set) ((((ow_dtype_set)OW_BUILT_DTYPES | OWI_WORKING_DTYPES) & (set)) != 0)

#endif
