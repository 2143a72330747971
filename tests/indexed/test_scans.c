#include "common/mask.h"
#include "indexed/operands.h"
#include "lower/scan.h"

#include <stdlib.h>
#include <string.h>

static bool passes_check(trial *t, const owi_operand *indices, owi_range allowed) {
  bool unsuited = false;
  owi_builder builder = start_lowering(&t->context, true, 0);
  owi_lower_range_check(&builder, indices, t->loops.extents, t->loops.rank, allowed);
  owi_run_steps(&t->context, (const owi_step *)builder.arena, builder.arena + builder.used,
                &(owi_bases){.fixed[OWI_FIXED(OWI_VERDICT)] = (char *)&unsuited});
  free(builder.arena);
  return !unsuited;
}

void scans_find_the_extremes(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 1000; seed++) {
    trial t = start_trial(seed, NULL);
    if (seed % 100 == 0) {
      use_threads(&t);
      t.loops = (dims){1, {(ptrdiff_t)owt_between(&t.random, 130000, 140000)}};
    }
    const dims shape = broadcast_some(&t, t.loops, 15);
    const ow_dtype dtype = owt_chance(&t.random, 60) ? OW_INT64 : OW_INT32;
    const operand indices = make_operand(&t, &shape, owi_width(dtype));
    const int64_t centre = owt_chance(&t.random, 70) ? 0 : owt_extreme(&t.random);
    const size_t rarity = 1 + owt_below(&t.random, 3000);

    owi_range expected = {INT64_MAX, INT64_MIN};
    ptrdiff_t point[MAX_DIMS] = {0};
    do {
      uint64_t bits = (uint64_t)centre + (uint64_t)owt_between(&t.random, -500000, 500000);
      bits = owt_below(&t.random, rarity) == 0 ? (uint64_t)owt_extreme(&t.random) : bits;
      char *at = indices.origin + offset_of(&shape, point, indices.strides);
      int64_t index;
      owi_cast_element(at, dtype, &bits, OW_UINT64);
      owi_cast_element(&index, OW_INT64, at, dtype);
      expected.low = index < expected.low ? index : expected.low;
      expected.high = index > expected.high ? index : expected.high;
    } while (next_point(&shape, point));

    owi_operand array = {.at = owi_absolute(indices.origin), .dtype = dtype};
    memcpy(array.strides, indices.strides, (size_t)shape.rank * sizeof(ptrdiff_t));
    const owi_range range =
        owi_scan_indices(&t.context, t.context.isa, &array, t.loops.extents, shape.rank);
    assert_int_equal(range.low, expected.low);
    assert_int_equal(range.high, expected.high);
    const owi_range lower = {expected.low, expected.high - (expected.high > expected.low)};
    const owi_range higher = {expected.low + (expected.high > expected.low), expected.high};
    assert_true(passes_check(&t, &array, expected));
    assert_int_equal(passes_check(&t, &array, seed % 2 == 0 ? lower : higher),
                     expected.low == expected.high);
    free(indices.memory);
  }
}

void nonzero_bytes_are_counted(void **state) {
  (void)state;
  owt_random random = {.state = 1};
  for (size_t count = 1; count < 700; count++) {
    const size_t percent = 50 * owt_below(&random, 3);
    unsigned char *bytes = malloc(count);
    size_t all = 0;
    size_t even = 0;
    for (size_t i = 0; i < count; i++) {
      bytes[i] = owt_chance(&random, percent) ? (unsigned char)owt_between(&random, 1, 255) : 0;
      all += bytes[i] != 0;
      even += bytes[i] != 0 && i % 2 == 0;
    }
    assert_int_equal(owi_count_nonzero(bytes, 1, count), all);
    assert_int_equal(owi_count_nonzero(bytes + count - 1, -1, count), all);
    assert_int_equal(owi_count_nonzero(bytes, 2, (count + 1) / 2), even);
    assert_int_equal(owi_count_nonzero(bytes, 0, count), bytes[0] != 0 ? count : 0);
    free(bytes);
  }
}
