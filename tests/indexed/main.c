// Indexed moves, scans, tables and selects, against plain loops.
#include "indexed/operands.h"

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(indexed_moves_match_a_plain_loop),
      cmocka_unit_test(moves_along_one_axis_match_a_plain_loop),
      cmocka_unit_test(scans_find_the_extremes),
      cmocka_unit_test(nonzero_bytes_are_counted),
      cmocka_unit_test(tables_divide_like_single_numbers),
      cmocka_unit_test(tables_find_true_elements),
      cmocka_unit_test(selects_match_a_plain_loop),
      cmocka_unit_test(extreme_affine_conditions_do_not_overflow),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
