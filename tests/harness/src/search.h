// The search for valid calls of an op, and the random test that is built on it.
#ifndef OPWEAVE_HARNESS_SEARCH_H
#define OPWEAVE_HARNESS_SEARCH_H

#include "trial.h"

#define OWT_POOL_SIZE 24

typedef struct owt_tally {
  size_t faulty;
  size_t refused;
  size_t trivial; // Valid, but with an empty tensor.
  size_t solid;   // Valid, with none.
} owt_tally;

typedef struct owt_search {
  const owt_subject *subject;
  const ow_op *op;
  owt_tally tally;
  owt_call *pool[OWT_POOL_SIZE]; // The inputs of solid calls, which are mutated into others.
  size_t pool_count;
  owt_call *inputs; // The call in hand, before it is laid out.
  owt_call *call;
} owt_search;

// Starts with the op's examples in the pool.
void owt_open_search(owt_search *search, const owt_subject *subject, const ow_op *op);
void owt_close_search(owt_search *search);

// Sets `inputs` to a guess: a mutation of a call in the pool or, if `fresh`, a new one.
void owt_propose(owt_search *search, bool fresh, owt_random *random);

// Runs the shape function on a call without outputs. Returns the number of elements in its
// results, or -1 if it is refused or that number exceeds `limit`.
int64_t owt_measure(owt_bench *bench, const owt_call *call, int64_t limit);

// Stages and tries `call`, and counts it. Returns false, with a report, on a fault.
bool owt_try_call(owt_bench *bench, owt_search *search);

// Tries calls until `calls` were solid; all are tiny unless `grow`. Returns false, with a report,
// on a fault. If valid calls are too rare it gives up, and `tally` says so.
bool owt_explore(owt_bench *bench, owt_search *search, size_t calls, bool grow);

// A whole search, which also fails if it gives up.
bool owt_test_randomly(owt_bench *bench, const owt_subject *subject, const ow_op *op, size_t calls,
                       owt_tally *tally);

#endif
