// The maths functions. Each float32 one is within 2 ULP, as tests/maths measures;
// docs/arithmetic.md has the figures. The rarer ones are out of line, which keeps kernels small and
// quick to compile.
#ifndef OPWEAVE_SIMD_MATHS_H
#define OPWEAVE_SIMD_MATHS_H

#include "simd/arithmetic.h"
#include "simd/polynomials.h"

// Inline on vectors, where a call would load each coefficient again.
#if REGISTER
#define COMMON INLINE
#else
#define COMMON OUT_OF_LINE
#endif

#define DEFINE_POLYNOMIAL(type)                                                  \
  INLINE v##type horner_##type(v##type x, const type *coefficients, int count) { \
    v##type sum = all_##type(coefficients[count - 1]);                           \
    OWI_UNROLL for (int k = count - 2; k >= 0; k--) {                            \
      sum = fma_##type(sum, x, all_##type(coefficients[k]));                     \
    }                                                                            \
    return sum;                                                                  \
  }
DEFINE_POLYNOMIAL(f32)
DEFINE_POLYNOMIAL(f64)
#define POLYNOMIAL(type, x, coefficients) horner_##type(x, coefficients, OWI_COUNT(coefficients))

// x + x^3 P(x^2).
#define ODD_POLYNOMIAL(type, x, coefficients) \
  fma_##type(POLYNOMIAL(type, (x) * (x), coefficients) * ((x) * (x)), x, x)

// Adding this rounds a small float32 to an integer, which is then its low bits.
#define ROUNDER 0x1.8p23F

// a * b + c, for a constant b.
INLINE vf32 scaled_sum(vf32 a, float b, vf32 c) {
  return fma_f32(a, all_f32(b), c);
}

// NaN passes.
INLINE vf32 clamped(vf32 x, float low, float high) {
  return lesser_f32(all_f32(high), greater_f32(all_f32(low), x));
}

// Exponentials.

// For a whole number from -126 to 127.
INLINE vf32 power_of_two(vf32 power) {
  return (vf32)((vu32)(power + (ROUNDER + 127)) << 23);
}

#ifndef HAS_SCALE
// x * 2^power, in two steps so that it can overflow, or be subnormal.
INLINE vf32 scale_f32(vf32 x, vf32 power) {
  const vf32 first = clamped(power, -125, 127);
  return x * power_of_two(first) * power_of_two(greater_f32(power - first, all_f32(-126)));
}
#endif

// x = power * ln 2 + rest.
typedef struct exp_parts {
  vf32 power, rest;
} exp_parts;

INLINE exp_parts split_for_exp(vf32 x) {
  const vf32 power = scaled_sum(x, 0x1.715476p0F, all_f32(ROUNDER)) - ROUNDER;
  return (exp_parts){power,
                     scaled_sum(power, 0x1.05c61p-29F, scaled_sum(power, -0x1.62e43p-1F, x))};
}

INLINE vf32 exp_of_rest(vf32 rest) {
  return fma_f32(fma_f32(POLYNOMIAL(f32, rest, EXP), rest, all_f32(1)), rest, all_f32(1));
}

// Far below zero it scales a zero, as some CPUs take a hundred times as long to underflow, and a
// masked softmax is full of such inputs.
INLINE vf32 exp_f32(vf32 x) {
  const exp_parts parts = split_for_exp(lesser_f32(all_f32(90), x));
  return scale_f32((vf32)((vi32)exp_of_rest(parts.rest) & ~(x < -104)), parts.power);
}

OUT_OF_LINE vf32 expm1_f32(vf32 x) {
  const exp_parts parts = split_for_exp(clamped(x, -20, 89));
  const vf32 rest = parts.rest;
  const vf32 scale = power_of_two(lesser_f32(parts.power, all_f32(127)));
  const vf32 tail = POLYNOMIAL(f32, rest, EXP) * (rest * rest);
  const vf32 y = fma_f32(scale, tail, fma_f32(scale, rest, scale - 1));
  return select_f32(x == 0, x, select_f32(parts.power > 127, y + y, y));
}

COMMON vf32 tanh_f32(vf32 x) {
  const vf32 size = lesser_f32(all_f32(10), abs_f32(x));
  const exp_parts parts = split_for_exp(size + size);
  const vf32 far = 1 - 2 / fma_f32(exp_of_rest(parts.rest), power_of_two(parts.power), all_f32(1));
  return flip_sign_f32(select_f32(size < 0.625F, ODD_POLYNOMIAL(f32, size, TANH), far), x);
}

