#include "common/fixture.h"

#include <string.h>

#define ASSERT_MESSAGE(expected, ...)                             \
  do {                                                            \
    owi_call *call = fresh_call();                                \
    OWI_REFUSE(call, __VA_ARGS__);                                \
    assert_string_equal(call->context->message, "op: " expected); \
  } while (0)

TEST(values_are_written_as_in_python) {
  ASSERT_MESSAGE("-9223372036854775808 100% True", "%d 100%% %b", INT64_MIN, true);
  ASSERT_MESSAGE("[2, -3] []", "%D %D", OW_INTS(2, -3), (ow_ints){NULL, 0});
  ASSERT_MESSAGE("bfloat16 channels_last", "%t %m", OW_BFLOAT16, OW_CHANNELS_LAST);
  ASSERT_MESSAGE("None 7", "%?D %?d", (const ow_ints *)NULL, &(int64_t){7});
  ASSERT_MESSAGE("1 + 2.5j", "%n", ow_complex_scalar(1, 2.5));
}

TEST(floats_have_nine_digits) {
  ASSERT_MESSAGE("0.1 -300.7 256 0.333333333", "%f %f %f %f", 0.1, -300.7, 256.0, 1.0 / 3);
  ASSERT_MESSAGE("1e300 4.94065646e-324", "%f %f", 1e300, 0x1p-1074);
  ASSERT_MESSAGE("0 -inf nan", "%f %f %f", 0.0, -__builtin_inf(), __builtin_nan(""));
}

TEST(the_first_failure_stands) {
  owi_call *call = fresh_call();
  owi_fail(call, OW_ERROR_RANGE, "first");
  owi_fail(call, OW_ERROR_DTYPE, "second");
  assert_int_equal(call->status, OW_ERROR_RANGE);
  assert_string_equal(call->context->message, "op: first");
}

TEST(a_long_message_is_cut_between_characters) {
  for (size_t lead = 0; lead < 2; ++lead) {
    char text[2 * OW_MESSAGE_SIZE] = "x";
    for (size_t k = lead; k + 2 < sizeof text; k += 2) {
      memcpy(text + k, "\xc3\xa9", 3);
    }
    owi_call *call = fresh_call();
    OWI_REFUSE(call, "%s", text);
    const size_t length = strlen(call->context->message);
    assert_in_range(length, OW_MESSAGE_SIZE - 2, OW_MESSAGE_SIZE - 1);
    assert_string_equal(call->context->message + length - 5, "\xc3\xa9...");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_written_as_in_python),
      cmocka_unit_test(floats_have_nine_digits),
      cmocka_unit_test(the_first_failure_stands),
      cmocka_unit_test(a_long_message_is_cut_between_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
