#include "common/access.h"

#include <string.h>

bool owi_wrong_rank(owi_call *call, const char *name, ow_ints shape, size_t coordinates) {
  return owi_fail(call, OW_ERROR_RANGE, "%s of shape %D is indexed with %d coordinates", name,
                  shape, (int64_t)coordinates);
}

bool owi_out_of_range(owi_call *call, const char *name, ow_ints shape, size_t dim, int64_t index) {
  return owi_fail(call, OW_ERROR_RANGE,
                  shape.at[dim] > 0
                      ? "index %d is out of range for dimension %d of %s (valid: 0 to %d)"
                      : "index %d is out of range for dimension %d of %s, which is empty",
                  index, (int64_t)dim, name, shape.at[dim] - 1);
}

bool owi_cannot_cast(owi_call *call, ow_dtype to, ow_dtype from) {
  return owi_fail(call, OW_ERROR_DTYPE, "%t cannot be cast to %t", from, to);
}

bool owi_check_addable(owi_call *call, ow_dtype dtype) {
  return owi_dtype_in(dtype, OWI_ARITHMETIC_DTYPES) ||
         owi_fail(call, OW_ERROR_DTYPE, "elements of %t cannot be added", dtype);
}

bool owi_convert(owi_call *call, const char *name, const ow_scalar *value, ow_dtype dtype,
                 owi_element *element) {
  return owi_scalar_to_element(value, dtype, element) ||
         OWI_REFUSE(call, "%s %?n does not fit %t", name, value, dtype);
}

bool owi_check_fits(owi_call *call, const char *name, const ow_scalar *value, ow_dtype dtype) {
  owi_element unused;
  return owi_convert(call, name, value, dtype, &unused);
}

int64_t owi_read_integer(owi_call *call, const char *name, const void *data, ow_dtype dtype) {
  union {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
  } value = {.i64 = 0};
  if (!owi_dtype_in(dtype, OWI_INTEGRAL_DTYPES)) {
    owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, but must hold integers", name, dtype);
    return 0;
  }
  if (!owi_may_read(call)) {
    return 0;
  }
  memcpy(&value, data, owi_width(dtype));
  switch (dtype) {
  case OW_BOOL: return value.u8 != 0;
  case OW_INT8: return value.i8;
  case OW_UINT8: return value.u8;
  case OW_INT16: return value.i16;
  case OW_UINT16: return value.u16;
  case OW_INT32: return value.i32;
  case OW_UINT32: return value.u32;
  default: break;
  }
  if (dtype == OW_UINT64 && value.i64 < 0) {
    owi_fail(call, OW_ERROR_OVERFLOW, "an element of %s does not fit int64", name);
  }
  return value.i64;
}
