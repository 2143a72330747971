// The harness must notice each kind of fault. They are planted in a wrapper around a sound op.
#include "harness/src/examples.h"
#include "harness/src/search.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Runs after the sound op, and returns the status to report.
typedef ow_status sabotage(ow_context *context, const ow_tensor *in, ow_tensor *out,
                           ow_status status);

typedef struct fault {
  sabotage *run;
  bool in_reference_too;
  const char *report;
} fault;

static const owt_subject *sound_subject;
static const ow_op *sound_op;
static const fault *planted;
static unsigned char first_element[16]; // As it was before the call.

static bool has_elements(const ow_tensor *out, ow_status status) {
  return status == OW_OK && ow_numel(out) > 0;
}

static ow_status wrong_vector_tail(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                   ow_status status) {
  (void)in;
  const int last = out->rank - 1;
  if (has_elements(out, status) && context->isa == ow_default_context().isa && last >= 0 &&
      out->sizes[last] > 32 && out->sizes[last] % 8 != 0 && out->strides[last] == 1) {
    ((unsigned char *)out->data)[(size_t)(out->sizes[last] - 1) * ow_dtype_size(out->dtype)] ^= 1;
  }
  return status;
}

static ow_status wrong_when_threaded(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                     ow_status status) {
  (void)in;
  if (has_elements(out, status) && context->parallel_for != NULL && ow_numel(out) > 10000) {
    *(unsigned char *)out->data ^= 1;
  }
  return status;
}

static ow_status skips_an_element(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                  ow_status status) {
  (void)context;
  if (has_elements(out, status) && !out->resizable && out->data != in->data) {
    memcpy(out->data, first_element, ow_dtype_size(out->dtype));
  }
  return status;
}

static ow_status writes_past_the_end(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                     ow_status status) {
  (void)context, (void)in;
  owt_span span;
  if (has_elements(out, status) && owt_find_span(out, &span)) {
    ((unsigned char *)out->data)[span.end] ^= 1;
  }
  return status;
}

static ow_status writes_a_gap(ow_context *context, const ow_tensor *in, ow_tensor *out,
                              ow_status status) {
  (void)context, (void)in;
  if (has_elements(out, status) && out->rank == 1 && out->sizes[0] > 1 && out->strides[0] > 1) {
    ((unsigned char *)out->data)[ow_dtype_size(out->dtype)] ^= 1;
  }
  return status;
}

static ow_status writes_its_input(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                  ow_status status) {
  (void)context;
  if (has_elements(out, status) && out->data != in->data) {
    *(unsigned char *)in->data ^= 1;
  }
  return status;
}

static ow_status writes_and_fails(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                  ow_status status) {
  (void)context, (void)in;
  if (status != OW_OK) {
    *(unsigned char *)out->data ^= 1;
  }
  return status;
}

static ow_status resizes_and_fails(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                   ow_status status) {
  (void)context, (void)in;
  out->sizes[0] += status != OW_OK;
  return status;
}

static ow_status fails_silently(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                ow_status status) {
  (void)in, (void)out;
  context->message[0] = '\0';
  return status;
}

static ow_status resizes_wrongly(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                 ow_status status) {
  (void)context, (void)in;
  out->rank -= status == OW_OK && out->resizable && out->rank > 0;
  return status;
}

static ow_status accepts_everything(ow_context *context, const ow_tensor *in, ow_tensor *out,
                                    ow_status status) {
  if (status == OW_ERROR_OUTPUT && !out->resizable && in->rank == out->rank &&
      ow_numel(in) == ow_numel(out)) {
    context->message[0] = '\0';
    return OW_OK;
  }
  return status;
}

static ow_status run_sabotaged(ow_boxed_call *call, ow_context *context, const ow_value *args,
                               size_t count) {
  ow_tensor *out = args[count - 1].as.output;
  if (!out->resizable && ow_numel(out) > 0) {
    memcpy(first_element, out->data, ow_dtype_size(out->dtype));
  }
  return planted->run(context, args[0].as.tensor, out, call(context, args, count));
}

static ow_status faulty_call(ow_context *context, const ow_value *args, size_t count) {
  return run_sabotaged(sound_op->call, context, args, count);
}

static ow_status faulty_reference(ow_context *context, const ow_value *args, size_t count) {
  return run_sabotaged(sound_subject->reference, context, args, count);
}

