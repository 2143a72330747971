#include "painted_stack.h"

#include "limits_test.h"
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define PAINT 0xC3

static _Alignas(64) unsigned char stack[4 * STATED_BYTES_TO_COMPUTE];

static void run_on_stack(void (*function)(void)) {
  static ucontext_t caller;
  static ucontext_t callee;
  assert_int_equal(getcontext(&callee), 0);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, function, 0);
  assert_int_equal(swapcontext(&caller, &callee), 0);
}

static size_t stack_used(void) {
  size_t untouched = 0;
  while (untouched < sizeof stack && stack[untouched] == PAINT) {
    untouched++;
  }
  return sizeof stack - untouched;
}

size_t stack_taken_by(void (*function)(void)) {
  memset(stack, PAINT, sizeof stack);
  run_on_stack(function);
  return stack_used();
}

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

static ow_status call_on_stack(ow_context *context, const ow_value *args, size_t count) {
  pending.context = context;
  pending.args = args;
  pending.count = count;
  run_on_stack(run_pending);
  return pending.status;
}

size_t stack_taken_by_calls(const ow_registry *registry, const owt_subject *subject) {
  owt_bench *bench = owt_new_bench(5, &owt_guarded_memory);
  ow_op op = *ow_find_op_in(registry, subject->name);
  pending.call = op.call;
  op.call = call_on_stack;
  op.prepare = NULL;
  memset(stack, PAINT, sizeof stack);
  owt_tally tally;
  if (!owt_test_randomly(bench, subject, &op, 50, &tally)) {
    fail_msg("%s", bench->report.text);
  }
  free(bench);
  return stack_used();
}
