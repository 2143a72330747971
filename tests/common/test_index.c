#include "common/fixture.h"

TEST(coordinates_follow_strides) {
  const ow_tensor channels_last =
      strided_tensor(NULL, OW_INT8, OW_INTS(3, 4, 5), OW_INTS(1, 15, 3));
  assert_int_equal(ow_coordinate_to_index(&channels_last, OW_INTS(2, 1, 4).at), 29);
  const ow_tensor reversed = strided_tensor(NULL, OW_INT8, OW_INTS(4), OW_INTS(-2));
  assert_int_equal(ow_coordinate_to_index(&reversed, OW_INTS(3).at), -6);
}

TEST(indices_count_in_row_major_order) {
  const ow_tensor tensor = ow_dense_tensor(NULL, OW_INT8, OW_INTS(2, 3, 4));
  int64_t coordinate[3];
  ow_delinearize(17, OW_INTS(2, 3, 4), coordinate);
  assert_ints_equal(coordinate, OW_INTS(1, 1, 1));
  for (int64_t index = 0; index < 24; ++index) {
    ow_index_to_coordinate(&tensor, index, coordinate);
    assert_int_equal(ow_coordinate_to_index(&tensor, coordinate), index);
  }
}

TEST(broadcasting_skips_added_and_unit_dimensions) {
  const ow_tensor tensor = ow_dense_tensor(NULL, OW_INT8, OW_INTS(3, 1, 2));
  assert_int_equal(ow_linearize_broadcast(&tensor, OW_INTS(7, 2, 5, 1)), 5);
}

TEST(products_leave_their_dimension_out) {
  const ow_tensor tensor = ow_dense_tensor(NULL, OW_INT8, OW_INTS(2, 3, 5, 7));
  assert_int_equal(ow_leading_dims(&tensor, 0), 1);
  assert_int_equal(ow_leading_dims(&tensor, 2), 6);
  assert_int_equal(ow_trailing_dims(&tensor, 1), 35);
  assert_int_equal(ow_trailing_dims(&tensor, 3), 1);
  assert_int_equal(ow_numel(&tensor), 210);
}

TEST(a_0d_tensor_has_one_element) {
  const ow_tensor tensor = ow_dense_tensor(NULL, OW_INT8, (ow_ints){NULL, 0});
  assert_int_equal(ow_numel(&tensor), 1);
  assert_int_equal(ow_coordinate_to_index(&tensor, NULL), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(coordinates_follow_strides),
      cmocka_unit_test(indices_count_in_row_major_order),
      cmocka_unit_test(broadcasting_skips_added_and_unit_dimensions),
      cmocka_unit_test(products_leave_their_dimension_out),
      cmocka_unit_test(a_0d_tensor_has_one_element),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
