// Arithmetic with Python's meaning on 64 bits. What Python could not give in 64 bits fails the
// call.
#ifndef OPWEAVE_COMMON_CHECKED_H
#define OPWEAVE_COMMON_CHECKED_H

#include "common/call.h"

// Fails the call and returns 0.
OWI_COLD int64_t owi_overflow(owi_call *call, int64_t a, const char *operation, int64_t b);

static inline int64_t owi_add(owi_call *call, int64_t a, int64_t b) {
  int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? owi_overflow(call, a, "+", b) : sum;
}

static inline int64_t owi_sub(owi_call *call, int64_t a, int64_t b) {
  int64_t difference = 0;
  return __builtin_sub_overflow(a, b, &difference) ? owi_overflow(call, a, "-", b) : difference;
}

static inline int64_t owi_mul(owi_call *call, int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? owi_overflow(call, a, "*", b) : product;
}

static inline int64_t owi_neg(owi_call *call, int64_t a) {
  return owi_sub(call, 0, a);
}
static inline int64_t owi_abs(owi_call *call, int64_t a) {
  return a < 0 ? owi_neg(call, a) : a;
}
static inline int64_t owi_min(int64_t a, int64_t b) {
  return b < a ? b : a;
}
static inline int64_t owi_max(int64_t a, int64_t b) {
  return b > a ? b : a;
}

// The absolute value, also of INT64_MIN.
static inline uint64_t owi_magnitude(int64_t a) {
  return a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
}

// Both round down.
int64_t owi_div(owi_call *call, int64_t a, int64_t b);
int64_t owi_mod(owi_call *call, int64_t a, int64_t b);

OWI_COLD int64_t owi_negative_shift(owi_call *call, int64_t a, int64_t bits);

static inline int64_t owi_shift_right(owi_call *call, int64_t a, int64_t bits) {
  return bits < 0 ? owi_negative_shift(call, a, bits) : a >> owi_min(bits, 63);
}

static inline int64_t owi_shift_left(owi_call *call, int64_t a, int64_t bits) {
  const int64_t shifted = bits >= 0 && bits < 64 ? (int64_t)((uint64_t)a << bits) : 0;
  return owi_shift_right(call, shifted, bits) == a ? shifted : owi_overflow(call, a, "<<", bits);
}

double owi_true_div(owi_call *call, double a, double b);
int64_t owi_truncate(owi_call *call, double a);
static inline double owi_float_min(double a, double b) {
  return b < a ? b : a;
}
static inline double owi_float_max(double a, double b) {
  return b > a ? b : a;
}
static inline double owi_round_float32(double a) {
  return (double)(float)a;
}

// `dim` in 0..rank-1, counting a negative one from the end. Rank 0 acts as 1.
OWI_COLD int64_t owi_bad_dim(owi_call *call, int64_t dim, int64_t rank);

static inline int64_t owi_wrap_dim(owi_call *call, int64_t dim, int64_t rank) {
  const int64_t count = rank > 0 ? rank : 1;
  return dim < -count || dim >= count ? owi_bad_dim(call, dim, count) : dim < 0 ? dim + count : dim;
}

// `index` in 0..size-1, counting a negative one from the end.
int64_t owi_wrap_index(owi_call *call, int64_t index, int64_t size);

#endif
