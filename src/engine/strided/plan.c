#include "engine/strided/plan.h"

#include "common/compiler.h"
#include "engine/job.h"

OWI_COLD void owi_trace_plan(const owi_pass *pass, const owi_plan *plan) {
  const ow_step step = {.kernel = plan->name,
                        .isa = pass->isa,
                        .element_bytes = (size_t)plan->nest.width,
                        .parts = pass->parts};
  owi_trace_step(pass->traced, step, plan->nest.axes, plan->nest.rank);
}

OWI_COLD void owi_trace_unplanned(const ow_context *context, const char *kernel,
                                  const owi_move *move, size_t parts) {
  const ow_step step = {.kernel = kernel,
                        .isa = context->isa,
                        .element_bytes = owi_width(move->to_dtype),
                        .parts = parts};
  owi_trace_step(context, step, move->axes, move->rank);
}

// For a plan with at least one outer loop.
void owi_run_loops(const owi_plan *plan, char *to, const char *from) {
  const owi_axis *axes = plan->nest.axes;
  const int last = plan->outer_rank - 1;
  ptrdiff_t left[OWI_MAX_AXES];
  for (int d = 0;;) {
    for (; d < last; d++) {
      left[d] = axes[d].extent - 1;
    }
    for (ptrdiff_t i = 0; i < axes[last].extent; i++) {
      plan->kernel(to + i * axes[last].to, from + i * axes[last].from, &plan->block);
    }
    for (; d > 0 && left[d - 1] == 0; d--) {
      to -= (axes[d - 1].extent - 1) * axes[d - 1].to;
      from -= (axes[d - 1].extent - 1) * axes[d - 1].from;
    }
    if (d == 0) {
      return;
    }
    left[d - 1]--;
    to += axes[d - 1].to;
    from += axes[d - 1].from;
  }
}
