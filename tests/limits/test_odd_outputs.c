// Outputs that are described in unlikely ways.
#include "limits_test.h"

TEST(a_result_of_no_dimensions_has_no_dim_order) {
  ow_context context = ow_default_context();
  float value = 0;
  ow_tensor out = ow_resizable_tensor(&value, OW_FLOAT32, sizeof value);
  out.dim_order = OW_INTS(2, 0, 1);
  assert_int_equal(ow_scalar_tensor(&context, ow_int_scalar(1), &out), OW_ERROR_OUTPUT);
  assert_true(value == 0);
}

TEST(an_empty_input_can_be_resized_into_the_result) {
  ow_context context = ow_default_context();
  int8_t room[4] = {0};
  int8_t added[] = {1, 2, 3};
  ow_tensor growing = ow_resizable_tensor(room, OW_INT8, sizeof room);
  const ow_tensor piece = ow_dense_tensor(added, OW_INT8, OW_INTS(3));
  const ow_tensors pieces = {(const ow_tensor *[]){&growing, &piece, &growing}, 3};
  assert_int_equal(ow_cat(&context, pieces, 0, &growing), OW_OK);
  assert_int_equal(ow_numel(&growing), 3);
  assert_memory_equal(room, ((int8_t[]){1, 2, 3, 0}), sizeof room);
}

TEST(an_input_cannot_be_resized_as_one_output_of_many) {
  ow_context context = ow_default_context();
  ow_tensor in = ow_dense_tensor(NULL, OW_INT8, OW_INTS(2, 3, 0));
  ow_tensor second = ow_resizable_tensor(NULL, OW_INT8, 0);
  in.resizable = true;
  const ow_outputs pieces = {(ow_tensor *[]){&in, &second}, 2};
  assert_int_equal(ow_unbind_copy(&context, &in, 0, pieces), OW_ERROR_OUTPUT);
  assert_true(in.rank == 3 && second.rank == 1);
}

TEST(an_output_that_runs_backwards_is_checked_below_its_first_element) {
  ow_context context = ow_default_context();
  int8_t memory[] = {1, 2, 3, 0, 0, 0};
  const ow_tensor in = ow_dense_tensor(memory, OW_INT8, OW_INTS(3));
  ow_tensor out = ow_dense_tensor(memory + 4, OW_INT8, OW_INTS(3));
  out.strides[0] = -1;
  assert_int_equal(ow_alias_copy(&context, &in, &out), OW_ERROR_OUTPUT);
  out.data = memory + 5;
  assert_int_equal(ow_alias_copy(&context, &in, &out), OW_OK);
  assert_memory_equal(memory, ((int8_t[]){1, 2, 3, 3, 2, 1}), sizeof memory);
}

TEST(an_output_may_lie_between_the_elements_of_an_input) {
  ow_context context = ow_default_context();
  int8_t memory[2][6] = {{0, 0, 0, 1, 2, 3}, {0, 0, 0, 4, 5, 6}};
  ow_tensor left = ow_dense_tensor(memory, OW_INT8, OW_INTS(2, 3));
  left.strides[0] = 6;
  ow_tensor right = left;
  right.data = &memory[0][2];
  assert_int_equal(ow_alias_copy(&context, &right, &left), OW_ERROR_OUTPUT);
  right.data = &memory[0][3];
  assert_int_equal(ow_alias_copy(&context, &right, &left), OW_OK);
  assert_memory_equal(memory, ((int8_t[]){1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6}), sizeof memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_result_of_no_dimensions_has_no_dim_order),
      cmocka_unit_test(an_empty_input_can_be_resized_into_the_result),
      cmocka_unit_test(an_input_cannot_be_resized_as_one_output_of_many),
      cmocka_unit_test(an_output_that_runs_backwards_is_checked_below_its_first_element),
      cmocka_unit_test(an_output_may_lie_between_the_elements_of_an_input),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