COMMON vf32 erf_f32(vf32 x) {
  const vf32 size = lesser_f32(all_f32(3.99F), abs_f32(x));
  // At a border between pieces, either serves.
  const vf32 rounded = scaled_sum(size - 0.25F, 2, all_f32(ROUNDER));
  const vi32 piece = (vi32)rounded & 7;
  const vf32 rest = scaled_sum(rounded - ROUNDER, -0.5F, size);
  vf32 sum = table_entry(ERF[OWI_COUNT(ERF) - 1], piece);
  OWI_UNROLL for (int k = OWI_COUNT(ERF) - 2; k > 0; k--) {
    sum = fma_f32(sum, rest, table_entry(ERF[k], piece));
  }
  // The first piece adds `rest`, which is less than the constant of any other.
  return flip_sign_f32(fma_f32(sum, rest, greater_f32(table_entry(ERF[0], piece), rest)), x);
}

// Logarithms.

// log x = power * ln 2 + rest + rest * tail.
typedef struct log_parts {
  vf32 power, rest, tail;
} log_parts;

// For what is not positive, finite and normal, `power` alone gives the logarithm its kind.
INLINE log_parts split_for_log(vf32 x) {
  vf32 extra = all_f32(0);
  if (OWI_UNLIKELY(any((vi32)((vu32)x - 0x00800000 >= 0x7F000000)))) {
    const vi32 is_tiny = x < 0x1p-126F;
    extra = select_f32(x < INFINITY, number_f32(is_tiny) * -23, x);
    extra = select_f32(x == 0, all_f32(-INFINITY), select_f32(x < 0, all_f32(NAN), extra));
    x = select_f32(is_tiny, x * 0x1p23F, x);
  }
  const uint32_t root_of_half = 0x3F3504F3;
  const vu32 above = (vu32)x - root_of_half;
  const vf32 rest = (vf32)((above & 0x007FFFFF) + root_of_half) - 1;
  return (log_parts){__builtin_convertvector((vi32)above >> 23, vf32) + extra, rest,
                     POLYNOMIAL(f32, rest, LOG) * rest};
}

COMMON vf32 log_f32(vf32 x) {
  const log_parts parts = split_for_log(x);
  return scaled_sum(parts.power, 0x1.62e43p-1F, fma_f32(parts.tail, parts.rest, parts.rest));
}

// What rounding 1 + x lost, over 1 + x, is what its logarithm lacks.
OUT_OF_LINE vf32 log1p_f32(vf32 x) {
  const vf32 sum = 1 + x;
  const vf32 lack = (x - (sum - 1)) / sum;
  const log_parts parts = split_for_log(sum);
  const vf32 small =
      fma_f32(parts.tail, parts.rest, select_f32(is_nan_f32(lack), all_f32(0), lack));
  return select_f32(x == 0, x, scaled_sum(parts.power, 0x1.62e43p-1F, parts.rest + small));
}

// The logarithms of 2 and of e in another base, each as a float and what that falls short by.
INLINE vf32 log_in_base(vf32 x, float two, float two_short, float e, float e_short) {
  const log_parts parts = split_for_log(x);
  const vf32 small = fma_f32(scaled_sum(parts.tail, e, all_f32(e_short)), parts.rest,
                             clamped(parts.power, -200, 200) * two_short);
  return scaled_sum(parts.power, two, scaled_sum(parts.rest, e, small));
}

OUT_OF_LINE vf32 log2_f32(vf32 x) {
  return log_in_base(x, 1, 0, 0x1.715476p0F, 0x1.4ae0cp-26F);
}

OUT_OF_LINE vf32 log10_f32(vf32 x) {
  return log_in_base(x, 0x1.344136p-2F, -0x1.ec10cp-27F, 0x1.bcb7b2p-2F, -0x1.5b235ep-27F);
}

// Sines.

#define FROM_LIBM(name, type, function)                    \
  OUT_OF_LINE v##type name##_##type(v##type x) {           \
    for (int i = 0; i < PER_REGISTER(sizeof(type)); i++) { \
      x[i] = (type)function((double)x[i]);                 \
    }                                                      \
    return x;                                              \
  }

// Beyond this, three floats do not hold enough of pi.
#define FAR_ANGLE 0x1p17F
FROM_LIBM(far_sin, f32, sin)
FROM_LIBM(far_cos, f32, cos)

