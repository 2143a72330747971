// Lowered moves against a naive loop, on each instruction set that this CPU has.
#include "common/compiler.h"
#include "common/dtype.h"
#include "engine/scene.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct kernel_use {
  const char *name;
  size_t widest; // It is expected at each power of two up to this; 0 for any one width.
  bool needs_vectors;
  size_t widths;
} kernel_use;

static kernel_use kernels[] = {
    {"short runs", 16, false, 0},    {"memcpy", 0, false, 0},
    {"blocked runs", 16, false, 0},  {"repeat", 0, false, 0},
    {"cast", 0, false, 0},           {"runs", 0, true, 0},
    {"streamed runs", 0, true, 0},   {"reverse", 16, true, 0},
    {"broadcast", 16, true, 0},      {"shuffle", 8, true, 0},
    {"stitch", 8, true, 0},          {"transpose", 8, true, 0},
    {"thin transpose", 8, true, 0},  {"buffered transpose", 8, true, 0},
    {"joint shuffle", 8, true, 0},   {"joint stitch", 16, true, 0},
    {"joint transpose", 8, true, 0}, {"triple transpose", 0, true, 0},
};

static const ow_dtype tile_dtypes[] = {OW_UINT8, OW_INT16, OW_FLOAT32, OW_INT64};

static void note_step(void *listener, const ow_step *step) {
  (void)listener;
  for (kernel_use *kernel = kernels; kernel < kernels + OWI_COUNT(kernels); kernel++) {
    if (strcmp(kernel->name, step->kernel) == 0) {
      const bool is_power_of_two = (step->element_bytes & (step->element_bytes - 1)) == 0;
      kernel->widths |= is_power_of_two ? step->element_bytes : 1024;
      return;
    }
  }
  fail_msg("kernel \"%s\" is not listed", step->kernel);
}

static void check_scenes(const ow_context *context, void (*draw_scene)(scene *, ptrdiff_t),
                         uint64_t count, ptrdiff_t largest) {
  const char *scale = getenv("OPWEAVE_ENGINE_ROUNDS");
  count *= scale != NULL ? strtoull(scale, NULL, 10) : 1;
  for (uint64_t seed = 0; seed < count; seed++) {
    scene s = {.random = seed << 32};
    draw_scene(&s, seed % 8 == 1 ? largest : seed % 4 == 0 ? 200 : largest / 8);
    if (!run_and_compare(&s, context)) {
      fail_msg("seed %llu differs on %s", (unsigned long long)seed, ow_isa_name(context->isa));
    }
  }
}

static void random_moves(void **state) {
  check_scenes(*state, draw_single_move, 3000, 40000);
}

static void draw_tiny_move(scene *s, ptrdiff_t elements) {
  (void)elements;
  owi_move *move = &s->moves[s->count++];
  const ow_dtype dtype = tile_dtypes[draw(s, OWI_COUNT(tile_dtypes))];
  *move = (owi_move){.to_dtype = dtype, .from_dtype = dtype, .rank = (int)draw(s, 5)};
  ptrdiff_t extents[4];
  ptrdiff_t to[4];
  ptrdiff_t from[4];
  const ptrdiff_t width = (ptrdiff_t)owi_width(dtype);
  for (ptrdiff_t d = move->rank - 1, dense = width; d >= 0; dense *= extents[d--]) {
    extents[d] = 1 + draw(s, draw(s, 4) == 0 ? 24 : 4);
    to[d] = dense;
    from[d] = draw(s, 3) == 0 ? dense : (draw(s, 41) - 20) * width;
    move->axes[d] = (owi_axis){extents[d], to[d], from[d]};
  }
  move->to = owi_absolute(add_tensor(s, extents, to, move->rank, dtype));
  move->from = owi_absolute(add_tensor(s, extents, from, move->rank, dtype));
}

static void random_tiny_moves(void **state) {
  check_scenes(*state, draw_tiny_move, 1500, 0);
}

static void random_pieces(void **state) {
  check_scenes(*state, draw_pieces, 1000, 160000);
}

static void random_borders(void **state) {
  check_scenes(*state, draw_borders, 600, 160000);
}

static void random_transpositions(void **state) {
  check_scenes(*state, draw_transposition, 2000, 1000);
}

static void draw_triples(scene *s, ptrdiff_t elements) {
  const ow_dtype dtype = tile_dtypes[draw(s, 3)];
  const ptrdiff_t part = (ptrdiff_t)owi_width(dtype);
  const ptrdiff_t extents[] = {1 + draw(s, elements), 1 + draw(s, 60), 3};
  const ptrdiff_t to[] = {(3 * extents[1] + draw(s, 2)) * part, 3 * part, part};
  const ptrdiff_t from[] = {(draw(s, 2) * 6 - 3) * part,
                            (draw(s, 2) * 2 - 1) * (3 * extents[0] + draw(s, 2)) * part, part};
  owi_move *move = &s->moves[s->count++];
  *move = (owi_move){.to_dtype = dtype, .from_dtype = dtype, .rank = 3};
  for (int d = 0; d < 3; d++) {
    move->axes[d] = (owi_axis){extents[d], to[d], from[d]};
  }
  move->to = owi_absolute(add_tensor(s, extents, to, 3, dtype));
  move->from = owi_absolute(add_tensor(s, extents, from, 3, dtype));
}

