// Converts a fill value to an element. For integer and bool dtypes it reads a float by its bits,
// so that a build without floating dtypes needs no floating-point routines.
#include "common/built.h"
#include "common/element.h"
#include "common/number.h"

#include <float.h>

#define FLOAT64_SIGN ((uint64_t)1 << 63)
#define FLOAT64_INFINITY ((uint64_t)0x7FF << 52)
#define FLOAT64_UNIT ((uint64_t)1 << 52)

// Orders doubles as their absolute values do, with NaNs above infinity.
static uint64_t magnitude_of(double value) {
  return owi_float64_bits(value) & ~FLOAT64_SIGN;
}

static bool is_float(const ow_scalar *scalar) {
  return scalar->dtype == OW_FLOAT64 || scalar->dtype == OW_COMPLEX128;
}

static int64_t integer_of(const ow_scalar *scalar) {
  return scalar->dtype == OW_BOOL ? scalar->integer != 0 : scalar->integer;
}

// Truncates `value`, unless it is beyond the limits, which are rounded to doubles as in PyTorch.
static bool truncate_within(double value, uint64_t limit, unsigned limit_bits, uint64_t *whole) {
  const uint64_t magnitude = magnitude_of(value);
  const uint64_t mantissa = (magnitude & (FLOAT64_UNIT - 1)) | FLOAT64_UNIT;
  const int exponent = (int)(magnitude >> 52) - 1023;
  if (exponent < 0) {
    *whole = 0;
    return limit > 0 || magnitude == 0;
  }
  if (exponent <= 52) {
    *whole = mantissa >> (52 - exponent);
    const bool has_fraction = *whole << (52 - exponent) != mantissa;
    return *whole + has_fraction <= limit;
  }
  if (exponent >= (int)limit_bits) {
    *whole = limit + ((limit & 1) != 0);
    return exponent == (int)limit_bits && mantissa == FLOAT64_UNIT;
  }
  *whole = mantissa << (exponent - 52);
  return true;
}

static bool to_integer(const ow_scalar *scalar, ow_dtype dtype, owi_element *element) {
  const bool is_signed = owi_dtype_in(dtype, OWI_SIGNED_DTYPES);
  const unsigned value_bits = 8 * (unsigned)owi_width(dtype) - is_signed;
  const uint64_t highest = UINT64_MAX >> (64 - value_bits);
  bool negative;
  uint64_t whole;
  if (is_float(scalar)) {
    negative = (owi_float64_bits(scalar->real) & FLOAT64_SIGN) != 0;
    const bool fits = negative && !is_signed
                          ? truncate_within(scalar->real, 0, 0, &whole)
                          : truncate_within(scalar->real, highest + negative, value_bits, &whole);
    if (!fits) {
      return false;
    }
  } else {
    // An unsigned dtype takes a negative integer, and wraps it, if it could hold its opposite.
    whole = (uint64_t)integer_of(scalar);
    negative = scalar->dtype == OW_INT64 && scalar->integer < 0;
    whole = negative ? 0 - whole : whole;
    if (whole > highest + (negative && is_signed)) {
      return false;
    }
  }
  whole = negative ? 0 - whole : whole;
  const size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - owi_width(dtype) : 0;
  memcpy(element->bytes, (const char *)&whole + skipped, owi_width(dtype));
  return true;
}

static bool fits_float(double value, ow_dtype dtype) {
  double highest = DBL_MAX;
  switch (dtype) {
  case OW_FLOAT8_E4M3FN: highest = 448; break;
  case OW_FLOAT8_E5M2: highest = 57344; break;
  case OW_FLOAT16: highest = 65504; break;
  case OW_BFLOAT16: highest = 0x1.FEp127; break;
  case OW_FLOAT32: highest = (double)FLT_MAX; break;
  default: break;
  }
  const uint64_t magnitude = magnitude_of(value);
  if (magnitude == FLOAT64_INFINITY) {
    return dtype != OW_FLOAT8_E4M3FN;
  }
  return magnitude <= owi_float64_bits(highest) || magnitude > FLOAT64_INFINITY;
}

static uint8_t to_float8(float value, ow_dtype dtype) {
  const uint32_t sign = (owi_float32_bits(value) & OWI_FLOAT32_SIGN) >> 24;
  const uint32_t magnitude = owi_float32_bits(value) & ~OWI_FLOAT32_SIGN;
  if (magnitude >= OWI_FLOAT32_INFINITY) {
    return (uint8_t)(sign | (magnitude == OWI_FLOAT32_INFINITY ? 0x7C : 0x7F));
  }
  const bool precise = dtype == OW_FLOAT8_E4M3FN;
  return (uint8_t)(sign | owi_shrink_float32(magnitude, precise ? 3 : 2, precise ? 7 : 15));
}

// Writes a real number, given in both precisions so that neither is rounded twice.
static bool to_float(double wide, float single, ow_dtype dtype, unsigned char *bytes) {
  if (!fits_float(wide, dtype)) {
    return false;
  }
  if (OWI_BUILT_IN(dtype, OWI_FLOAT8_DTYPES)) {
    bytes[0] = to_float8(single, dtype);
  } else if (dtype == OW_FLOAT32) {
    memcpy(bytes, &single, sizeof single);
  } else if (dtype == OW_FLOAT64) {
    memcpy(bytes, &wide, sizeof wide);
  } else {
    const uint16_t half =
        dtype == OW_FLOAT16 ? owi_float32_to_float16(single) : owi_float32_to_bfloat16(single);
    memcpy(bytes, &half, sizeof half);
  }
  return true;
}

static bool real_part_to_float(const ow_scalar *scalar, ow_dtype dtype, unsigned char *bytes) {
  if (is_float(scalar)) {
    return to_float(scalar->real, (float)scalar->real, dtype, bytes);
  }
  const int64_t integer = integer_of(scalar);
  if (scalar->dtype == OW_UINT64) {
    return to_float((double)(uint64_t)integer, (float)(uint64_t)integer, dtype, bytes);
  }
  return to_float((double)integer, (float)integer, dtype, bytes);
}

static bool to_complex(const ow_scalar *scalar, ow_dtype dtype, owi_element *element) {
  const size_t part_width = owi_width(dtype) / 2;
  const ow_dtype part = part_width == 2 ? OW_FLOAT16 : part_width == 4 ? OW_FLOAT32 : OW_FLOAT64;
  const double imaginary = scalar->dtype == OW_COMPLEX128 ? scalar->imaginary : 0;
  return real_part_to_float(scalar, part, element->bytes) &&
         to_float(imaginary, (float)imaginary, part, element->bytes + part_width);
}

bool owi_scalar_to_element(const ow_scalar *scalar, ow_dtype dtype, owi_element *element) {
  const bool is_real = scalar->dtype != OW_COMPLEX128 || magnitude_of(scalar->imaginary) == 0;
  memset(element, 0, sizeof *element);
  if (dtype == OW_BOOL) {
    element->bytes[0] =
        is_float(scalar) ? !is_real || magnitude_of(scalar->real) != 0 : scalar->integer != 0;
    return true;
  }
  if (OWI_BUILT_IN(dtype, OWI_COMPLEX_DTYPES)) {
    return to_complex(scalar, dtype, element);
  }
  if (OWI_BUILT_IN(dtype, OWI_FLOATING_DTYPES)) {
    return is_real && real_part_to_float(scalar, dtype, element->bytes);
  }
  return is_real && OWI_BUILT_IN(dtype, OWI_SIGNED_DTYPES | OWI_UNSIGNED_DTYPES) &&
         to_integer(scalar, dtype, element);
}
