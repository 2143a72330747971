// The shapes of the boxes that a formula is cut into.
#include "common/fixture.h"
#include <language.h>

enum { SIDE = 40 };

static void note_widest_element(void *listener, const ow_step *step) {
  size_t *widest = listener;
  const size_t along_row = step->extents.count > 0 && step->to_strides.at[0] == 1
                               ? (size_t)step->extents.at[0]
                               : step->element_bytes;
  *widest = along_row > *widest ? along_row : *widest;
}

TEST(a_slanted_edge_is_followed_by_rows) {
  static uint8_t input[SIDE * SIDE];
  static uint8_t output[SIDE * SIDE];
  size_t widest = 0;
  ow_context context = ow_default_context();
  context.trace = note_widest_element;
  context.listener = &widest;
  const ow_tensor self = ow_dense_tensor(input, OW_UINT8, OW_INTS(SIDE, SIDE));
  ow_tensor out = ow_dense_tensor(output, OW_UINT8, OW_INTS(SIDE, SIDE));
  assert_int_equal(language_skew(&context, &self, ow_int_scalar(0), &out), OW_OK);
  assert_int_equal(widest, SIDE);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_slanted_edge_is_followed_by_rows)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
