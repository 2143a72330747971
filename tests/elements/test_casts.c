// The kernels that cast and add, on each instruction set, against the single-element functions.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/element.h"
#include "engine/lowering.h"
#include "harness/src/random.h"
#include "lower/kernels.h"
#include "lower/moves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GUARD 0x5A
#define HALVES 65536

static void check_on(ow_isa isa, ow_dtype to, ow_dtype from, const char *source, size_t count) {
  const size_t width = owi_width(to);
  const size_t margin = 1 + count % 7;
  char *guarded = malloc(count * width + 2 * margin);
  memset(guarded, GUARD, count * width + 2 * margin);
  owi_move move = {owi_absolute(guarded + margin),
                   owi_absolute(source),
                   to,
                   from,
                   1,
                   {{(ptrdiff_t)count, owi_bytes_of(to), owi_bytes_of(from)}},
                   {{0}}};
  const ow_context context = {.isa = isa};
  owi_builder builder = start_lowering(&context, false, OWI_MOVES_ARENA_BYTES);
  owi_lower_moves(&builder, &move, count > 0);
  finish_lowering(&builder, NULL);

  for (size_t i = 0; i < count; i++) {
    owi_element expected;
    owi_cast_element(expected.bytes, to, source + i * owi_width(from), from);
    if (memcmp(expected.bytes, guarded + margin + i * width, width) != 0) {
      fail_msg("%s to %s on %s: element %zu of %zu", ow_dtype_name(from), ow_dtype_name(to),
               ow_isa_name(isa), i, count);
    }
  }
  for (size_t i = 0; i < margin; i++) {
    assert_int_equal(guarded[i], GUARD);
    assert_int_equal(guarded[margin + count * width + i], GUARD);
  }
  free(guarded);
}

static void check(ow_dtype to, ow_dtype from, const void *source, size_t count) {
  static ow_context context;
  if (context.threads == 0) {
    context = ow_default_context();
  }
  check_on(OW_ISA_PORTABLE, to, from, source, count);
  if (context.isa != OW_ISA_PORTABLE) {
    check_on(context.isa, to, from, source, count);
  }
  if (context.isa == OW_ISA_AVX512) {
    check_on(OW_ISA_AVX2, to, from, source, count);
  }
}

static void check_every_target(ow_dtype from, const void *source, size_t count) {
  for (int to = 0; to < OWI_DTYPE_LIMIT; to++) {
    if (owi_dtype_in((ow_dtype)to, OWI_ARITHMETIC_DTYPES & ~OW_DTYPE_BIT(from))) {
      check((ow_dtype)to, from, source, count);
    }
  }
}

// Any bits, a small number, or one at which a conversion changes its behaviour.
static void draw_element(owt_random *random, ow_dtype dtype, bool tame, char *element) {
  static const double edges[] = {0,      0x1p-149, 0x1p-25, 1,      128,    256,      65520,
                                 0x1p24, 0x1p31,   0x1p32,  0x1p63, 0x1p64, INFINITY, NAN};
  const size_t kind = tame ? 0 : owt_below(random, 4);
  if (kind == 3) {
    const uint64_t bits[2] = {owt_bits(random) >> owt_below(random, 3), owt_bits(random)};
    memcpy(element, bits, owi_width(dtype));
  } else if (kind == 2) {
    // Just either side of a tie between two floats.
    const uint64_t tie = (UINT64_C(1) << 24 | 1) << owt_below(random, 40);
    const uint64_t integer = tie + (uint64_t)owt_between(random, -1, 1);
    owi_cast_element(element, dtype, &integer, OW_UINT64);
  } else {
    double value[2] = {(double)owt_between(random, -1200, 1200) / 4, (double)owt_below(random, 2)};
    if (kind == 1) {
      value[0] = OWT_PICK(random, edges) * (owt_chance(random, 50) ? 1 : -1);
      value[0] += owt_chance(random, 50) ? (double)owt_between(random, -3, 3) / 2 : -0.0;
    }
    owi_cast_element(element, dtype, value, OW_COMPLEX128);
  }
}

