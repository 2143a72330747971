// Hostile calls of every op in a suite, made from a string of bytes.
#ifndef OPWEAVE_FUZZ_HOSTILE_H
#define OPWEAVE_FUZZ_HOSTILE_H

#include "harness/src/search.h"

typedef struct owt_fuzzer {
  owt_bench *bench;
  owt_search *searches; // One for each op. Its pool has valid calls to start from.
  size_t op_count;
} owt_fuzzer;

// Each returns false, with a report in the bench, on a fault.
bool owt_open_fuzzer(owt_fuzzer *fuzzer, const owt_suite *suite);

// Makes several calls. The same script gives the same calls.
bool owt_fuzz(owt_fuzzer *fuzzer, const uint8_t *script, size_t length);

// Reports the totals. It is a fault if some op never succeeded on tensors that have elements.
bool owt_sum_up(owt_fuzzer *fuzzer);

void owt_close_fuzzer(owt_fuzzer *fuzzer);

#endif
