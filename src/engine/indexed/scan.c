// Finds the range of an array of indices.
#include "kernels/indexed/scan.h"
#include "common/compiler.h"
#include "engine/indexed/sweep.h"
#include "engine/isa.h"
#include "engine/job.h"

#define MAX_PARTS 16

typedef struct scan {
  const owi_sweep *sweep;
  ow_isa isa;
  bool wide;
  size_t parts;
  owi_range *ranges; // One for each part.
} scan;

static void scan_row(const scan *job, uintptr_t at, size_t count, owi_range *range) {
  const bool wide = job->wide;
  const ptrdiff_t stride = job->sweep->loops[OWI_COLUMNS].strides[0];
  int32_t bounds[2] = {0, 0};
  if (stride == (wide ? 8 : 4) && count >= OWI_SCAN_LEAST &&
      OWI_ON_VECTORS(job->isa, false, owi_scan, owi_pointer(at), count, wide, bounds)) {
    owi_include(range, bounds[0]);
    owi_include(range, bounds[1]);
    return;
  }
  owi_range found = *range;
  for (; count > 0; count--, at += (uintptr_t)stride) {
    owi_include(&found, owi_index_at(at, wide));
  }
  *range = found;
}

static void scan_tile(const void *job, const owi_tile *tile) {
  const scan *all = job;
  const uintptr_t stride = (uintptr_t)all->sweep->loops[OWI_ROWS].strides[0];
  for (uintptr_t row = 0; row < (uintptr_t)tile->rows; row++) {
    scan_row(all, tile->at[0] + row * stride, (size_t)tile->columns, all->ranges);
  }
}

static void scan_parts(const void *job, ptrdiff_t begin, ptrdiff_t end) {
  const scan *all = job;
  const owi_loop *columns = &all->sweep->loops[OWI_COLUMNS];
  const size_t share = (size_t)columns->extent / all->parts;
  for (size_t part = (size_t)begin; part < (size_t)end; part++) {
    const size_t first = part * share;
    const size_t count = part + 1 < all->parts ? share : (size_t)columns->extent - first;
    all->ranges[part] = (owi_range){INT64_MAX, INT64_MIN};
    scan_row(all, all->sweep->origins[0] + first * (uintptr_t)columns->strides[0], count,
             &all->ranges[part]);
  }
}

OWI_NOINLINE static void scan_on_threads(const ow_context *context, scan job) {
  owi_range *whole = job.ranges;
  owi_range ranges[MAX_PARTS];
  job.ranges = ranges;
  owi_run_parts(context, scan_parts, &job, (ptrdiff_t)job.parts, job.parts);
  for (size_t part = 0; part < job.parts; part++) {
    owi_include(whole, ranges[part].low);
    owi_include(whole, ranges[part].high);
  }
}

owi_range owi_scan_indices(const ow_context *context, const owi_lookup *lookup,
                           const ptrdiff_t *extents, int rank) {
  owi_sweep sweep;
  owi_clear_sweep(&sweep, 1);
  sweep.origins[0] = (uintptr_t)lookup->indices;
  for (int d = rank - 1; d >= 0; d--) {
    if (extents[d] > 1 && lookup->strides[d] != 0) {
      sweep.loops[sweep.rank++] = (owi_loop){extents[d], {lookup->strides[d]}};
    }
  }
  if (OWI_SHORTCUT(sweep.rank == 1)) {
    sweep.loops[sweep.rank++].extent = 1;
  } else {
    owi_sort_loops(&sweep, 0);
    owi_merge_loops(&sweep);
  }

  owi_range range = {INT64_MAX, INT64_MIN};
  const size_t count = (size_t)sweep.loops[OWI_COLUMNS].extent;
  // Reading costs about half of what copying does.
  const size_t parts = owi_count_parts(context, count * (lookup->wide ? 4 : 2), MAX_PARTS);
  const scan job = {&sweep, context->isa, lookup->wide, parts, &range};
  if (sweep.loops[OWI_ROWS].extent > 1) {
    owi_visit_tiles(&sweep, scan_tile, &job);
  } else if (parts > 1) {
    scan_on_threads(context, job);
  } else {
    scan_row(&job, sweep.origins[0], count, &range);
  }
  return range;
}