static void every_pair_at_every_length(void **state) {
  (void)state;
  static const size_t longer[] = {63, 64, 65, 127, 128, 129, 300, 2000, 2001};
  owt_random random = {.state = 1};
  for (int number = 0; number < OWI_DTYPE_LIMIT; number++) {
    const ow_dtype from = (ow_dtype)number;
    for (size_t k = 0; owi_dtype_in(from, OWI_ARITHMETIC_DTYPES) && k < 40 + OWT_COUNT(longer);
         k++) {
      const size_t count = k < 40 ? k + 1 : longer[k - 40];
      const size_t offset = owt_below(&random, 8);
      char *memory = malloc(offset + count * owi_width(from));
      for (size_t i = 0; i < count; i++) {
        draw_element(&random, from, k % 3 == 1, memory + offset + i * owi_width(from));
      }
      check_every_target(from, memory + offset, count);
      free(memory);
    }
  }
}

static void every_half_to_every_dtype(void **state) {
  (void)state;
  static uint16_t halves[HALVES];
  for (size_t i = 0; i < HALVES; i++) {
    halves[i] = (uint16_t)i;
  }
  check_every_target(OW_FLOAT16, halves, HALVES);
  check_every_target(OW_BFLOAT16, halves, HALVES);
}

static void floats_around_every_tie_between_halves(void **state) {
  (void)state;
  static uint32_t floats[HALVES * 8];
  for (int nudge = -1; nudge <= 1; nudge++) {
    for (uint32_t i = 0; i < OWT_COUNT(floats); i++) {
      floats[i] = (i << 12 | (i % 3 == 0 ? 1U << 31 : 0)) + (uint32_t)nudge;
    }
    check(OW_FLOAT16, OW_FLOAT32, floats, OWT_COUNT(floats));
    check(OW_BFLOAT16, OW_FLOAT32, floats, OWT_COUNT(floats));
  }
}

// Adds `terms` to a copy of `starts`, as a row and as a scatter.
static void check_sums(owi_adders adders, ow_dtype dtype, const char *starts, const char *terms,
                       size_t count) {
  const size_t width = owi_width(dtype);
  char *row = memcpy(test_malloc(count * width), starts, count * width);
  char *scattered = memcpy(test_malloc(count * width), starts, count * width);
  const int64_t zero = 0;
  adders.row(row, terms, count);
  adders.scatter(
      &(owi_picks){.to = (uintptr_t)scattered,
                   .from = (uintptr_t)terms,
                   .indices = (uintptr_t)&zero,
                   .rows = {.extent = 1},
                   .columns = {(ptrdiff_t)count, (ptrdiff_t)width, (ptrdiff_t)width, 0}});
  for (size_t at = 0; at < count * width; at += width) {
    owi_element expected;
    memcpy(expected.bytes, starts + at, width);
    owi_add_element(expected.bytes, terms + at, dtype);
    assert_memory_equal(row + at, expected.bytes, width);
    assert_memory_equal(scattered + at, expected.bytes, width);
  }
  test_free(row);
  test_free(scattered);
}

static void sums_of_every_dtype(void **state) {
  (void)state;
  static char starts[1000 * sizeof(owi_element)];
  static char terms[sizeof starts];
  const ow_isa isa = ow_default_context().isa;
  owt_random random = {.state = 1};
  for (int round = 0; round < 300; round++) {
    const ow_dtype dtype = owt_member(&random, OWI_ARITHMETIC_DTYPES);
    const size_t count = (size_t)owt_between(&random, 1, round % 2 ? 40 : 1000);
    for (size_t i = 0; i < count; i++) {
      // One of the two is tame, as the sum of two NaNs may be either.
      draw_element(&random, dtype, i % 2 == 0, starts + i * owi_width(dtype));
      draw_element(&random, dtype, i % 2 == 1, terms + i * owi_width(dtype));
    }
    const owi_adders portable = owi_find_adders_portable(dtype);
    check_sums(portable, dtype, starts, terms, count);
    const owi_vector_kernels *vectors = owi_vectors_of(isa);
    check_sums(vectors != NULL ? vectors->find_adders(dtype) : portable, dtype, starts, terms,
               count);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pair_at_every_length),
      cmocka_unit_test(every_half_to_every_dtype),
      cmocka_unit_test(floats_around_every_tie_between_halves),
      cmocka_unit_test(sums_of_every_dtype),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
