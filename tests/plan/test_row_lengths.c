// Row kernels are specialised by length, so each length gets a call.
#include "common/fixture.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST = 400, ROWS = 600 };

// Exactly sized, so that a sanitizer sees any stray access.
static ow_tensor new_matrix(int64_t rows, int64_t length) {
  const ow_tensor matrix =
      ow_dense_tensor(malloc((size_t)(rows * length)), OW_UINT8, OW_INTS(rows, length));
  for (int64_t k = 0; k < rows * length; ++k) {
    ((uint8_t *)matrix.data)[k] = (uint8_t)(k % 251);
  }
  return matrix;
}

static const uint8_t *row_of(const ow_tensor *matrix, int64_t row) {
  return (const uint8_t *)matrix->data + row * matrix->strides[0];
}

TEST(rows_of_any_length_are_gathered_and_scattered) {
  ow_context context = ow_default_context();
  int64_t order[] = {3, 0, 6, 2, 5, 1, 4};
  const int64_t count = OWI_COUNT(order);
  const ow_tensor index = ow_dense_tensor(order, OW_INT64, OW_INTS(count));
  for (int64_t length = 1; length <= LONGEST; ++length) {
    const ow_tensor source = new_matrix(count, length);
    ow_tensor gathered = new_matrix(count, length);
    ow_tensor scattered = new_matrix(count, length);
    assert_int_equal(ow_index_select(&context, &source, 0, &index, &gathered), OW_OK);
    assert_int_equal(ow_index_copy(&context, &gathered, 0, &index, &source, &scattered), OW_OK);
    for (int64_t row = 0; row < count; ++row) {
      assert_memory_equal(row_of(&gathered, row), row_of(&source, order[row]), (size_t)length);
      assert_memory_equal(row_of(&scattered, order[row]), row_of(&source, row), (size_t)length);
    }
    free(source.data);
    free(gathered.data);
    free(scattered.data);
  }
}

TEST(rows_of_any_length_get_their_borders) {
  ow_context context = ow_default_context();
  for (int64_t length = 3; length <= LONGEST; ++length) {
    const ow_tensor source = new_matrix(ROWS, length);
    ow_tensor padded = new_matrix(ROWS, length + 3);
    assert_int_equal(ow_reflection_pad1d(&context, &source, OW_INTS(2, 1), &padded), OW_OK);
    for (int64_t row = 0; row < ROWS; ++row) {
      const uint8_t *in = row_of(&source, row);
      uint8_t expected[LONGEST + 3] = {in[2], in[1]};
      memcpy(expected + 2, in, (size_t)length);
      expected[length + 2] = in[length - 2];
      assert_memory_equal(row_of(&padded, row), expected, (size_t)length + 3);
    }
    free(source.data);
    free(padded.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rows_of_any_length_are_gathered_and_scattered),
      cmocka_unit_test(rows_of_any_length_get_their_borders),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
