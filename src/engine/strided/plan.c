#include "engine/strided/plan.h"

#include "common/compiler.h"
#include "engine/job.h"

bool owi_announce(const owi_pass *pass, const owi_plan *plan) {
  if (OWI_UNLIKELY(pass->traced != NULL)) {
    const ow_step step = {.kernel = plan->name,
                          .isa = pass->isa,
                          .element_bytes = (size_t)plan->nest.width,
                          .parts = pass->parts};
    owi_trace_step(pass->traced, step, plan->nest.axes, plan->nest.rank);
  }
  return pass->parts == 1;
}

void owi_run_plan(const owi_plan *plan, char *to, const char *from) {
  const owi_axis *axes = plan->nest.axes;
  ptrdiff_t left[OWI_MAX_AXES];
  for (int d = 0;;) {
    for (; d < plan->outer_rank; d++) {
      left[d] = axes[d].extent - 1;
    }
    plan->kernel(to, from, &plan->block);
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
