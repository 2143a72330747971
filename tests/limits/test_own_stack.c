// A user's ops, which may have long tables and batches, take no more stack than one that computes.
#include "limits_test.h"
#include "painted_stack.h"

TEST(random_calls_keep_to_the_stated_stack) {
  FOR_EACH_SUBJECT(each) {
    const size_t bytes = stack_taken_by_calls(owt_generated_suite.registry(), *each);
    if (bytes > STATED_BYTES_TO_COMPUTE) {
      fail_msg("%s took %zu bytes", (*each)->name, bytes);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_keep_to_the_stated_stack)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
