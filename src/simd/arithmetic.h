// The exact operations of codegen/kernels/terms.py, which says what they mean, as name_type.
#ifndef OPWEAVE_SIMD_ARITHMETIC_H
#define OPWEAVE_SIMD_ARITHMETIC_H

#include "simd/simd.h"

#include <math.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and whole expressions.
#define UNARY(name, type, result)           \
  INLINE v##type name##_##type(v##type a) { \
    return (v##type)(result);               \
  }
#define BINARY(name, type, result)                     \
  INLINE v##type name##_##type(v##type a, v##type b) { \
    return (v##type)(result);                          \
  }
#define COMPARISON(name, type, mask, relation)         \
  INLINE v##mask name##_##type(v##type a, v##type b) { \
    return COMPARE(mask, a, relation, b);              \
  }

#define DEFINE_CONDITIONS(type, mask)                 \
  COMPARISON(eq, type, mask, ==)                      \
  COMPARISON(ne, type, mask, !=)                      \
  COMPARISON(lt, type, mask, <)                       \
  COMPARISON(le, type, mask, <=)                      \
  COMPARISON(gt, type, mask, >)                       \
  COMPARISON(ge, type, mask, >=)                      \
  INLINE v##type number_##type(v##mask where) {       \
    return (v##type)(where & (v##mask)all_##type(1)); \
  }                                                   \
  UNARY(sign, type,                                   \
        number_##type(gt_##type(a, all_##type(0))) - number_##type(lt_##type(a, all_##type(0))))
FOR_EACH_TYPE(DEFINE_CONDITIONS)

// Integers compute without a sign, so that they wrap.
#define DEFINE_INTEGERS(type, bits)                                              \
  BINARY(add, type, (v##bits)a + (v##bits)b)                                     \
  BINARY(sub, type, (v##bits)a - (v##bits)b)                                     \
  BINARY(mul, type, (v##bits)a *(v##bits)b)                                      \
  BINARY(min, type, lesser_##type(a, b))                                         \
  BINARY(max, type, greater_##type(a, b))                                        \
  BINARY(bit_and, type, a &b)                                                    \
  BINARY(bit_or, type, a | b)                                                    \
  BINARY(bit_xor, type, a ^ b)                                                   \
  UNARY(bit_not, type, ~a)                                                       \
  UNARY(neg, type, -(v##bits)a)                                                  \
  UNARY(abs, type, select_##type(lt_##type(a, all_##type(0)), neg_##type(a), a)) \
  INLINE v##type fma_##type(v##type a, v##type b, v##type c) {                   \
    return add_##type(mul_##type(a, b), c);                                      \
  }
DEFINE_INTEGERS(i8, u8)
DEFINE_INTEGERS(u8, u8)
DEFINE_INTEGERS(i16, u16)
DEFINE_INTEGERS(i32, u32)
DEFINE_INTEGERS(i64, u64)
DEFINE_INTEGERS(u64, u64)

// Shifting out every bit is shifting by one less than all, and then by one.
#define DEFINE_SHIFT(name, type, shifted, mask, bits, by)                                        \
  INLINE v##type name##_##type(v##type a, v##type b) {                                           \
    const v##mask beyond = (v##mask)((v##bits)b >= 8 * sizeof(type));                            \
    const v##shifted count = (v##shifted)((b | (v##type)beyond) & (8 * (type)sizeof(type) - 1)); \
    return (v##type)((v##shifted)a by count by(v##shifted)(beyond & 1));                         \
  }
#define DEFINE_SHIFTS(type, mask, bits)                \
  DEFINE_SHIFT(shift_left, type, bits, mask, bits, <<) \
  DEFINE_SHIFT(shift_right, type, type, mask, bits, >>)
DEFINE_SHIFTS(i32, i32, u32)
DEFINE_SHIFTS(i64, i64, u64)
DEFINE_SHIFTS(u64, i64, u64)

// Sets shift narrow integers only by constants, so these go by each bit of the count in turn.
#define DEFINE_NARROW_SHIFT(name, type, shifted, by)                           \
  INLINE v##type name##_##type(v##type a, v##type b) {                         \
    const int width = 8 * sizeof(type);                                        \
    const v##type none = (v##type)((v##shifted)a by(width - 1) by 1);          \
    OWI_UNROLL for (int bit = 1; bit < width; bit *= 2) {                      \
      a = select_##type(eq_##type(b & (type)bit, all_##type(0)), a,            \
                        (v##type)((v##shifted)a by bit));                      \
    }                                                                          \
    return select_##type(eq_##type(b & (type)-width, all_##type(0)), a, none); \
  }
#define DEFINE_NARROW_SHIFTS(type, bits)          \
  DEFINE_NARROW_SHIFT(shift_left, type, bits, <<) \
  DEFINE_NARROW_SHIFT(shift_right, type, type, >>)
DEFINE_NARROW_SHIFTS(i8, u8)
DEFINE_NARROW_SHIFTS(u8, u8)
DEFINE_NARROW_SHIFTS(i16, u16)

// A mask that is all ones is a NaN.
#define DEFINE_REALS(type, mask)                                     \
  BINARY(add, type, a + b)                                           \
  BINARY(sub, type, a - b)                                           \
  BINARY(mul, type, a *b)                                            \
  BINARY(div, type, a / b)                                           \
  BINARY(min, type, (v##mask)lesser_##type(b, a) | ne_##type(b, b))  \
  BINARY(max, type, (v##mask)greater_##type(b, a) | ne_##type(b, b)) \
  UNARY(neg, type, -a)                                               \
  UNARY(abs, type, (v##mask)a & ~(v##mask)all_##type(-0.0F))         \
  UNARY(floor, type, rounded_##type(a, DOWN))                        \
  UNARY(ceil, type, rounded_##type(a, UP))                           \
  UNARY(trunc, type, rounded_##type(a, TO_ZERO))                     \
  UNARY(round, type, rounded_##type(a, TO_EVEN))                     \
  UNARY(rsqrt, type, 1 / sqrt_##type(a))                             \
  BINARY(trunc_div, type, trunc_##type(a / b))                       \
  /* a, negated where b has its sign bit. */                         \
  BINARY(flip_sign, type, (v##mask)a ^ ((v##mask)b & (v##mask)all_##type(-0.0F)))
DEFINE_REALS(f32, i32)
DEFINE_REALS(f64, i64)

// Division.

// Gives the elements of `a` and `b` to a function of the C library, one pair at a time.
#define BY_ELEMENTS(name, type, result)                     \
  OUT_OF_LINE v##type name##_##type(v##type a, v##type b) { \
    for (int i = 0; i < PER_REGISTER(sizeof(type)); i++) {  \
      const type x = a[i];                                  \
      const type y = b[i];                                  \
      a[i] = (result);                                      \
    }                                                       \
    return a;                                               \
  }
BY_ELEMENTS(fmod, f64, fmod(x, y))
BY_ELEMENTS(far_fmod, f32, fmodf(x, y))

// The remainder is a float, so fma finds it exactly, once the quotient is not rounded up.
OUT_OF_LINE vf32 fmod_f32(vf32 a, vf32 b) {
  const vf32 x = abs_f32(a);
  const vf32 y = abs_f32(b);
  const vf32 quotient = trunc_f32(x / y);
  if (OWI_UNLIKELY(any((quotient >= 0x1p23F) | (y == INFINITY)))) {
    return far_fmod_f32(a, b);
  }
  const vf32 excess = number_f32(fma_f32(-quotient, y, x) < 0);
  return flip_sign_f32(fma_f32(excess - quotient, y, x), a);
}

// Where a remainder that has the dividend's sign must take the divisor's.
#define CROSSES(type, rest, b) \
  (ne_##type(rest, all_##type(0)) & (lt_##type(rest, all_##type(0)) ^ lt_##type(b, all_##type(0))))

#define DEFINE_REMAINDER(type)                                               \
  INLINE v##type remainder_##type(v##type a, v##type b) {                    \
    const v##type rest = fmod_##type(a, b);                                  \
    return select_##type(CROSSES(type, rest, b), add_##type(rest, b), rest); \
  }

// As Python's: flooring a / b would be wrong where that rounds up to a whole number.
#define DEFINE_REAL_DIVISION(type)                                                      \
  DEFINE_REMAINDER(type)                                                                \
  OUT_OF_LINE v##type floor_div_##type(v##type a, v##type b) {                          \
    const v##type zero = all_##type(0);                                                 \
    const v##type rest = fmod_##type(a, b);                                             \
    const v##type near = (a - rest) / b - number_##type(CROSSES(type, rest, b));        \
    v##type whole = floor_##type(near);                                                 \
    whole += number_##type(gt_##type(near - whole, all_##type(0.5F)));                  \
    whole = select_##type(eq_##type(near, zero), flip_sign_##type(zero, a / b), whole); \
    return select_##type(eq_##type(b, zero), a / b, whole);                             \
  }
DEFINE_REAL_DIVISION(f32)
DEFINE_REAL_DIVISION(f64)

#define DEFINE_INTEGER_DIVISION(type)                                                            \
  BINARY(fmod, type,                                                                             \
         sub_##type(a, mul_##type(trunc_div_##type(a, b), b)) &                                  \
             (v##type)ne_##type(b, all_##type(0)))                                               \
  BINARY(floor_div, type,                                                                        \
         sub_##type(trunc_div_##type(a, b), number_##type(CROSSES(type, fmod_##type(a, b), b)))) \
  DEFINE_REMAINDER(type)

// No set divides integers, but a float64 quotient of int32s never rounds up to a whole number.
#if REGISTER
BINARY(trunc_div, i32,
       f64_to_i32(i32_to_f64((vbits)a) / i32_to_f64((vbits)b),
                  i32_to_f64(second_half((vbits)a)) / i32_to_f64(second_half((vbits)b))) &
           (b != 0))
DEFINE_INTEGER_DIVISION(i32)
#else
static inline uint64_t wrapped_power(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    power *= exponent % 2 ? base : 1;
  }
  return power;
}

#define DEFINE_ONE_BY_ONE(type, bits, is_signed)                                                   \
  INLINE v##type trunc_div_##type(v##type a, v##type b) {                                          \
    return b[0] == 0 ? b : is_signed && b[0] == (type)-1 ? neg_##type(a) : (v##type){a[0] / b[0]}; \
  }                                                                                                \
  DEFINE_INTEGER_DIVISION(type)                                                                    \
  INLINE v##type pow_##type(v##type a, v##type b) {                                                \
    const bool vanishes = lt_##type(b, all_##type(0))[0] && abs_##type(a)[0] != 1;                 \
    return (v##type){vanishes ? 0 : (type)wrapped_power((bits)a[0], (bits)b[0])};                  \
  }
DEFINE_ONE_BY_ONE(i32, u32, true)
DEFINE_ONE_BY_ONE(i64, u64, true)
DEFINE_ONE_BY_ONE(u64, u64, false)
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
