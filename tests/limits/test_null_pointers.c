// Every pointer in a valid call of every op is made NULL in turn, and every kind made wrong.
#include "harness/src/search.h"
#include "limits_test.h"
#include <stdlib.h>
#include <string.h>

typedef void damage(owt_bench *bench);

// Damages a few staged calls of each op, which are valid and have no empty tensor.
static void damage_every_op(damage *run) {
  owt_bench *bench = owt_new_bench(4, &owt_exact_memory);
  FOR_EACH_SUBJECT(each) {
    owt_search search;
    owt_open_search(&search, *each, ow_find_op((*each)->name));
    for (size_t calls = 1; calls <= 4; calls++) {
      assert_true(owt_explore(bench, &search, calls, false));
      assert_int_equal(search.tally.solid, calls);
      owt_stage(&bench->frame, search.call, bench->memory);
      run(bench);
      owt_unstage(&bench->frame);
    }
    owt_close_search(&search);
  }
  free(bench);
}

static void assert_refused(owt_bench *bench, const ow_value *args, size_t count, const char *what) {
  owt_frame *frame = &bench->frame;
  const ow_op *op = frame->call->op;
  unsigned char *images = owt_allocate(2 * frame->image_size);
  ow_context context = bench->context;
  owt_save(frame, images);
  if (op->call(&context, args, count) == OW_OK ||
      strncmp(context.message, op->short_name, strlen(op->short_name)) != 0) {
    fail_msg("%s took a bad %s, with the message '%s'", op->name, what, context.message);
  }
  owt_save(frame, images + frame->image_size);
  assert_memory_equal(images, images + frame->image_size, frame->image_size);
  free(images);

  // The shape function need not mind all of these, but must survive them.
  ow_shapes results = {bench->results, OWT_MAX_TENSORS, 0};
  const bool refused = op->shape(&context, args, count, &results) != OW_OK;
  assert_int_equal(refused, context.message[0] != '\0');
}

static void assert_parameter_refused(owt_bench *bench, size_t parameter) {
  const ow_op *op = bench->frame.call->op;
  assert_refused(bench, bench->frame.args, op->parameter_count, op->parameters[parameter].name);
}

static void omit_context_or_args(owt_bench *bench) {
  const ow_op *op = bench->frame.call->op;
  const ow_value *args = bench->frame.args;
  const size_t count = op->parameter_count;
  ow_shapes results = {bench->results, OWT_MAX_TENSORS, 0};
  assert_int_equal(op->call(NULL, args, count), OW_ERROR_ARGUMENT);
  assert_int_equal(op->shape(NULL, args, count, &results), OW_ERROR_ARGUMENT);
  assert_refused(bench, NULL, count, "list of arguments");
  assert_refused(bench, args, count - 1, "count");
  assert_refused(bench, args, count + 1, "count");

  ow_context context = bench->context;
  assert_int_not_equal(op->shape(&context, args, count, NULL), OW_OK);
  assert_int_not_equal(op->shape(&context, args, count, &(ow_shapes){NULL, 9, 0}), OW_OK);
  assert_int_not_equal(op->shape(&context, args, count, &(ow_shapes){NULL, 0, 0}), OW_OK);
}

static void omit_arguments(owt_bench *bench) {
  const ow_op *op = bench->frame.call->op;
  for (size_t parameter = 0; parameter < op->parameter_count; parameter++) {
    ow_value *value = &bench->frame.args[parameter];
    const ow_value sound = *value;
    const bool list = sound.kind == OW_KIND_INTS || sound.kind == OW_KIND_FLOATS ||
                      sound.kind == OW_KIND_TENSORS || sound.kind == OW_KIND_OUTPUTS;
    if (list) {
      value->as.ints = (ow_ints){NULL, sound.as.ints.count > 0 ? sound.as.ints.count : 1};
      assert_parameter_refused(bench, parameter);
    } else if (owt_takes_tensors(&op->parameters[parameter]) &&
               !op->parameters[parameter].optional) {
      value->as.tensor = NULL;
      assert_parameter_refused(bench, parameter);
    }
    *value = sound;
  }
}

