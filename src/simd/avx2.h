// AVX2, with FMA and F16C, behind simd.h.
#ifndef OPWEAVE_SIMD_AVX2_H
#define OPWEAVE_SIMD_AVX2_H

#include "simd/intrinsics.h"

#define DEFINE_FLOATS(name, suffix)                                 \
  INLINE v##name fma_##name(v##name a, v##name b, v##name c) {      \
    return _mm256_fmadd_##suffix(a, b, c);                          \
  }                                                                 \
  INLINE v##name sqrt_##name(v##name x) {                           \
    return _mm256_sqrt_##suffix(x);                                 \
  }                                                                 \
  INLINE v##name rounded_##name(v##name x, rounding how) {          \
    switch (how) {                                                  \
    case TO_EVEN: return _mm256_round_##suffix(x, _MM_FROUND_NINT); \
    case DOWN: return _mm256_round_##suffix(x, _MM_FROUND_FLOOR);   \
    case UP: return _mm256_round_##suffix(x, _MM_FROUND_CEIL);      \
    default: return _mm256_round_##suffix(x, _MM_FROUND_TRUNC);     \
    }                                                               \
  }                                                                 \
  INLINE v##name lesser_##name(v##name a, v##name b) {              \
    return _mm256_min_##suffix(a, b);                               \
  }                                                                 \
  INLINE v##name greater_##name(v##name a, v##name b) {             \
    return _mm256_max_##suffix(a, b);                               \
  }
DEFINE_FLOATS(f32, ps)
DEFINE_FLOATS(f64, pd)

#define DEFINE_ORDER(name)                                   \
  INLINE v##name lesser_##name(v##name a, v##name b) {       \
    return (v##name)_mm256_min_ep##name((vbits)a, (vbits)b); \
  }                                                          \
  INLINE v##name greater_##name(v##name a, v##name b) {      \
    return (v##name)_mm256_max_ep##name((vbits)a, (vbits)b); \
  }
DEFINE_ORDER(u8)
DEFINE_ORDER(i8)
DEFINE_ORDER(i16)
DEFINE_ORDER(u32)
DEFINE_ORDER(i32)
ORDER_BY_SELECTING(u64)
ORDER_BY_SELECTING(i64)

INLINE vf32 table_entry(const float table[8], vi32 index) {
  return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (vbits)index);
}

INLINE bool any(vi32 mask) {
  return _mm256_movemask_ps((vf32)mask) != 0;
}

INLINE __m128i low_half(vbits v) {
  return _mm256_castsi256_si128(v);
}

INLINE vbits second_half(vbits v) {
  return _mm256_castsi128_si256(_mm256_extracti128_si256(v, 1));
}

INLINE vbits second_part(vbits v, size_t bytes) {
  switch (bytes) {
  case 16: return second_half(v);
  case 8: return _mm256_unpackhi_epi64(v, v);
  default: return (vbits)((vu64)v >> (8 * bytes));
  }
}

INLINE vbits join(__m128i low, __m128i high) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(low), high, 1);
}

INLINE vbits read_first(const char *from, size_t bytes) {
  int32_t word = 0;
  switch (bytes) {
  case 32: return _mm256_loadu_si256((const void *)from);
  case 16: return _mm256_castsi128_si256(_mm_loadu_si128((const void *)from));
  case 8: return _mm256_castsi128_si256(_mm_loadl_epi64((const void *)from));
  default: memcpy(&word, from, bytes); return _mm256_castsi128_si256(_mm_cvtsi32_si128(word));
  }
}

INLINE void write_first(char *to, vbits v, size_t bytes) {
  const __m128i half = low_half(v);
  if (bytes == REGISTER) {
    _mm256_storeu_si256((void *)to, v);
  } else {
    memcpy(to, &half, bytes);
  }
}

INLINE vbits words_below(size_t bytes) {
  return (vbits)((vi32){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)bytes);
}

INLINE vbits read_part(const char *from, size_t count, size_t width) {
  if (width < 4) {
    return read_padded(from, count * width);
  }
  return _mm256_maskload_epi32((const void *)from, words_below(count * width));
}

INLINE void write_part(char *to, vbits v, size_t count, size_t width) {
  if (width < 4) {
    write_padded(to, v, count * width);
  } else {
    _mm256_maskstore_epi32((void *)to, words_below(count * width), v);
  }
}

INLINE vbits repeat(const char *at, size_t width) {
  const __m128i element = low_half(read_first(at, width));
  switch (width) {
  case 1: return _mm256_set1_epi8(*at);
  case 2: return _mm256_broadcastw_epi16(element);
  case 4: return _mm256_broadcastd_epi32(element);
  case 8: return _mm256_broadcastq_epi64(element);
  default: return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)at));
  }
}

INLINE vbits widen(vbits v, size_t from, size_t to, bool is_signed) {
  const __m128i half = low_half(v);
  switch (10 * from + to) {
  case 12: return is_signed ? _mm256_cvtepi8_epi16(half) : _mm256_cvtepu8_epi16(half);
  case 14: return is_signed ? _mm256_cvtepi8_epi32(half) : _mm256_cvtepu8_epi32(half);
  case 18: return is_signed ? _mm256_cvtepi8_epi64(half) : _mm256_cvtepu8_epi64(half);
  case 24: return is_signed ? _mm256_cvtepi16_epi32(half) : _mm256_cvtepu16_epi32(half);
  case 48: return is_signed ? _mm256_cvtepi32_epi64(half) : _mm256_cvtepu32_epi64(half);
  default: return v;
  }
}

