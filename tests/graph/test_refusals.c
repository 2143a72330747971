// Malformed graphs, too little memory, and runs that fail.
#include "common/fixture.h"
#include "sketch.h"

#include <string.h>

enum { X, Y, FIRST, SECOND };

// y = -(-(-x))
static sketch negations(void) {
  sketch s = start_sketch(1, 1, 8);
  ow_tensor *values = s.graph.values;
  values[X] = ow_dense_tensor(take(&s, 6 * sizeof(float)), OW_FLOAT32, OW_INTS(2, 3));
  APPLY(&s, "aten::neg.out", NULL, OW_FLOAT32, TENSOR(&values[X]));
  APPLY(&s, "aten::neg.out", NULL, OW_FLOAT32, TENSOR(&values[FIRST]));
  APPLY(&s, "aten::neg.out", &values[Y], OW_FLOAT32, TENSOR(&values[SECOND]));
  return s;
}

static void connect(sketch *s, size_t node, size_t argument, ow_tensor *value) {
  ((ow_value *)s->nodes[node].args)[argument].as.output = value;
}

static void assert_says(const sketch *s, const char *words) {
  if (strstr(s->context.message, words) == NULL) {
    fail_msg("\"%s\" lacks \"%s\"", s->context.message, words);
  }
}

#define ASSERT_REFUSED(change, status, words)      \
  do {                                             \
    sketch s = negations();                        \
    ow_tensor *values = s.graph.values;            \
    change;                                        \
    const ow_tensor before = values[Y];            \
    assert_int_equal(prepare_sketch(&s), status);  \
    assert_says(&s, words);                        \
    assert_int_equal(values[Y].rank, before.rank); \
    end_sketch(&s);                                \
  } while (0)

TEST(wrong_connections_are_named) {
  ow_tensor stranger = ow_dense_tensor(NULL, OW_FLOAT32, OW_INTS(2, 3));
  ASSERT_REFUSED(connect(&s, 0, 0, &values[SECOND]), OW_ERROR_ARGUMENT,
                 "value 3 is read before node 1 computes it: the nodes have a cycle");
  ASSERT_REFUSED(connect(&s, 1, 0, &values[SECOND]), OW_ERROR_ARGUMENT, "cycle");
  ASSERT_REFUSED(connect(&s, 1, 0, add_value(&s, stranger)), OW_ERROR_ARGUMENT,
                 "value 4 is missing: it is no input or result, and has no data (node 1)");
  ASSERT_REFUSED(connect(&s, 1, 0, &stranger), OW_ERROR_ARGUMENT,
                 "self of neg is not one of its values (node 1)");
  ASSERT_REFUSED(s.graph.node_count = 2, OW_ERROR_ARGUMENT, "value 1 is missing");
  ASSERT_REFUSED(connect(&s, 1, 1, &values[FIRST]), OW_ERROR_ARGUMENT,
                 "already a result of node 0");
  ASSERT_REFUSED(connect(&s, 1, 1, &values[X]), OW_ERROR_ARGUMENT, "is an input");
  ASSERT_REFUSED(s.nodes[2].op = NULL, OW_ERROR_ARGUMENT, "an op is NULL (node 2)");
  ASSERT_REFUSED(s.nodes[2].count = 1, OW_ERROR_ARGUMENT, "neg: it takes 2 arguments, not 1");
  ASSERT_REFUSED(s.graph.output_count = 4, OW_ERROR_ARGUMENT, "too few for its 1 inputs and 4");
}

TEST(sizes_past_a_limit_are_refused_unread) {
  ASSERT_REFUSED(s.graph.node_count = OW_MAX_GRAPH_NODES + 1, OW_ERROR_OVERFLOW,
                 "more than 1000000 nodes");
  ASSERT_REFUSED(s.graph.input_count = SIZE_MAX, OW_ERROR_OVERFLOW, "more than 30000 inputs");
  ASSERT_REFUSED(values[X].sizes[0] = INT64_MAX, OW_ERROR_OVERFLOW, "too many elements");
  ASSERT_REFUSED(values[X].strides[0] = PTRDIFF_MAX / 8, OW_ERROR_OVERFLOW, "spans more than");
}

