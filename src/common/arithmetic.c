#include "common/arithmetic.h"

#include "common/number.h"

// The bytes of an element.
typedef union element {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32;
  double f64;
} element;

static owi_number wrapped(ow_dtype dtype, uint64_t bits) {
  const uint64_t top = UINT64_C(1) << (8 * owi_width(dtype) - 1);
  const uint64_t sign = owi_dtype_in(dtype, OWI_SIGNED_DTYPES) ? top : 0;
  return (owi_number){.dtype = dtype, .integer = (int64_t)(((bits & (2 * top - 1)) ^ sign) - sign)};
}

static owi_number rounded(ow_dtype dtype, double value) {
  switch (dtype) {
  case OW_FLOAT16: value = owi_float16_to_float32(owi_float32_to_float16((float)value)); break;
  case OW_BFLOAT16: value = owi_bfloat16_to_float32(owi_float32_to_bfloat16((float)value)); break;
  case OW_FLOAT32: value = (float)value; break;
  default: break;
  }
  return (owi_number){.dtype = dtype, .real = value};
}

// An integer goes to float32 directly, as by way of a double it would be rounded twice.
static double real_of(owi_number x, ow_dtype dtype) {
  if (owi_is_float(x.dtype)) {
    return x.real;
  }
  if (x.dtype == OW_UINT64) {
    return dtype == OW_FLOAT64 ? (double)(uint64_t)x.integer : (float)(uint64_t)x.integer;
  }
  return dtype == OW_FLOAT64 ? (double)x.integer : (float)x.integer;
}

static uint64_t truncated(double value, ow_dtype dtype) {
  if (dtype == OW_UINT64) {
    return owi_float64_to_uint64(value);
  }
  const bool is_long = dtype == OW_INT64 || dtype == OW_UINT32;
  return (uint64_t)(is_long ? owi_float64_to_int64(value) : owi_float64_to_int32(value));
}

owi_number owi_cast_number(owi_number x, ow_dtype dtype) {
  if (x.dtype == dtype) {
    return x;
  }
  if (owi_is_float(dtype)) {
    return rounded(dtype, real_of(x, dtype));
  }
  if (dtype == OW_BOOL) {
    return owi_truth(owi_is_float(x.dtype) ? x.real != 0 : x.integer != 0);
  }
  return wrapped(dtype, owi_is_float(x.dtype) ? truncated(x.real, dtype) : (uint64_t)x.integer);
}

owi_number owi_number_of(ow_scalar scalar) {
  if (scalar.dtype == OW_BOOL) {
    return owi_truth(scalar.integer != 0);
  }
  return owi_is_float(scalar.dtype) ? owi_real(scalar.real)
                                    : wrapped(scalar.dtype, (uint64_t)scalar.integer);
}

static bool check_real(owi_call *call, ow_dtype dtype) {
  return owi_ok(call) && (owi_dtype_in(dtype, OWI_REAL_DTYPES) ||
                          owi_fail(call, OW_ERROR_DTYPE, "it cannot be computed in %t", dtype));
}

owi_number owi_number_at(owi_call *call, owi_cell cell) {
  if (!check_real(call, cell.dtype)) {
    return owi_truth(false);
  }
  element bytes = {.u64 = 0};
  memcpy(&bytes, cell.data, owi_width(cell.dtype));
  switch (cell.dtype) {
  case OW_BOOL: return owi_truth(bytes.u8 != 0);
  case OW_FLOAT16: return rounded(OW_FLOAT16, owi_float16_to_float32(bytes.u16));
  case OW_BFLOAT16: return rounded(OW_BFLOAT16, owi_bfloat16_to_float32(bytes.u16));
  case OW_FLOAT32: return rounded(OW_FLOAT32, bytes.f32);
  case OW_FLOAT64: return owi_real(bytes.f64);
  case OW_UINT8:
  case OW_INT8: return wrapped(cell.dtype, bytes.u8);
  case OW_UINT16:
  case OW_INT16: return wrapped(cell.dtype, bytes.u16);
  case OW_UINT32:
  case OW_INT32: return wrapped(cell.dtype, bytes.u32);
  default: return wrapped(cell.dtype, bytes.u64);
  }
}

void owi_store_number(owi_call *call, owi_cell to, owi_number x) {
  if (!check_real(call, to.dtype)) {
    return;
  }
  x = owi_cast_number(x, to.dtype);
  element bytes;
  switch (to.dtype) {
  case OW_FLOAT16: bytes.u16 = owi_float32_to_float16((float)x.real); break;
  case OW_BFLOAT16: bytes.u16 = owi_float32_to_bfloat16((float)x.real); break;
  case OW_FLOAT32: bytes.f32 = (float)x.real; break;
  case OW_FLOAT64: bytes.f64 = x.real; break;
  case OW_BOOL:
  case OW_UINT8:
  case OW_INT8: bytes.u8 = (uint8_t)x.integer; break;
  case OW_UINT16:
  case OW_INT16: bytes.u16 = (uint16_t)x.integer; break;
  case OW_UINT32:
  case OW_INT32: bytes.u32 = (uint32_t)x.integer; break;
  default: bytes.u64 = (uint64_t)x.integer; break;
  }
  owi_store_cell(call, OWI_ASSIGN, to, (owi_cell){(char *)&bytes, to.dtype});
}

int64_t owi_number_to_int(owi_call *call, owi_number x) {
  const bool is_large = x.dtype == OW_UINT64 && x.integer < 0;
  return owi_is_float(x.dtype) || is_large ? owi_truncate(call, real_of(x, OW_FLOAT64)) : x.integer;
}