INLINE vbits pack(vbits a, vbits b, size_t from, size_t to) {
  if (from == to) {
    return a;
  }
  if (from == 8 && to == 4) {
    return _mm256_permute4x64_epi64((vbits)_mm256_shuffle_ps((vf32)a, (vf32)b, 0x88), 0xD8);
  }
  if (from == 2) {
    return _mm256_permute4x64_epi64(
        _mm256_packus_epi16((vbits)((vu16)a & 0xFF), (vbits)((vu16)b & 0xFF)), 0xD8);
  }
  if (to == 2) {
    const vbits kept = _mm256_set1_epi64x(0x0D0C090805040100);
    return _mm256_permute4x64_epi64(
        _mm256_blend_epi32(_mm256_shuffle_epi8(a, kept), _mm256_shuffle_epi8(b, kept), 0xCC), 0xD8);
  }
  const vbits kept = _mm256_set1_epi32(from == 4 ? 0x0C080400 : 0x08000800);
  a = _mm256_shuffle_epi8(a, kept);
  b = _mm256_shuffle_epi8(b, kept);
  const vbits both = from == 4 ? _mm256_blend_epi32(a, b, 0x22) : _mm256_blend_epi16(a, b, 0x02);
  const __m128i high = low_half(second_half(both));
  return _mm256_castsi128_si256(from == 4 ? _mm_unpacklo_epi32(low_half(both), high)
                                          : _mm_unpacklo_epi16(low_half(both), high));
}

INLINE vbits narrow(vbits v, size_t from, size_t to) {
  return pack(v, v, from, to);
}

// Conversions. The narrower side is the first half of a register, or else there are two of the
// wider.

INLINE vf32 f16_to_f32(vbits v) {
  return _mm256_cvtph_ps(low_half(v));
}

INLINE vbits f32_to_f16(vf32 v) {
  return _mm256_castsi128_si256(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vf64 f32_to_f64(vbits v) {
  return _mm256_cvtps_pd((__m128)low_half(v));
}

INLINE vf64 i32_to_f64(vbits v) {
  return _mm256_cvtepi32_pd(low_half(v));
}

INLINE vf32 f64_to_f32(vf64 a, vf64 b) {
  return (vf32)join((__m128i)_mm256_cvtpd_ps(a), (__m128i)_mm256_cvtpd_ps(b));
}

// These truncate, and give INT32_MIN for what does not fit.
INLINE vi32 f32_to_i32(vf32 v) {
  return (vi32)_mm256_cvttps_epi32(v);
}

INLINE vi32 f64_to_i32(vf64 a, vf64 b) {
  return (vi32)join(_mm256_cvttpd_epi32(a), _mm256_cvttpd_epi32(b));
}

// Moving bytes.

typedef vbits vector;

INLINE vector load(const char *at) {
  return read_first(at, OWI_VECTOR);
}

INLINE vector load_lanes(const char *low, const char *high) {
  return join(_mm_loadu_si128((const void *)low), _mm_loadu_si128((const void *)high));
}

// Each lane is 8 bytes from its address and 8 from `second` bytes further on.
INLINE vector load_half_lanes(const char *low, const char *high, ptrdiff_t second) {
  return _mm256_unpacklo_epi64(join(_mm_loadu_si64(low), _mm_loadu_si64(high)),
                               join(_mm_loadu_si64(low + second), _mm_loadu_si64(high + second)));
}

// Repeats an element of up to a lane.
INLINE vector splat(const char *at, ptrdiff_t width) {
  return repeat(at, (size_t)width);
}

// The second lane, moved to the first.
INLINE vector second_lane(vector v) {
  return second_half(v);
}

INLINE void store(char *at, vector v) {
  write_first(at, v, OWI_VECTOR);
}

// Stores the first `bytes` bytes, at most a lane.
INLINE void store_first(char *at, vector v, size_t bytes) {
  write_first(at, v, bytes);
}

INLINE void store_second_lane(char *at, vector v) {
  _mm_storeu_si128((void *)at, _mm256_extracti128_si256(v, 1));
}

INLINE void store_lanes(char *low, char *high, vector v) {
  store_first(low, v, OWI_LANE);
  owi_keep_order();
  store_second_lane(high, v);
}

// Stores the halves of the first lane.
INLINE void store_half_lanes(char *low, char *high, vector v) {
  _mm_storeu_si64(low, low_half(v));
  _mm_storeh_pi((void *)high, (__m128)low_half(v));
}

// Stores past the caches, at a multiple of 32.
INLINE void stream(char *aligned, vector v) {
  _mm256_stream_si256((void *)aligned, v);
}

// Picks bytes within each lane. A mask byte of -1 gives zero.
INLINE vector shuffle(vector v, vector mask) {
  return _mm256_shuffle_epi8(v, mask);
}

INLINE vector merge(vector a, vector b) {
  return _mm256_or_si256(a, b);
}

// Alternates the elements in the low or the high halves of each lane.
INLINE vector zip(vector a, vector b, ptrdiff_t width, bool high) {
  switch (width) {
  case 1: return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
  case 2: return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
  case 4: return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
  default: return high ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
  }
}

#endif
