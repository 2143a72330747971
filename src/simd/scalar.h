// Portable C, behind simd.h.
#ifndef OPWEAVE_SIMD_SCALAR_H
#define OPWEAVE_SIMD_SCALAR_H

#include <math.h>

// Without the instruction, the C library's is very slow. A double holds the product exactly.
INLINE vf32 fma_f32(vf32 a, vf32 b, vf32 c) {
#if defined(__FP_FAST_FMAF) || defined(__ARM_FEATURE_FMA)
  return (vf32){__builtin_fmaf(a[0], b[0], c[0])};
#else
  return (vf32){(float)((double)a[0] * (double)b[0] + (double)c[0])};
#endif
}

INLINE vf64 fma_f64(vf64 a, vf64 b, vf64 c) {
  return (vf64){fma(a[0], b[0], c[0])};
}

#define DEFINE_FLOATS(name, f)                             \
  INLINE v##name sqrt_##name(v##name x) {                  \
    return (v##name){sqrt##f(x[0])};                       \
  }                                                        \
  INLINE v##name rounded_##name(v##name x, rounding how) { \
    switch (how) {                                         \
    case TO_EVEN: return (v##name){rint##f(x[0])};         \
    case DOWN: return (v##name){floor##f(x[0])};           \
    case UP: return (v##name){ceil##f(x[0])};              \
    default: return (v##name){trunc##f(x[0])};             \
    }                                                      \
  }
DEFINE_FLOATS(f32, f)
DEFINE_FLOATS(f64, )

#define DEFINE_ORDER(name, mask)                        \
  INLINE v##name lesser_##name(v##name a, v##name b) {  \
    return (v##name){a[0] < b[0] ? a[0] : b[0]};        \
  }                                                     \
  INLINE v##name greater_##name(v##name a, v##name b) { \
    return (v##name){a[0] > b[0] ? a[0] : b[0]};        \
  }
FOR_EACH_TYPE(DEFINE_ORDER)

INLINE vf32 table_entry(const float table[8], vi32 index) {
  return (vf32){table[index[0]]};
}

INLINE bool any(vi32 mask) {
  return mask[0] != 0;
}

#endif
