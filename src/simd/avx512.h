// AVX-512 F, BW, DQ and VL, behind simd.h.
#ifndef OPWEAVE_SIMD_AVX512_H
#define OPWEAVE_SIMD_AVX512_H

#include "simd/intrinsics.h"

#define DEFINE_FLOATS(name, suffix)                                      \
  INLINE v##name fma_##name(v##name a, v##name b, v##name c) {           \
    return _mm512_fmadd_##suffix(a, b, c);                               \
  }                                                                      \
  INLINE v##name sqrt_##name(v##name x) {                                \
    return _mm512_sqrt_##suffix(x);                                      \
  }                                                                      \
  INLINE v##name rounded_##name(v##name x, rounding how) {               \
    switch (how) {                                                       \
    case TO_EVEN: return _mm512_roundscale_##suffix(x, _MM_FROUND_NINT); \
    case DOWN: return _mm512_roundscale_##suffix(x, _MM_FROUND_FLOOR);   \
    case UP: return _mm512_roundscale_##suffix(x, _MM_FROUND_CEIL);      \
    default: return _mm512_roundscale_##suffix(x, _MM_FROUND_TRUNC);     \
    }                                                                    \
  }                                                                      \
  INLINE v##name lesser_##name(v##name a, v##name b) {                   \
    return _mm512_min_##suffix(a, b);                                    \
  }                                                                      \
  INLINE v##name greater_##name(v##name a, v##name b) {                  \
    return _mm512_max_##suffix(a, b);                                    \
  }
DEFINE_FLOATS(f32, ps)
DEFINE_FLOATS(f64, pd)

#define DEFINE_ORDER(name)                                   \
  INLINE v##name lesser_##name(v##name a, v##name b) {       \
    return (v##name)_mm512_min_ep##name((vbits)a, (vbits)b); \
  }                                                          \
  INLINE v##name greater_##name(v##name a, v##name b) {      \
    return (v##name)_mm512_max_ep##name((vbits)a, (vbits)b); \
  }
DEFINE_ORDER(u8)
DEFINE_ORDER(i8)
DEFINE_ORDER(i16)
DEFINE_ORDER(u32)
DEFINE_ORDER(i32)
DEFINE_ORDER(u64)
DEFINE_ORDER(i64)

#define HAS_SCALE 1
INLINE vf32 scale_f32(vf32 x, vf32 power) {
  return _mm512_scalef_ps(x, power);
}

INLINE vf32 table_entry(const float table[8], vi32 index) {
  return _mm512_permutexvar_ps((vbits)index, _mm512_castps256_ps512(_mm256_loadu_ps(table)));
}

INLINE bool any(vi32 mask) {
  return _mm512_movepi32_mask((vbits)mask) != 0;
}

INLINE __m256i low_half(vbits v) {
  return _mm512_castsi512_si256(v);
}

INLINE __m128i low_quarter(vbits v) {
  return _mm512_castsi512_si128(v);
}

INLINE vbits second_half(vbits v) {
  return _mm512_castsi256_si512(_mm512_extracti64x4_epi64(v, 1));
}

INLINE vbits second_part(vbits v, size_t bytes) {
  switch (bytes) {
  case 32: return second_half(v);
  case 16: return _mm512_castsi128_si512(_mm512_extracti32x4_epi32(v, 1));
  case 8: return _mm512_unpackhi_epi64(v, v);
  default: return (vbits)((vu64)v >> (8 * bytes));
  }
}

INLINE vbits read_first(const char *from, size_t bytes) {
  switch (bytes) {
  case 64: return _mm512_loadu_si512(from);
  case 32: return _mm512_castsi256_si512(_mm256_loadu_si256((const void *)from));
  case 16: return _mm512_castsi128_si512(_mm_loadu_si128((const void *)from));
  default: return _mm512_castsi128_si512(_mm_loadl_epi64((const void *)from));
  }
}

INLINE void write_first(char *to, vbits v, size_t bytes) {
  switch (bytes) {
  case 64: _mm512_storeu_si512(to, v); break;
  case 32: _mm256_storeu_si256((void *)to, low_half(v)); break;
  case 16: _mm_storeu_si128((void *)to, low_quarter(v)); break;
  default: _mm_storel_epi64((void *)to, low_quarter(v));
  }
}

INLINE uint64_t bits_below(size_t count) {
  return ((uint64_t)1 << count) - 1;
}

INLINE vbits read_part(const char *from, size_t count, size_t width) {
  return _mm512_maskz_loadu_epi8(bits_below(count * width), from);
}

INLINE void write_part(char *to, vbits v, size_t count, size_t width) {
  _mm512_mask_storeu_epi8(to, bits_below(count * width), v);
}

// These have a bit for each element.

INLINE uint64_t nonzero_bytes(vbits v) {
  return _mm512_test_epi8_mask(v, v);
}

INLINE vbits read_some(const char *from, uint64_t bits, size_t width) {
  switch (width) {
  case 1: return _mm512_castsi128_si512(_mm_maskz_loadu_epi8((__mmask16)bits, from));
  case 2: return _mm512_castsi256_si512(_mm256_maskz_loadu_epi16((__mmask16)bits, from));
  case 4: return _mm512_maskz_loadu_epi32((__mmask16)bits, from);
  default: return _mm512_maskz_loadu_epi64((__mmask8)bits, from);
  }
}

