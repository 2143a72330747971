// NEON, behind simd.h. avx2.h says what the conversions and the moves of bytes do.
#ifndef OPWEAVE_SIMD_NEON_H
#define OPWEAVE_SIMD_NEON_H

#include <arm_neon.h>

#define DEFINE_FLOATS(name)                                    \
  INLINE v##name fma_##name(v##name a, v##name b, v##name c) { \
    return vfmaq_##name(c, a, b);                              \
  }                                                            \
  INLINE v##name sqrt_##name(v##name x) {                      \
    return vsqrtq_##name(x);                                   \
  }                                                            \
  INLINE v##name rounded_##name(v##name x, rounding how) {     \
    switch (how) {                                             \
    case TO_EVEN: return vrndnq_##name(x);                     \
    case DOWN: return vrndmq_##name(x);                        \
    case UP: return vrndpq_##name(x);                          \
    default: return vrndq_##name(x);                           \
    }                                                          \
  }
DEFINE_FLOATS(f32)
DEFINE_FLOATS(f64)

#define DEFINE_ORDER(name, suffix)                      \
  INLINE v##name lesser_##name(v##name a, v##name b) {  \
    return vminq_##suffix(a, b);                        \
  }                                                     \
  INLINE v##name greater_##name(v##name a, v##name b) { \
    return vmaxq_##suffix(a, b);                        \
  }
DEFINE_ORDER(u8, u8)
DEFINE_ORDER(i8, s8)
DEFINE_ORDER(i16, s16)
DEFINE_ORDER(u32, u32)
DEFINE_ORDER(i32, s32)
ORDER_BY_SELECTING(u64)
ORDER_BY_SELECTING(i64)
ORDER_BY_SELECTING(f32)
ORDER_BY_SELECTING(f64)

INLINE vf32 table_entry(const float table[8], vi32 index) {
  const uint8x16x2_t bytes = {
      {vld1q_u8((const uint8_t *)table), vld1q_u8((const uint8_t *)table + 16)}};
  return (vf32)vqtbl2q_u8(bytes, (vu8)((vu32)index * 0x04040404 + 0x03020100));
}

INLINE bool any(vi32 mask) {
  return vmaxvq_u32((vu32)mask) != 0;
}

INLINE vbits second_half(vbits v) {
  return (vbits)vdupq_laneq_u64((vu64)v, 1);
}

INLINE vbits second_part(vbits v, size_t bytes) {
  return bytes == 8 ? second_half(v) : (vbits)((vu64)v >> (8 * bytes));
}

INLINE vbits read_first(const char *from, size_t bytes) {
  if (bytes == REGISTER) {
    return (vbits)vld1q_u8((const uint8_t *)from);
  }
  long long word = 0;
  memcpy(&word, from, bytes);
  return (vbits){word, 0};
}

INLINE void write_first(char *to, vbits v, size_t bytes) {
  memcpy(to, &v, bytes);
}

INLINE vbits read_part(const char *from, size_t count, size_t width) {
  if (width < 4) {
    return read_padded(from, count * width);
  }
  if (count == 1) {
    return read_first(from, width);
  }
  return (vbits){read_first(from, 8)[0], count == 3 ? read_first(from + 8, 4)[0] : 0};
}

INLINE void write_part(char *to, vbits v, size_t count, size_t width) {
  if (width < 4) {
    write_padded(to, v, count * width);
  } else if (count == 1) {
    write_first(to, v, width);
  } else {
    write_first(to, v, 8);
    if (count == 3) {
      write_first(to + 8, second_half(v), 4);
    }
  }
}

INLINE vbits repeat(const char *at, size_t width) {
  const vbits element = read_first(at, width);
  switch (width) {
  case 1: return (vbits)vdupq_n_u8((uint8_t)element[0]);
  case 2: return (vbits)vdupq_n_u16((uint16_t)element[0]);
  case 4: return (vbits)vdupq_n_u32((uint32_t)element[0]);
  case 8: return (vbits)vdupq_n_u64((uint64_t)element[0]);
  default: return element;
  }
}

INLINE vbits widen(vbits v, size_t from, size_t to, bool is_signed) {
  if (from <= 1 && to > 1) {
    v = is_signed ? (vbits)vmovl_s8(vget_low_s8((vi8)v)) : (vbits)vmovl_u8(vget_low_u8((vu8)v));
  }
  if (from <= 2 && to > 2) {
    v = is_signed ? (vbits)vmovl_s16(vget_low_s16((vi16)v))
                  : (vbits)vmovl_u16(vget_low_u16((uint16x8_t)v));
  }
  if (from <= 4 && to > 4) {
    v = is_signed ? (vbits)vmovl_s32(vget_low_s32((vi32)v))
                  : (vbits)vmovl_u32(vget_low_u32((vu32)v));
  }
  return v;
}

