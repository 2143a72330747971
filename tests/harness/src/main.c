// The command line of a test program, and its CMocka tests.
#include "examples.h"
#include "search.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char usage[] =
    "usage: %s [--seed N] [--calls N] [--verbose] [OP...]\n"
    "Tests each op, or those named, on its examples and on random calls.\n"
    "  --seed N   choose other random calls (default 1)\n"
    "  --calls N  how many valid calls without an empty tensor each op needs (default 200)\n"
    "  --verbose  print each call before it runs\n";

typedef struct options {
  uint64_t seed;
  uint64_t calls;
  bool verbose;
  char **names;
  size_t name_count;
} options;

typedef struct test_case {
  const options *options;
  const owt_subject *subject;
  const ow_op *op;
  const owt_example *example; // NULL for the random test.
  owt_bench *bench;
  char name[128];
} test_case;

// A build without some dtypes or ranks may have no valid call of an op.
static bool build_is_reduced(void) {
  for (int dtype = 0; dtype < 64; dtype++) {
    if (ow_dtype_size((ow_dtype)dtype) > 0 && (OW_BUILT_DTYPES & OW_DTYPE_BIT(dtype)) == 0) {
      return true;
    }
  }
  return OW_MAX_RANK < 16;
}

// Each op has calls of its own, whichever others are tested.
static int open_bench(void **state) {
  test_case *test = *state;
  uint64_t seed = test->options->seed;
  for (const char *letter = test->op->name; *letter != '\0'; letter++) {
    seed = seed * 0x100000001B3U + (unsigned char)*letter;
  }
  test->bench = owt_new_bench(seed, &owt_guarded_memory);
  test->bench->verbose = test->options->verbose;
  return 0;
}

static int close_bench(void **state) {
  const test_case *test = *state;
  free(test->bench);
  return 0;
}

// CMocka's own printing cuts long text short.
static void fail_with_report(const test_case *test) {
  (void)fflush(stdout);
  (void)fprintf(stderr, "%s: %s", test->name, test->bench->report.text);
  if (test->example == NULL) {
    (void)fprintf(stderr, "  To repeat: --seed %" PRIu64 " --calls %" PRIu64 " %s\n",
                  test->options->seed, test->options->calls, test->op->short_name);
  }
  fail();
}

// The reference loop computes in any dtype, but the op only in those that are built.
static bool lacks_a_dtype(const test_case *test) {
  return build_is_reduced() &&
         strstr(test->bench->fast.context.message, "this build cannot") != NULL;
}

static void run_example(void **state) {
  const test_case *test = *state;
  if (!owt_is_built(test->example)) {
    skip();
  } else if (!owt_test_example(test->bench, test->subject, test->op, test->example)) {
    if (lacks_a_dtype(test) || (build_is_reduced() && test->bench->fast.status == OW_ERROR_DTYPE)) {
      skip();
    }
    fail_with_report(test);
  }
}

static void run_random_calls(void **state) {
  const test_case *test = *state;
  owt_tally tally;
  if (!owt_test_randomly(test->bench, test->subject, test->op, test->options->calls, &tally)) {
    if (lacks_a_dtype(test) || (build_is_reduced() && tally.solid + tally.faulty == 0)) {
      skip();
    }
    fail_with_report(test);
  }
  (void)printf("%zu valid calls, %zu more with an empty tensor, %zu refused\n", tally.solid,
               tally.trivial, tally.refused);
}

static bool is_chosen(const options *chosen, const ow_op *op) {
  for (size_t k = 0; k < chosen->name_count; k++) {
    if (strcmp(chosen->names[k], op->short_name) == 0) {
      return true;
    }
  }
  return chosen->name_count == 0;
}

// Returns the number of tests that failed.
static int test_op(const options *chosen, const owt_subject *subject, const ow_op *op) {
  const size_t count = subject->example_count + 1;
  test_case *cases = owt_allocate(count * sizeof *cases);
  struct CMUnitTest *tests = owt_allocate(count * sizeof *tests);
  for (size_t k = 0; k < count; k++) {
    test_case *test = &cases[k];
    *test = (test_case){.options = chosen, .subject = subject, .op = op};
    tests[k] = (struct CMUnitTest){test->name, run_random_calls, open_bench, close_bench, test};
    if (k < subject->example_count) {
      test->example = &subject->examples[k];
      tests[k].test_func = run_example;
      (void)snprintf(test->name, sizeof test->name, "%s, example %zu", op->short_name, k + 1);
    } else {
      (void)snprintf(test->name, sizeof test->name, "%s, random calls", op->short_name);
    }
  }
  const int failed = _cmocka_run_group_tests(op->name, tests, count, NULL, NULL);
  free(tests);
  free(cases);
  return failed;
}

static bool parse_number(const char *text, uint64_t *number) {
  char *end = NULL;
  *number = text != NULL ? strtoull(text, &end, 10) : 0;
  return text != NULL && *text >= '0' && *text <= '9' && *end == '\0';
}

// The names are gathered at the start of `words`, which ends with NULL.
static bool parse_options(char **words, options *chosen) {
  *chosen = (options){.seed = 1, .calls = 200, .names = words};
  for (bool understood = true; *words != NULL; words++) {
    if (strcmp(*words, "--seed") == 0) {
      understood = parse_number(*++words, &chosen->seed);
    } else if (strcmp(*words, "--calls") == 0) {
      understood = parse_number(*++words, &chosen->calls) && chosen->calls > 0;
    } else if (strcmp(*words, "--verbose") == 0) {
      chosen->verbose = true;
    } else {
      understood = **words != '-';
      chosen->names[chosen->name_count++] = *words;
    }
    if (!understood) {
      return false;
    }
  }
  return true;
}

static bool has_op(const ow_registry *registry, const char *short_name) {
  for (size_t k = 0; k < registry->count; k++) {
    if (strcmp(registry->ops[k]->short_name, short_name) == 0) {
      return true;
    }
  }
  return false;
}

int owt_main(const owt_suite *suite, int argc, char **argv) {
  options chosen;
  if (argc < 1 || !parse_options(argv + 1, &chosen)) {
    (void)fprintf(stderr, usage, argc < 1 ? "tests" : argv[0]);
    return 2;
  }
  for (size_t k = 0; k < chosen.name_count; k++) {
    if (!has_op(suite->registry(), chosen.names[k])) {
      (void)fprintf(stderr, "there is no op called %s\n", chosen.names[k]);
      return 2;
    }
  }
  int failed = 0;
  for (const owt_subject *const *subject = suite->subjects; *subject != NULL; subject++) {
    const ow_op *op = ow_find_op_in(suite->registry(), (*subject)->name);
    if (op == NULL) {
      (void)fprintf(stderr, "%s is not in the registry\n", (*subject)->name);
      failed++;
    } else if (is_chosen(&chosen, op)) {
      failed += test_op(&chosen, *subject, op);
    }
  }
  return failed > 0;
}
