// Tensors of more than 2^31 elements. To spare memory, all of a tensor's middle is one small piece
// of memory, mapped over and over. It holds zeros, and the values that tell lie near the two ends.
#include "limits_test.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PIECE TWO_TO(22)
#define COUNT (TWO_TO(31) + PIECE)
#define STALE 0xEE

static ow_context context;
static unsigned char *from;
static unsigned char *to;

static unsigned char *map_huge(void) {
  const int access = PROT_READ | PROT_WRITE;
  unsigned char *bytes =
      mmap(NULL, COUNT, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const int middle = memfd_create("middle", 0);
  assert_true(bytes != MAP_FAILED && middle >= 0 && ftruncate(middle, PIECE) == 0);
  for (int64_t at = PIECE; at < COUNT - 2 * PIECE; at += PIECE) {
    assert_ptr_equal(
        mmap(bytes + at, PIECE, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, middle, 0),
        bytes + at);
  }
  close(middle);
  return bytes;
}

static int set_up_group(void **state) {
  (void)state;
  context = ow_default_context();
  from = map_huge();
  to = map_huge();
  from[1] = 1;
  from[TWO_TO(31) + 2] = 2;
  from[COUNT - 1] = 3;
  return 0;
}

static int make_output_stale(void **state) {
  (void)state;
  memset(to, STALE, 2 * PIECE);
  memset(to + COUNT - 2 * PIECE, STALE, 2 * PIECE);
  return 0;
}

// The output holds 1, 2 and 3 at these places, and zeros everywhere else.
static void assert_marks_at(int64_t one, int64_t two, int64_t three) {
  static unsigned char zeros[2 * PIECE];
  assert_int_equal(to[one], 1);
  assert_int_equal(to[two], 2);
  assert_int_equal(to[three], 3);
  to[one] = to[two] = to[three] = 0;
  assert_true(memcmp(to, zeros, sizeof zeros) == 0);
  assert_true(memcmp(to + COUNT - sizeof zeros, zeros, sizeof zeros) == 0);
}

static ow_tensor input(ow_ints shape) {
  return ow_dense_tensor(from, OW_UINT8, shape);
}

static ow_tensor output(void) {
  return ow_resizable_tensor(to, OW_UINT8, COUNT);
}

TEST(a_vector_is_reversed) {
  const ow_tensor in = input(OW_INTS(COUNT));
  ow_tensor out = output();
  assert_int_equal(ow_flip(&context, &in, OW_INTS(0), &out), OW_OK);
  assert_int_equal(ow_numel(&out), COUNT);
  assert_marks_at(COUNT - 2, PIECE - 3, 0);
}

TEST(a_vector_is_rolled) {
  const ow_tensor in = input(OW_INTS(COUNT));
  ow_tensor out = output();
  assert_int_equal(ow_roll(&context, &in, OW_INTS(COUNT - 5), OW_INTS(0), &out), OW_OK);
  assert_marks_at(COUNT - 4, TWO_TO(31) - 3, COUNT - 6);
}

TEST(matrices_are_transposed) {
  const ow_tensor in = input(OW_INTS(COUNT / 4096, 64, 64));
  ow_tensor out = output();
  assert_int_equal(ow_permute_copy(&context, &in, OW_INTS(0, 2, 1), &out), OW_OK);
  assert_marks_at(64, TWO_TO(31) + 128, COUNT - 1);
}

TEST(a_vector_is_cast) {
  const ow_tensor in = input(OW_INTS(COUNT));
  ow_tensor out = output();
  out.dtype = OW_BOOL;
  assert_int_equal(ow_to_copy(&context, &in, false, NULL, &out), OW_OK);
  to[TWO_TO(31) + 2] *= 2;
  to[COUNT - 1] *= 3;
  assert_marks_at(1, TWO_TO(31) + 2, COUNT - 1);
}

TEST(a_vector_is_filled_and_then_updated_by_index) {
  ow_tensor out = output();
  assert_int_equal(ow_zeros(&context, OW_INTS(COUNT), &out), OW_OK);
  int64_t places[] = {7, TWO_TO(31), -1};
  unsigned char marks[] = {1, 2, 3};
  const ow_tensor index = ow_dense_tensor(places, OW_INT64, OW_INTS(3));
  const ow_tensor values = ow_dense_tensor(marks, OW_UINT8, OW_INTS(3));
  const ow_tensors indices = {(const ow_tensor *[]){&index}, 1};
  assert_int_equal(ow_index_put_inplace(&context, &out, indices, &values, false), OW_OK);
  assert_marks_at(7, TWO_TO(31), COUNT - 1);
}

TEST(narrow_indices_reach_far_rows) {
  int32_t rows[] = {0, TWO_TO(29), COUNT / 4 - 1};
  const ow_tensor in = input(OW_INTS(COUNT / 4, 4));
  const ow_tensor index = ow_dense_tensor(rows, OW_INT32, OW_INTS(3));
  ow_tensor out = output();
  assert_int_equal(ow_index_select(&context, &in, 0, &index, &out), OW_OK);
  assert_memory_equal(to, ((unsigned char[]){0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, STALE}), 13);
}

TEST(a_mask_selects_from_a_vector) {
  const ow_tensor in = input(OW_INTS(COUNT));
  const ow_tensor mask = ow_dense_tensor(from, OW_BOOL, OW_INTS(COUNT));
  ow_tensor out = output();
  assert_int_equal(ow_masked_select(&context, &in, &mask, &out), OW_OK);
  assert_memory_equal(to, ((unsigned char[]){1, 2, 3, STALE}), 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_vector_is_reversed, make_output_stale),
      cmocka_unit_test_setup(a_vector_is_rolled, make_output_stale),
      cmocka_unit_test_setup(matrices_are_transposed, make_output_stale),
      cmocka_unit_test_setup(a_vector_is_cast, make_output_stale),
      cmocka_unit_test_setup(a_vector_is_filled_and_then_updated_by_index, make_output_stale),
      cmocka_unit_test_setup(narrow_indices_reach_far_rows, make_output_stale),
      cmocka_unit_test_setup(a_mask_selects_from_a_vector, make_output_stale),
  };
  return cmocka_run_group_tests(tests, set_up_group, NULL);
}