TEST(a_node_is_checked_as_its_call_is) {
  ASSERT_REFUSED(values[X].dtype = OW_BOOL, OW_ERROR_DTYPE, "neg: self has dtype bool");
  ASSERT_REFUSED(values[SECOND].dtype = OW_BOOL, OW_ERROR_DTYPE, "(node 1)");
  ASSERT_REFUSED(values[Y] = ow_dense_tensor(NULL, OW_FLOAT32, OW_INTS(3, 2)), OW_ERROR_OUTPUT,
                 "neg: out has shape [3, 2], but the result has shape [2, 3] (node 2)");
  ASSERT_REFUSED(values[Y].capacity = 23, OW_ERROR_CAPACITY, "has room for 23 bytes");
  ASSERT_REFUSED(APPLY(&s, "aten::masked_select.out", NULL, OW_FLOAT32, TENSOR(&values[X]),
                       TENSOR(APPLY(&s, "aten::isnan.out", NULL, OW_BOOL, TENSOR(&values[X])))),
                 OW_ERROR_DYNAMIC_SHAPE, "depends on a tensor's contents (node 4)");
}

TEST(any_too_little_memory_is_told) {
  sketch s = negations();
  assert_int_equal(prepare_sketch(&s), OW_OK);
  const ow_graph_size needed = s.size;
  for (size_t lacking = 1; lacking <= needed.work_bytes; lacking += 1 + lacking / 8) {
    ow_graph_size size;
    const size_t work = needed.work_bytes - lacking;
    ow_graph_memory memory = {take(&s, needed.plan_bytes), needed.plan_bytes, take(&s, work), work,
                              NULL};
    assert_int_equal(ow_prepare_graph(&s.context, &s.graph, &memory, &size), OW_ERROR_CAPACITY);
    assert_true(size.work_bytes > work);
    const size_t plan = lacking < needed.plan_bytes ? needed.plan_bytes - lacking : 0;
    memory = (ow_graph_memory){take(&s, plan), plan, take(&s, needed.work_bytes), needed.work_bytes,
                               NULL};
    assert_int_equal(ow_prepare_graph(&s.context, &s.graph, &memory, &size), OW_ERROR_CAPACITY);
    assert_int_equal(size.plan_bytes, needed.plan_bytes);
  }
  end_sketch(&s);
}

TEST(a_run_checks_its_buffers) {
  sketch s = negations();
  ow_tensor *values = s.graph.values;
  assert_int_equal(prepare_sketch(&s), OW_OK);
  values[Y].data = (float *)values[X].data + 5;
  assert_int_equal(run_sketch(&s), OW_ERROR_OUTPUT);
  assert_says(&s, "values 0 and 1 overlap");
  values[X].data = NULL;
  assert_int_equal(run_sketch(&s), OW_ERROR_ARGUMENT);
  assert_says(&s, "value 0 has elements, but its data is NULL");
  end_sketch(&s);
}

TEST(an_index_out_of_range_stops_the_run_at_its_node) {
  int64_t numbers[] = {0, 1, 2};
  int64_t results[3][3] = {{7, 7, 7}, {7, 7, 7}, {7, 7, 7}};
  sketch s = start_sketch(1, 3, 4);
  ow_tensor *values = s.graph.values;
  for (int k = 0; k < 4; k++) {
    values[k] = ow_dense_tensor(k == 0 ? numbers : results[k - 1], OW_INT64, OW_INTS(3));
  }
  APPLY(&s, "aten::add.out", &values[1], OW_INT64, TENSOR(values), TENSOR(values));
  APPLY(&s, "aten::index_select.out", &values[2], OW_INT64, TENSOR(values), INT(0),
        TENSOR(&values[1]));
  APPLY(&s, "aten::neg.out", &values[3], OW_INT64, TENSOR(values));
  assert_int_equal(prepare_sketch(&s), OW_OK);
  assert_int_equal(run_sketch(&s), OW_ERROR_RANGE);
  assert_says(&s, "at index[2] (node 1)");
  assert_memory_equal(results, ((int64_t[]){0, 2, 4, 7, 7, 7, 7, 7, 7}), sizeof results);
  numbers[2] = 0;
  assert_int_equal(run_sketch(&s), OW_OK);
  end_sketch(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(wrong_connections_are_named),
      cmocka_unit_test(sizes_past_a_limit_are_refused_unread),
      cmocka_unit_test(a_node_is_checked_as_its_call_is),
      cmocka_unit_test(any_too_little_memory_is_told),
      cmocka_unit_test(a_run_checks_its_buffers),
      cmocka_unit_test(an_index_out_of_range_stops_the_run_at_its_node),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
