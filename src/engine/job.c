#include "engine/job.h"

#include "common/compiler.h"

typedef struct shares {
  owi_range_task *task;
  const void *job;
  size_t units_each;
  size_t longer; // The first few shares have one unit more.
} shares;

static ptrdiff_t share_start(const shares *all, size_t part) {
  return (ptrdiff_t)(part * all->units_each + (part < all->longer ? part : all->longer));
}

static void run_share(void *job, size_t part) {
  const shares *all = job;
  all->task(all->job, share_start(all, part), share_start(all, part + 1));
}

void owi_run_parts(const ow_context *context, owi_range_task *task, const void *job,
                   ptrdiff_t units, size_t parts) {
  if (!OWI_THREADS || parts < 2) {
    task(job, 0, units);
    return;
  }
  shares all = {task, job, (size_t)units / parts, (size_t)units % parts};
  context->parallel_for(context->pool, run_share, &all, parts);
}

OWI_COLD void owi_trace_step(const ow_context *context, ow_step step, const owi_axis *axes,
                             int rank) {
  int64_t extents[OWI_MAX_AXES];
  int64_t to_strides[OWI_MAX_AXES];
  int64_t from_strides[OWI_MAX_AXES];
  for (int d = 0; d < rank; d++) {
    extents[d] = axes[d].extent;
    to_strides[d] = axes[d].to;
    from_strides[d] = axes[d].from;
  }
  step.extents = (ow_ints){extents, (size_t)rank};
  step.to_strides = (ow_ints){to_strides, (size_t)rank};
  step.from_strides = (ow_ints){from_strides, (size_t)rank};
  context->trace(context->listener, &step);
}