// sin(size + quarters * pi / 2).
INLINE vf32 turned_sine(vf32 size, int quarters) {
  const vf32 rounded = scaled_sum(size, 0x1.45f306p-1F, all_f32(ROUNDER + (float)quarters));
  const vf32 turns = rounded - (ROUNDER + (float)quarters);
  vf32 rest = scaled_sum(turns, -0x1.921fb6p0F, size);
  rest = scaled_sum(turns, 0x1.777a5cp-25F, rest);
  rest = scaled_sum(turns, 0x1.ee59dap-50F, rest);
  const vf32 cosine = fma_f32(POLYNOMIAL(f32, rest * rest, COS), rest * rest, all_f32(1));
  const vf32 y = select_f32(((vi32)rounded & 1) != 0, cosine, ODD_POLYNOMIAL(f32, rest, SIN));
  return flip_sign_f32(y, (vf32)((vu32)rounded << 30));
}

// An element's result must not depend on whether a neighbour is far.
#define UNLESS_FAR(type, x, near, far)                       \
  (OWI_UNLIKELY(any((vi32)(abs_##type(x) > FAR_ANGLE)))      \
       ? select_##type(abs_##type(x) > FAR_ANGLE, far, near) \
       : (near))

COMMON vf32 sin_f32(vf32 x) {
  const vf32 y = flip_sign_f32(turned_sine(abs_f32(x), 0), x);
  return UNLESS_FAR(f32, x, y, far_sin_f32(x));
}

COMMON vf32 cos_f32(vf32 x) {
  const vf32 y = turned_sine(abs_f32(x), 1);
  return UNLESS_FAR(f32, x, y, far_cos_f32(x));
}

// asin x = pi / 2 - 2 asin sqrt((1 - x) / 2), for where it is steep. This gives the latter
// arcsine there, and elsewhere that of x.
INLINE vf32 reduced_asin(vf32 size, vi32 is_steep) {
  const vf32 square = select_f32(is_steep, scaled_sum(size, -0.5F, all_f32(0.5F)), size * size);
  const vf32 root = select_f32(is_steep, sqrt_f32(square), size);
  return fma_f32(POLYNOMIAL(f32, square, ASIN) * square, root, root);
}

// turns * pi / 2 + a * b.
INLINE vf32 from_right_angles(vf32 turns, vf32 a, float b) {
  return scaled_sum(turns, 0x1.921fb6p0F, scaled_sum(a, b, turns * -0x1.777a5cp-25F));
}

OUT_OF_LINE vf32 asin_f32(vf32 x) {
  const vi32 is_steep = abs_f32(x) > 0.7F;
  const vf32 angle = reduced_asin(abs_f32(x), is_steep);
  return flip_sign_f32(select_f32(is_steep, from_right_angles(all_f32(1), angle, -2), angle), x);
}

OUT_OF_LINE vf32 acos_f32(vf32 x) {
  const vi32 is_steep = abs_f32(x) > 0.5F;
  const vf32 angle = flip_sign_f32(reduced_asin(abs_f32(x), is_steep), x);
  return select_f32(is_steep, from_right_angles(number_f32(x < 0) * 2, angle, 2),
                    from_right_angles(all_f32(1), angle, -1));
}

// Portable C takes the rest from the C library, as vectors do the rarer float64 functions.
#if REGISTER
#include "simd/double_maths.h"
#include "simd/rare_maths.h"
#else
#define RARE_FROM_LIBM(name) FROM_LIBM(name, f32, name) FROM_LIBM(name, f64, name)
RARE_FROM_LIBM(tan)
RARE_FROM_LIBM(atan)
RARE_FROM_LIBM(sinh)
RARE_FROM_LIBM(cosh)
RARE_FROM_LIBM(asinh)
RARE_FROM_LIBM(acosh)
RARE_FROM_LIBM(atanh)
BY_ELEMENTS(atan2, f32, (float)atan2(x, y))
BY_ELEMENTS(atan2, f64, atan2(x, y))
BY_ELEMENTS(pow, f32, (float)pow(x, y))
BY_ELEMENTS(pow, f64, pow(x, y))
FROM_LIBM(exp, f64, exp)
FROM_LIBM(expm1, f64, expm1)
FROM_LIBM(tanh, f64, tanh)
FROM_LIBM(erf, f64, erf)
FROM_LIBM(log, f64, log)
FROM_LIBM(log1p, f64, log1p)
FROM_LIBM(log2, f64, log2)
FROM_LIBM(log10, f64, log10)
FROM_LIBM(sin, f64, sin)
FROM_LIBM(cos, f64, cos)
FROM_LIBM(asin, f64, asin)
FROM_LIBM(acos, f64, acos)
#endif

#endif