static void omit_tensors_or_data(owt_bench *bench) {
  owt_frame *frame = &bench->frame;
  const owt_call *call = frame->call;
  for (size_t k = 0; k < call->operand_count; k++) {
    const size_t parameter = call->operands[k].parameter;
    if (frame->passed[k] != NULL && owt_numel(frame->passed[k]) > 0) {
      frame->passed[k]->data = NULL;
      assert_parameter_refused(bench, parameter);
      owt_bind(frame, NULL);
    }
    if (frame->lists[parameter] != NULL && !call->op->parameters[parameter].optional) {
      *(void **)frame->lists[parameter] = NULL;
      assert_parameter_refused(bench, parameter);
      owt_bind(frame, NULL);
    }
    if (frame->passed[k] != NULL && owt_is_output(call, &call->operands[k]) &&
        frame->passed[k]->resizable && !call->op->in_place) {
      frame->passed[k]->dim_order = (ow_ints){NULL, 2};
      assert_parameter_refused(bench, parameter);
      owt_bind(frame, NULL);
    }
  }
}

static void mistake_kinds(owt_bench *bench) {
  const ow_op *op = bench->frame.call->op;
  for (size_t parameter = 0; parameter < op->parameter_count; parameter++) {
    const ow_parameter *declared = &op->parameters[parameter];
    const ow_value sound = bench->frame.args[parameter];
    const bool takes_none = declared->optional && declared->kind != OW_KIND_TENSORS;
    for (int kind = takes_none; kind <= OW_KIND_OUTPUTS + 1; kind++) {
      if ((ow_kind)kind != declared->kind) {
        bench->frame.args[parameter] = (ow_value){(ow_kind)kind, {.integer = 1}};
        assert_parameter_refused(bench, parameter);
      }
    }
    bench->frame.args[parameter] = sound;
  }
}

TEST(a_missing_context_or_argument_list_is_refused) {
  damage_every_op(omit_context_or_args);
}

TEST(null_arguments_are_refused) {
  damage_every_op(omit_arguments);
}

TEST(null_list_items_and_data_are_refused) {
  damage_every_op(omit_tensors_or_data);
}

TEST(arguments_of_the_wrong_kind_are_refused) {
  damage_every_op(mistake_kinds);
}

TEST(typed_functions_refuse_null) {
  ow_context context = ow_default_context();
  float values[2] = {1, 2};
  float flipped[2] = {0, 0};
  const ow_tensor in = ow_dense_tensor(values, OW_FLOAT32, OW_INTS(2));
  ow_tensor out = ow_dense_tensor(flipped, OW_FLOAT32, OW_INTS(2));
  assert_int_equal(ow_flip(NULL, &in, OW_INTS(0), &out), OW_ERROR_ARGUMENT);
  assert_int_equal(ow_flip(&context, NULL, OW_INTS(0), &out), OW_ERROR_ARGUMENT);
  assert_int_equal(ow_flip(&context, &in, (ow_ints){NULL, 1}, &out), OW_ERROR_ARGUMENT);
  assert_int_equal(ow_flip(&context, &in, OW_INTS(0), NULL), OW_ERROR_ARGUMENT);
  assert_int_equal(ow_flip_shape(&context, &in, OW_INTS(0), NULL), OW_ERROR_ARGUMENT);
  assert_true(flipped[0] == 0 && flipped[1] == 0);

  const ow_tensor shapeless = ow_dense_tensor(values, OW_FLOAT32, (ow_ints){NULL, 1});
  assert_int_equal(ow_flip(&context, &shapeless, OW_INTS(0), &out), OW_ERROR_ARGUMENT);
  assert_null(ow_find_op(NULL));
  assert_null(ow_find_op_in(NULL, "aten::flip.out"));
}

TEST(empty_tensors_and_lists_may_be_null) {
  ow_context context = ow_default_context();
  const ow_tensor in = ow_dense_tensor(NULL, OW_FLOAT32, OW_INTS(3, 0));
  ow_tensor out = ow_resizable_tensor(NULL, OW_FLOAT32, 0);
  assert_int_equal(ow_flip(&context, &in, (ow_ints){NULL, 0}, &out), OW_OK);
  assert_true(out.rank == 2 && out.sizes[0] == 3 && out.sizes[1] == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_missing_context_or_argument_list_is_refused),
      cmocka_unit_test(null_arguments_are_refused),
      cmocka_unit_test(null_list_items_and_data_are_refused),
      cmocka_unit_test(arguments_of_the_wrong_kind_are_refused),
      cmocka_unit_test(typed_functions_refuse_null),
      cmocka_unit_test(empty_tensors_and_lists_may_be_null),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