INLINE void write_some(char *to, vbits v, uint64_t bits, size_t width) {
  switch (width) {
  case 1: _mm_mask_storeu_epi8(to, (__mmask16)bits, low_quarter(v)); break;
  case 2: _mm256_mask_storeu_epi16(to, (__mmask16)bits, low_half(v)); break;
  case 4: _mm512_mask_storeu_epi32(to, (__mmask16)bits, v); break;
  default: _mm512_mask_storeu_epi64(to, (__mmask8)bits, v);
  }
}

// Between registers, as the forms that store are microcoded on AMD's processors.
INLINE vbits compress(vbits v, uint64_t bits, size_t width) {
  return width == 4 ? _mm512_mask_compress_epi32(v, (__mmask16)bits, v)
                    : _mm512_mask_compress_epi64(v, (__mmask8)bits, v);
}

INLINE vbits expand(vbits v, uint64_t bits, size_t width) {
  return width == 4 ? _mm512_mask_expand_epi32(v, (__mmask16)bits, v)
                    : _mm512_mask_expand_epi64(v, (__mmask8)bits, v);
}

INLINE vbits repeat(const char *at, size_t width) {
  int16_t half = 0;
  int32_t word = 0;
  int64_t whole = 0;
  switch (width) {
  case 1: return _mm512_set1_epi8(*at);
  case 2: memcpy(&half, at, 2); return _mm512_set1_epi16(half);
  case 4: memcpy(&word, at, 4); return _mm512_set1_epi32(word);
  default: memcpy(&whole, at, 8); return _mm512_set1_epi64(whole);
  }
}

INLINE vbits widen(vbits v, size_t from, size_t to, bool is_signed) {
  const __m256i half = low_half(v);
  const __m128i quarter = low_quarter(v);
  switch (10 * from + to) {
  case 12: return is_signed ? _mm512_cvtepi8_epi16(half) : _mm512_cvtepu8_epi16(half);
  case 14: return is_signed ? _mm512_cvtepi8_epi32(quarter) : _mm512_cvtepu8_epi32(quarter);
  case 18: return is_signed ? _mm512_cvtepi8_epi64(quarter) : _mm512_cvtepu8_epi64(quarter);
  case 24: return is_signed ? _mm512_cvtepi16_epi32(half) : _mm512_cvtepu16_epi32(half);
  case 48: return is_signed ? _mm512_cvtepi32_epi64(half) : _mm512_cvtepu32_epi64(half);
  default: return v;
  }
}

INLINE vbits narrow(vbits v, size_t from, size_t to) {
  switch (10 * from + to) {
  case 21: return _mm512_castsi256_si512(_mm512_cvtepi16_epi8(v));
  case 41: return _mm512_castsi128_si512(_mm512_cvtepi32_epi8(v));
  case 42: return _mm512_castsi256_si512(_mm512_cvtepi32_epi16(v));
  case 81: return _mm512_castsi128_si512(_mm512_cvtepi64_epi8(v));
  default: return v;
  }
}

// avx2.h says what the conversions do.

INLINE vf32 f16_to_f32(vbits v) {
  return _mm512_cvtph_ps(low_half(v));
}

INLINE vbits f32_to_f16(vf32 v) {
  return _mm512_castsi256_si512(_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vf64 f32_to_f64(vbits v) {
  return _mm512_cvtps_pd((__m256)low_half(v));
}

INLINE vf64 i32_to_f64(vbits v) {
  return _mm512_cvtepi32_pd(low_half(v));
}

INLINE vi32 f64_to_i32(vf64 a, vf64 b) {
  const vbits low = _mm512_castsi256_si512(_mm512_cvttpd_epi32(a));
  return (vi32)_mm512_inserti64x4(low, _mm512_cvttpd_epi32(b), 1);
}

INLINE vf32 f64_to_f32(vf64 a, vf64 b) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(a)), _mm512_cvtpd_ps(b), 1);
}

// Moving bytes, in four lanes.

typedef vbits vector;

INLINE void store(char *at, vector v) {
  write_first(at, v, REGISTER);
}

INLINE vector load_four_lanes(const char *const at[4]) {
  vector v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)at[0]));
  v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)at[1]), 1);
  v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)at[2]), 2);
  return _mm512_inserti32x4(v, _mm_loadu_si128((const void *)at[3]), 3);
}

INLINE vector zip(vector a, vector b, ptrdiff_t width, bool high) {
  switch (width) {
  case 1: return high ? _mm512_unpackhi_epi8(a, b) : _mm512_unpacklo_epi8(a, b);
  case 2: return high ? _mm512_unpackhi_epi16(a, b) : _mm512_unpacklo_epi16(a, b);
  case 4: return high ? _mm512_unpackhi_epi32(a, b) : _mm512_unpacklo_epi32(a, b);
  default: return high ? _mm512_unpackhi_epi64(a, b) : _mm512_unpacklo_epi64(a, b);
  }
}

#endif
