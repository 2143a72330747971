// The part of arithmetic.h that needs libm.
#include "common/arithmetic.h"

#include <math.h>

static owi_number rounded(ow_dtype dtype, double value) {
  return owi_cast_number(owi_real(value), dtype);
}

static owi_number wrapped(ow_dtype dtype, uint64_t bits) {
  return owi_cast_number(owi_integer((int64_t)bits), dtype);
}

// Of floats, as Python has them. Each step is rounded to `dtype`.
static double real_remainder(double a, double b) {
  const double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double real_floor_div(ow_dtype dtype, double a, double b) {
  if (b == 0) {
    return a / b;
  }
  const double rest = fmod(a, b);
  double whole = rounded(dtype, rounded(dtype, a - rest).real / b).real;
  whole = rounded(dtype, whole - (rest != 0 && (rest < 0) != (b < 0))).real;
  return whole == 0 ? copysign(0, a / b) : floor(whole) + (whole - floor(whole) > 0.5);
}

static int64_t quotient(int64_t a, int64_t b) {
  return b == 0 ? 0 : b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}

static int64_t rest_of(int64_t a, int64_t b) {
  return b == 0 || b == -1 ? 0 : a % b;
}

static bool rounds_up(int64_t a, int64_t b) {
  return rest_of(a, b) != 0 && (a < 0) != (b < 0);
}

static uint64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) {
    return 0;
  }
  uint64_t result = 1;
  uint64_t square = (uint64_t)base;
  for (uint64_t left = (uint64_t)exponent; left > 0; left >>= 1, square *= square) {
    result *= (left & 1) != 0 ? square : 1;
  }
  return result;
}

// ---- The operations. Floats are `x` and `y`; integers are `m` and `n`, and as bits `u` and `v`.

// NOLINTBEGIN(bugprone-macro-parentheses): it declares names.
#define OPERAND(number, real_name, integer_name, bits_name)           \
  (number) = owi_cast_number(number, working);                        \
  const double real_name = owi_is_float(working) ? (number).real : 0; \
  const int64_t integer_name = (number).integer;                      \
  const uint64_t bits_name = (uint64_t)(integer_name);                \
  (void)(real_name), (void)(bits_name)
// NOLINTEND(bugprone-macro-parentheses)

#define RESULT(of_floats, of_integers) \
  (owi_is_float(working) ? rounded(working, of_floats) : wrapped(working, (uint64_t)(of_integers)))

#define UNARY(name, of_floats, of_integers)               \
  owi_number owi_##name(ow_dtype working, owi_number a) { \
    OPERAND(a, x, m, u);                                  \
    return RESULT(of_floats, of_integers);                \
  }

#define BINARY(name, of_floats, of_integers)                            \
  owi_number owi_##name(ow_dtype working, owi_number a, owi_number b) { \
    OPERAND(a, x, m, u);                                                \
    OPERAND(b, y, n, v);                                                \
    return RESULT(of_floats, of_integers);                              \
  }

#define RELATION(name, of_floats, of_integers)                    \
  bool owi_##name(ow_dtype working, owi_number a, owi_number b) { \
    OPERAND(a, x, m, u);                                          \
    OPERAND(b, y, n, v);                                          \
    return owi_is_float(working) ? (of_floats) : (of_integers);   \
  }

// clang-format off
UNARY(number_neg, -x, 0 - u)
UNARY(number_abs, fabs(x), m < 0 ? 0 - u : u)
UNARY(number_sign, (x > 0) - (x < 0), (m > 0) - (m < 0))
UNARY(number_bit_not, 0, ~u)
UNARY(number_sqrt, sqrt(x), 0)
UNARY(number_floor, floor(x), m)
UNARY(number_ceil, ceil(x), m)
UNARY(number_trunc, trunc(x), m)
UNARY(number_round, rint(x), m)

BINARY(number_add, x + y, u + v)
BINARY(number_sub, x - y, u - v)
BINARY(number_mul, x * y, u * v)
BINARY(number_div, x / y, 0)
BINARY(number_min, y < x || isnan(y) ? y : x, n < m ? n : m)
BINARY(number_max, y > x || isnan(y) ? y : x, n > m ? n : m)
BINARY(number_floor_div, real_floor_div(working, x, y), quotient(m, n) - rounds_up(m, n))
BINARY(number_remainder, real_remainder(x, y), rest_of(m, n) + (rounds_up(m, n) ? n : 0))
BINARY(number_trunc_div, trunc(rounded(working, x / y).real), quotient(m, n))
BINARY(number_fmod, fmod(x, y), rest_of(m, n))
BINARY(number_bit_and, 0, u & v)
BINARY(number_bit_or, 0, u | v)
BINARY(number_bit_xor, 0, u ^ v)
BINARY(number_shift_left, 0, v < 64 ? u << v : 0)
BINARY(number_shift_right, 0, m >> (v < 64 ? v : 63))
BINARY(integer_pow, 0, power(m, n))

RELATION(number_eq, x == y, m == n)
RELATION(number_ne, x != y, m != n)
RELATION(number_lt, x < y, m < n)
RELATION(number_le, x <= y, m <= n)
RELATION(number_gt, x > y, m > n)
RELATION(number_ge, x >= y, m >= n)
// clang-format on
