// The harness's own conversions, on which the verdict on every example rests.
#include "harness/src/element.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint64_t bits_of(ow_dtype dtype, double value) {
  uint64_t bits = 0;
  owt_store(&bits, dtype, ow_float_scalar(value));
  return bits;
}

static void narrow_floats_round_to_nearest_even(void **state) {
  (void)state;
  assert_int_equal(bits_of(OW_FLOAT16, 1), 0x3C00);
  assert_int_equal(bits_of(OW_FLOAT16, 2049), 0x6800);
  assert_int_equal(bits_of(OW_FLOAT16, 2051), 0x6802);
  assert_int_equal(bits_of(OW_FLOAT16, 65519), 0x7BFF);
  assert_int_equal(bits_of(OW_FLOAT16, -65520), 0xFC00);
  assert_int_equal(bits_of(OW_FLOAT16, 0x1p-25), 0);
  assert_int_equal(bits_of(OW_FLOAT16, 0x3p-25), 2);
  assert_int_equal(bits_of(OW_BFLOAT16, 0.1), 0x3DCD);
  assert_int_equal(bits_of(OW_FLOAT8_E4M3FN, 448), 0x7E);
  assert_int_equal(bits_of(OW_FLOAT8_E5M2, -1.5), 0xBE);
}

static void every_narrow_float_is_stored_as_it_is_loaded(void **state) {
  (void)state;
  const ow_dtype dtypes[] = {OW_FLOAT16, OW_BFLOAT16, OW_FLOAT8_E4M3FN, OW_FLOAT8_E5M2};
  for (size_t k = 0; k < sizeof dtypes / sizeof *dtypes; k++) {
    for (uint64_t bits = 0; bits < 1U << (8 * ow_dtype_size(dtypes[k])); bits++) {
      const uint64_t again = bits_of(dtypes[k], owt_load(&bits, dtypes[k]).real);
      assert_true(owt_same_but_for_nans(&bits, &again, dtypes[k]));
    }
  }
}

static void integers_hold_only_their_own_value(void **state) {
  (void)state;
  const int8_t element = -2;
  assert_true(owt_holds(&element, OW_INT8, ow_int_scalar(-2)));
  assert_true(owt_holds(&element, OW_INT8, ow_float_scalar(-2)));
  assert_false(owt_holds(&element, OW_INT8, ow_int_scalar(254)));
  assert_false(owt_holds(&element, OW_INT8, ow_float_scalar(-2.5)));
  assert_false(owt_holds(&element, OW_INT8, ow_complex_scalar(-2, 1)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(narrow_floats_round_to_nearest_even),
      cmocka_unit_test(every_narrow_float_is_stored_as_it_is_loaded),
      cmocka_unit_test(integers_hold_only_their_own_value),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
