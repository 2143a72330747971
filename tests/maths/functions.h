// The float32 maths functions on arrays, for each instruction set.
#ifndef OPWEAVE_TESTS_MATHS_FUNCTIONS_H
#define OPWEAVE_TESTS_MATHS_FUNCTIONS_H

// clang-format off
#define FOR_EACH_FUNCTION(unary, binary) \
  unary(exp) unary(expm1) unary(log) unary(log1p) unary(log2) unary(log10) unary(erf) \
  unary(sin) unary(cos) unary(tan) unary(asin) unary(acos) unary(atan) \
  unary(sinh) unary(cosh) unary(tanh) unary(asinh) unary(acosh) unary(atanh) unary(rsqrt) \
  binary(atan2) binary(pow)
// clang-format on

#define BATCH 1024

typedef void function_of_batch(float *results, const float *x, const float *y);

// In the order of FOR_EACH_FUNCTION.
extern function_of_batch *const functions_portable[];
extern function_of_batch *const functions_simd[];
extern function_of_batch *const functions_avx512[];

#endif
