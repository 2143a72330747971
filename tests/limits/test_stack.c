// The random calls of every op run on a painted stack, of which they must use no more than stated.
#include "harness/src/search.h"
#include "limits_test.h"
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define STATED_BYTES (32 * 1024)
#define PAINT 0xC3

static _Alignas(64) unsigned char stack[2 * STATED_BYTES];

static struct {
  ow_boxed_call *call;
  ow_context *context;
  const ow_value *args;
  size_t count;
  ow_status status;
} pending;

static void run_pending(void) {
  pending.status = pending.call(pending.context, pending.args, pending.count);
}

static ow_status call_on_painted_stack(ow_context *context, const ow_value *args, size_t count) {
  static ucontext_t caller;
  static ucontext_t callee;
  pending.context = context;
  pending.args = args;
  pending.count = count;
  assert_int_equal(getcontext(&callee), 0);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, run_pending, 0);
  assert_int_equal(swapcontext(&caller, &callee), 0);
  return pending.status;
}

static size_t stack_used(void) {
  size_t untouched = 0;
  while (untouched < sizeof stack && stack[untouched] == PAINT) {
    untouched++;
  }
  return sizeof stack - untouched;
}

TEST(calls_keep_to_the_stated_stack) {
  owt_bench *bench = owt_new_bench(5, &owt_guarded_memory);
  size_t deepest = 0;
  const char *deepest_op = NULL;
  FOR_EACH_SUBJECT(each) {
    ow_op op = *ow_find_op((*each)->name);
    pending.call = op.call;
    op.call = call_on_painted_stack;
    memset(stack, PAINT, sizeof stack);
    owt_tally tally;
    if (!owt_test_randomly(bench, *each, &op, 100, &tally)) {
      fail_msg("%s", bench->report.text);
    }
    if (stack_used() > deepest) {
      deepest = stack_used();
      deepest_op = op.name;
    }
  }
  free(bench);
  print_message("at most %zu bytes, in %s\n", deepest, deepest_op);
  assert_in_range(deepest, 1024, STATED_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(calls_keep_to_the_stated_stack)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
