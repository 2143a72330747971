// The conversions between numbers that C lacks or leaves undefined, shared by the single-element
// functions and the cast kernels.
#ifndef OPWEAVE_COMMON_NUMBER_H
#define OPWEAVE_COMMON_NUMBER_H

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

// Drops the low `count` bits, rounding to nearest even.
static inline uint32_t owi_round_off(uint32_t bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

// Rounds the bits of a positive float32 to those of a smaller format, in which it must fit.
static inline uint32_t owi_shrink_float32(uint32_t bits, unsigned mantissa_bits, unsigned bias) {
  const uint32_t rebias = (127 - bias) << 23;
  const unsigned dropped = 23 - mantissa_bits;
  if (bits >= rebias + (1U << 23)) {
    return owi_round_off(bits - rebias, dropped);
  }
  // The last place of `anchor` is worth the least subnormal, so the addition does the rounding.
  const uint32_t anchor = rebias + ((dropped + 1) << 23);
  return owi_float32_bits(owi_float32_from_bits(bits) + owi_float32_from_bits(anchor)) - anchor;
}

// NaNs become quiet and keep the top of their payload, as they do in the vector instructions.
static inline uint16_t owi_float32_to_float16(float value) {
  const uint32_t sign = (owi_float32_bits(value) & OWI_FLOAT32_SIGN) >> 16;
  const uint32_t magnitude = owi_float32_bits(value) & ~OWI_FLOAT32_SIGN;
  if (magnitude < owi_float32_bits(0x1p16F)) {
    return (uint16_t)(sign | owi_shrink_float32(magnitude, 10, 15));
  }
  const uint32_t payload = 0x200 | ((magnitude >> 13) & 0x3FF);
  return (uint16_t)(sign | 0x7C00 | (magnitude > OWI_FLOAT32_INFINITY ? payload : 0));
}

static inline float owi_float16_to_float32(uint16_t half) {
  const uint32_t magnitude = half & 0x7FFFU;
  uint32_t bits = (magnitude << 13) + ((127 - 15) << 23);
  if (magnitude < 0x400) {
    bits = owi_float32_bits((float)magnitude * 0x1p-24F);
  } else if (magnitude >= 0x7C00) {
    bits |= OWI_FLOAT32_INFINITY | (magnitude > 0x7C00 ? 0x400000 : 0);
  }
  return owi_float32_from_bits((half & 0x8000U) << 16 | bits);
}

static inline uint16_t owi_float32_to_bfloat16(float value) {
  const uint32_t bits = owi_float32_bits(value);
  const int is_nan = (bits & ~OWI_FLOAT32_SIGN) > OWI_FLOAT32_INFINITY;
  return (uint16_t)(is_nan ? bits >> 16 | 0x40 : owi_round_off(bits, 16));
}

static inline float owi_bfloat16_to_float32(uint16_t half) {
  return owi_float32_from_bits((uint32_t)half << 16);
}

// Floats truncate. NaN and those out of range give what x86-64 gives, and so PyTorch there.

static inline int32_t owi_float32_to_int32(float value) {
  return value >= -0x1p31F && value < 0x1p31F ? (int32_t)value : INT32_MIN;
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
