// Finds out how much of its order a scatter needs.
#include "engine/indexed/job.h"

typedef struct term {
  size_t stride;
  size_t reach; // From its least contribution to an address to its greatest.
} term;

static bool make_term(term *made, ptrdiff_t stride, uint64_t steps) {
  made->stride = owi_stride_size(stride);
  return steps <= SIZE_MAX && !__builtin_mul_overflow(made->stride, (size_t)steps, &made->reach);
}

// A range that holds every index after wrapping.
static owi_range wrapped_range(const owi_lookup *lookup) {
  owi_range range = lookup->range;
  if (range.low < 0 && lookup->wrap > 0) {
    range.low = range.low + lookup->wrap < 0 ? range.low + lookup->wrap : 0;
    range.high = range.high < lookup->wrap ? lookup->wrap - 1 : range.high;
  }
  return range;
}

bool owi_moving_loops_are_apart(const owi_indexed_job *job) {
  const owi_sweep *sweep = &job->sweep;
  term terms[OWI_MAX_AXES + OWI_MAX_LOOKUPS];
  int count = 0;
  for (int d = 0; d < sweep->rank; d++) {
    const owi_loop *loop = &sweep->loops[d];
    if (!make_term(&terms[count], loop->strides[OWI_TO], (uint64_t)loop->extent - 1)) {
      return false;
    }
    count += terms[count].reach != 0;
  }
  for (int k = 0; k < sweep->operands - OWI_FIRST_LOOKUP; k++) {
    const owi_range range = wrapped_range(&job->lookups[k]);
    if (!make_term(&terms[count], job->lookups[k].to, (uint64_t)range.high - (uint64_t)range.low)) {
      return false;
    }
    count += terms[count].reach != 0;
  }

  // The terms are then like the digits of a number: each stride clears all that are below it.
  for (int i = 0; i < count; i++) {
    size_t below = owi_width(job->dtypes[OWI_TO]);
    for (int j = 0; j < count; j++) {
      if (j != i && terms[j].stride <= terms[i].stride &&
          __builtin_add_overflow(below, terms[j].reach, &below)) {
        return false;
      }
    }
    if (below > terms[i].stride) {
      return false;
    }
  }
  return true;
}
