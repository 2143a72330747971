// The values of elements, worked out here so that examples do not lean on the library's casts.
#ifndef OPWEAVE_HARNESS_ELEMENT_H
#define OPWEAVE_HARNESS_ELEMENT_H

#include <opweave/testing.h>

#define OWT_MASK_DTYPES (OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_UINT8))
#define OWT_INDEX_DTYPES (OW_DTYPE_BIT(OW_INT32) | OW_DTYPE_BIT(OW_INT64))

// These two take any value of `dtype`.
bool owt_dtype_in(ow_dtype dtype, ow_dtype_set set);
bool owt_is_integral(ow_dtype dtype);

// Floats round to nearest even, and integers wrap.
void owt_store(void *element, ow_dtype dtype, ow_scalar value);

ow_scalar owt_load(const void *element, ow_dtype dtype);

// Whether two elements have the same bits, but for parts that are NaN in both.
bool owt_same_but_for_nans(const void *a, const void *b, ow_dtype dtype);

// Whether an element equals `value`, once a float has been rounded to `dtype`.
bool owt_holds(const void *element, ow_dtype dtype, ow_scalar value);

// The k-th value of a literal, which repeats for ever.
ow_scalar owt_literal_value(const owt_literal *literal, size_t k);

#endif
