// Runs steps.
#ifndef OPWEAVE_RUN_RUN_H
#define OPWEAVE_RUN_RUN_H

#include "run/step.h"

// Runs the steps from `step` up to `end`. With no `context`, that is on this thread and untraced.
void owi_run_steps(const ow_context *context, const owi_step *step, const void *end,
                   const owi_bases *bases);

// Calls `user` with some of the stack, aligned to a cache line.
typedef void owi_scratch_user(char *scratch, void *job);
void owi_lend_scratch(owi_scratch_size size, owi_scratch_user *user, void *job);

#endif
