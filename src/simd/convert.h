// Numbers in their dtype's home, as many as a register has 32-bit elements: loads, conversions
// between homes, and stores, which take two sets so that they can pack them. They match
// common/number.h.
#ifndef OPWEAVE_SIMD_CONVERT_H
#define OPWEAVE_SIMD_CONVERT_H

#include "common/number.h"
#include "simd/simd.h"

#define NUMBERS ((size_t)REGISTER / 4)

typedef struct int64s {
  vi64 low, high;
} int64s;

typedef struct float64s {
  vf64 low, high;
} float64s;

#define DEFINE_LOAD(dtype, width, is_signed)                                      \
  INLINE vi32 load_##dtype(const char *from) {                                    \
    return (vi32)widen(read_first(from, NUMBERS * (width)), width, 4, is_signed); \
  }
DEFINE_LOAD(uint8, 1, false)
DEFINE_LOAD(int8, 1, true)
DEFINE_LOAD(uint16, 2, false)
DEFINE_LOAD(int16, 2, true)
DEFINE_LOAD(int32, 4, true)

INLINE vi32 load_bool(const char *from) {
  return (vi32)lesser_u32((vu32)load_uint8(from), (vu32)all_i32(1));
}

INLINE int64s load_int64(const char *from) {
  return (int64s){(vi64)load_int32(from), (vi64)load_int32(from + REGISTER)};
}

INLINE vf32 load_float16(const char *from) {
  return f16_to_f32(read_first(from, REGISTER / 2));
}

INLINE vf32 load_bfloat16(const char *from) {
  return (vf32)((vu32)load_uint16(from) << 16);
}

INLINE vf32 load_float32(const char *from) {
  return (vf32)load_int32(from);
}

INLINE float64s load_float64(const char *from) {
  return (float64s){(vf64)load_int32(from), (vf64)load_int32(from + REGISTER)};
}

INLINE void store_int8(char *to, vi32 first, vi32 second) {
  write_first(to, pack((vbits)first, (vbits)second, 4, 1), REGISTER / 2);
}

INLINE void store_int16(char *to, vi32 first, vi32 second) {
  write_first(to, pack((vbits)first, (vbits)second, 4, 2), REGISTER);
}

INLINE void store_int32(char *to, vi32 first, vi32 second) {
  write_first(to, (vbits)first, REGISTER);
  write_first(to + REGISTER, (vbits)second, REGISTER);
}

INLINE void store_int64(char *to, int64s first, int64s second) {
  store_int32(to, (vi32)first.low, (vi32)first.high);
  store_int32(to + 2 * REGISTER, (vi32)second.low, (vi32)second.high);
}

INLINE void store_float16(char *to, vf32 first, vf32 second) {
  write_first(to, f32_to_f16(first), REGISTER / 2);
  write_first(to + REGISTER / 2, f32_to_f16(second), REGISTER / 2);
}

INLINE void store_bfloat16(char *to, vf32 first, vf32 second) {
  const bool has_nans = OWI_UNLIKELY(any(is_nan_f32(first) | is_nan_f32(second)));
  store_int16(to, round_to_bfloat16(first, has_nans), round_to_bfloat16(second, has_nans));
}

INLINE void store_float32(char *to, vf32 first, vf32 second) {
  store_int32(to, (vi32)first, (vi32)second);
}

INLINE void store_float64(char *to, float64s first, float64s second) {
  store_int32(to, (vi32)first.low, (vi32)first.high);
  store_int32(to + 2 * REGISTER, (vi32)second.low, (vi32)second.high);
}

INLINE vf32 int32_to_float32(vi32 x) {
  return __builtin_convertvector(x, vf32);
}

INLINE float64s int32_to_float64(vi32 x) {
  return (float64s){i32_to_f64((vbits)x), i32_to_f64(second_half((vbits)x))};
}

INLINE vi32 float32_to_int32(vf32 x) {
  return f32_to_i32(x);
}

INLINE float64s float32_to_float64(vf32 x) {
  return (float64s){f32_to_f64((vbits)x), f32_to_f64(second_half((vbits)x))};
}

INLINE vi32 float64_to_int32(float64s x) {
  return f64_to_i32(x.low, x.high);
}

INLINE vf32 float64_to_float32(float64s x) {
  return f64_to_f32(x.low, x.high);
}

INLINE vi32 low_words(vi64 low, vi64 high) {
  return (vi32)pack((vbits)low, (vbits)high, 8, 4);
}

INLINE vi32 float32_to_truth(vf32 x) {
  return (x != 0) & 1;
}

INLINE vi32 float64_to_truth(float64s x) {
  return low_words(x.low != 0, x.high != 0) & 1;
}

// AVX2 cannot convert between floats and int64. Numbers that fit go by way of int32.
#define DEFINE_INT64_CASTS(dtype, home, element)                                    \
  INLINE home int64_to_##dtype(int64s x) {                                          \
    const vu64 biased = ((vu64)x.low + 0x80000000U) | ((vu64)x.high + 0x80000000U); \
    if (OWI_UNLIKELY(any((vi32)(biased >> 32 != 0)))) {                             \
      int64_t in[NUMBERS];                                                          \
      element out[NUMBERS];                                                         \
      store_int32((char *)in, (vi32)x.low, (vi32)x.high);                           \
      for (size_t i = 0; i < NUMBERS; i++) {                                        \
        out[i] = (element)in[i];                                                    \
      }                                                                             \
      return load_##dtype((const char *)out);                                       \
    }                                                                               \
    return int32_to_##dtype(low_words(x.low, x.high));                              \
  }                                                                                 \
  INLINE int64s dtype##_to_int64(home x) {                                          \
    const vi32 narrow = dtype##_to_int32(x);                                        \
    if (OWI_UNLIKELY(any(narrow == INT32_MIN))) {                                   \
      element in[2 * NUMBERS];                                                      \
      int64_t out[NUMBERS];                                                         \
      store_##dtype((char *)in, x, x);                                              \
      for (size_t i = 0; i < NUMBERS; i++) {                                        \
        out[i] = owi_##dtype##_to_int64(in[i]);                                     \
      }                                                                             \
      return load_int64((const char *)out);                                         \
    }                                                                               \
    return (int64s){(vi64)widen((vbits)narrow, 4, 8, true),                         \
                    (vi64)widen(second_half((vbits)narrow), 4, 8, true)};           \
  }
DEFINE_INT64_CASTS(float32, vf32, float)
DEFINE_INT64_CASTS(float64, float64s, double)

#endif
