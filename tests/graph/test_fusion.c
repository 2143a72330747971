// What is fused, and what a plan takes. test_random.c checks the results.
#include "common/fixture.h"
#include "sketch.h"

#define INPUT(s, k) (&(s).graph.values[k])
#define OUTPUT(s, k) (&(s).graph.values[(s).graph.input_count + (k)])
#define REPORT(s, value) ((s).reports[(value) - (s).graph.values])

static ow_tensor floats(ow_ints shape) {
  return ow_dense_tensor(NULL, OW_FLOAT32, shape);
}

static ow_tensor *unary(sketch *s, const char *op, const ow_tensor *x, ow_tensor *result) {
  return APPLY(s, op, result, x->dtype, TENSOR(x));
}

static ow_tensor *binary(sketch *s, const char *op, const ow_tensor *x, const ow_tensor *y,
                         ow_tensor *result) {
  return APPLY(s, op, result, x->dtype, TENSOR(x), TENSOR(y));
}

static void assert_passes(sketch *s, size_t count) {
  assert_int_equal(prepare_sketch(s), OW_OK);
  assert_int_equal(count_stored(s), count);
}

TEST(a_fused_chain_takes_the_same_scratch_for_any_shape) {
  sketch s = start_sketch(1, 1, 8);
  const ow_tensor *x =
      APPLY(&s, "aten::roll.out", NULL, OW_FLOAT32, TENSOR(INPUT(s, 0)), INTS(3), INTS(0));
  x = APPLY(&s, "aten::constant_pad_nd.out", NULL, OW_FLOAT32, TENSOR(x), INTS(0, 0, 1, 2));
  const ow_tensor *mean =
      APPLY(&s, "aten::mean.out", NULL, OW_FLOAT32, TENSOR(binary(&s, "aten::mul.out", x, x, NULL)),
            INTS(1), BOOL(true));
  binary(&s, "aten::mul.out", x, unary(&s, "aten::rsqrt.out", mean, NULL), OUTPUT(s, 0));
  for (int64_t size = 10; size <= 10000; size *= 10) {
    *INPUT(s, 0) = floats(OW_INTS(size, size));
    assert_passes(&s, 1);
    assert_int_equal(OUTPUT(s, 0)->sizes[0], size + 3);
    assert_in_range(s.size.scratch_bytes, 1, 256);
    assert_in_range(s.size.plan_bytes, 1, 65536);
  }
  end_sketch(&s);
}

TEST(scratch_is_used_again) {
  enum { NODES = 50, BYTES = 4000 * sizeof(float) };
  sketch s = start_sketch(1, 1, NODES);
  *INPUT(s, 0) = floats(OW_INTS(4000));
  const ow_tensor *x = INPUT(s, 0);
  for (int k = 1; k <= NODES; k++) {
    x = unary(&s, "aten::neg.out", x, k == NODES ? OUTPUT(s, 0) : NULL);
  }
  s.graph.unfused = true;
  assert_passes(&s, NODES);
  assert_in_range(s.size.scratch_bytes, 2 * BYTES, 2 * BYTES + 2048);
  end_sketch(&s);
}

TEST(views_around_a_call_take_no_pass) {
  sketch s = start_sketch(2, 1, 4);
  *INPUT(s, 0) = floats(OW_INTS(600));
  *INPUT(s, 1) = ow_dense_tensor(NULL, OW_INT64, OW_INTS(50));
  const ow_tensor *rows =
      APPLY(&s, "aten::view_copy.out", NULL, OW_FLOAT32, TENSOR(INPUT(s, 0)), INTS(20, 30));
  const ow_tensor *picked = APPLY(&s, "aten::index_select.out", NULL, OW_FLOAT32, TENSOR(rows),
                                  INT(0), TENSOR(INPUT(s, 1)));
  APPLY(&s, "aten::view_copy.out", OUTPUT(s, 0), OW_FLOAT32, TENSOR(picked), INTS(-1));
  assert_passes(&s, 1);
  assert_int_equal(REPORT(s, picked).fate, OW_FATE_CALLED);
  assert_string_equal(REPORT(s, picked).reason, "it looks its elements up by an index");
  assert_in_range(s.size.scratch_bytes, 1, 2048);
  end_sketch(&s);
}

