// How many steps a plan has, which must not grow with the tensor; and loops too deep for one box.
#include "common/fixture.h"

enum { BYTES = 1 << 17 };

static uint8_t input[BYTES];
static uint8_t output[BYTES];

static void count_step(void *listener, const ow_step *step) {
  (void)step;
  ++*(int *)listener;
}

#define ASSERT_STEPS(most, function, ...)                           \
  do {                                                              \
    int steps = 0;                                                  \
    ow_context context = ow_default_context();                      \
    ow_tensor out = ow_resizable_tensor(output, OW_UINT8, BYTES);   \
    context.trace = count_step;                                     \
    context.listener = &steps;                                      \
    assert_int_equal(function(&context, __VA_ARGS__, &out), OW_OK); \
    assert_in_range(steps, 1, most);                                \
  } while (0)

TEST(divisions_split_axes) {
  const ow_tensor image = ow_dense_tensor(input, OW_UINT8, OW_INTS(1, 9, 30, 33));
  ASSERT_STEPS(1, ow_pixel_shuffle, &image, 3);
  ASSERT_STEPS(1, ow_pixel_unshuffle, &image, 3);
  ASSERT_STEPS(1, ow_repeat, &image, OW_INTS(1, 2, 2, 3));
  ASSERT_STEPS(1, ow_upsample_nearest2d, &image, &OW_INTS(90, 99), NULL);
}

TEST(conditions_cut_a_few_boxes) {
  const ow_tensor image = ow_dense_tensor(input, OW_UINT8, OW_INTS(3, 100, 100));
  ASSERT_STEPS(5, ow_constant_pad_nd, &image, OW_INTS(1, 2, 3, 4), ow_int_scalar(0));
  ASSERT_STEPS(9, ow_reflection_pad2d, &image, OW_INTS(1, 2, 3, 4));
  ASSERT_STEPS(4, ow_roll, &image, OW_INTS(7, -7), OW_INTS(1, 2));
  ASSERT_STEPS(1, ow_tril, &image, 0);
}

TEST(a_reshape_of_a_strided_tensor_is_one_step) {
  const ow_tensor transposed = strided_tensor(input, OW_UINT8, OW_INTS(70, 99), OW_INTS(1, 70));
  ASSERT_STEPS(1, ow_view_copy, &transposed, OW_INTS(33, 210));
}

TEST(a_loop_may_have_every_dimension) {
  const ow_ints twos = OW_INTS(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2);
  const ow_ints backward = OW_INTS(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  static uint16_t counting[1 << 16];
  static uint16_t reversed[1 << 16];
  for (size_t k = 0; k < OWI_COUNT(counting); ++k) {
    counting[k] = (uint16_t)k;
  }
  ow_context context = ow_default_context();
  const ow_tensor self = ow_dense_tensor(counting, OW_UINT16, twos);
  ow_tensor out = ow_dense_tensor(reversed, OW_UINT16, twos);
  assert_int_equal(ow_permute_copy(&context, &self, backward, &out), OW_OK);
  for (unsigned k = 0; k < OWI_COUNT(reversed); ++k) {
    unsigned mirrored = 0;
    for (unsigned bit = 0; bit < 16; ++bit) {
      mirrored |= (k >> bit & 1U) << (15 - bit);
    }
    assert_int_equal(reversed[k], mirrored);
  }
}

TEST(pieces_that_interleave_may_be_cast_and_broadcast) {
  static int64_t plain[4][4][134];
  static int64_t stacked[4][2][4][134];
  int32_t row[134];
  for (int k = 0; k < 134; ++k) {
    row[k] = k + 1;
  }
  ow_context context = ow_default_context();
  const ow_tensor first = ow_dense_tensor(plain, OW_INT64, OW_INTS(4, 4, 134));
  const ow_tensor second = strided_tensor(row, OW_INT32, OW_INTS(4, 4, 134), OW_INTS(0, 0, 1));
  ow_tensor out = ow_dense_tensor(stacked, OW_INT64, OW_INTS(4, 2, 4, 134));
  const ow_tensors pieces = {(const ow_tensor *[]){&first, &second}, 2};
  assert_int_equal(ow_stack(&context, pieces, 1, &out), OW_OK);
  for (int k = 0; k < 4 * 4 * 134; ++k) {
    assert_int_equal(stacked[k / 134 / 4][1][k / 134 % 4][k % 134], row[k % 134]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(divisions_split_axes),
      cmocka_unit_test(conditions_cut_a_few_boxes),
      cmocka_unit_test(a_reshape_of_a_strided_tensor_is_one_step),
      cmocka_unit_test(a_loop_may_have_every_dimension),
      cmocka_unit_test(pieces_that_interleave_may_be_cast_and_broadcast),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
