// The program behind `opweave test`. It needs no CMocka, which users of the Python package may
// lack.
//
//   tester test OP SEED CALLS   runs the op's examples and random calls
//   tester draw OP SEED CALLS   prints the inputs of small valid calls, as a line of JSON each
#include "src/examples.h"
#include "src/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool test(owt_bench *bench, const owt_subject *subject, const ow_op *op, size_t calls) {
  for (size_t k = 0; k < subject->example_count; k++) {
    if (!owt_test_example(bench, subject, op, &subject->examples[k])) {
      printf("%s: FAILED on example %zu: %s\n", op->short_name, k + 1, bench->report.text);
      return false;
    }
  }
  owt_tally tally;
  if (!owt_test_randomly(bench, subject, op, calls, &tally)) {
    printf("%s: FAILED on a random call: %s\n", op->short_name, bench->report.text);
    return false;
  }
  printf("%s: passed %zu example%s, %zu valid random calls and %zu refused ones\n", op->short_name,
         subject->example_count, subject->example_count == 1 ? "" : "s",
         tally.solid + tally.trivial, tally.refused);
  return true;
}

static void print_ints(ow_ints ints) {
  putchar('[');
  for (size_t k = 0; k < ints.count; k++) {
    printf("%s%" PRId64, k > 0 ? "," : "", ints.at[k]);
  }
  putchar(']');
}

// JSON's own numbers cannot be infinite or NaN.
static void print_float(double value) {
  printf("{\"float\":\"%.17g\"}", value);
}

static void print_string(const char *text) {
  putchar('"');
  for (const unsigned char *letter = (const unsigned char *)text; *letter != '\0'; letter++) {
    printf(*letter < ' ' || strchr("\"\\", *letter) != NULL ? "\\u%04x" : "%c", *letter);
  }
  putchar('"');
}

static void print_scalar(ow_scalar scalar) {
  switch (scalar.dtype) {
  case OW_BOOL: printf(scalar.integer != 0 ? "true" : "false"); break;
  case OW_INT64: printf("%" PRId64, scalar.integer); break;
  case OW_UINT64: printf("%" PRIu64, (uint64_t)scalar.integer); break;
  case OW_FLOAT64: print_float(scalar.real); break;
  default:
    printf("{\"real\":");
    print_float(scalar.real);
    printf(",\"imaginary\":");
    print_float(scalar.imaginary);
    putchar('}');
  }
}

// It is row-major.
static void print_tensor(const ow_tensor *tensor) {
  if (tensor == NULL) {
    printf("null");
    return;
  }
  printf("{\"dtype\":\"%s\",\"shape\":", ow_dtype_name(tensor->dtype));
  print_ints((ow_ints){tensor->sizes, (size_t)tensor->rank});
  printf(",\"bytes\":\"");
  for (size_t k = 0; k < (size_t)ow_numel(tensor) * ow_dtype_size(tensor->dtype); k++) {
    printf("%02x", ((const unsigned char *)tensor->data)[k]);
  }
  printf("\"}");
}

static void print_value(const ow_value *value) {
  static const char *const formats[] = {"contiguous_format", "preserve_format", "channels_last",
                                        "channels_last_3d"};
  switch (value->kind) {
  case OW_KIND_NONE:
  case OW_KIND_OUTPUTS: printf("null"); break;
  case OW_KIND_BOOL: print_scalar(ow_bool_scalar(value->as.boolean)); break;
  case OW_KIND_INT: print_scalar(ow_int_scalar(value->as.integer)); break;
  case OW_KIND_FLOAT: print_float(value->as.real); break;
  case OW_KIND_SCALAR: print_scalar(value->as.scalar); break;
  case OW_KIND_MEMORY_FORMAT: print_string(formats[value->as.memory_format & 3]); break;
  case OW_KIND_DTYPE: print_string(ow_dtype_name(value->as.dtype)); break;
  case OW_KIND_STRING: print_string(value->as.string); break;
  case OW_KIND_INTS: print_ints(value->as.ints); break;
  case OW_KIND_TENSOR: print_tensor(value->as.tensor); break;
  case OW_KIND_OUTPUT: print_tensor(value->as.output); break;
  case OW_KIND_FLOATS:
    putchar('[');
    for (size_t k = 0; k < value->as.floats.count; k++) {
      printf("%s", k > 0 ? "," : "");
      print_float(value->as.floats.at[k]);
    }
    putchar(']');
    break;
  case OW_KIND_TENSORS:
    putchar('[');
    for (size_t k = 0; k < value->as.tensors.count; k++) {
      printf("%s", k > 0 ? "," : "");
      print_tensor(value->as.tensors.at[k]);
    }
    putchar(']');
    break;
  }
}

static void print_inputs(const ow_op *op, const ow_value *args) {
  const char *separator = "";
  putchar('{');
  for (size_t k = 0; k < op->parameter_count; k++) {
    const ow_kind kind = op->parameters[k].kind;
    if (op->in_place || (kind != OW_KIND_OUTPUT && kind != OW_KIND_OUTPUTS)) {
      printf("%s\"%s\":", separator, op->parameters[k].name);
      print_value(&args[k]);
      separator = ",";
    }
  }
  puts("}");
}

static bool draw(owt_bench *bench, const owt_subject *subject, const ow_op *op, size_t calls) {
  owt_search search;
  owt_open_search(&search, subject, op);
  bool sound = true;
  for (size_t count = 1; count <= calls; count++) {
    sound = owt_explore(bench, &search, count, false);
    if (!sound || search.tally.solid < count) {
      break;
    }
    owt_stage(&bench->frame, search.inputs, bench->memory);
    print_inputs(op, bench->frame.args);
    owt_unstage(&bench->frame);
  }
  owt_close_search(&search);
  if (!sound) {
    (void)fprintf(stderr, "%s: FAILED on a random call: %s\n", op->short_name, bench->report.text);
  }
  return sound;
}

int main(int argc, char **argv) {
  const owt_suite *suite = &owt_generated_suite;
  const ow_op *op = argc == 5 ? ow_find_op_in(suite->registry(), argv[2]) : NULL;
  if (op == NULL) {
    (void)fputs("usage: tester test|draw OP SEED CALLS\n", stderr);
    return 2;
  }
  const owt_subject *const *subject = suite->subjects;
  while (strcmp((*subject)->name, op->name) != 0) {
    subject++;
  }
  owt_bench *bench = owt_new_bench(strtoull(argv[3], NULL, 10), &owt_guarded_memory);
  const size_t calls = strtoull(argv[4], NULL, 10);
  const bool passed = (strcmp(argv[1], "draw") == 0 ? draw : test)(bench, *subject, op, calls);
  free(bench);
  return !passed;
}
