#include "common/element.h"

#include "common/dtype.h"
#include "common/number.h"

// One element, in whichever member its dtype calls for.
typedef union number {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32[2];
  double f64[2];
} number;

#define SINGLE_DTYPES                                                                \
  (OW_DTYPE_BIT(OW_FLOAT16) | OW_DTYPE_BIT(OW_BFLOAT16) | OW_DTYPE_BIT(OW_FLOAT32) | \
   OW_DTYPE_BIT(OW_COMPLEX64))
#define DOUBLE_DTYPES (OW_DTYPE_BIT(OW_FLOAT64) | OW_DTYPE_BIT(OW_COMPLEX128))

// The bytes beyond the element are zero, and so is the imaginary part of a real number.
static number load(const void *from, ow_dtype dtype) {
  number value = {.f64 = {0, 0}};
  memcpy(&value, from, owi_width(dtype));
  return value;
}

// The value of an integer or bool, modulo 2^64.
static uint64_t integer_of(const number *value, ow_dtype dtype) {
  switch (dtype) {
  case OW_BOOL: return value->u8 != 0;
  case OW_UINT8: return value->u8;
  case OW_INT8: return (uint64_t)(int8_t)value->u8;
  case OW_UINT16: return value->u16;
  case OW_INT16: return (uint64_t)(int16_t)value->u16;
  case OW_UINT32: return value->u32;
  case OW_INT32: return (uint64_t)(int32_t)value->u32;
  default: return value->u64;
  }
}

static void set_integer(number *value, ow_dtype dtype, uint64_t integer) {
  switch (owi_width(dtype)) {
  case 1: value->u8 = dtype == OW_BOOL ? integer != 0 : (uint8_t)integer; break;
  case 2: value->u16 = (uint16_t)integer; break;
  case 4: value->u32 = (uint32_t)integer; break;
  default: value->u64 = integer; break;
  }
}

// The real (0) or imaginary (1) part of any element, rounded once to float32.
static float single_of(const number *value, ow_dtype dtype, int part) {
  if (owi_dtype_in(dtype, DOUBLE_DTYPES)) {
    return (float)value->f64[part];
  }
  if (dtype == OW_FLOAT32 || dtype == OW_COMPLEX64) {
    return value->f32[part];
  }
  if (part == 1) {
    return 0;
  }
  if (dtype == OW_FLOAT16) {
    return owi_float16_to_float32(value->u16);
  }
  if (dtype == OW_BFLOAT16) {
    return owi_bfloat16_to_float32(value->u16);
  }
  const uint64_t integer = integer_of(value, dtype);
  return dtype == OW_UINT64 ? (float)integer : (float)(int64_t)integer;
}

static void set_single(number *value, ow_dtype dtype, float real, float imaginary) {
  if (dtype == OW_FLOAT16) {
    value->u16 = owi_float32_to_float16(real);
  } else if (dtype == OW_BFLOAT16) {
    value->u16 = owi_float32_to_bfloat16(real);
  } else {
    value->f32[0] = real;
    value->f32[1] = imaginary;
  }
}

// The same for float64, which holds every other float exactly.
static double double_of(const number *value, ow_dtype dtype, int part) {
  if (owi_dtype_in(dtype, SINGLE_DTYPES)) {
    return (double)single_of(value, dtype, part);
  }
  if (part == 1 || owi_dtype_in(dtype, DOUBLE_DTYPES)) {
    return value->f64[part];
  }
  const uint64_t integer = integer_of(value, dtype);
  return dtype == OW_UINT64 ? (double)integer : (double)(int64_t)integer;
}

// What a float or complex number gives an integer or bool, before that wraps it.
static uint64_t truncated(const number *value, ow_dtype dtype, ow_dtype to_dtype) {
  const double real = double_of(value, dtype, 0);
  if (to_dtype == OW_BOOL) {
    return real != 0 || double_of(value, dtype, 1) != 0;
  }
  if (to_dtype == OW_UINT64) {
    return owi_float64_to_uint64(real);
  }
  if (owi_dtype_in(to_dtype, OW_DTYPE_BIT(OW_INT64) | OW_DTYPE_BIT(OW_UINT32))) {
    return (uint64_t)owi_float64_to_int64(real);
  }
  return (uint64_t)owi_float64_to_int32(real);
}

void owi_cast_element(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype) {
  const number value = load(from, from_dtype);
  number result = value;
  if (to_dtype == from_dtype) {
    // Every bit is kept.
  } else if (owi_dtype_in(to_dtype, SINGLE_DTYPES)) {
    set_single(&result, to_dtype, single_of(&value, from_dtype, 0),
               single_of(&value, from_dtype, 1));
  } else if (owi_dtype_in(to_dtype, DOUBLE_DTYPES)) {
    result.f64[0] = double_of(&value, from_dtype, 0);
    result.f64[1] = double_of(&value, from_dtype, 1);
  } else {
    const bool is_float = owi_dtype_in(from_dtype, SINGLE_DTYPES | DOUBLE_DTYPES);
    set_integer(&result, to_dtype,
                is_float ? truncated(&value, from_dtype, to_dtype)
                         : integer_of(&value, from_dtype));
  }
  memcpy(to, &result, owi_width(to_dtype));
}

void owi_add_element(void *to, const void *from, ow_dtype dtype) {
  const number term = load(from, dtype);
  number sum = load(to, dtype);
  if (owi_dtype_in(dtype, SINGLE_DTYPES)) {
    set_single(&sum, dtype, single_of(&sum, dtype, 0) + single_of(&term, dtype, 0),
               sum.f32[1] + term.f32[1]);
  } else if (owi_dtype_in(dtype, DOUBLE_DTYPES)) {
    sum.f64[0] += term.f64[0];
    sum.f64[1] += term.f64[1];
  } else {
    set_integer(&sum, dtype, integer_of(&sum, dtype) + integer_of(&term, dtype));
  }
  memcpy(to, &sum, owi_width(dtype));
}
