// What index tensors are refused with, and how little of an updated tensor they touch.
#include "common/fixture.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(a_bad_index_is_named_with_its_position_and_range) {
  ow_context context = ow_default_context();
  static int64_t indices[3][500];
  static uint8_t source[3][7];
  static uint8_t result[3][500];
  const ow_tensor self = ow_dense_tensor(source, OW_UINT8, OW_INTS(3, 7));
  const ow_tensor index = ow_dense_tensor(indices, OW_INT64, OW_INTS(3, 500));
  ow_tensor out = ow_dense_tensor(result, OW_UINT8, OW_INTS(3, 500));
  memset(source, 1, sizeof source);
  indices[2][431] = 7;
  assert_int_equal(ow_gather(&context, &self, 1, &index, false, &out), OW_ERROR_RANGE);
  assert_string_equal(
      context.message,
      "gather: index 7 is out of range for dimension 1 of self (valid: 0 to 6), at index[2, 431]");
  assert_null(memchr(result, 1, sizeof result));
}

TEST(a_bad_index_stops_an_update_before_it_starts) {
  ow_context context = ow_default_context();
  uint8_t data[4] = {0};
  uint8_t one = 1;
  int32_t indices[3] = {0, -4, -5};
  ow_tensor self = ow_dense_tensor(data, OW_UINT8, OW_INTS(4));
  const ow_tensor values = ow_dense_tensor(&one, OW_UINT8, OW_INTS(1));
  const ow_tensor index = ow_dense_tensor(indices, OW_INT32, OW_INTS(3));
  const ow_tensors list = {(const ow_tensor *[]){&index}, 1};
  assert_int_equal(ow_index_put_inplace(&context, &self, list, &values, false), OW_ERROR_RANGE);
  assert_string_equal(
      context.message,
      "index_put_: index -5 is out of range for size 4 (valid: -4 to 3), at indices[2]");
  assert_null(memchr(data, 1, sizeof data));
}

// Each row is a page, and touching any but the one that is updated would crash.
TEST(an_update_in_place_touches_only_its_row) {
  ow_context context = ow_default_context();
  const int64_t page = sysconf(_SC_PAGESIZE);
  const size_t bytes = (size_t)(1024 * page);
  int64_t row = 700;
  char *cache = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(cache, MAP_FAILED);
  assert_int_equal(mprotect(cache + row * page, (size_t)page, PROT_READ | PROT_WRITE), 0);

  ow_tensor self = ow_dense_tensor(cache, OW_INT8, OW_INTS(1, 1024, page));
  const ow_tensor index = ow_dense_tensor(&row, OW_INT64, OW_INTS(1));
  const ow_tensor values = ow_dense_tensor(&(char){3}, OW_INT8, OW_INTS(1));
  const ow_tensors list = {(const ow_tensor *[]){NULL, &index}, 2};
  assert_int_equal(ow_index_put_inplace(&context, &self, list, &values, false), OW_OK);
  assert_int_equal(ow_index_put(&context, &self, list, &values, true, &self), OW_OK);
  assert_int_equal(cache[row * page], 6);
  assert_int_equal(cache[(row + 1) * page - 1], 6);
  munmap(cache, bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_bad_index_is_named_with_its_position_and_range),
      cmocka_unit_test(a_bad_index_stops_an_update_before_it_starts),
      cmocka_unit_test(an_update_in_place_touches_only_its_row),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
