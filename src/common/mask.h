// The true elements of a mask: a tensor of bool, uint8 or int8.
#ifndef OPWEAVE_COMMON_MASK_H
#define OPWEAVE_COMMON_MASK_H

#include "common/call.h"

#define OWI_MASK_DTYPES (OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_UINT8) | OW_DTYPE_BIT(OW_INT8))

// How many of `count` bytes, `stride` apart, are not zero.
size_t owi_count_nonzero(const unsigned char *bytes, ptrdiff_t stride, size_t count);

int64_t owi_count_true(owi_call *call, const ow_tensor *mask);

// The row-major position of the `n`-th true element. There is nowhere to store positions, so the
// call keeps a cursor into `mask`, which makes going through them in order cheap.
int64_t owi_nth_true(owi_call *call, const ow_tensor *mask, int64_t n);

// Replaces each of `numbers` by its owi_nth_true, much faster where they count up by one.
void owi_nth_trues(owi_call *call, const ow_tensor *mask, int64_t *numbers, size_t count);

#endif
