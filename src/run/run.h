// Runs steps.
#ifndef OPWEAVE_RUN_RUN_H
#define OPWEAVE_RUN_RUN_H

#include "run/step.h"

// Runs an outermost step. With no `context`, that is on this thread and untraced.
void owi_run_step(const ow_context *context, const owi_step *step, const owi_bases *bases);

// The same for those from `step` up to `end`.
static inline void owi_run_steps(const ow_context *context, const owi_step *step, const void *end,
                                 const owi_bases *bases) {
  for (; step != end; step = owi_next_step(step)) {
    if (owi_does_something(step)) {
      owi_run_step(context, step, bases);
    }
  }
}

// Calls `user` with some of the stack, aligned to a cache line.
typedef void owi_scratch_user(char *scratch, void *job);
void owi_lend_scratch(owi_scratch_size size, owi_scratch_user *user, void *job);

#endif
