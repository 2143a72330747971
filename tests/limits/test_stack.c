// Calls run on a painted stack, of which they must use no more than stated: random ones of every
// op, and those that reach the engine's buffers from the largest frames.
#include "harness/src/search.h"
#include "limits_test.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define STATED_BYTES (24 * 1024)
#define STATED_BYTES_TO_COMPUTE (64 * 1024)
#define PAINT 0xC3

static _Alignas(64) unsigned char stack[2 * STATED_BYTES_TO_COMPUTE];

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

static void run_on_painted_stack(void (*function)(void)) {
  static ucontext_t caller;
  static ucontext_t callee;
  assert_int_equal(getcontext(&callee), 0);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, function, 0);
  assert_int_equal(swapcontext(&caller, &callee), 0);
}

static ow_status call_on_painted_stack(ow_context *context, const ow_value *args, size_t count) {
  pending.context = context;
  pending.args = args;
  pending.count = count;
  run_on_painted_stack(run_pending);
  return pending.status;
}

static size_t stack_used(void) {
  size_t untouched = 0;
  while (untouched < sizeof stack && stack[untouched] == PAINT) {
    untouched++;
  }
  return sizeof stack - untouched;
}

static bool computes(const ow_op *op) {
  char word[64];
  (void)snprintf(word, sizeof word, " %s ", op->short_name);
  return strstr(COMPUTING_OPS, word) != NULL;
}

TEST(random_calls_keep_to_the_stated_stack) {
  owt_bench *bench = owt_new_bench(5, &owt_guarded_memory);
  FOR_EACH_SUBJECT(each) {
    ow_op op = *ow_find_op((*each)->name);
    pending.call = op.call;
    op.call = call_on_painted_stack;
    op.prepare = NULL;
    memset(stack, PAINT, sizeof stack);
    owt_tally tally;
    if (!owt_test_randomly(bench, *each, &op, 50, &tally)) {
      fail_msg("%s", bench->report.text);
    }
    if (stack_used() > (computes(&op) ? STATED_BYTES_TO_COMPUTE : STATED_BYTES)) {
      fail_msg("%s took %zu bytes", op.name, stack_used());
    }
  }
  free(bench);
}

// A pool may run parts on the calling thread, above the frames of the call.
static void run_parts_here(void *pool, ow_task *task, void *job, size_t parts) {
  (void)pool;
  for (size_t part = 0; part < parts; part++) {
    task(job, part);
  }
}

#define SIDE 2048

static struct {
  ow_context context;
  float from[SIDE * SIDE];
  float to[SIDE * SIDE];
  ow_tensor in;
  ow_tensor out;
  ow_tensor mask;
  ow_tensor index;
  ow_tensor value;
} deep;

static void put_into_a_copy(void) {
  const ow_tensors indices = {(const ow_tensor *[]){&deep.index}, 1};
  pending.status = ow_index_put(&deep.context, &deep.in, indices, &deep.value, false, &deep.out);
}

static void choose(void) {
  pending.status = ow_where(&deep.context, &deep.mask, &deep.in, &deep.value, &deep.out);
}

static void copy(void) {
  pending.status = ow_copy(&deep.context, &deep.out, &deep.in, false, &deep.out);
}

// Sixteen columns of the input, side by side.
static void join_columns(void) {
  static const ow_tensor *columns[16];
  for (size_t k = 0; k < 16; k++) {
    columns[k] = &deep.in;
  }
  deep.in = ow_dense_tensor(deep.from, deep.in.dtype, OW_INTS(SIDE * SIDE / 16, 1));
  deep.out = ow_dense_tensor(deep.to, deep.in.dtype, OW_INTS(SIDE * SIDE / 16, 16));
  pending.status = ow_cat(&deep.context, (ow_tensors){columns, 16}, 1, &deep.out);
}

static void pick_channels(void) {
  static int64_t order[] = {2, 1, 0};
  deep.index = ow_dense_tensor(order, OW_INT64, OW_INTS(3));
  deep.in = ow_dense_tensor(deep.from, deep.in.dtype, OW_INTS(SIDE * SIDE / 4, 3));
  deep.out = ow_dense_tensor(deep.to, deep.in.dtype, OW_INTS(SIDE * SIDE / 4, 3));
  pending.status = ow_index_select(&deep.context, &deep.in, 1, &deep.index, &deep.out);
}

// Returns the stack that `call` takes from a transposed square of `dtype` into a dense one.
static size_t measure(void (*call)(void), int64_t side, ow_dtype dtype, ow_dtype out_dtype) {
  static int64_t zero;
  static bool mask[SIDE] = {true};
  deep.in = ow_dense_tensor(deep.from, dtype, OW_INTS(side, side));
  deep.in.strides[0] = 1;
  deep.in.strides[1] = side;
  deep.out = ow_dense_tensor(deep.to, out_dtype, OW_INTS(side, side));
  deep.mask = ow_dense_tensor(mask, OW_BOOL, OW_INTS(side));
  deep.index = ow_dense_tensor(&zero, OW_INT64, OW_INTS(1));
  deep.value = ow_dense_tensor(&zero, out_dtype, OW_INTS(1));
  memset(stack, PAINT, sizeof stack);
  run_on_painted_stack(call);
  assert_string_equal(deep.context.message, "");
  print_message("%zu bytes\n", stack_used());
  return stack_used();
}

TEST(the_deepest_calls_keep_to_the_stated_stack) {
  deep.context = ow_default_context();
  deep.context.parallel_for = run_parts_here;
  deep.context.threads = 2;
  // Streamed, buffered, and cast through several links.
  assert_in_range(measure(put_into_a_copy, SIDE, OW_FLOAT32, OW_FLOAT32), 8192, STATED_BYTES);
  assert_in_range(measure(put_into_a_copy, SIDE, OW_UINT8, OW_UINT8), 8192, STATED_BYTES);
  assert_in_range(measure(choose, SIDE, OW_FLOAT32, OW_FLOAT32), 8192, STATED_BYTES);
  assert_in_range(measure(choose, 1024, OW_INT16, OW_BFLOAT16), 8192, STATED_BYTES);
  assert_in_range(measure(copy, 1024, OW_UINT16, OW_FLOAT16), 8192, STATED_BYTES);
  // Kernels for several pieces, whose tables are made within a tile.
  assert_in_range(measure(join_columns, SIDE, OW_UINT8, OW_UINT8), 8192, STATED_BYTES);
  assert_in_range(measure(pick_channels, SIDE, OW_UINT8, OW_UINT8), 8192, STATED_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_calls_keep_to_the_stated_stack),
      cmocka_unit_test(the_deepest_calls_keep_to_the_stated_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
