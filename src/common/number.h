// The conversions between numbers that C lacks or leaves undefined, shared by the single-element
// functions and the cast kernels.
#ifndef OPWEAVE_COMMON_NUMBER_H
#define OPWEAVE_COMMON_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define OWI_FLOAT32_SIGN 0x80000000U
#define OWI_FLOAT32_INFINITY 0x7F800000U

static inline uint32_t owi_float32_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float owi_float32_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t owi_float64_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double owi_float64_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Drops the low `count` bits, rounding to nearest even.
static inline uint32_t owi_round_off(uint32_t bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

// A choice without a branch, which would keep the compiler from vectorising a loop.
static inline uint32_t owi_either(bool first, uint32_t a, uint32_t b) {
  return b ^ ((a ^ b) & (0U - first));
}

// Rounds the bits of a positive float32 to those of a smaller format, in which it must fit.
static inline uint32_t owi_shrink_float32(uint32_t bits, unsigned mantissa_bits, unsigned bias) {
  const uint32_t rebias = (127 - bias) << 23;
  const unsigned dropped = 23 - mantissa_bits;
  // The last place of `anchor` is worth the least subnormal, so the addition does the rounding.
  const uint32_t anchor = rebias + ((dropped + 1) << 23);
  const float sum = owi_float32_from_bits(bits) + owi_float32_from_bits(anchor);
  return owi_either(bits < rebias + (1U << 23), owi_float32_bits(sum) - anchor,
                    owi_round_off(bits - rebias, dropped));
}

// NaNs become quiet and keep the top of their payload, as they do in the vector instructions.
static inline uint16_t owi_float32_to_float16(float value) {
  const uint32_t sign = (owi_float32_bits(value) & OWI_FLOAT32_SIGN) >> 16;
  const uint32_t magnitude = owi_float32_bits(value) & ~OWI_FLOAT32_SIGN;
  const uint32_t nan = 0x7E00 | ((magnitude >> 13) & 0x3FF);
  const uint32_t beyond = owi_either(magnitude > OWI_FLOAT32_INFINITY, nan, 0x7C00);
  const bool is_finite = magnitude < owi_float32_bits(0x1p16F);
  return (uint16_t)(sign | owi_either(is_finite, owi_shrink_float32(magnitude, 10, 15), beyond));
}

static inline float owi_float16_to_float32(uint16_t half) {
  const int32_t magnitude = half & 0x7FFF;
  const uint32_t subnormal = owi_float32_bits((float)magnitude * 0x1p-24F);
  uint32_t bits = ((uint32_t)magnitude << 13) + ((127 - 15) << 23);
  bits |= owi_either(magnitude >= 0x7C00, OWI_FLOAT32_INFINITY, 0);
  bits |= owi_either(magnitude > 0x7C00, 0x400000, 0);
  bits = owi_either(magnitude < 0x400, subnormal, bits);
  return owi_float32_from_bits((half & 0x8000U) << 16 | bits);
}

static inline uint16_t owi_float32_to_bfloat16(float value) {
  const uint32_t bits = owi_float32_bits(value);
  const bool is_nan = (bits & ~OWI_FLOAT32_SIGN) > OWI_FLOAT32_INFINITY;
  return (uint16_t)(is_nan ? bits >> 16 | 0x40 : owi_round_off(bits, 16));
}

static inline float owi_bfloat16_to_float32(uint16_t half) {
  return owi_float32_from_bits((uint32_t)half << 16);
}

// Floats truncate. NaN and those out of range give what x86-64's instructions give.

static inline int32_t owi_float32_to_int32(float value) {
  const uint32_t bits = owi_float32_bits(value);
  const bool fits = (bits & ~OWI_FLOAT32_SIGN) < owi_float32_bits(0x1p31F);
  return (int32_t)owi_float32_from_bits(owi_either(fits, bits, owi_float32_bits(-0x1p31F)));
}

static inline int32_t owi_float64_to_int32(double value) {
  return value >= -0x1p31 && value < 0x1p31 ? (int32_t)value : INT32_MIN;
}

static inline int64_t owi_float32_to_int64(float value) {
  return value >= -0x1p63F && value < 0x1p63F ? (int64_t)value : INT64_MIN;
}

static inline int64_t owi_float64_to_int64(double value) {
  return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

static inline uint64_t owi_float64_to_uint64(double value) {
  if (value >= 0x1p63) {
    return value < 0x1p64 ? (uint64_t)value : 0;
  }
  return (uint64_t)owi_float64_to_int64(value);
}

static inline uint64_t owi_float32_to_uint64(float value) {
  return owi_float64_to_uint64((double)value);
}

#endif
