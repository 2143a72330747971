// What the generated tests cannot see, as the op and its reference loop share it.
#include <language.h>
#include <opweave/opweave.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void outputs_must_not_overlap(void **state) {
  (void)state;
  ow_context context = ow_default_context();
  int8_t data[] = {1, 2, 3};
  int8_t room[5] = {0};
  const ow_tensor self = ow_dense_tensor(data, OW_INT8, OW_INTS(3));
  ow_tensor head = ow_resizable_tensor(room, OW_INT8, 1);
  ow_tensor rest = ow_resizable_tensor(room + 1, OW_INT8, 4);
  ow_tensor marks = ow_dense_tensor(room + 2, OW_INT8, OW_INTS(2));
  const ow_scalar mark = ow_int_scalar(9);
  assert_int_equal(language_ends(&context, &self, mark, &head, &rest, &marks), OW_ERROR_OUTPUT);
  assert_string_equal(context.message, "ends: marks overlaps another output");
  assert_memory_equal(room, (int8_t[5]){0}, sizeof room);

  marks.data = room + 3;
  assert_int_equal(language_ends(&context, &self, mark, &head, &rest, &marks), OW_OK);
  assert_memory_equal(room, ((int8_t[]){1, 2, 3, 9, 9}), sizeof room);
}

static ow_dtype joined(const ow_tensor *a, const ow_tensor *b) {
  ow_context context = ow_default_context();
  bool chosen = true;
  const ow_tensor condition = ow_dense_tensor(&chosen, OW_BOOL, OW_INTS(1));
  ow_tensor result;
  assert_int_equal(ow_where_shape(&context, &condition, a, b, &result), OW_OK);
  return result.dtype;
}

static void a_number_ranks_below_a_0d_tensor(void **state) {
  (void)state;
  double data = 0;
  const ow_scalar quarter = ow_float_scalar(0.25);
  const ow_tensor number = ow_number_tensor(&quarter);
  const ow_tensor bytes = ow_dense_tensor(&data, OW_INT8, OW_INTS(1));
  const ow_tensor half = ow_dense_tensor(&data, OW_FLOAT16, (ow_ints){NULL, 0});
  const ow_tensor wide = ow_dense_tensor(&data, OW_FLOAT64, (ow_ints){NULL, 0});
  assert_int_equal(joined(&bytes, &number), OW_FLOAT32);
  assert_int_equal(joined(&bytes, &wide), OW_FLOAT64);
  assert_int_equal(joined(&half, &number), OW_FLOAT16);
  assert_int_equal(joined(&half, &wide), OW_FLOAT64);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(outputs_must_not_overlap),
      cmocka_unit_test(a_number_ranks_below_a_0d_tensor),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
