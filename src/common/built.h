// Tests for the dtypes in this build. They are constant when none of a set is built, so that the
// compiler drops the code behind them.
#ifndef OPWEAVE_COMMON_BUILT_H
#define OPWEAVE_COMMON_BUILT_H

#include "common/dtype.h"

#define OWI_ANY_BUILT(set) (((ow_dtype_set)OW_BUILT_DTYPES & (set)) != 0)
#define OWI_BUILT(dtype) OWI_ANY_BUILT(OW_DTYPE_BIT(dtype))

#define OWI_ONLY_ONE_BUILT ((OW_BUILT_DTYPES & (OW_BUILT_DTYPES - 1)) == 0)

// Whether `dtype`, which is built, is one of `set`.
#define OWI_BUILT_IN(dtype, set) (OWI_ANY_BUILT(set) && owi_dtype_in(dtype, set))

#endif
