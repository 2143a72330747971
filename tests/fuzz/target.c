// The libFuzzer target. OPWEAVE_FUZZ_VERBOSE=1 prints each call before it runs.
#include "hostile.h"

#include <stdio.h>
#include <stdlib.h>

static owt_fuzzer fuzzer;

static void require(bool sound) {
  if (!sound) {
    (void)fputs(fuzzer.bench->report.text, stderr);
    abort();
  }
}

static void sum_up(void) {
  const bool reached_all = owt_sum_up(&fuzzer);
  (void)fputs(fuzzer.bench->report.text, stderr);
  // Replaying an input is not meant to reach every op.
  if (!reached_all && !fuzzer.bench->verbose) {
    _Exit(EXIT_FAILURE);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  require(owt_fuzz(&fuzzer, data, size));
  return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc;
  (void)argv;
  require(owt_open_fuzzer(&fuzzer, &owt_generated_suite));
  fuzzer.bench->verbose = getenv("OPWEAVE_FUZZ_VERBOSE") != NULL;
  return atexit(sum_up);
}
