#include "run/trace.h"

// A step, and those around it.
typedef struct path {
  const owi_step *step;
  const struct path *outer;
} path;

// Each axis is cut into tiles at most twice. Filled from the end.
#define MAX_LOOPS (3 * OWI_MAX_AXES)

typedef struct loops {
  size_t first;
  int64_t extents[MAX_LOOPS];
  int64_t strides[2][MAX_LOOPS];
} loops;

static void enclose(loops *all, owi_axis axis) {
  if (axis.extent > 1 && all->first > 0) {
    all->extents[--all->first] = axis.extent;
    all->strides[0][all->first] = axis.to;
    all->strides[1][all->first] = axis.from;
  }
}

static OWI_NOINLINE void report(const ow_context *context, const path *at, size_t parts) {
  const owi_step *leaf = at->step;
  loops all;
  all.first = MAX_LOOPS;
  for (int d = leaf->axis_count - 1; d >= 0; d--) {
    enclose(&all, owi_kernel_axes_of(leaf)[d]);
  }
  // The kernel's first two operands, as each step numbers them. Fixed slots stand still.
  for (int to = 0, from = 1; at != NULL; at = at->outer) {
    const owi_step *step = at->step;
    for (int d = step->loop_count - 1; d >= 0; d--) {
      const ptrdiff_t *loop = owi_loop_of(step, d);
      enclose(&all, (owi_axis){*loop, to < 0 ? 0 : loop[1 + to], from < 0 ? 0 : loop[1 + from]});
    }
    if (step->operand_count > 0) {
      to = to < 0 ? to : owi_operands_of(step)[to].slot;
      from = from < 0 ? from : owi_operands_of(step)[from].slot;
    }
  }
  const size_t rank = MAX_LOOPS - all.first;
  context->trace(context->listener, &(ow_step){.kernel = leaf->name,
                                               .isa = (ow_isa)leaf->isa,
                                               .element_bytes = leaf->element_bytes,
                                               .extents = {all.extents + all.first, rank},
                                               .to_strides = {all.strides[0] + all.first, rank},
                                               .from_strides = {all.strides[1] + all.first, rank},
                                               .parts = parts});
}

static void visit(const ow_context *context, const path *at, size_t parts) {
  if (at->step->routine != NULL) {
    report(context, at, parts);
    return;
  }
  path inner = {owi_body_of(at->step), at};
  for (; inner.step != owi_next_step(at->step); inner.step = owi_next_step(inner.step)) {
    visit(context, &inner, parts);
  }
}

void owi_trace_step(const ow_context *context, const owi_step *step, size_t parts) {
  visit(context, &(path){step, NULL}, parts);
}
