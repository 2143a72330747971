// Ranks past the maximum, sizes whose sums or products wrap, and long lists and messages.
#include "limits_test.h"
#include <string.h>

static ow_context context;
static int64_t zeros[8];
static unsigned char room[64];
static ow_tensor out;

static int reset(void **state) {
  (void)state;
  context = ow_default_context();
  memset(room, 0xA5, sizeof room);
  out = ow_resizable_tensor(room, OW_INT64, sizeof room);
  return 0;
}

// Every element is the same zero, so any shape fits in memory.
static ow_tensor constant(ow_ints shape) {
  ow_tensor tensor = {.data = zeros, .dtype = OW_INT64, .rank = (int)shape.count};
  memcpy(tensor.sizes, shape.at, shape.count * sizeof *shape.at);
  return tensor;
}

static bool is_untouched(void) {
  return out.rank == ow_resizable_tensor(room, OW_INT64, 0).rank && room[0] == 0xA5 &&
         memcmp(room, room + 1, sizeof room - 1) == 0;
}

#define assert_refused(call)                 \
  do {                                       \
    assert_int_not_equal(call, OW_OK);       \
    assert_true(context.message[0] != '\0'); \
    assert_true(is_untouched());             \
  } while (0)

static ow_ints ones(size_t count) {
  static int64_t items[4 * OW_MAX_RANK];
  for (size_t k = 0; k < count; k++) {
    items[k] = 1;
  }
  return (ow_ints){items, count};
}

TEST(a_result_of_the_maximum_rank_is_made) {
  const ow_tensor in = constant(ones(OW_MAX_RANK - 1));
  assert_int_equal(ow_unsqueeze_copy(&context, &in, 0, &out), OW_OK);
  assert_int_equal(out.rank, OW_MAX_RANK);
}

TEST(a_result_with_a_dimension_too_many_is_refused) {
  const ow_tensor in = constant(ones(OW_MAX_RANK));
  const ow_tensor matrix = constant(OW_INTS(1, 1));
  const ow_tensors list = {(const ow_tensor *[]){&in}, 1};
  ow_tensor result;
  assert_refused(ow_unsqueeze_copy(&context, &in, 0, &out));
  assert_refused(ow_unsqueeze_copy_shape(&context, &in, -1, &result));
  assert_refused(ow_stack(&context, list, 0, &out));
  assert_refused(ow_unfold_copy(&context, &in, 0, 1, 1, &out));
  assert_refused(ow_embedding(&context, &matrix, &in, -1, false, false, &out));
  assert_refused(ow_index(&context, &matrix, list, &out));
}

TEST(a_shape_with_too_many_dimensions_is_refused) {
  const ow_tensor in = constant(OW_INTS(1));
  for (size_t rank = OW_MAX_RANK + 1; rank <= 4 * OW_MAX_RANK; rank++) {
    assert_refused(ow_zeros(&context, ones(rank), &out));
    assert_refused(ow_view_copy(&context, &in, ones(rank), &out));
    assert_refused(ow_expand_copy(&context, &in, ones(rank), false, &out));
    assert_refused(ow_repeat(&context, &in, ones(rank), &out));
    assert_refused(ow_as_strided_copy(&context, &in, ones(rank), ones(rank), NULL, &out));
    const ow_tensor deep = ow_dense_tensor(zeros, OW_INT64, ones(rank));
    assert_refused(ow_alias_copy(&context, &deep, &out));
  }
}

// Each sum here would wrap to a size that fits.
TEST(sums_of_sizes_do_not_wrap) {
  const ow_tensor quarter = constant(OW_INTS(TWO_TO(62), 0));
  const ow_tensor *const quarters[] = {&quarter, &quarter, &quarter, &quarter};
  assert_refused(ow_cat(&context, (ow_tensors){quarters, 4}, 0, &out));

  const ow_tensor in = constant(OW_INTS(1, 4));
  const ow_ints twice_the_most = OW_INTS(INT64_MAX, INT64_MAX);
  assert_refused(ow_constant_pad_nd(&context, &in, twice_the_most, ow_int_scalar(0), &out));
  assert_refused(
      ow_constant_pad_nd(&context, &in, OW_INTS(INT64_MIN, INT64_MIN), ow_int_scalar(0), &out));
  assert_refused(ow_replication_pad1d(&context, &in, twice_the_most, &out));
  assert_refused(ow_narrow_copy(&context, &in, 1, 2, INT64_MAX, &out));

  const ow_outputs pieces = {(ow_tensor *[]){&out, &out, &out}, 3};
  assert_refused(
      ow_split_with_sizes_copy(&context, &in, OW_INTS(INT64_MAX, INT64_MAX, 6), 1, pieces));
}

