// The commoner float64 functions on vectors, behind maths.h. They go as the float32 ones do.
#ifndef OPWEAVE_SIMD_DOUBLE_MATHS_H
#define OPWEAVE_SIMD_DOUBLE_MATHS_H

#define WIDE_ROUNDER 0x1.8p52
#define LN2 0x1.62e42fefa39efp-1
#define LN2_SHORT 0x1.abc9e3b39803fp-56 // What that falls short by.
#define HALF_PI 0x1.921fb54442d18p0
#define HALF_PI_SHORT 0x1.1a62633145c07p-54

INLINE vf64 wide_sum(vf64 a, double b, vf64 c) {
  return fma_f64(a, all_f64(b), c);
}

// For a whole number from -1022 to 1023.
INLINE vf64 wide_power_of_two(vf64 power) {
  return (vf64)((vu64)(power + (WIDE_ROUNDER + 1023)) << 52);
}

// exp x = 2^power (1 + rest + tail).
typedef struct wide_exp_parts {
  vf64 power, rest, tail;
} wide_exp_parts;

INLINE wide_exp_parts split_for_wide_exp(vf64 x, double low, double high) {
  x = lesser_f64(all_f64(high), greater_f64(all_f64(low), x));
  const vf64 power = wide_sum(x, 1 / LN2, all_f64(WIDE_ROUNDER)) - WIDE_ROUNDER;
  const vf64 rest = wide_sum(power, -LN2_SHORT, wide_sum(power, -LN2, x));
  return (wide_exp_parts){power, rest, POLYNOMIAL(f64, rest, DOUBLE_EXP) * (rest * rest)};
}

// Where it neither overflows nor is subnormal.
INLINE vf64 bounded_exp(vf64 x) {
  const wide_exp_parts parts = split_for_wide_exp(x, -700, 700);
  return (parts.rest + parts.tail + 1) * wide_power_of_two(parts.power);
}

OUT_OF_LINE vf64 exp_f64(vf64 x) {
  const wide_exp_parts parts = split_for_wide_exp(x, -746, 710);
  const vf64 first = lesser_f64(all_f64(1000), greater_f64(all_f64(-1000), parts.power));
  const vf64 near = (vf64)((vi64)(parts.rest + parts.tail + 1) & ~(x < -746));
  return near * wide_power_of_two(first) * wide_power_of_two(parts.power - first);
}

OUT_OF_LINE vf64 expm1_f64(vf64 x) {
  const wide_exp_parts parts = split_for_wide_exp(x, -40, 710);
  const vf64 scale = wide_power_of_two(lesser_f64(parts.power, all_f64(1023)));
  const vf64 y = fma_f64(scale, parts.tail, fma_f64(scale, parts.rest, scale - 1));
  return select_f64(x == 0, x, select_f64(parts.power > 1023, y + y, y));
}

OUT_OF_LINE vf64 tanh_f64(vf64 x) {
  const vf64 size = abs_f64(x);
  const vf64 far = 1 - 2 / (bounded_exp(size + size) + 1);
  return flip_sign_f64(select_f64(size < 0.625, ODD_POLYNOMIAL(f64, size, DOUBLE_TANH), far), x);
}

OUT_OF_LINE vf64 erf_f64(vf64 x) {
  const vf64 size = lesser_f64(all_f64(6), abs_f64(x));
  const vf64 near = fma_f64(POLYNOMIAL(f64, size * size, DOUBLE_ERF), size, size);
  const vf64 scaled = POLYNOMIAL(f64, (size - 2) / (size + 2), DOUBLE_ERFC);
  const vf64 far = fma_f64(-scaled, bounded_exp(-size * size), all_f64(1));
  return flip_sign_f64(select_f64(size < 1, near, far), x);
}

// log x + lack, from log m = 2 atanh((m - 1) / (m + 1)).
INLINE vf64 log_plus(vf64 x, vf64 lack) {
  vf64 extra = all_f64(0);
  if (OWI_UNLIKELY(any((vi32) ~((x >= 0x1p-1022) & (x < INFINITY))))) {
    const vi64 is_tiny = x < 0x1p-1022;
    extra = select_f64(x < INFINITY, number_f64(is_tiny) * -52, x);
    extra = select_f64(x == 0, all_f64(-INFINITY), select_f64(x < 0, all_f64(NAN), extra));
    x = select_f64(is_tiny, x * 0x1p52, x);
  }
  const uint64_t root_of_half = 0x3FE6A09E667F3BCD;
  const vu64 above = (vu64)x + ((vu64)all_f64(1) - root_of_half);
  const vf64 power = (vf64)(above >> 52 | (vu64)all_f64(0x1p52)) - (0x1p52 + 1023) + extra;
  const vf64 rest = (vf64)((above << 12 >> 12) + root_of_half) - 1;
  const vf64 ratio = rest / (rest + 2);
  const vf64 square = ratio * ratio;
  const vf64 tail = fma_f64(POLYNOMIAL(f64, square, DOUBLE_ATANH), square + square, -rest);
  return wide_sum(power, LN2, rest + fma_f64(ratio, tail, lack));
}

OUT_OF_LINE vf64 log_f64(vf64 x) {
  return log_plus(x, all_f64(0));
}

OUT_OF_LINE vf64 log1p_f64(vf64 x) {
  const vf64 sum = 1 + x;
  const vf64 lack = (x - (sum - 1)) / sum;
  return select_f64(x == 0, x, log_plus(sum, select_f64(eq_f64(lack, lack), lack, all_f64(0))));
}

// size = turns * pi / 2 + rest. The low bits of `rounded` are those of turns + quarters.
INLINE vf64 rest_of_turns(vf64 size, int quarters, vf64 *rounded) {
  *rounded = wide_sum(size, 1 / HALF_PI, all_f64(WIDE_ROUNDER + quarters));
  const vf64 turns = *rounded - (WIDE_ROUNDER + quarters);
  const vf64 rest = wide_sum(turns, -HALF_PI_SHORT, wide_sum(turns, -HALF_PI, size));
  return wide_sum(turns, 0x1.f1976b7ed8fbcp-110, rest);
}

INLINE vf64 wide_turned_sine(vf64 size, int quarters) {
  vf64 rounded;
  const vf64 rest = rest_of_turns(size, quarters, &rounded);
  const vf64 cosine = fma_f64(POLYNOMIAL(f64, rest * rest, DOUBLE_COS), rest * rest, all_f64(1));
  const vf64 y =
      select_f64(((vi64)rounded & 1) != 0, cosine, ODD_POLYNOMIAL(f64, rest, DOUBLE_SIN));
  return flip_sign_f64(y, (vf64)((vu64)rounded << 62));
}

FROM_LIBM(far_sin, f64, sin)
FROM_LIBM(far_cos, f64, cos)

OUT_OF_LINE vf64 sin_f64(vf64 x) {
  const vf64 y = flip_sign_f64(wide_turned_sine(abs_f64(x), 0), x);
  return UNLESS_FAR(f64, x, y, far_sin_f64(x));
}

OUT_OF_LINE vf64 cos_f64(vf64 x) {
  const vf64 y = wide_turned_sine(abs_f64(x), 1);
  return UNLESS_FAR(f64, x, y, far_cos_f64(x));
}

#endif
