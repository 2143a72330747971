#include "indexed/operands.h"
#include "walk/table.h"

#include <stdlib.h>
#include <string.h>

#define ENTRIES 200

static int64_t draw_magnitude(owt_random *random, size_t bits) {
  const int64_t power = INT64_C(1) << owt_below(random, bits + 1);
  return owt_chance(random, 50) ? power - (int64_t)owt_below(random, 2)
                                : owt_between(random, 0, power);
}

void tables_divide_like_single_numbers(void **state) {
  (void)state;
  owt_random random = {.state = 1};
  ow_context context = ow_default_context();
  owi_call call;
  owi_begin_call(&call, &context, "test");
  for (int round = 0; round < 3000; round++) {
    const int64_t divisor = (1 + draw_magnitude(&random, 32)) * (round % 9 == 0 ? -1 : 1);
    const int64_t limit = round % 5 == 0 ? INT64_C(1) << 33 : INT32_MAX;
    // The hardest numbers are the highest, on either side of a multiple.
    const int64_t multiple = limit / divisor * divisor;
    const int64_t numbers[] = {limit, multiple, multiple > 0 ? multiple - 1 : 0,
                               draw_magnitude(&random, 30) * (round % 7 == 0 ? -1 : 1)};
    int64_t quotients[OWT_COUNT(numbers)];
    int64_t remainders[OWT_COUNT(numbers)];
    memcpy(quotients, numbers, sizeof numbers);
    memcpy(remainders, numbers, sizeof numbers);
    owi_divide_table(&call, (owi_table){quotients, OWT_COUNT(numbers)}, divisor);
    owi_reduce_table(&call, (owi_table){remainders, OWT_COUNT(numbers)}, divisor);
    for (size_t k = 0; k < OWT_COUNT(numbers); k++) {
      assert_int_equal(quotients[k], owi_div(&call, numbers[k], divisor));
      assert_int_equal(remainders[k], owi_mod(&call, numbers[k], divisor));
    }
  }
  assert_int_equal(call.status, OW_OK);
  owi_divide_table(&call, (owi_table){(int64_t[]){1}, 1}, 0);
  assert_int_equal(call.status, OW_ERROR_OVERFLOW);
}

// Tables start anywhere, and mostly count up.
static void check_tables(trial *t, owi_call *call, const ow_tensor *mask, const int64_t *positions,
                         int64_t count) {
  for (int round = 0; round < 8 && count > 0; round++) {
    const int64_t first = owt_between(&t->random, 0, count - 1);
    const size_t length = (size_t)owi_min(count - first, owt_between(&t->random, 1, ENTRIES));
    int64_t keys[ENTRIES];
    int64_t found[ENTRIES];
    for (size_t k = 0; k < length; k++) {
      keys[k] = round % 4 == 3 ? owt_between(&t->random, 0, count - 1) : first + (int64_t)k;
      found[k] = keys[k];
    }
    owi_find_trues(call, (owi_table){found, length}, mask);
    for (size_t k = 0; k < length; k++) {
      assert_int_equal(found[k], positions[keys[k]]);
    }
  }
  assert_int_equal(call->status, OW_OK);
  owi_find_trues(call, (owi_table){(int64_t[]){count - 1, count}, 2}, mask);
  assert_int_equal(call->status, OW_ERROR_RANGE);
}

void tables_find_true_elements(void **state) {
  (void)state;
  static const size_t percents[] = {1, 50, 99, 100};
  for (uint64_t seed = 0; seed < 400; seed++) {
    trial t = start_trial(seed, NULL);
    const dims shape = broadcast_some(&t, t.loops, 15);
    const operand bytes = make_operand(&t, &shape, 1);
    const size_t percent = OWT_PICK(&t.random, percents);
    for (size_t i = 0; i < bytes.bytes; i++) {
      bytes.memory[i] = (char)(owt_chance(&t.random, percent) ? 1U << i % 8 : 0);
    }
    ow_tensor mask = {.data = bytes.origin, .dtype = OW_BOOL, .rank = shape.rank};
    for (int d = 0; d < shape.rank; d++) {
      mask.sizes[d] = t.loops.extents[d];
      mask.strides[d] = bytes.strides[d];
    }
    if (ow_numel(&mask) <= 10000) {
      static int64_t positions[10000];
      int64_t count = 0;
      ptrdiff_t point[MAX_DIMS] = {0};
      for (int64_t position = 0; position == 0 || next_point(&t.loops, point); position++) {
        positions[count] = position;
        count += bytes.origin[offset_of(&t.loops, point, bytes.strides)] != 0;
      }
      owi_call call;
      owi_begin_call(&call, &t.context, "test");
      assert_int_equal(owi_count_true(&call, &mask), count);
      check_tables(&t, &call, &mask, positions, count);
    }
    free(bytes.memory);
  }
}
