// Resizing, broadcasting and overlap.
#include "common/fixture.h"

static int32_t numbers[6] = {1, 2, 3, 4, 5, 6};

TEST(a_resizable_output_takes_its_dim_order) {
  ow_context context = ow_default_context();
  const ow_tensor self = ow_dense_tensor(numbers, OW_INT32, OW_INTS(2, 3));
  int32_t data[6];
  ow_tensor out = ow_resizable_tensor(data, OW_INT32, sizeof data);
  out.dim_order = OW_INTS(1, 0);
  assert_int_equal(ow_flip(&context, &self, OW_INTS(1), &out), OW_OK);
  assert_int_equal(out.rank, 2);
  assert_ints_equal(out.sizes, OW_INTS(2, 3));
  assert_ints_equal(out.strides, OW_INTS(1, 2));
  assert_memory_equal(data, ((int32_t[]){3, 6, 2, 5, 1, 4}), sizeof data);
}

TEST(a_list_fails_whole_if_its_last_output_is_too_small) {
  ow_context context = ow_default_context();
  const ow_tensor self = ow_dense_tensor(numbers, OW_INT32, OW_INTS(6));
  int32_t data[6] = {0};
  ow_tensor first = ow_resizable_tensor(data, OW_INT32, 8);
  ow_tensor second = ow_resizable_tensor(data + 2, OW_INT32, 15);
  const ow_outputs outputs = {(ow_tensor *[]){&first, &second}, 2};
  assert_int_equal(ow_split_with_sizes_copy(&context, &self, OW_INTS(2, 4), 0, outputs),
                   OW_ERROR_CAPACITY);
  assert_string_equal(
      context.message,
      "split_with_sizes_copy: out has room for 15 bytes, too few for int32 of shape [4] (item 1)");
  assert_int_equal(first.sizes[0], 0);
  assert_int_equal(data[0], 0);
}

TEST(pieces_are_broadcast_and_cast_each_in_its_own_way) {
  ow_context context = ow_default_context();
  const ow_tensor self = ow_dense_tensor(numbers, OW_INT32, OW_INTS(3));
  float repeated[4];
  int8_t rows[4];
  ow_tensor first = ow_dense_tensor(repeated, OW_FLOAT32, OW_INTS(4));
  ow_tensor second = ow_dense_tensor(rows, OW_INT8, OW_INTS(2, 2));
  const ow_outputs outputs = {(ow_tensor *[]){&first, &second}, 2};
  assert_int_equal(ow_split_with_sizes_copy(&context, &self, OW_INTS(1, 2), 0, outputs), OW_OK);
  assert_memory_equal(repeated, ((float[]){1, 1, 1, 1}), sizeof repeated);
  assert_memory_equal(rows, ((int8_t[]){2, 3, 2, 3}), sizeof rows);
  assert_int_equal(ow_split_with_sizes_copy(&context, &self, OW_INTS(2, 1), 0, outputs),
                   OW_ERROR_OUTPUT);
}

TEST(an_output_may_be_an_input_only_where_the_formula_allows) {
  ow_context context = ow_default_context();
  int32_t data[5] = {1, 2, 3, 4, 5};
  ow_tensor matrix = ow_dense_tensor(data, OW_INT32, OW_INTS(2, 2));
  ow_tensor shifted = ow_dense_tensor(data + 1, OW_INT32, OW_INTS(2, 2));
  assert_int_equal(ow_flip(&context, &matrix, OW_INTS(0), &matrix), OW_ERROR_OUTPUT);
  assert_string_equal(context.message, "flip: the output overlaps self in memory");
  assert_int_equal(ow_tril(&context, &matrix, 0, &shifted), OW_ERROR_OUTPUT);
  assert_int_equal(ow_copy_inplace(&context, &matrix, &matrix, false), OW_OK);
  assert_int_equal(ow_tril(&context, &matrix, 0, &matrix), OW_OK);
  assert_memory_equal(data, ((int32_t[]){1, 0, 3, 4, 5}), sizeof data);
}

TEST(an_output_may_lie_between_two_inputs) {
  ow_context context = ow_default_context();
  int32_t data[4] = {1, 0, 0, 2};
  const ow_tensor first = ow_dense_tensor(data, OW_INT32, OW_INTS(1));
  const ow_tensor last = ow_dense_tensor(data + 3, OW_INT32, OW_INTS(1));
  ow_tensor out = ow_dense_tensor(data + 1, OW_INT32, OW_INTS(2));
  assert_int_equal(ow_cat(&context, (ow_tensors){(const ow_tensor *[]){&last, &first}, 2}, 0, &out),
                   OW_OK);
  assert_memory_equal(data, ((int32_t[]){1, 2, 1, 2}), sizeof data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_resizable_output_takes_its_dim_order),
      cmocka_unit_test(a_list_fails_whole_if_its_last_output_is_too_small),
      cmocka_unit_test(pieces_are_broadcast_and_cast_each_in_its_own_way),
      cmocka_unit_test(an_output_may_be_an_input_only_where_the_formula_allows),
      cmocka_unit_test(an_output_may_lie_between_two_inputs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
