#include "element.h"

#include <math.h>
#include <string.h>

// A floating dtype, or each part of a complex one. All zero for the others.
typedef struct float_format {
  int exponent_bits;
  int fraction_bits;
  size_t parts;
  bool finite; // The highest exponent holds numbers, and one NaN in place of infinity.
} float_format;

static float_format format_of(ow_dtype dtype) {
  switch (dtype) {
  case OW_FLOAT8_E4M3FN: return (float_format){4, 3, 1, true};
  case OW_FLOAT8_E5M2: return (float_format){5, 2, 1, false};
  case OW_FLOAT16: return (float_format){5, 10, 1, false};
  case OW_BFLOAT16: return (float_format){8, 7, 1, false};
  case OW_FLOAT32: return (float_format){8, 23, 1, false};
  case OW_FLOAT64: return (float_format){11, 52, 1, false};
  case OW_COMPLEX32: return (float_format){5, 10, 2, false};
  case OW_COMPLEX64: return (float_format){8, 23, 2, false};
  case OW_COMPLEX128: return (float_format){11, 52, 2, false};
  default: return (float_format){0, 0, 0, false};
  }
}

bool owt_dtype_in(ow_dtype dtype, ow_dtype_set set) {
  return (unsigned)dtype < 64 && (set & OW_DTYPE_BIT(dtype)) != 0;
}

bool owt_is_integral(ow_dtype dtype) {
  return format_of(dtype).parts == 0;
}

static uint64_t low_bits(int count) {
  return ((uint64_t)1 << count) - 1;
}

static size_t part_width(float_format format) {
  return (size_t)(1 + format.exponent_bits + format.fraction_bits) / 8;
}

// The least magnitude that is not a finite number.
static uint64_t overflow_bits(float_format format) {
  return format.finite ? low_bits(format.exponent_bits + format.fraction_bits)
                       : low_bits(format.exponent_bits) << format.fraction_bits;
}

// Where the lowest `width` bytes of a uint64_t lie in it.
static size_t low_end(size_t width) {
  return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - width : 0;
}

static uint64_t read_bits(const void *element, size_t width) {
  uint64_t bits = 0;
  memcpy((char *)&bits + low_end(width), element, width);
  return bits;
}

static void write_bits(void *element, size_t width, uint64_t bits) {
  memcpy(element, (const char *)&bits + low_end(width), width);
}

// Narrow formats are reached by way of float32, as in PyTorch.
static uint64_t encode(double value, float_format format) {
  if (part_width(format) == sizeof value) {
    return read_bits(&value, sizeof value);
  }
  const float single = (float)value;
  const uint64_t bits = read_bits(&single, sizeof single);
  if (part_width(format) == sizeof single) {
    return bits;
  }
  const int magnitude_bits = format.exponent_bits + format.fraction_bits;
  if (isnan(single)) {
    return low_bits(magnitude_bits);
  }
  const int stored = (int)(bits >> 23 & 0xFF);
  const uint64_t significand = (bits & low_bits(23)) | (uint64_t)(stored > 0) << 23;
  const int exponent = (stored > 0 ? stored : 1) - 127 + (int)low_bits(format.exponent_bits - 1);
  const int shift = 23 - format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  uint64_t magnitude = exponent > 1 ? (uint64_t)(exponent - 1) << format.fraction_bits : 0;
  if (shift < 32) {
    magnitude += (significand + low_bits(shift - 1) + (significand >> shift & 1)) >> shift;
  }
  const uint64_t overflow = overflow_bits(format);
  return (bits >> 31) << magnitude_bits | (magnitude < overflow ? magnitude : overflow);
}

