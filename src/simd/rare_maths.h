// The rarer float32 functions on vectors, behind maths.h. In float64 their textbook formulas
// neither cancel nor overflow.
#ifndef OPWEAVE_SIMD_RARE_MATHS_H
#define OPWEAVE_SIMD_RARE_MATHS_H

// Below this, sinh, asinh and atanh of a float32 are itself.
#define TINY 0x1p-12

INLINE vf64 wide_tan(vf64 x) {
  vf64 rounded;
  const vf64 rest = rest_of_turns(abs_f64(x), 0, &rounded);
  const vf64 y = ODD_POLYNOMIAL(f64, rest, WIDE_TAN);
  return flip_sign_f64(select_f64(((vi64)rounded & 1) != 0, -1 / y, y), x);
}

INLINE vf64 wide_atan2(vf64 y, vf64 x) {
  const vf64 rise = abs_f64(y);
  const vf64 run = abs_f64(x);
  const vi64 is_steep = rise > run;
  // Two zeros, or two infinities, have no quotient.
  const vf64 slope = select_f64(rise == run, number_f64(rise != 0),
                                select_f64(is_steep, run, rise) / select_f64(is_steep, rise, run));
  vf64 angle = ODD_POLYNOMIAL(f64, slope, WIDE_ATAN);
  angle = select_f64(is_steep, HALF_PI - angle, angle);
  return flip_sign_f64(select_f64((vi64)x < 0, 2 * HALF_PI - angle, angle), y);
}

INLINE vf64 wide_sinh(vf64 x) {
  const vf64 grown = bounded_exp(x);
  return select_f64(abs_f64(x) < TINY, x, (grown - 1 / grown) / 2);
}

INLINE vf64 wide_cosh(vf64 x) {
  const vf64 grown = bounded_exp(x);
  return (grown + 1 / grown) / 2;
}

INLINE vf64 wide_asinh(vf64 x) {
  const vf64 size = abs_f64(x);
  return select_f64(size < TINY, x, flip_sign_f64(log_f64(size + sqrt_f64(x * x + 1)), x));
}

INLINE vf64 wide_acosh(vf64 x) {
  return select_f64(x < 1, all_f64(NAN), log_f64(x + sqrt_f64(x * x - 1)));
}

INLINE vf64 wide_atanh(vf64 x) {
  return select_f64(abs_f64(x) < TINY, x, log_f64((1 + x) / (1 - x)) / 2);
}

INLINE vf64 low_doubles(vf32 x) {
  return f32_to_f64((vbits)x);
}

INLINE vf64 high_doubles(vf32 x) {
  return f32_to_f64(second_half((vbits)x));
}

// Defines a float32 function by what it is for the float64 `x`.
#define IN_FLOAT64(name, result)          \
  OUT_OF_LINE vf32 name##_f32(vf32 all) { \
    vf64 x = low_doubles(all);            \
    const vf64 low = result;              \
    x = high_doubles(all);                \
    return f64_to_f32(low, result);       \
  }
IN_FLOAT64(near_tan, wide_tan(x))
IN_FLOAT64(atan, wide_atan2(x, all_f64(1)))
IN_FLOAT64(sinh, wide_sinh(x))
IN_FLOAT64(cosh, wide_cosh(x))
IN_FLOAT64(asinh, wide_asinh(x))
IN_FLOAT64(acosh, wide_acosh(x))
IN_FLOAT64(atanh, wide_atanh(x))

FROM_LIBM(far_tan, f32, tan)

INLINE vf32 tan_f32(vf32 x) {
  const vf32 y = near_tan_f32(x);
  return UNLESS_FAR(f32, x, y, far_tan_f32(x));
}

OUT_OF_LINE vf32 atan2_f32(vf32 y, vf32 x) {
  return f64_to_f32(wide_atan2(low_doubles(y), low_doubles(x)),
                    wide_atan2(high_doubles(y), high_doubles(x)));
}

OUT_OF_LINE vf32 pow_f32(vf32 x, vf32 y) {
  const vf32 size = abs_f32(x);
  vf32 power = f64_to_f32(bounded_exp(low_doubles(y) * log_f64(low_doubles(size))),
                          bounded_exp(high_doubles(y) * log_f64(high_doubles(size))));
  const vi32 is_whole = eq_f32(trunc_f32(y), y);
  const vi32 is_odd = is_whole & (trunc_f32(y / 2) != y / 2);
  const vi32 is_one =
      eq_f32(y, all_f32(0)) | eq_f32(x, all_f32(1)) | (eq_f32(size, all_f32(1)) & is_whole);
  power = select_f32(is_one, all_f32(1), power);
  power = select_f32(lt_f32(x, all_f32(0)) & lt_f32(size, all_f32(INFINITY)) & ~is_whole,
                     all_f32(NAN), power);
  return flip_sign_f32(power, (vf32)((vi32)x & is_odd));
}

#endif
