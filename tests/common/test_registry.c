#include "common/fixture.h"

TEST(every_op_is_found_by_its_name) {
  const ow_registry *registry = ow_op_registry();
  assert_true(registry->count >= 70);
  for (size_t k = 0; k < registry->count; ++k) {
    assert_ptr_equal(ow_find_op(registry->ops[k]->name), registry->ops[k]);
  }
  assert_null(ow_find_op("aten::flip"));
  assert_null(ow_find_op(""));
}

TEST(boxed_arguments_must_be_of_their_kinds) {
  const ow_op *flip = ow_find_op("aten::flip.out");
  ow_context context = ow_default_context();
  float data[2];
  ow_tensor self = ow_dense_tensor(&data[0], OW_FLOAT32, OW_INTS(1));
  ow_tensor out = ow_dense_tensor(&data[1], OW_FLOAT32, OW_INTS(1));
  const ow_value args[] = {{OW_KIND_TENSOR, {.tensor = &self}},
                           {OW_KIND_INT, {.integer = 0}},
                           {OW_KIND_OUTPUT, {.output = &out}}};
  assert_int_equal(flip->call(&context, args, 3), OW_ERROR_ARGUMENT);
  assert_string_equal(context.message, "flip: dims is int, but must be int[]");
  assert_int_equal(flip->call(&context, args, 2), OW_ERROR_ARGUMENT);
  assert_string_equal(context.message, "flip: it takes 3 arguments, not 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_is_found_by_its_name),
      cmocka_unit_test(boxed_arguments_must_be_of_their_kinds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