TEST(a_constant_index_of_a_few_runs_is_fused) {
  sketch s = start_sketch(1, 1, 4);
  *INPUT(s, 0) = floats(OW_INTS(100, 7));
  const ow_tensor *index = APPLY(&s, "aten::arange.out", NULL, OW_INT64, NUMBER(100));
  const ow_value step = {OW_KIND_SCALAR, {.scalar = ow_int_scalar(37)}};
  index = APPLY(&s, "aten::remainder.Scalar_out", NULL, OW_INT64, TENSOR(index), step);
  const ow_tensor *picked = APPLY(&s, "aten::index_select.out", NULL, OW_FLOAT32,
                                  TENSOR(INPUT(s, 0)), INT(0), TENSOR(index));
  unary(&s, "aten::exp.out", picked, OUTPUT(s, 0));
  assert_passes(&s, 1);
  assert_int_equal(REPORT(s, index).fate, OW_FATE_CONSTANT);
  end_sketch(&s);
}

TEST(a_costly_value_that_two_passes_read_is_computed_once) {
  sketch s = start_sketch(1, 2, 4);
  *INPUT(s, 0) = floats(OW_INTS(1000));
  const ow_tensor *first = unary(&s, "aten::sin.out", INPUT(s, 0), NULL);
  const ow_tensor *shared = unary(&s, "aten::exp.out", first, NULL);
  unary(&s, "aten::neg.out", shared, OUTPUT(s, 0));
  unary(&s, "aten::abs.out", shared, OUTPUT(s, 1));
  assert_passes(&s, 3);
  assert_int_equal(REPORT(s, first).fate, OW_FATE_FUSED);
  assert_string_equal(REPORT(s, shared).reason, "several passes read it");
  assert_int_equal(REPORT(s, OUTPUT(s, 0)).bytes_read, 4000);
  end_sketch(&s);
}

TEST(an_op_in_place_comes_between_the_readers_of_its_value) {
  float kept[] = {1, 2, 3};
  float fresh[] = {10, 20, 30};
  sketch s = start_sketch(2, 1, 4);
  *INPUT(s, 0) = ow_dense_tensor(kept, OW_FLOAT32, OW_INTS(3));
  *INPUT(s, 1) = ow_dense_tensor(fresh, OW_FLOAT32, OW_INTS(3));
  const ow_tensor *before = unary(&s, "aten::neg.out", INPUT(s, 0), NULL);
  add_node(&s, ow_find_op("aten::copy_"),
           (ow_value[]){RESULT(INPUT(s, 0)), TENSOR(INPUT(s, 1)), BOOL(false)});
  binary(&s, "aten::add.out", before, INPUT(s, 0), OUTPUT(s, 0));
  assert_int_equal(prepare_sketch(&s), OW_OK);
  assert_int_equal(run_sketch(&s), OW_OK);
  assert_memory_equal(OUTPUT(s, 0)->data, ((float[]){9, 18, 27}), sizeof kept);
  assert_memory_equal(kept, fresh, sizeof kept);
  end_sketch(&s);
}

// Each node adds 1 or mirrors. Returns the memory that preparing takes.
static ow_graph_size run_long_chain(size_t nodes) {
  float numbers[] = {1, 2, 3, 4};
  sketch s = start_sketch(1, 1, nodes);
  *INPUT(s, 0) = ow_dense_tensor(numbers, OW_FLOAT32, OW_INTS(4));
  const ow_tensor *x = INPUT(s, 0);
  for (size_t k = 2; k <= nodes; k += 2) {
    x = APPLY(&s, "aten::add.Scalar_out", NULL, OW_FLOAT32, TENSOR(x), NUMBER(1));
    x = APPLY(&s, "aten::flip.out", k == nodes ? OUTPUT(s, 0) : NULL, OW_FLOAT32, TENSOR(x),
              INTS(0));
  }
  assert_int_equal(prepare_sketch(&s), OW_OK);
  assert_in_range(count_stored(&s), 1, nodes / 50);
  assert_int_equal(run_sketch(&s), OW_OK);
  assert_true(((float *)OUTPUT(s, 0)->data)[0] == 1 + (float)nodes / 2);
  const ow_graph_size size = s.size;
  end_sketch(&s);
  return size;
}

TEST(memory_grows_in_step_with_the_nodes) {
  const ow_graph_size small = run_long_chain(1000);
  const ow_graph_size large = run_long_chain(10000);
  assert_in_range(large.work_bytes, 1, 11 * small.work_bytes);
  assert_in_range(large.plan_bytes, 1, 11 * small.plan_bytes);
  assert_int_equal(large.scratch_bytes, small.scratch_bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_fused_chain_takes_the_same_scratch_for_any_shape),
      cmocka_unit_test(scratch_is_used_again),
      cmocka_unit_test(views_around_a_call_take_no_pass),
      cmocka_unit_test(a_constant_index_of_a_few_runs_is_fused),
      cmocka_unit_test(a_costly_value_that_two_passes_read_is_computed_once),
      cmocka_unit_test(an_op_in_place_comes_between_the_readers_of_its_value),
      cmocka_unit_test(memory_grows_in_step_with_the_nodes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
