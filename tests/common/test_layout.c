#include "common/fixture.h"
#include "common/layout.h"

static char memory[256];

static bool shares_an_element(const ow_tensor *tensor) {
  bool taken[256] = {false};
  for (int64_t index = 0; index < ow_numel(tensor); ++index) {
    int64_t coordinate[OW_MAX_RANK];
    ow_index_to_coordinate(tensor, index, coordinate);
    bool *element = &taken[128 + ow_coordinate_to_index(tensor, coordinate)];
    if (*element) {
      return true;
    }
    *element = true;
  }
  return false;
}

TEST(self_overlap_is_judged_exactly) {
  const ow_ints choices = OW_INTS(4, 4, 3, 13, 13, 13);
  for (int64_t k = 0; k < owi_count(fresh_call(), choices); ++k) {
    owi_list c;
    owi_unravel(k, choices, &c);
    const ow_tensor tensor =
        strided_tensor(memory + 128, OW_INT8, OW_INTS(c.at[0] + 1, c.at[1] + 1, c.at[2] + 1),
                       OW_INTS(c.at[3] - 3, c.at[4] - 6, c.at[5]));
    assert_int_equal(owi_overlaps_itself(&tensor), shares_an_element(&tensor));
  }
}

TEST(a_span_reaches_both_ways) {
  const ow_tensor tensor = strided_tensor(memory + 100, OW_INT16, OW_INTS(3, 4), OW_INTS(-10, 2));
  owi_bytes span;
  assert_true(owi_measure(fresh_call(), "t", &tensor, &span));
  assert_int_equal(span.begin, (uintptr_t)(memory + 60));
  assert_int_equal(span.end, (uintptr_t)(memory + 114));
}

TEST(an_empty_tensor_meets_nothing) {
  const ow_tensor tensor = ow_dense_tensor(memory, OW_INT8, OW_INTS(3, 0));
  owi_bytes span;
  assert_true(owi_measure(fresh_call(), "t", &tensor, &span));
  assert_false(owi_meet(span, (owi_bytes){0, UINTPTR_MAX}));
}

TEST(packing_gives_back_its_dim_order) {
  const ow_ints channels_last = OW_INTS(0, 2, 3, 1);
  for (int64_t channels = 1; channels <= 3; ++channels) {
    ow_tensor tensor = {0};
    assert_true(owi_pack(fresh_call(), &tensor, OW_INTS(2, channels, 4, 5), channels_last));
    assert_ints_equal(tensor.strides, OW_INTS(20 * channels, 1, 5 * channels, channels));
    const owi_list order = owi_dim_order(&tensor);
    assert_ints_equal(order.at, channels_last);
  }
}

TEST(a_dim_order_must_be_a_permutation) {
  ow_tensor tensor = {0};
  assert_false(owi_pack(fresh_call(), &tensor, OW_INTS(2, 3), OW_INTS(1, 1)));
  assert_false(owi_pack(fresh_call(), &tensor, OW_INTS(2, 3), OW_INTS(1, 0, 2)));
  assert_false(owi_pack(fresh_call(), &tensor, OWI_NO_INTS, OW_INTS(0)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(self_overlap_is_judged_exactly),
      cmocka_unit_test(a_span_reaches_both_ways),
      cmocka_unit_test(an_empty_tensor_meets_nothing),
      cmocka_unit_test(packing_gives_back_its_dim_order),
      cmocka_unit_test(a_dim_order_must_be_a_permutation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
