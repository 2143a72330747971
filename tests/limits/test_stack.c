// Calls run on a painted stack, of which they must use no more than stated: random ones of every
// op, and those that reach the engine's buffers from the largest frames.
#include "graph/trial.h"
#include "limits_test.h"
#include "painted_stack.h"

TEST(random_calls_keep_to_the_stated_stack) {
  FOR_EACH_SUBJECT(each) {
    const size_t bytes = stack_taken_by_calls(owt_generated_suite.registry(), *each);
    if (bytes > ((*each)->computes ? STATED_BYTES_TO_COMPUTE : STATED_BYTES)) {
      fail_msg("%s took %zu bytes", (*each)->name, bytes);
    }
  }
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
  ow_index_put(&deep.context, &deep.in, indices, &deep.value, false, &deep.out);
}

static void choose(void) {
  ow_where(&deep.context, &deep.mask, &deep.in, &deep.value, &deep.out);
}

static void copy(void) {
  ow_copy(&deep.context, &deep.out, &deep.in, false, &deep.out);
}

// Sixteen columns of the input, side by side.
static void join_columns(void) {
  static const ow_tensor *columns[16];
  for (size_t k = 0; k < 16; k++) {
    columns[k] = &deep.in;
  }
  deep.in = ow_dense_tensor(deep.from, deep.in.dtype, OW_INTS(SIDE * SIDE / 16, 1));
  deep.out = ow_dense_tensor(deep.to, deep.in.dtype, OW_INTS(SIDE * SIDE / 16, 16));
  ow_cat(&deep.context, (ow_tensors){columns, 16}, 1, &deep.out);
}

static void pick_channels(void) {
  static int64_t order[] = {2, 1, 0};
  deep.index = ow_dense_tensor(order, OW_INT64, OW_INTS(3));
  deep.in = ow_dense_tensor(deep.from, deep.in.dtype, OW_INTS(SIDE * SIDE / 4, 3));
  deep.out = ow_dense_tensor(deep.to, deep.in.dtype, OW_INTS(SIDE * SIDE / 4, 3));
  ow_index_select(&deep.context, &deep.in, 1, &deep.index, &deep.out);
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
  const size_t bytes = stack_taken_by(call);
  assert_string_equal(deep.context.message, "");
  print_message("%zu bytes\n", bytes);
  return bytes;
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

static void try_graphs(void) {
  tally total = {0};
  for (uint64_t seed = 0; seed < 300; seed++) {
    assert_true(try_random_graph(&(owt_random){.state = seed}, &total));
  }
}

// This counts the frames of the test too.
TEST(graphs_keep_to_the_stated_stack) {
  assert_in_range(stack_taken_by(try_graphs), 8192, STATED_BYTES_TO_COMPUTE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_calls_keep_to_the_stated_stack),
      cmocka_unit_test(graphs_keep_to_the_stated_stack),
      cmocka_unit_test(the_deepest_calls_keep_to_the_stated_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
