// The messages in awkward.yaml reach the caller byte for byte.
#include <awkward.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void messages_keep_their_text(void **state) {
  (void)state;
  static const char *const messages[] = {
      "",
      "switch: \"quoted\" and 'quoted' */ /* //",
      "switch: %s %n %d 100% %",
      "switch: C:\\new\\x41 \\0 2 \\",
      "switch: ?\?/ ?\?= ?\?) ?\?!",
      "switch: {{ 7 * 7 }} {% raw %} {# #}",
      "switch: déjà 逆 🙂 éa\ttab\nline",
  };
  float from = 1;
  float to = 0;
  const ow_tensor input = ow_dense_tensor(&from, OW_FLOAT32, OW_INTS(1));
  ow_tensor out = ow_dense_tensor(&to, OW_FLOAT32, OW_INTS(1));
  ow_context context = ow_default_context();
  for (size_t k = 0; k < sizeof messages / sizeof *messages; k++) {
    const ow_status status = awkward_switch(&context, &input, (int64_t)k, 0, &out);
    assert_int_equal(status, k == 0 ? OW_OK : OW_ERROR_ARGUMENT);
    assert_string_equal(context.message, messages[k]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(messages_keep_their_text)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
