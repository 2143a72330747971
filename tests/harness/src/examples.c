#include "examples.h"

#include "element.h"
#include "layout.h"
#include <stdlib.h>
#include <string.h>

static bool are_built(owt_literals literals) {
  for (size_t k = 0; k < literals.count; k++) {
    const owt_literal *literal = &literals.at[k];
    if (!literal->none &&
        (literal->shape.count > OW_MAX_RANK || !owt_dtype_in(literal->dtype, OW_BUILT_DTYPES))) {
      return false;
    }
  }
  return true;
}

bool owt_is_built(const owt_example *example) {
  for (size_t k = 0; k < example->arguments.count; k++) {
    if (!are_built(example->arguments.at[k].tensors)) {
      return false;
    }
  }
  return are_built(example->results);
}

static bool add_literals(owt_call *call, size_t parameter, owt_literals literals) {
  call->arguments[parameter].value.kind = call->op->parameters[parameter].kind;
  for (size_t k = 0; k < literals.count; k++) {
    const owt_literal *literal = &literals.at[k];
    owt_operand *operand = owt_add_operand(call, parameter);
    if (operand == NULL) {
      return false;
    }
    operand->none = literal->none;
    operand->tensor = ow_dense_tensor(NULL, literal->dtype, literal->shape);
    operand->contents = (owt_contents){.filling = OWT_FILL_LITERAL, .literal = literal};
  }
  return true;
}

static const owt_given *find_given(const owt_example *example, const char *name) {
  for (size_t k = 0; k < example->arguments.count; k++) {
    if (strcmp(example->arguments.at[k].name, name) == 0) {
      return &example->arguments.at[k];
    }
  }
  return NULL;
}

bool owt_take_example(owt_call *call, const owt_example *example) {
  bool fits = true;
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    const ow_parameter *declared = &call->op->parameters[parameter];
    const owt_given *given = find_given(example, declared->name);
    const ow_value *value = given != NULL ? &given->value : declared->default_value;
    if (given != NULL && value->kind != OW_KIND_NONE && owt_takes_tensors(declared)) {
      fits &= add_literals(call, parameter, given->tensors);
    } else if (value != NULL) {
      fits &= owt_set_argument(call, parameter, value);
    }
  }
  return fits;
}

// The outputs have the shapes that the example gives; failing that, those of the results.
static bool add_outputs(owt_bench *bench, owt_call *call, const owt_example *example) {
  owt_stage(&bench->frame, call, bench->memory);
  owt_infer(bench);
  owt_unstage(&bench->frame);
  if (call->op->in_place) {
    return true;
  }
  add_literals(call, owt_output_parameter(call->op, 0), (owt_literals){NULL, 0});
  for (size_t k = 0; k < example->results.count; k++) {
    const owt_literals result = {&example->results.at[k], 1};
    if (!add_literals(call, owt_output_parameter(call->op, k), result)) {
      return false;
    }
  }
  for (size_t k = 0, result = 0; k < call->operand_count && result < bench->result_count; k++) {
    if (owt_is_output(call, &call->operands[k]) && !example->typed) {
      call->operands[k].tensor.dtype = bench->results[result++].dtype;
    }
  }
  if (example->results.count > 0) {
    return true;
  }
  if (bench->shape.status != OW_OK) {
    owt_add_blind_output(call, &bench->random);
  }
  for (size_t k = 0; k < bench->result_count; k++) {
    owt_operand *output = owt_add_operand(call, owt_output_parameter(call->op, k));
    if (output == NULL) {
      return false;
    }
    output->tensor = bench->results[k];
  }
  return true;
}

static bool has_cause(owt_bench *bench, const owt_outcome *outcome, const char *cause) {
  if (outcome->status == OW_OK) {
    return owt_say(&bench->report, "the call succeeded, but should be refused with '%s'", cause);
  }
  return !OW_MESSAGES || strstr(outcome->context.message, cause) != NULL ||
         owt_say(&bench->report, "the message '%s' lacks '%s'", outcome->context.message, cause);
}

