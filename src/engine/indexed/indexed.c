// Simplifies an indexed move, and hands it to the strided engine if that is all it needs.
#include "common/compiler.h"
#include "engine/indexed/job.h"
#include "engine/job.h"

// A point costs at least as much as copying this many bytes in bulk.
#define POINT_COST 8

#define PATTERN_BYTES (OW_SIMD ? 512 : 1)

// Takes in the lookups, dropping those that come to the same offset everywhere.
static void add_lookups(owi_indexed_job *job, owi_move *move, owi_lookup *lookups, size_t count) {
  unsigned kept = 0;
  for (size_t k = 0; k < count; k++) {
    owi_lookup *lookup = &lookups[k];
    const int64_t low = lookup->range.low;
    lookup->wrap = low < 0 ? lookup->wrap : 0;
    if (low == lookup->range.high) {
      const uintptr_t index = (uintptr_t)low + (uintptr_t)lookup->wrap;
      job->sweep.origins[OWI_TO] += index * (uintptr_t)lookup->to;
      job->sweep.origins[OWI_FROM] += index * (uintptr_t)lookup->from;
    } else if (lookup->to != 0 || lookup->from != 0) {
      owi_add_operand(&job->sweep, move, (uintptr_t)lookup->indices, lookup->strides);
      job->sides[OWI_TO].lookups |= (unsigned)(lookup->to != 0) << kept;
      job->sides[OWI_FROM].lookups |= (unsigned)(lookup->from != 0) << kept;
      lookups[kept++] = *lookup;
    }
  }
}

static bool is_strided(const owi_indexed_job *job) {
  const owi_sweep *sweep = &job->sweep;
  for (int d = 0; job->ordered && d < sweep->rank; d++) {
    if (sweep->loops[d].strides[OWI_TO] == 0) {
      return false;
    }
  }
  return sweep->operands == OWI_FIRST_LOOKUP && job->apart && !job->adds;
}

// Loops along which only indices move the destination are placed by the finest of those steps.
static void arrange_loops(owi_indexed_job *job) {
  size_t finest = SIZE_MAX;
  for (int k = 0; k < job->sweep.operands - OWI_FIRST_LOOKUP; k++) {
    const size_t step = owi_stride_size(job->lookups[k].to);
    finest = step != 0 && step < finest ? step : finest;
  }
  if (job->apart) {
    owi_sort_loops(&job->sweep, finest);
  }
  owi_merge_loops(&job->sweep);
}

// If neighbours in a row come from different cache lines, the next row should use the same lines.
static void find_nearest_rows(owi_indexed_job *job) {
  owi_sweep *sweep = &job->sweep;
  size_t across = owi_stride_size(sweep->loops[OWI_COLUMNS].strides[OWI_FROM]);
  for (unsigned left = owi_lookups_along(sweep, OWI_COLUMNS); left != 0; left &= left - 1) {
    across |= owi_stride_size(job->lookups[__builtin_ctz(left)].from);
  }
  if (across < OWI_CACHE_LINE || sweep->loops[OWI_COLUMNS].strides[OWI_TO] == 0) {
    return;
  }
  for (int d = OWI_PLANES; d < sweep->rank; d++) {
    const owi_loop loop = sweep->loops[d];
    if (owi_stride_size(loop.strides[OWI_FROM]) == owi_width(job->dtypes[OWI_FROM]) &&
        loop.strides[OWI_TO] != 0 && owi_lookups_along(sweep, d) == 0) {
      memmove(&sweep->loops[OWI_PLANES], &sweep->loops[OWI_ROWS], (size_t)(d - 1) * sizeof loop);
      sweep->loops[OWI_ROWS] = loop;
      return;
    }
  }
}

// Repeats a constant source into `pattern`, if it fills short rows, which can then be copied whole.
static void spread_constant(owi_indexed_job *job, char *pattern) {
  owi_sweep *sweep = &job->sweep;
  owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  const ptrdiff_t width = (ptrdiff_t)owi_width(job->dtypes[OWI_TO]);
  if (columns->strides[OWI_TO] != width || columns->extent * width > PATTERN_BYTES ||
      owi_lookups_along(sweep, OWI_COLUMNS) != 0 || job->sides[OWI_FROM].lookups != 0 ||
      !owi_is_constant(sweep, OWI_FROM)) {
    return;
  }
  owi_repeat_element(pattern, (size_t)(columns->extent * width), job->dtypes[OWI_TO],
                     sweep->origins[OWI_FROM], job->dtypes[OWI_FROM]);
  sweep->origins[OWI_FROM] = (uintptr_t)pattern;
  job->dtypes[OWI_FROM] = job->dtypes[OWI_TO];
  columns->strides[OWI_FROM] = width;
}

