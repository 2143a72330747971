#include "common/fixture.h"
#include "common/list.h"

#define ASSERT_FAILS(expression, expected)    \
  do {                                        \
    owi_call *call = fresh_call();            \
    (void)(expression);                       \
    assert_int_equal(call->status, expected); \
  } while (0)

TEST(division_rounds_down) {
  owi_call *call = fresh_call();
  for (int64_t a = -9; a <= 9; ++a) {
    for (int64_t b = -4; b <= 4; b += b == -1 ? 2 : 1) {
      const int64_t rest = owi_mod(call, a, b);
      assert_int_equal(owi_div(call, a, b) * b + rest, a);
      assert_true(b > 0 ? 0 <= rest && rest < b : b < rest && rest <= 0);
    }
  }
  assert_int_equal(owi_mod(call, INT64_MIN, -1), 0);
  assert_int_equal(owi_shift_right(call, -5, 1), -3);
  assert_int_equal(owi_shift_right(call, -5, 200), -1);
  assert_int_equal(owi_shift_left(call, -1, 63), INT64_MIN);
  assert_int_equal(owi_shift_left(call, 0, 200), 0);
  assert_true(owi_ok(call));
}

TEST(what_does_not_fit_fails) {
  ASSERT_FAILS(owi_add(call, INT64_MAX, 1), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_sub(call, INT64_MIN, 1), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_mul(call, INT64_C(1) << 32, INT64_C(1) << 31), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_abs(call, INT64_MIN), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_div(call, INT64_MIN, -1), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_div(call, 1, 0), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_mod(call, 1, 0), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_shift_left(call, 1, 63), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_shift_right(call, 1, -1), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_truncate(call, 0x1p63), OW_ERROR_OVERFLOW);
  ASSERT_FAILS(owi_truncate(call, __builtin_nan("")), OW_ERROR_OVERFLOW);
}

TEST(negative_positions_count_from_the_end) {
  assert_int_equal(owi_wrap_dim(fresh_call(), -1, 3), 2);
  assert_int_equal(owi_wrap_dim(fresh_call(), -1, 0), 0);
  assert_int_equal(owi_at(fresh_call(), "xs", OW_INTS(5, 6), -2), 5);
  ASSERT_FAILS(owi_wrap_dim(call, 3, 3), OW_ERROR_ARGUMENT);
  ASSERT_FAILS(owi_wrap_dim(call, INT64_MIN, 3), OW_ERROR_ARGUMENT);
  ASSERT_FAILS(owi_wrap_index(call, -1, 0), OW_ERROR_RANGE);
  ASSERT_FAILS(owi_at(call, "xs", OW_INTS(5, 6), -3), OW_ERROR_ARGUMENT);
}

TEST(slices_and_ranges_are_pythons) {
  const ow_ints list = OW_INTS(1, 2, 3, 4);
  assert_true(owi_equal(owi_slice(list, -3, -1), OW_INTS(2, 3)));
  assert_true(owi_equal(owi_slice(list, INT64_MIN, OWI_END), list));
  assert_int_equal(owi_slice(list, 3, 1).count, 0);
  assert_int_equal(owi_range_length(fresh_call(), 0, 7, 3), 3);
  assert_int_equal(owi_range_length(fresh_call(), 4, -1, -2), 3);
  assert_int_equal(owi_range_length(fresh_call(), 4, 2, 1), 0);
}

TEST(distinct_sees_whole_items) {
  assert_true(owi_distinct(OW_INTS(1, 65, -63)));
  assert_false(owi_distinct(OW_INTS(1, 65, 2, 65)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(division_rounds_down),
      cmocka_unit_test(what_does_not_fit_fails),
      cmocka_unit_test(negative_positions_count_from_the_end),
      cmocka_unit_test(slices_and_ranges_are_pythons),
      cmocka_unit_test(distinct_sees_whole_items),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
