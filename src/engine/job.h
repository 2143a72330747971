// Running a loop nest as a job: its split between threads, and its report to the caller's trace.
#ifndef OPWEAVE_ENGINE_JOB_H
#define OPWEAVE_ENGINE_JOB_H

#include "engine/engine.h"

// The least work, in bytes written, that repays waking another thread.
#define OWI_BYTES_PER_PART ((size_t)128 * 1024)

// Microcontrollers run every job on the calling thread, and carry no code to split one.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define OWI_THREADS 0
#else
#define OWI_THREADS 1
#endif

// Runs the units from `begin` up to `end` of a job. Calls may run at the same time.
typedef void owi_range_task(const void *job, ptrdiff_t begin, ptrdiff_t end);

// The parts worth making of a job that writes `bytes` in `units` independent units; at least 1.
static inline size_t owi_count_parts(const ow_context *context, size_t bytes, ptrdiff_t units) {
  size_t parts = bytes / OWI_BYTES_PER_PART;
  if (!OWI_THREADS || parts < 2 || context->parallel_for == NULL || context->threads < 2 ||
      units < 2) {
    return 1;
  }
  parts = parts < context->threads ? parts : context->threads;
  return parts < (size_t)units ? parts : (size_t)units;
}

// Runs `task` over the units from 0 up to `units`, in `parts` even shares.
void owi_run_parts(const ow_context *context, owi_range_task *task, const void *job,
                   ptrdiff_t units, size_t parts);

// Tells context->trace, which is not NULL, of `step` with `axes` as its loops.
void owi_trace_step(const ow_context *context, ow_step step, const owi_axis *axes, int rank);

#endif