static bool verify_refusal(owt_bench *bench, const char *cause) {
  // The output of a call without results is a guess, which the op may find fault with first.
  if (bench->shape.status != OW_OK) {
    return has_cause(bench, &bench->shape, cause);
  }
  return has_cause(bench, &bench->fast, cause) && has_cause(bench, &bench->reference, cause);
}

// An author gives a computed float to six digits, or to all that a narrow dtype has.
static bool is_near(const void *element, ow_dtype dtype, ow_scalar value) {
  if (owt_is_integral(dtype)) {
    return false;
  }
  const double wanted = owt_is_integral(value.dtype) ? (double)value.integer : value.real;
  const double slack = dtype == OW_BFLOAT16 ? 0x1p-7 : dtype == OW_FLOAT16 ? 0x1p-10 : 1e-5;
  return isfinite(wanted) &&
         fabs(owt_load(element, dtype).real - wanted) <= slack * (fabs(wanted) + 0.01);
}

static bool verify_values(owt_bench *bench, const ow_tensor *output, const owt_literal *expected) {
  const ow_tensor wanted = ow_dense_tensor(NULL, output->dtype, expected->shape);
  if (wanted.rank != output->rank ||
      memcmp(wanted.sizes, output->sizes, (size_t)wanted.rank * sizeof(int64_t)) != 0) {
    return owt_say(&bench->report, "the example's result has another shape than the output");
  }
  const int64_t width = (int64_t)ow_dtype_size(output->dtype);
  const size_t numel = bench->frame.call->subject->writes ? (size_t)owt_numel(output) : 0;
  owt_cursor cursor = {.offset = 0};
  for (size_t k = 0; k < numel; k++, owt_advance(&cursor, output)) {
    const char *element = (const char *)output->data + cursor.offset * width;
    const ow_scalar value = owt_literal_value(expected, k);
    if (!owt_holds(element, output->dtype, value) &&
        !(bench->frame.call->subject->computes && is_near(element, output->dtype, value))) {
      owt_say(&bench->report, "element ");
      owt_say_ints(&bench->report, cursor.coordinate, (size_t)output->rank);
      owt_say(&bench->report, " of a result is ");
      owt_say_scalar(&bench->report, owt_load(element, output->dtype));
      owt_say(&bench->report, ", but the example has ");
      owt_say_scalar(&bench->report, value);
      return false;
    }
  }
  return true;
}

static bool verify_results(owt_bench *bench, const owt_example *example) {
  const owt_frame *frame = &bench->frame;
  if (bench->fast.status != OW_OK) {
    const owt_outcome *cause = bench->shape.status != OW_OK ? &bench->shape : &bench->fast;
    return owt_say(&bench->report, "the call was refused: %s", cause->context.message);
  }
  if (bench->result_count != example->results.count) {
    return owt_say(&bench->report, "there are %zu results, but the example has %zu",
                   bench->result_count, example->results.count);
  }
  const owt_literal *expected = example->results.at;
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (owt_is_output(frame->call, &frame->call->operands[k]) &&
        !verify_values(bench, frame->passed[k], expected++)) {
      return false;
    }
  }
  return true;
}

static bool test_call(owt_bench *bench, const owt_call *call, const owt_example *example) {
  owt_stage(&bench->frame, call, bench->memory);
  bool passed = owt_try(bench);
  if (passed) {
    passed = example->refusal != NULL ? verify_refusal(bench, example->refusal)
                                      : verify_results(bench, example);
    if (!passed) {
      owt_say_call(&bench->report, call);
    }
  }
  owt_unstage(&bench->frame);
  return passed;
}

bool owt_test_example(owt_bench *bench, const owt_subject *subject, const ow_op *op,
                      const owt_example *example) {
  owt_call *call = owt_allocate(sizeof *call);
  owt_start_call(call, subject, op);
  const bool passed =
      owt_take_example(call, example) && add_outputs(bench, call, example)
          ? test_call(bench, call, example)
          : owt_say(&bench->report, "an example may have %d tensors, and %d items in a list",
                    OWT_MAX_TENSORS, OWT_MAX_ITEMS);
  free(call);
  return passed;
}
