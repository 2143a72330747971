// The operations of `compute`, one element at a time, for reference loops. They share nothing with
// the kernels: floats are worked out in double precision by the C library, and then rounded.
#ifndef OPWEAVE_COMMON_ARITHMETIC_H
#define OPWEAVE_COMMON_ARITHMETIC_H

#include "common/cell.h"
#include "common/working.h"

// A value of any real dtype.
typedef struct owi_number {
  ow_dtype dtype;
  union {
    int64_t integer;
    double real;
  };
} owi_number;

static inline owi_number owi_integer(int64_t value) {
  return (owi_number){.dtype = OW_INT64, .integer = value};
}

static inline owi_number owi_real(double value) {
  return (owi_number){.dtype = OW_FLOAT64, .real = value};
}

static inline owi_number owi_truth(bool value) {
  return (owi_number){.dtype = OW_BOOL, .integer = value};
}

static inline bool owi_is_float(ow_dtype dtype) {
  return !owi_dtype_in(dtype, OWI_INTEGRAL_DTYPES);
}

owi_number owi_number_of(ow_scalar scalar);
owi_number owi_number_at(owi_call *call, owi_cell cell);
owi_number owi_cast_number(owi_number x, ow_dtype dtype);

// Casts `x`, and stores it when the call is `writing`.
void owi_store_number(owi_call *call, owi_cell to, owi_number x);

// Truncates a float. Fails the call if the result does not fit.
int64_t owi_number_to_int(owi_call *call, owi_number x);

// `x`, cast to a floating dtype.
static inline double owi_as_real(ow_dtype dtype, owi_number x) {
  return owi_cast_number(x, dtype).real;
}

// These cast their operands to a working dtype. codegen/kernels/terms.py says what each means.
typedef owi_number owi_unary(ow_dtype working, owi_number a);
typedef owi_number owi_binary(ow_dtype working, owi_number a, owi_number b);
typedef bool owi_relation(ow_dtype working, owi_number a, owi_number b);

owi_unary owi_number_neg, owi_number_abs, owi_number_sign, owi_number_bit_not, owi_number_sqrt;
owi_unary owi_number_floor, owi_number_ceil, owi_number_trunc, owi_number_round;
owi_binary owi_number_add, owi_number_sub, owi_number_mul, owi_number_div;
owi_binary owi_number_min, owi_number_max;
owi_binary owi_number_floor_div, owi_number_remainder, owi_number_trunc_div, owi_number_fmod;
owi_binary owi_number_bit_and, owi_number_bit_or, owi_number_bit_xor;
owi_binary owi_number_shift_left, owi_number_shift_right, owi_integer_pow;
owi_relation owi_number_eq, owi_number_ne, owi_number_lt, owi_number_le, owi_number_gt;
owi_relation owi_number_ge;

// A kernel may be off from `exact` by a few units in the last place of `magnitude`. The test
// harness moves such results by as much, to see how far off an op's result may then be.
#ifdef OW_REFERENCE
double owt_blur(ow_dtype working, double exact, double magnitude);
#else
#define owt_blur(working, exact, magnitude) ((void)(magnitude), (exact))
#endif

static inline owi_number owi_about(ow_dtype working, double exact) {
  return owi_cast_number(owi_real(owt_blur(working, exact, exact)), working);
}

static inline owi_number owi_number_rsqrt(ow_dtype working, owi_number a) {
  return owi_about(working, 1 / __builtin_sqrt(owi_as_real(working, a)));
}

static inline owi_number owi_number_pow(ow_dtype working, owi_number a, owi_number b) {
  return owi_is_float(working)
             ? owi_about(working, __builtin_pow(owi_as_real(working, a), owi_as_real(working, b)))
             : owi_integer_pow(working, a, b);
}

// A kernel may round the product or not, and so it may overflow or not.
static inline owi_number owi_number_fma(ow_dtype working, owi_number a, owi_number b,
                                        owi_number c) {
  const owi_number rounded = owi_number_mul(working, a, b);
  if (!owi_is_float(working)) {
    return owi_number_add(working, rounded, c);
  }
  const double x = owi_as_real(working, a);
  const double y = owi_as_real(working, b);
  const bool overflows =
      __builtin_isinf(rounded.real) && !__builtin_isinf(x) && !__builtin_isinf(y);
  return owi_about(working, owt_blur(working, __builtin_fma(x, y, owi_as_real(working, c)),
                                     overflows ? __builtin_nan("") : x * y));
}

#endif