static void random_transpositions_of_triples(void **state) {
  check_scenes(*state, draw_triples, 300, 400);
}

// A matrix with the given strides, in elements.
static void check_matrix(const ow_context *context, ow_dtype dtype, const ptrdiff_t extents[2],
                         const ptrdiff_t to[2], const ptrdiff_t from[2]) {
  if (!owi_dtype_in(dtype, OW_BUILT_DTYPES)) {
    return;
  }
  const ptrdiff_t width = (ptrdiff_t)owi_width(dtype);
  const ptrdiff_t to_bytes[] = {to[0] * width, to[1] * width};
  const ptrdiff_t from_bytes[] = {from[0] * width, from[1] * width};
  scene s = {.random = (uint64_t)(extents[0] * 1000 + extents[1]), .count = 1};
  s.moves[0] = (owi_move){.to_dtype = dtype, .from_dtype = dtype, .rank = 2};
  s.moves[0].to = owi_absolute(add_tensor(&s, extents, to_bytes, 2, dtype));
  s.moves[0].from = owi_absolute(add_tensor(&s, extents, from_bytes, 2, dtype));
  for (int d = 0; d < 2; d++) {
    s.moves[0].axes[d] = (owi_axis){extents[d], to_bytes[d], from_bytes[d]};
  }
  if (!run_and_compare(&s, context)) {
    fail_msg("%s [%td, %td] differs", ow_dtype_name(dtype), extents[0], extents[1]);
  }
}

#define PAIR(a, b) ((const ptrdiff_t[]){a, b})

static void transposes_with_every_ragged_edge(void **state) {
  for (size_t t = 0; t < OWI_COUNT(tile_dtypes); t++) {
    for (ptrdiff_t n = 2; n <= 70; n++) {
      const ptrdiff_t m = 130 + n;
      check_matrix(*state, tile_dtypes[t], PAIR(n, m), PAIR(m, 1), PAIR(1, n));
      check_matrix(*state, tile_dtypes[t], PAIR(m, n), PAIR(n, 1), PAIR(1, m));
    }
  }
}

static void transposes_with_conflicting_strides(void **state) {
  for (size_t t = 0; t < OWI_COUNT(tile_dtypes); t++) {
    check_matrix(*state, tile_dtypes[t], PAIR(200, 515), PAIR(1024, 1), PAIR(1, 512));
    check_matrix(*state, tile_dtypes[t], PAIR(530, 67), PAIR(67, 1), PAIR(-1, 1024));
  }
}

static void outputs_beyond_the_caches(void **state) {
  check_matrix(*state, OW_FLOAT32, PAIR(1301, 1299), PAIR(1299, 1), PAIR(1, 1301));
  check_matrix(*state, OW_INT64, PAIR(1701, 1600), PAIR(1600, 1), PAIR(1, 1701));
  check_matrix(*state, OW_COMPLEX128, PAIR(3200, 333), PAIR(334, 1), PAIR(-333, 1));
}

// Runs last, over what the others have noted.
static void every_kernel_was_reached(void **state) {
  const ow_context *context = *state;
  const bool is_full_build = OW_SIMD && !OW_SMALL_STACK && OW_BUILT_DTYPES == OWI_ALL_DTYPES;
  for (kernel_use *kernel = kernels; kernel < kernels + OWI_COUNT(kernels); kernel++) {
    const size_t wanted = kernel->widest != 0 ? 2 * kernel->widest - 1 : 0;
    if (kernel->needs_vectors && context->isa == OW_ISA_PORTABLE) {
      assert_int_equal(kernel->widths, 0);
    } else if (is_full_build && (kernel->widths == 0 || (kernel->widths & wanted) != wanted)) {
      fail_msg("\"%s\" was reached only at widths %#zx", kernel->name, kernel->widths);
    }
    kernel->widths = 0;
  }
}

static int run_on(ow_isa isa) {
  ow_context context = ow_default_context();
  context.isa = isa;
  context.trace = note_step;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(random_moves, &context),
      cmocka_unit_test_prestate(random_tiny_moves, &context),
      cmocka_unit_test_prestate(random_pieces, &context),
      cmocka_unit_test_prestate(random_borders, &context),
      cmocka_unit_test_prestate(random_transpositions, &context),
      cmocka_unit_test_prestate(random_transpositions_of_triples, &context),
      cmocka_unit_test_prestate(transposes_with_every_ragged_edge, &context),
      cmocka_unit_test_prestate(transposes_with_conflicting_strides, &context),
      cmocka_unit_test_prestate(outputs_beyond_the_caches, &context),
      cmocka_unit_test_prestate(every_kernel_was_reached, &context),
  };
  return cmocka_run_group_tests_name(ow_isa_name(isa), tests, NULL, NULL);
}

int main(void) {
  const ow_isa best = ow_default_context().isa;
  int failures = run_on(best) + (best == OW_ISA_AVX512 ? run_on(OW_ISA_AVX2) : 0);
#ifndef EMULATED // The portable kernels are tested natively, many times faster.
  failures += best != OW_ISA_PORTABLE ? run_on(OW_ISA_PORTABLE) : 0;
#endif
  return failures;
}
