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

static bool share_a_byte(const ow_tensor *a, const ow_tensor *b) {
  int owners[sizeof memory] = {0};
  for (int owner = 1; owner <= 2; ++owner) {
    const ow_tensor *tensor = owner == 1 ? a : b;
    const int64_t width = (int64_t)ow_dtype_size(tensor->dtype);
    for (int64_t k = 0; k < ow_numel(tensor) * width; ++k) {
      int64_t coordinate[OW_MAX_RANK];
      ow_index_to_coordinate(tensor, k / width, coordinate);
      const int64_t offset = ow_coordinate_to_index(tensor, coordinate) * width + k % width;
      if ((owners[(char *)tensor->data - memory + offset] |= owner) == 3) {
        return true;
      }
    }
  }
  return false;
}

TEST(overlap_between_tensors_is_judged_exactly) {
  static const ow_dtype dtypes[] = {OW_INT8, OW_INT16, OW_INT32};
  const ow_ints choices = OW_INTS(17, 3, 3, 4, 11, 7);
  const int64_t count = owi_count(fresh_call(), choices);
  int64_t apart = 0;
  for (int64_t k = 0; k < count; ++k) {
    ow_tensor pair[2];
    for (int which = 0; which < 2; ++which) {
      owi_list c;
      owi_unravel(which == 0 ? k : (k * 7919 + 13) % count, choices, &c);
      pair[which] =
          strided_tensor(memory + 110 + c.at[0], dtypes[c.at[1]], OW_INTS(c.at[2] + 1, c.at[3] + 1),
                         OW_INTS(c.at[4] - 3, c.at[5] - 2));
    }
    const bool shared = share_a_byte(&pair[0], &pair[1]);
    assert_int_equal(owi_share_elements(&pair[0], &pair[1]), shared);
    apart += !shared;
  }
  assert_in_range(apart, count / 8, count - count / 8);
}

TEST(large_views_are_told_apart_within_the_bound) {
  const int64_t many = 1 << 20;
  const ow_ints cache_strides = OW_INTS(64 * many, many, 64, 1);
  const ow_tensor front = strided_tensor(memory, OW_INT8, OW_INTS(8, 64, 2, 64), cache_strides);
  ow_tensor back = front;
  back.data = memory + 128;
  assert_false(owi_share_elements(&front, &back));
  back.data = memory + 127;
  assert_true(owi_share_elements(&front, &back));

  const ow_tensor even = strided_tensor(memory, OW_INT16, OW_INTS(many), OW_INTS(2));
  const ow_tensor some_odd = strided_tensor(memory + 2, OW_INT16, OW_INTS(many / 2), OW_INTS(4));
  assert_false(owi_share_elements(&even, &some_odd));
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
      cmocka_unit_test(overlap_between_tensors_is_judged_exactly),
      cmocka_unit_test(large_views_are_told_apart_within_the_bound),
      cmocka_unit_test(a_span_reaches_both_ways),
      cmocka_unit_test(an_empty_tensor_meets_nothing),
      cmocka_unit_test(packing_gives_back_its_dim_order),
      cmocka_unit_test(a_dim_order_must_be_a_permutation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