TEST(products_of_sizes_do_not_wrap) {
  const ow_tensor in = constant(OW_INTS(4));
  assert_refused(ow_zeros(&context, OW_INTS(TWO_TO(32), TWO_TO(32)), &out));
  assert_refused(ow_zeros(&context, OW_INTS(TWO_TO(61) + 1), &out)); // Its bytes wrap to 8.
  assert_refused(ow_repeat(&context, &in, OW_INTS(TWO_TO(62) + 1), &out));
  assert_refused(ow_view_copy(&context, &in, OW_INTS(TWO_TO(62) + 1, 4), &out));
  const ow_tensor pixel = constant(OW_INTS(0, 1, 1));
  assert_refused(ow_pixel_shuffle(&context, &pixel, TWO_TO(32), &out));
  const ow_tensor vast = constant(OW_INTS(TWO_TO(32), TWO_TO(32), 2));
  assert_refused(ow_alias_copy(&context, &vast, &out));
}

TEST(offsets_do_not_wrap) {
  ow_tensor in = ow_dense_tensor(zeros, OW_INT64, OW_INTS(5));
  assert_refused(ow_as_strided_copy(&context, &in, OW_INTS(5), OW_INTS(TWO_TO(62)), NULL, &out));
  assert_refused(ow_as_strided_copy(&context, &in, OW_INTS(2), OW_INTS(TWO_TO(61)), NULL, &out));
  const int64_t offset = INT64_MAX;
  assert_refused(ow_as_strided_copy(&context, &in, OW_INTS(2), OW_INTS(1), &offset, &out));
  const int64_t strides[] = {TWO_TO(62), TWO_TO(61), -TWO_TO(61), INT64_MAX, INT64_MIN};
  for (size_t k = 0; k < sizeof strides / sizeof *strides; k++) {
    in.strides[0] = strides[k];
    assert_refused(ow_alias_copy(&context, &in, &out));
  }
}

TEST(huge_numbers_that_lead_nowhere_are_taken) {
  ow_tensor in = constant(OW_INTS(1, 3));
  in.strides[0] = INT64_MIN;
  in.strides[1] = 1;
  assert_int_equal(ow_flip(&context, &in, OW_INTS(0, 1), &out), OW_OK);
  assert_int_equal(ow_roll(&context, &in, OW_INTS(INT64_MIN), OW_INTS(1), &out), OW_OK);
  assert_int_equal(ow_unfold_copy(&context, &in, 1, 2, INT64_MAX, &out), OW_OK);
  assert_int_equal(ow_numel(&out), 2);
  assert_int_equal(ow_diagonal_copy(&context, &in, INT64_MIN, 0, 1, &out), OW_OK);
  assert_int_equal(ow_numel(&out), 0);
}

TEST(lists_of_tensors_have_any_length) {
  enum { COUNT = 1000 };
  static int16_t values[COUNT], apart[COUNT], joined[COUNT];
  static ow_tensor pieces[COUNT];
  static ow_tensor *outputs[COUNT];
  static const ow_tensor *inputs[COUNT];
  for (int k = 0; k < COUNT; k++) {
    values[k] = (int16_t)k;
    pieces[k] = ow_resizable_tensor(&apart[COUNT - 1 - k], OW_INT16, sizeof *apart);
    inputs[k] = outputs[k] = &pieces[k];
  }
  const ow_tensor in = ow_dense_tensor(values, OW_INT16, OW_INTS(COUNT));
  ow_tensor whole = ow_dense_tensor(joined, OW_INT16, OW_INTS(COUNT));
  assert_int_equal(ow_unbind_copy(&context, &in, 0, (ow_outputs){outputs, COUNT}), OW_OK);
  assert_int_equal(ow_stack(&context, (ow_tensors){inputs, COUNT}, 0, &whole), OW_OK);
  assert_memory_equal(joined, values, sizeof values);
}

TEST(a_long_message_is_cut_short) {
  int64_t shape[OW_MAX_RANK];
  for (int d = 0; d < OW_MAX_RANK; d++) {
    shape[d] = INT64_MIN;
  }
  assert_refused(ow_zeros(&context, (ow_ints){shape, OW_MAX_RANK}, &out));
  assert_string_equal(context.message + OW_MESSAGE_SIZE - sizeof "...", "...");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_result_of_the_maximum_rank_is_made, reset),
      cmocka_unit_test_setup(a_result_with_a_dimension_too_many_is_refused, reset),
      cmocka_unit_test_setup(a_shape_with_too_many_dimensions_is_refused, reset),
      cmocka_unit_test_setup(sums_of_sizes_do_not_wrap, reset),
      cmocka_unit_test_setup(products_of_sizes_do_not_wrap, reset),
      cmocka_unit_test_setup(offsets_do_not_wrap, reset),
      cmocka_unit_test_setup(huge_numbers_that_lead_nowhere_are_taken, reset),
      cmocka_unit_test_setup(lists_of_tensors_have_any_length, reset),
      cmocka_unit_test_setup(a_long_message_is_cut_short, reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
