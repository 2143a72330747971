// The rules for reading and writing elements, which reference loops and plans share.
#ifndef OPWEAVE_COMMON_ACCESS_H
#define OPWEAVE_COMMON_ACCESS_H

#include "common/dtype.h"
#include "common/element.h"
#include "common/list.h"

// These three fail the call and return false.
OWI_COLD bool owi_wrong_rank(owi_call *call, const char *name, ow_ints shape, size_t coordinates);
OWI_COLD bool owi_out_of_range(owi_call *call, const char *name, ow_ints shape, size_t dim,
                               int64_t index);
OWI_COLD bool owi_cannot_cast(owi_call *call, ow_dtype to, ow_dtype from);

static inline bool owi_check_cast(owi_call *call, ow_dtype to, ow_dtype from) {
  return to == from ||
         (owi_dtype_in(to, OWI_ARITHMETIC_DTYPES) && owi_dtype_in(from, OWI_ARITHMETIC_DTYPES)) ||
         owi_cannot_cast(call, to, from);
}

bool owi_check_addable(owi_call *call, ow_dtype dtype);

// Converts a number, or fails the call if it does not fit `dtype`.
bool owi_convert(owi_call *call, const char *name, const ow_scalar *value, ow_dtype dtype,
                 owi_element *element);

// Checks that a number would fit `dtype`.
bool owi_check_fits(owi_call *call, const char *name, const ow_scalar *value, ow_dtype dtype);

// The value of a bool or integer element.
int64_t owi_read_integer(owi_call *call, const char *name, const void *data, ow_dtype dtype);

#endif
