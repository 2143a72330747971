#include "indexed/operands.h"
#include "lower/select.h"

#include <stdlib.h>
#include <string.h>

#define TRIALS 2500

// A fill, the destination itself, or a tensor, whose memory is then left in `from`.
static owi_move draw_source(trial *t, const operand *to, ow_dtype dtype, operand *from) {
  const size_t kind = owt_below(&t->random, 6);
  if (kind < 2) {
    return make_move(t, to, dtype, kind == 0 ? NULL : to, dtype);
  }
  const ow_dtype from_dtype = draw_source_dtype(t, dtype);
  const dims shape = broadcast_some(t, t->loops, 15);
  *from = make_operand(t, &shape, owi_width(from_dtype));
  return make_move(t, to, dtype, from, from_dtype);
}

static owi_condition draw_condition(trial *t, operand *mask) {
  owt_random *random = &t->random;
  owi_condition condition = {{.at = {(uintptr_t)owt_between(random, -12, 12), OWI_ABSOLUTE, 0}},
                             true};
  const int rank = t->loops.rank;
  if (owt_chance(random, 40)) {
    const bool batched = owt_chance(random, 60);
    for (int d = batched && rank > 2 ? rank - 2 : 0; d < rank; d++) {
      condition.operand.strides[d] = (ptrdiff_t)owt_between(random, -3, 3);
    }
    return condition;
  }
  const dims shape = broadcast_some(t, t->loops, 25);
  *mask = make_operand(t, &shape, 1);
  for (size_t i = 0; i < mask->bytes; i++) {
    mask->memory[i] = (char)(owt_chance(random, 50) ? mask->memory[i] : 0);
  }
  condition = (owi_condition){{.at = owi_absolute(mask->origin)}, false};
  memcpy(condition.operand.strides, mask->strides, (size_t)rank * sizeof(ptrdiff_t));
  return condition;
}

static void run_trial(uint64_t seed, coverage *seen) {
  trial t = start_trial(seed, seen);
  const ow_dtype dtype = owt_member(&t.random, OWI_ALL_DTYPES);
  const operand to = make_operand(&t, &t.loops, owi_width(dtype));
  const operand expected = copy_of(&to);
  operand inputs[3] = {{0}};
  owi_move chosen = draw_source(&t, &to, dtype, &inputs[0]);
  owi_move other = draw_source(&t, &to, dtype, &inputs[1]);
  owi_condition condition = draw_condition(&t, &inputs[2]);

  ptrdiff_t point[MAX_DIMS] = {0};
  do {
    const ptrdiff_t offset = offset_of(&t.loops, point, condition.operand.strides);
    const uintptr_t at = condition.operand.at.offset + (uintptr_t)offset;
    const bool holds = condition.is_affine ? (ptrdiff_t)at >= 0 : *owi_pointer(at) != 0;
    const owi_move *move = holds ? &chosen : &other;
    owi_cast_element(expected.origin + offset_of(&t.loops, point, to.strides), dtype,
                     source_at(move, point), move->from_dtype);
  } while (next_point(&t.loops, point));

  owi_builder builder = start_either_way(&t);
  owi_lower_select(&builder, &condition, &chosen, &other);
  finish_lowering(&builder, NULL);
  assert_same_bytes(&to, &expected, seed);
  for (size_t k = 0; k < OWT_COUNT(inputs); k++) {
    free(inputs[k].memory);
  }
  free(to.memory);
  free(expected.memory);
}

void selects_match_a_plain_loop(void **state) {
  (void)state;
  static const char *const kernels[] = {"blend", "choose rows", "split rows", "cast"};
  coverage seen = {.kernels = kernels, .count = OWT_COUNT(kernels)};
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    run_trial(seed, &seen);
  }
  assert_covered(&seen);
}

void extreme_affine_conditions_do_not_overflow(void **state) {
  (void)state;
  const ptrdiff_t quarter = PTRDIFF_MAX / 2 + 1;
  const struct {
    ptrdiff_t start;
    ptrdiff_t step;
    const char *expected;
  } cases[] = {
      {PTRDIFF_MAX, -1, "yyyyyyyy"},
      {PTRDIFF_MIN, 1, "nnnnnnnn"},
      {PTRDIFF_MAX, -quarter, "yynnyynn"},
      {PTRDIFF_MIN, quarter, "nnyynnyy"},
  };
  const ow_context context = ow_default_context();
  for (size_t i = 0; i < OWT_COUNT(cases); i++) {
    char text[9] = "";
    owi_move chosen = {owi_absolute(text),     OWI_FILL, OW_UINT8, OW_UINT8, 2,
                       {{2, 4, 0}, {4, 1, 0}}, {{'y'}}};
    owi_move other = chosen;
    other.value.bytes[0] = 'n';
    owi_condition condition = {
        {{(uintptr_t)cases[i].start, OWI_ABSOLUTE, 0}, OW_BOOL, {0, cases[i].step}}, true};
    owi_builder builder = start_lowering(&context, false, OWI_INDEXED_ARENA_BYTES);
    owi_lower_select(&builder, &condition, &chosen, &other);
    finish_lowering(&builder, NULL);
    assert_string_equal(text, cases[i].expected);
  }
}