// Runs the move, or returns false if it comes down to a strided one, which it leaves in `move`.
OWI_NOINLINE static bool run_by_tiles(const ow_context *context, owi_move *move,
                                      owi_lookup *lookups, size_t count, owi_write write) {
  owi_indexed_job job;
  job.lookups = lookups;
  job.isa = context->isa;
  job.dtypes[OWI_TO] = move->to_dtype;
  job.dtypes[OWI_FROM] = move->from_dtype;
  job.sides[OWI_TO] = job.sides[OWI_FROM] = (owi_pick_side){0};
  owi_start_sweep(&job.sweep, move);
  add_lookups(&job, move, lookups, count);
  job.adds = write == OWI_ADD_IN_ORDER;
  job.ordered = write != OWI_WRITE_ONCE;
  job.apart = !job.ordered || owi_moving_loops_are_apart(&job);
  if (is_strided(&job)) {
    move->to = owi_pointer(job.sweep.origins[OWI_TO]);
    move->from = move->from != NULL ? owi_pointer(job.sweep.origins[OWI_FROM]) : NULL;
    return false;
  }

  arrange_loops(&job);
  char pattern[PATTERN_BYTES];
  if (OW_SIMD && job.apart) {
    find_nearest_rows(&job);
    spread_constant(&job, pattern);
  }
  ow_step step = {.isa = context->isa};
  owi_visit *visit = owi_choose_tiles(&job, &step.kernel);
  step.element_bytes = job.bytes;
  const size_t cost = job.bytes > POINT_COST ? job.bytes : POINT_COST;
  owi_run_sweep(context, &job.sweep, step, job.apart ? cost : 0, visit, &job);
  return true;
}

static owi_pick_loop pick_loop(const owi_move *move, const owi_lookup *lookup, int axis) {
  if (axis < 0) {
    return (owi_pick_loop){.extent = 1};
  }
  const owi_axis *own = &move->axes[axis];
  return (owi_pick_loop){own->extent, own->to, own->from, lookup->strides[axis]};
}

// Runs a plain gather of rows, with the kernel that planning would come to, and returns true.
static OWI_NOINLINE bool gather_whole_rows(const ow_context *context, const owi_move *move,
                                           const owi_lookup *lookup) {
  if (lookup->to != 0 || !lookup->wide || lookup->range.low < 0 || owi_casts(move) ||
      context->trace != NULL) {
    return false;
  }
  ptrdiff_t bytes = (ptrdiff_t)owi_width(move->to_dtype);
  int last = move->rank - 1;
  for (; last >= 0 && move->axes[last].to == bytes && move->axes[last].from == bytes &&
         lookup->strides[last] == 0;
       last--) {
    bytes *= move->axes[last].extent;
  }
  owi_pick_kernel *kernel = owi_choose_run_pick(context->isa, false, (size_t)bytes);
  const size_t total = (size_t)(bytes * owi_count_points(move->axes, last + 1));
  if (kernel == NULL || last > 1 || owi_count_parts(context, total, PTRDIFF_MAX) > 1) {
    return false;
  }
  kernel(&(owi_picks){.to = (uintptr_t)move->to,
                      .from = (uintptr_t)move->from,
                      .indices = (uintptr_t)lookup->indices,
                      .scale = lookup->from,
                      .rows = pick_loop(move, lookup, last - 1),
                      .columns = pick_loop(move, lookup, last),
                      .length = (size_t)bytes});
  return true;
}

void owi_run_indexed(const ow_context *context, owi_move *move, owi_lookup *lookups, size_t count,
                     owi_write write) {
  if (OW_SIMD && count == 1 && write == OWI_WRITE_ONCE &&
      gather_whole_rows(context, move, lookups)) {
    return;
  }
  // The job is off the stack before the strided engine needs it.
  if (!run_by_tiles(context, move, lookups, count, write)) {
    owi_run_moves(context, move, 1);
  }
}
