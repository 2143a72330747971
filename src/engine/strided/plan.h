// A plan is a kernel, the block that it runs, and the loops left around it.
#ifndef OPWEAVE_ENGINE_STRIDED_PLAN_H
#define OPWEAVE_ENGINE_STRIDED_PLAN_H

#include "engine/strided/nest.h"
#include "kernels/strided/kernels.h"

// From these sizes the C library knows best. Its copies gain only once they leave the core's
// caches.
#define OWI_HUGE_COPY ((ptrdiff_t)128 * 1024)
#define OWI_HUGE_FILL 16384

typedef struct owi_plan {
  const char *name;
  owi_kernel *kernel;
  owi_block block;
  owi_nest nest;  // All the loops, in the order in which they run.
  int outer_rank; // How many of them are outside the kernel.
} owi_plan;

// How the moves of one job, or of one thread's part of it, are to be run.
typedef struct owi_pass {
  const ow_context *traced; // Is told of each plan; NULL if nobody listens.
  size_t parts;             // Above 1, plans are only announced: threads will make their own.
  ow_isa isa;
  bool streams;   // The output is too large for the caches.
  bool is_nested; // It serves another job, and the stack has no room for a kernel's buffer.
} owi_pass;

static inline bool owi_has_vectors(const owi_pass *pass) {
  return OWI_VECTORS && pass->isa != OW_ISA_PORTABLE;
}

// Hands the innermost `depth` of the first `rank` axes of the plan's nest to `kernel`.
static inline void owi_use_kernel(owi_plan *plan, const char *name, owi_kernel *kernel, int rank,
                                  int depth) {
  const owi_nest loops = {plan->nest.axes, rank, 0};
  plan->name = name;
  plan->kernel = kernel;
  plan->block.width = plan->nest.width;
  plan->block.columns = owi_inner_axis(&loops, 0);
  plan->block.rows = owi_inner_axis(&loops, 1);
  plan->block.planes = owi_inner_axis(&loops, depth > 2 ? 2 : rank);
  plan->outer_rank = rank > depth ? rank - depth : 0;
}

// Room for what some kernels need worked out in advance.
typedef union owi_tables owi_tables;

// Plans `plan->nest`, whose axes are ordered and merged. `tables` outlives the plan; if it is NULL,
// only kernels that need none are considered.
void owi_choose_kernel(owi_plan *plan, const owi_pass *pass, owi_tables *tables);

// The kernel for a single run of `bytes`, which needs no plan.
owi_copy *owi_choose_copy(ow_isa isa, size_t bytes);

void owi_trace_plan(const owi_pass *pass, const owi_plan *plan);

void owi_trace_unplanned(const ow_context *context, const char *kernel, const owi_move *move,
                         size_t parts);

// Tells the trace of a plan, if there is one, and returns whether to run it.
static inline bool owi_announce(const owi_pass *pass, const owi_plan *plan) {
  if (pass->traced != NULL) {
    owi_trace_plan(pass, plan);
  }
  return pass->parts == 1;
}

void owi_run_loops(const owi_plan *plan, char *to, const char *from);

static inline void owi_run_plan(const owi_plan *plan, char *to, const char *from) {
  if (plan->outer_rank == 0) {
    plan->kernel(to, from, &plan->block);
  } else {
    owi_run_loops(plan, to, from);
  }
}

#endif
