// The fuzzer's calls without libFuzzer: seeded and unguided, so that every build runs them.
#include "hostile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static size_t script_count = 1000;

static void hostile_calls_do_no_harm(void **state) {
  (void)state;
  owt_fuzzer fuzzer;
  owt_random random = {.state = script_count};
  bool sound = owt_open_fuzzer(&fuzzer, &owt_generated_suite);
  fuzzer.bench->verbose = getenv("OPWEAVE_FUZZ_VERBOSE") != NULL;
  for (size_t k = 0; sound && k < script_count; k++) {
    const uint64_t script = owt_bits(&random);
    sound = owt_fuzz(&fuzzer, (const uint8_t *)&script, sizeof script);
  }
  sound = sound && owt_sum_up(&fuzzer);
  (void)fputs(fuzzer.bench->report.text, stderr);
  owt_close_fuzzer(&fuzzer);
  assert_true(sound);
}

// An argument sets the number of scripts, which is also the seed.
int main(int argc, char **argv) {
  script_count = argc > 1 ? strtoul(argv[1], NULL, 10) : script_count;
  const struct CMUnitTest tests[] = {cmocka_unit_test(hostile_calls_do_no_harm)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
