// Usage: maths_errors [--all] [--best] [FUNCTION...]
//
// Prints each float32 function's worst error, in ULP, on each instruction set that this CPU has, or
// only on the --best, and fails if one passes the promise. It tries a sample of the inputs, or
// --all of them. The truth is the C library's float64 function.
#include "functions.h"

#include "common/compiler.h"
#include "common/number.h"
#include "simd/sets.h"

#include <math.h>
#include <opweave/context.h>
#include <stdio.h>

#define PROMISE 2.0
#define SAMPLE_STEP 16411 // A prime, so that the sample has every pattern of low bits.
#define ISA_COUNT (OW_ISA_AVX512 + 1)

static double rsqrt(double x) {
  return 1 / sqrt(x);
}

#define UNARY(name) {#name, name, NULL},
#define BINARY(name) {#name, NULL, name},
static const struct truth {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
} truths[] = {FOR_EACH_FUNCTION(UNARY, BINARY)};

static function_of_batch *const *const sets[ISA_COUNT] = {
    OWI_BY_ISA(functions_portable, functions_simd, functions_avx512)};

// A bit for each ow_isa.
static unsigned runnable_sets(void) {
  const ow_isa best = ow_default_context().isa;
  return 1U << OW_ISA_PORTABLE | 1U << best | (best == OW_ISA_AVX512 ? 1U << OW_ISA_AVX2 : 0);
}

// What is not finite, and zero with its sign, must be met exactly.
static double error_of(float result, double truth) {
  const float rounded = (float)truth;
  if (isnan(truth) || isnan(result)) {
    return isnan(truth) && isnan(result) ? 0 : INFINITY;
  }
  if (truth == 0 || isinf(rounded)) {
    return owi_float32_bits(result) == owi_float32_bits(rounded) ? 0 : INFINITY;
  }
  const uint32_t exponent = owi_float32_bits((float)(truth * (1 - 0x1p-25))) & OWI_FLOAT32_INFINITY;
  return fabs(result - truth) * 0x1p23 / (exponent ? owi_float32_from_bits(exponent) : 0x1p-126);
}

// A second operand: any float, a small one, or a small whole number.
static float partner(uint32_t bits) {
  const uint32_t mixed = (bits ^ bits >> 15) * 0x9E3779B1U;
  const float small = (float)(int32_t)mixed * 0x1p-27F;
  return bits % 3 == 0 ? owi_float32_from_bits(mixed) : bits % 3 == 1 ? small : truncf(small);
}

typedef struct worst {
  double error;
  float x, y;
} worst;

static void try_batch(size_t function, const float *x, const float *y, unsigned isas,
                      worst *worsts) {
  const struct truth *truth = &truths[function];
  double expected[BATCH];
  float results[BATCH];
  for (int i = 0; i < BATCH; i++) {
    expected[i] = truth->unary ? truth->unary(x[i]) : truth->binary(x[i], y[i]);
  }
  for (int isa = 0; isa < ISA_COUNT; isa++) {
    if (!(isas >> isa & 1)) {
      continue;
    }
    sets[isa][function](results, x, y);
    for (int i = 0; i < BATCH; i++) {
      const double error = error_of(results[i], expected[i]);
      if (error > worsts[isa].error) {
        worsts[isa] = (worst){error, x[i], y[i]};
      }
    }
  }
}

static bool measure(size_t function, uint32_t step, unsigned isas) {
  static const float edges[16] = {0,
                                  1,
                                  2,
                                  3,
                                  0.5F,
                                  1.5F,
                                  INFINITY,
                                  NAN,
                                  0x1p-149F,
                                  0x1p-126F,
                                  0x1.fffffep127F,
                                  88.72F,
                                  103.9F,
                                  0x1p24F,
                                  1000,
                                  0x1.921fb6p0F};
  worst worsts[ISA_COUNT] = {{0}};
  float x[BATCH];
  float y[BATCH];
  for (int i = 0; i < BATCH; i++) {
    x[i] = i & 16 ? -edges[i % 16] : edges[i % 16];
    y[i] = i & 512 ? -edges[i / 32 % 16] : edges[i / 32 % 16];
  }
  try_batch(function, x, y, isas, worsts);
  for (uint64_t bits = 0; bits <= UINT32_MAX;) {
    for (int i = 0; i < BATCH; i++, bits += step) {
      x[i] = owi_float32_from_bits((uint32_t)bits);
      y[i] = truths[function].binary ? partner((uint32_t)bits) : 0;
    }
    try_batch(function, x, y, isas, worsts);
  }

  bool holds = true;
  for (int isa = 0; isa < ISA_COUNT; isa++) {
    if (isas >> isa & 1) {
      printf("%-6s %-9s %.3f ULP at %a", truths[function].name, ow_isa_name((ow_isa)isa),
             worsts[isa].error, worsts[isa].x);
      printf(truths[function].binary ? ", %a\n" : "\n", worsts[isa].y);
      holds &= worsts[isa].error <= PROMISE;
    }
  }
  return fflush(stdout) == 0 && holds;
}

int main(int argc, char **argv) {
  uint32_t step = SAMPLE_STEP;
  uint32_t chosen = 0;
  unsigned isas = runnable_sets();
  for (int k = 1; k < argc; k++) {
    size_t function = 0;
    while (function < OWI_COUNT(truths) && strcmp(argv[k], truths[function].name) != 0) {
      function++;
    }
    if (function < OWI_COUNT(truths)) {
      chosen |= 1U << function;
    } else if (strcmp(argv[k], "--all") == 0) {
      step = 1;
    } else if (strcmp(argv[k], "--best") == 0) {
      isas = 1U << ow_default_context().isa;
    } else {
      fprintf(stderr, "No function is named %s.\nUsage: %s [--all] [--best] [FUNCTION...]\n",
              argv[k], *argv);
      return 2;
    }
  }
  bool holds = true;
  for (size_t function = 0; function < OWI_COUNT(truths); function++) {
    if (chosen == 0 || (chosen >> function & 1)) {
      holds &= measure(function, step, isas);
    }
  }
  return holds ? 0 : 1;
}