INLINE vbits pack(vbits a, vbits b, size_t from, size_t to) {
  if (from > 4 && to <= 4) {
    a = b = (vbits)vuzp1q_s32((vi32)a, (vi32)b);
  }
  if (from > 2 && to <= 2) {
    a = b = (vbits)vuzp1q_s16((vi16)a, (vi16)b);
  }
  return from > 1 && to == 1 ? (vbits)vuzp1q_s8((vi8)a, (vi8)b) : a;
}

INLINE vbits narrow(vbits v, size_t from, size_t to) {
  return pack(v, v, from, to);
}

INLINE vf32 f16_to_f32(vbits v) {
  return vcvt_f32_f16(vget_low_f16((float16x8_t)v));
}

INLINE vbits f32_to_f16(vf32 v) {
  return (vbits)vcombine_u16((uint16x4_t)vcvt_f16_f32(v), vdup_n_u16(0));
}

INLINE vf64 f32_to_f64(vbits v) {
  return vcvt_f64_f32(vget_low_f32((vf32)v));
}

INLINE vf64 i32_to_f64(vbits v) {
  return vcvtq_f64_s64((vi64)widen(v, 4, 8, true));
}

INLINE vf32 f64_to_f32(vf64 a, vf64 b) {
  return vcvt_high_f32_f64(vcvt_f32_f64(a), b);
}

// NEON saturates, so NaN and what is too high are replaced by what is lowest before they truncate.
INLINE vi32 f32_to_i32(vf32 v) {
  return vcvtq_s32_f32(select_f32(v < 0x1p31F, v, all_f32(-0x1p31F)));
}

INLINE vi32 f64_to_i32(vf64 a, vf64 b) {
  a = select_f64(a < 0x1p31, a, all_f64(-0x1p31));
  b = select_f64(b < 0x1p31, b, all_f64(-0x1p31));
  return vqmovn_high_s64(vqmovn_s64(vcvtq_s64_f64(a)), vcvtq_s64_f64(b));
}

typedef struct vector {
  uint8x16_t low;
  uint8x16_t high;
} vector;

INLINE vector load_lanes(const char *low, const char *high) {
  return (vector){vld1q_u8((const uint8_t *)low), vld1q_u8((const uint8_t *)high)};
}

INLINE vector load(const char *at) {
  return load_lanes(at, at + OWI_LANE);
}

INLINE uint8x16_t load_halves(const char *at, ptrdiff_t second) {
  return vcombine_u8(vld1_u8((const uint8_t *)at), vld1_u8((const uint8_t *)at + second));
}

INLINE vector load_half_lanes(const char *low, const char *high, ptrdiff_t second) {
  return (vector){load_halves(low, second), load_halves(high, second)};
}

INLINE vector splat(const char *at, ptrdiff_t width) {
  const uint8x16_t lane = (uint8x16_t)repeat(at, (size_t)width);
  return (vector){lane, lane};
}

INLINE vector second_lane(vector v) {
  return (vector){v.high, v.high};
}

INLINE void store_second_lane(char *at, vector v) {
  vst1q_u8((uint8_t *)at, v.high);
}

INLINE void store_lanes(char *low, char *high, vector v) {
  vst1q_u8((uint8_t *)low, v.low);
  vst1q_u8((uint8_t *)high, v.high);
}

INLINE void store(char *at, vector v) {
  store_lanes(at, at + OWI_LANE, v);
}

INLINE void store_first(char *at, vector v, size_t bytes) {
  memcpy(at, &v.low, bytes);
}

INLINE void store_half_lanes(char *low, char *high, vector v) {
  vst1_u8((uint8_t *)low, vget_low_u8(v.low));
  vst1_u8((uint8_t *)high, vget_high_u8(v.low));
}

INLINE void stream(char *aligned, vector v) {
  __asm__ volatile("stnp %q1, %q2, %0" : "=Q"(*(char(*)[32])aligned) : "w"(v.low), "w"(v.high));
}

// Arm's barriers order these stores like any other, so there is nothing to add.
INLINE vector shuffle(vector v, vector mask) {
  return (vector){vqtbl1q_u8(v.low, mask.low), vqtbl1q_u8(v.high, mask.high)};
}

INLINE vector merge(vector a, vector b) {
  return (vector){vorrq_u8(a.low, b.low), vorrq_u8(a.high, b.high)};
}

INLINE vu8 zip_lane(vu8 a, vu8 b, ptrdiff_t width, bool high) {
  switch (width) {
  case 1: return high ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
  case 2: return (vu8)(high ? vzip2q_s16((vi16)a, (vi16)b) : vzip1q_s16((vi16)a, (vi16)b));
  case 4: return (vu8)(high ? vzip2q_s32((vi32)a, (vi32)b) : vzip1q_s32((vi32)a, (vi32)b));
  default: return (vu8)(high ? vzip2q_s64((vi64)a, (vi64)b) : vzip1q_s64((vi64)a, (vi64)b));
  }
}

INLINE vector zip(vector a, vector b, ptrdiff_t width, bool high) {
  return (vector){zip_lane(a.low, b.low, width, high), zip_lane(a.high, b.high, width, high)};
}

#endif