static void assert_reports(const owt_bench *bench, const char *text) {
  if (strstr(bench->report.text, text) == NULL) {
    fail_msg("'%s' is not in: %s", text, bench->report.text);
  }
}

static void is_caught(void **state) {
  planted = *state;
  ow_op op = *sound_op;
  owt_subject subject = *sound_subject;
  op.call = faulty_call;
  op.prepare = NULL;
  subject.reference = planted->in_reference_too ? faulty_reference : subject.reference;
  owt_bench *bench = owt_new_bench(1, &owt_guarded_memory);
  owt_tally tally;
  assert_false(owt_test_randomly(bench, &subject, &op, 1000, &tally));
  assert_reports(bench, planted->report);
  assert_reports(bench, "aten::flip.out\n    self = ");
  free(bench);
}

static void assert_example(const owt_example *example, const char *report) {
  owt_bench *bench = owt_new_bench(1, &owt_guarded_memory);
  assert_int_equal(owt_test_example(bench, sound_subject, sound_op, example), *report == '\0');
  assert_reports(bench, report);
  free(bench);
}

static void wrong_examples_are_caught(void **state) {
  (void)state;
  owt_example example = {
      OWT_ARGUMENTS({"self", OWT_TENSOR(OW_INT8, OWT_SHAPE(3), OWT_INTEGERS(1, 2, 3))},
                    {"dims", OWT_INTS(0)}),
      OWT_RESULTS({.dtype = OW_INT64, OWT_SHAPE(3), OWT_INTEGERS(3, 2, 1)})};
  assert_example(&example, "");

  owt_literal result = {.dtype = OW_FLOAT64, OWT_SHAPE(3), OWT_REALS(3, 2.5, 1)};
  example.results.at = &result;
  assert_example(&example, "element [1] of a result is 2, but the example has 2.5");
  result.shape.count = 0;
  assert_example(&example, "the call was refused");

  example.results.count = 0;
  example.refusal = "twice";
  assert_example(&example, "the call succeeded, but should be refused");
  const owt_example refused = {
      OWT_ARGUMENTS({"self", OWT_TENSOR(OW_INT8, OWT_SHAPE(3))}, {"dims", OWT_INTS(7)}),
      .refusal = "another cause"};
  assert_example(&refused, "lacks 'another cause'");
}

static void every_op_is_reached_without_its_examples(void **state) {
  (void)state;
  owt_bench *bench = owt_new_bench(1, &owt_guarded_memory);
  for (const owt_subject *const *each = owt_generated_suite.subjects; *each != NULL; each++) {
    owt_subject subject = **each;
    subject.example_count = 0;
    owt_tally tally;
    if (!owt_test_randomly(bench, &subject, ow_find_op(subject.name), 16, &tally)) {
      fail_msg("%s: %s", subject.name, bench->report.text);
    }
  }
  free(bench);
}

#define FAULT(run, in_reference_too, report)            \
  {                                                     \
#run ": " report, is_caught, NULL, NULL, &(fault) { \
      run, in_reference_too, report                     \
    }                                                   \
  }

int main(void) {
  sound_op = ow_find_op("aten::flip.out");
  for (const owt_subject *const *each = owt_generated_suite.subjects; *each != NULL; each++) {
    sound_subject = strcmp((*each)->name, sound_op->name) == 0 ? *each : sound_subject;
  }
  const struct CMUnitTest tests[] = {
      FAULT(wrong_vector_tail, false, "but the reference loop gives"),
      FAULT(wrong_when_threaded, false, "but the reference loop gives"),
      FAULT(skips_an_element, false, "left unwritten by the op"),
      FAULT(skips_an_element, true, "left unwritten by the formula"),
      FAULT(writes_past_the_end, false, "stray write"),
      FAULT(writes_past_the_end, true, "in the reference loop"),
      FAULT(writes_a_gap, false, "stray write"),
      FAULT(writes_a_gap, true, "in the reference loop"),
      FAULT(writes_its_input, true, "from the data of self"),
      FAULT(writes_and_fails, true, "in a call that failed"),
      FAULT(resizes_and_fails, true, "the descriptor of out was changed"),
      FAULT(fails_silently, true, "came with the message ''"),
      FAULT(resizes_wrongly, true, "the shape function gives"),
      FAULT(accepts_everything, false, "only the reference loop refuses"),
      cmocka_unit_test(wrong_examples_are_caught),
      cmocka_unit_test(every_op_is_reached_without_its_examples),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