static double decode(uint64_t bits, float_format format) {
  const int magnitude_bits = format.exponent_bits + format.fraction_bits;
  const uint64_t magnitude = bits & low_bits(magnitude_bits);
  double value = 0;
  if (part_width(format) == sizeof value) {
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  if (magnitude >= overflow_bits(format)) {
    value = magnitude == overflow_bits(format) && !format.finite ? INFINITY : NAN;
  } else {
    const uint64_t stored = magnitude >> format.fraction_bits;
    const uint64_t fraction = magnitude & low_bits(format.fraction_bits);
    const uint64_t exponent = (stored > 0 ? stored : 1) - low_bits(format.exponent_bits - 1);
    const uint64_t unit = (1023 + exponent - (uint64_t)format.fraction_bits) << 52;
    memcpy(&value, &unit, sizeof value);
    value *= (double)(fraction | (uint64_t)(stored > 0) << format.fraction_bits);
  }
  return bits >> magnitude_bits ? -value : value;
}

static double real_part(ow_scalar value) {
  if (value.dtype == OW_UINT64) {
    return (double)(uint64_t)value.integer;
  }
  return owt_is_integral(value.dtype) ? (double)value.integer : value.real;
}

static int64_t integer_part(ow_scalar value) {
  if (owt_is_integral(value.dtype)) {
    return value.integer;
  }
  return value.real >= -0x1p63 && value.real < 0x1p63 ? (int64_t)value.real : 0;
}

void owt_store(void *element, ow_dtype dtype, ow_scalar value) {
  const float_format format = format_of(dtype);
  if (format.parts == 0) {
    const int64_t integer = dtype == OW_BOOL ? real_part(value) != 0 : integer_part(value);
    write_bits(element, ow_dtype_size(dtype), (uint64_t)integer);
  }
  for (size_t part = 0; part < format.parts; part++) {
    const uint64_t bits = encode(part == 0 ? real_part(value) : value.imaginary, format);
    write_bits((char *)element + part * part_width(format), part_width(format), bits);
  }
}

static double load_part(const void *element, size_t part, float_format format) {
  const size_t width = part_width(format);
  return decode(read_bits((const char *)element + part * width, width), format);
}

ow_scalar owt_load(const void *element, ow_dtype dtype) {
  const float_format format = format_of(dtype);
  if (format.parts > 0) {
    const double real = load_part(element, 0, format);
    return format.parts == 1 ? ow_float_scalar(real)
                             : ow_complex_scalar(real, load_part(element, 1, format));
  }
  const uint64_t bits = read_bits(element, ow_dtype_size(dtype));
  switch (dtype) {
  case OW_INT8: return ow_int_scalar((int8_t)bits);
  case OW_INT16: return ow_int_scalar((int16_t)bits);
  case OW_INT32: return ow_int_scalar((int32_t)bits);
  case OW_UINT64: return (ow_scalar){OW_UINT64, (int64_t)bits, 0, 0};
  default: return ow_int_scalar((int64_t)bits);
  }
}

bool owt_same_but_for_nans(const void *a, const void *b, ow_dtype dtype) {
  const float_format format = format_of(dtype);
  if (format.parts == 0) {
    return memcmp(a, b, ow_dtype_size(dtype)) == 0;
  }
  const size_t width = part_width(format);
  for (size_t part = 0; part < format.parts; part++) {
    if (memcmp((const char *)a + part * width, (const char *)b + part * width, width) != 0 &&
        !(isnan(load_part(a, part, format)) && isnan(load_part(b, part, format)))) {
      return false;
    }
  }
  return true;
}

bool owt_holds(const void *element, ow_dtype dtype, ow_scalar value) {
  if (format_of(dtype).parts < 2 && value.imaginary != 0) {
    return false;
  }
  if (owt_is_integral(dtype)) {
    const ow_scalar held = owt_load(element, dtype);
    return owt_is_integral(value.dtype) ? held.integer == value.integer
                                        : real_part(held) == value.real;
  }
  unsigned char wanted[16];
  owt_store(wanted, dtype, value);
  return owt_same_but_for_nans(element, wanted, dtype);
}

ow_scalar owt_literal_value(const owt_literal *literal, size_t k) {
  if (literal->integers.count > 0) {
    const int64_t integer = literal->integers.at[k % literal->integers.count];
    return (ow_scalar){literal->dtype == OW_UINT64 ? OW_UINT64 : OW_INT64, integer, 0, 0};
  }
  if (literal->reals.count > 0) {
    return ow_float_scalar(literal->reals.at[k % literal->reals.count]);
  }
  if (literal->complexes.count > 0) {
    const double *parts = literal->complexes.at + 2 * k % literal->complexes.count;
    return ow_complex_scalar(parts[0], parts[1]);
  }
  unsigned char counted[16];
  owt_store(counted, literal->dtype, ow_int_scalar((int64_t)k));
  return owt_load(counted, literal->dtype);
}
