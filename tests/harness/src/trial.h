// Runs one staged call every way, and holds it to all that a caller is promised.
#ifndef OPWEAVE_HARNESS_TRIAL_H
#define OPWEAVE_HARNESS_TRIAL_H

#include "random.h"
#include "report.h"
#include "stage.h"

typedef struct owt_outcome {
  ow_status status;
  ow_context context; // Has the message.
} owt_outcome;

// What a test keeps between its calls. It is too large for the stack.
typedef struct owt_bench {
  owt_random random;
  const owt_memory *memory;
  ow_context context;
  bool verbose;      // Print each call before it runs, in case it crashes.
  size_t calls_made; // Of the op itself, on any instruction set.
  size_t plans_run;
  owt_report report;

  owt_frame frame;
  ow_tensor results[OWT_MAX_TENSORS];
  size_t result_count;
  owt_outcome shape;
  owt_outcome reference;
  owt_outcome fast;
} owt_bench;

// The caller frees it.
owt_bench *owt_new_bench(uint64_t seed, const owt_memory *memory);

// Runs the shape function on the staged frame, into `shape` and `results`. Returns its success.
bool owt_infer(owt_bench *bench);

// Runs the staged frame through the shape function, the reference loop, and the op on each
// instruction set, called or prepared. Returns false, with a report, on any fault; a clean refusal
// is not one.
bool owt_try(owt_bench *bench);

#endif
