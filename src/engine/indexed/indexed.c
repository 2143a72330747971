// Plans an indexed move: its loops, its tiles, and the kernels that run them.
#include "common/compiler.h"
#include "engine/cast.h"
#include "engine/indexed/job.h"
#include "engine/isa.h"

#define CACHE_LINE 64

// The points in a tile that repay a call of the strided engine.
#define STRIDED_POINTS 128

// The contiguous elements that repay a call of a kernel that casts or adds them.
#define ROW_KERNEL_LEAST 8

// A point costs at least as much as copying this many bytes in bulk.
#define POINT_COST 8

typedef struct plan {
  owi_indexed_job job;
  bool adds;
  bool ordered; // Points may collide,
  bool apart;   // but not across loops that move the destination.
  size_t bytes; // In an element of the destination, after a contiguous row is folded into one.
} plan;

static void copy_row(char *restrict to, const char *restrict from, size_t count) {
  memcpy(to, from, count);
}

static ptrdiff_t width_of(const plan *p, int side) {
  return (ptrdiff_t)owi_width(p->job.dtypes[side]);
}

static bool casts(const plan *p) {
  return p->job.dtypes[OWI_TO] != p->job.dtypes[OWI_FROM];
}

static owi_adders adders_of(const owi_indexed_job *job) {
  const ow_dtype dtype = job->dtypes[OWI_TO];
  return OWI_ON_VECTORS(job->isa, owi_find_adders_portable(dtype), owi_find_adders, dtype);
}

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

static bool is_strided(const plan *p) {
  const owi_sweep *sweep = &p->job.sweep;
  for (int d = 0; p->ordered && d < sweep->rank; d++) {
    if (sweep->loops[d].strides[OWI_TO] == 0) {
      return false;
    }
  }
  return sweep->operands == OWI_FIRST_LOOKUP && p->apart && !p->adds;
}

// Loops along which only indices move the destination are placed by the finest of those steps.
static void arrange_loops(plan *p) {
  size_t finest = SIZE_MAX;
  for (int k = 0; k < p->job.sweep.operands - OWI_FIRST_LOOKUP; k++) {
    const size_t step = owi_stride_size(p->job.lookups[k].to);
    finest = step != 0 && step < finest ? step : finest;
  }
  if (p->apart) {
    owi_sort_loops(&p->job.sweep, finest);
  }
  owi_merge_loops(&p->job.sweep);
}

// Makes one element of a contiguous row that no lookup varies along, if a kernel can move it.
static void fold_row(plan *p) {
  owi_indexed_job *job = &p->job;
  owi_loop *columns = &job->sweep.loops[OWI_COLUMNS];
  if (owi_lookups_along(&job->sweep, OWI_COLUMNS) != 0 ||
      columns->strides[OWI_TO] != width_of(p, OWI_TO) ||
      columns->strides[OWI_FROM] != width_of(p, OWI_FROM) ||
      (job->sides[OWI_FROM].lookups != 0 && (job->sides[OWI_TO].lookups != 0 || p->adds))) {
    return;
  }
  const ow_dtype dtype = job->dtypes[OWI_TO];
  const size_t bytes = (size_t)columns->extent * owi_width(dtype);
  if (!casts(p) && !p->adds) {
    job->picks.length = bytes;
    job->picks.row_kernel = bytes > OWI_LONGEST_PICK ? copy_row : NULL;
  } else if (columns->extent < ROW_KERNEL_LEAST || (casts(p) && p->adds)) {
    return;
  } else if (p->adds) {
    job->picks.length = (size_t)columns->extent;
    job->picks.row_kernel = adders_of(job).row;
  } else {
    const owi_cast cast = owi_plan_cast(job->isa, dtype, job->dtypes[OWI_FROM]);
    if (cast.length > 1) {
      return;
    }
    job->picks.length = (size_t)columns->extent;
    job->picks.row_kernel = cast.links[0];
  }
  p->bytes = bytes;
  columns->extent = 1;
  owi_merge_loops(&job->sweep);
}

static bool is_folded(const plan *p) {
  return p->job.picks.length != 0;
}

// Whether neighbours along a row are far apart in the source, and those down a column are nearer.
static bool is_transposed(const owi_indexed_job *job) {
  const size_t across = owi_stride_size(job->sweep.loops[OWI_COLUMNS].strides[OWI_FROM]);
  const size_t down = owi_stride_size(job->sweep.loops[OWI_ROWS].strides[OWI_FROM]);
  return across >= CACHE_LINE && down < across;
}

// Whether tiles can be large and free of lookups. If so, it sizes them.
static bool plan_strided_tiles(plan *p) {
  owi_sweep *sweep = &p->job.sweep;
  const owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  const owi_loop *rows = &sweep->loops[OWI_ROWS];
  if (p->adds || !p->apart || is_folded(p) || owi_lookups_along(sweep, OWI_COLUMNS) != 0 ||
      columns->strides[OWI_TO] == 0) {
    return false;
  }
  if (owi_lookups_along(sweep, OWI_ROWS) == 0 && rows->strides[OWI_TO] != 0) {
    return columns->extent >= STRIDED_POINTS / rows->extent;
  }
  if (columns->extent < STRIDED_POINTS || is_transposed(&p->job)) {
    return false;
  }
  sweep->tile_rows = 1;
  return true;
}

// Chooses the kernel that displaces a side, and how it gets its indices.
static const char *plan_side(plan *p, int side) {
  owi_indexed_job *job = &p->job;
  owi_pick_side *chosen = &job->sides[side];
  const bool scatter = side == OWI_TO;
  const size_t bytes = is_folded(p) ? p->bytes : (size_t)width_of(p, side);
  const bool row_kernel = job->picks.row_kernel != NULL;
  const bool adds = scatter && p->adds;
  const bool fixed = !row_kernel && !adds && bytes <= 16 && (bytes & (bytes - 1)) == 0;

  const bool single = chosen->varying != 0 && (chosen->varying & (chosen->varying - 1)) == 0;
  const owi_lookup *lookup = single ? &job->lookups[__builtin_ctz(chosen->varying)] : NULL;
  chosen->direct = single && lookup->wrap == 0 && (lookup->wide || fixed);

  if (row_kernel) {
    chosen->kernel = owi_find_row_pick(scatter);
    return adds ? "scatter-add rows" : scatter ? "scatter rows" : "gather rows";
  }
  if (adds) {
    chosen->kernel = adders_of(job).scatter;
    return "scatter-add";
  }
  if (fixed) {
    chosen->kernel = owi_find_fixed_pick(scatter, bytes, !chosen->direct || lookup->wide);
    return scatter ? "scatter" : "gather";
  }
  chosen->kernel = owi_find_short_pick(scatter, bytes);
  return scatter ? "scatter short rows" : "gather short rows";
}

static void classify_lookups(owi_sweep *sweep, owi_pick_side *side) {
  const unsigned across = side->lookups & owi_lookups_along(sweep, OWI_COLUMNS);
  const unsigned down = side->lookups & owi_lookups_along(sweep, OWI_ROWS);
  side->varying = across != 0 ? across : down;
  side->shifting = down & ~side->varying;
  if (side->shifting != 0) {
    owi_shrink_tiles(sweep, OWI_TILE_SHIFTS, PTRDIFF_MAX);
  }
}

static void fit_offsets(owi_sweep *sweep, unsigned varying) {
  const bool across = (varying & owi_lookups_along(sweep, OWI_COLUMNS)) != 0;
  const bool down = (varying & owi_lookups_along(sweep, OWI_ROWS)) != 0;
  if (across && down) {
    owi_limit_tiles(sweep, OWI_TILE_OFFSETS);
  } else if (across) {
    owi_shrink_tiles(sweep, 64, OWI_TILE_OFFSETS);
  } else if (down) {
    owi_shrink_tiles(sweep, OWI_TILE_OFFSETS, PTRDIFF_MAX);
  }
}

// The lookup of a side whose indices are contiguous along a row, and count its elements; or NULL.
static const owi_lookup *dense_lookup(const plan *p, int side) {
  const owi_indexed_job *job = &p->job;
  if (!OW_SIMD || !job->sides[side].direct || job->picks.row_kernel != NULL) {
    return NULL;
  }
  const int k = __builtin_ctz(job->sides[side].varying);
  const owi_lookup *lookup = &job->lookups[k];
  const ptrdiff_t *strides = job->sweep.loops[OWI_COLUMNS].strides;
  const bool dense = strides[OWI_FIRST_LOOKUP + k] == (lookup->wide ? 8 : 4) &&
                     owi_scale_of(lookup, side) == (ptrdiff_t)p->bytes && strides[side] == 0 &&
                     strides[OWI_TO + OWI_FROM - side] == (ptrdiff_t)p->bytes;
  return dense ? lookup : NULL;
}

// Picks all over a row defeat the processor's prefetcher, so the next row is fetched in order.
static void plan_prefetch(plan *p, int side, const owi_lookup *lookup) {
  const owi_sweep *sweep = &p->job.sweep;
  const uint64_t span = ((uint64_t)lookup->range.high - (uint64_t)lookup->range.low + 1) * p->bytes;
  const uint64_t step =
      span / ((uint64_t)sweep->loops[OWI_COLUMNS].extent / OWI_PICK_GROUP + 1) + 1;
  if (sweep->loops[OWI_ROWS].strides[side] != 0 && step <= 2 * (uint64_t)CACHE_LINE) {
    p->job.picks.ahead = (ptrdiff_t)((uintptr_t)sweep->loops[OWI_ROWS].strides[side] +
                                     (uintptr_t)lookup->range.low * p->bytes);
    p->job.picks.ahead_step = (ptrdiff_t)step;
  }
}

// Chooses how the tiles are run, sizes them, and names the result.
static owi_visit *choose(plan *p, const char **name) {
  owi_indexed_job *job = &p->job;
  owi_sweep *sweep = &job->sweep;
  if (plan_strided_tiles(p)) {
    *name = "displaced blocks";
    return owi_tile_as_strided;
  }

  classify_lookups(sweep, &job->sides[OWI_TO]);
  classify_lookups(sweep, &job->sides[OWI_FROM]);
  if (is_transposed(job)) {
    owi_shrink_tiles(sweep, PTRDIFF_MAX, 64);
  }
  const bool gathers = job->sides[OWI_FROM].varying != 0;
  const bool scatters = job->sides[OWI_TO].varying != 0 || p->adds || !gathers ||
                        (p->ordered && casts(p) && !is_folded(p));
  for (int side = OWI_TO; side <= OWI_FROM; side++) {
    if (side == OWI_TO ? scatters : gathers) {
      *name = plan_side(p, side);
      if (!job->sides[side].direct) {
        fit_offsets(sweep, job->sides[side].varying);
      }
    }
  }

  if ((gathers && scatters) || (casts(p) && !is_folded(p))) {
    const ptrdiff_t to = width_of(p, OWI_TO);
    const ptrdiff_t from = width_of(p, OWI_FROM);
    owi_limit_tiles(sweep, OWI_TILE_BYTES / (to > from ? to : from));
    *name = !scatters ? "staged gather" : p->adds ? "staged scatter-add" : "staged scatter";
    return owi_tile_by_stages;
  }

  const int side = scatters ? OWI_TO : OWI_FROM;
  const owi_lookup *dense = dense_lookup(p, side);
  if (dense != NULL) {
    plan_prefetch(p, side, dense);
    const bool rows_share = (owi_lookups_along(sweep, OWI_ROWS) & job->sides[side].varying) == 0;
    if (gathers && rows_share && sweep->loops[OWI_COLUMNS].extent * (ptrdiff_t)p->bytes >= 32) {
      owi_shrink_tiles(sweep, p->bytes * (size_t)sweep->loops[OWI_COLUMNS].extent > 256 ? 64 : 512,
                       2048);
      *name = "gather columns";
      return owi_tile_by_columns;
    }
  }
  return owi_tile_by_kernel;
}

static void run_as_strided(const ow_context *context, owi_move *move, const owi_sweep *sweep) {
  move->to = owi_pointer(sweep->origins[OWI_TO]);
  move->from = move->from != NULL ? owi_pointer(sweep->origins[OWI_FROM]) : NULL;
  owi_run_moves(context, move, 1);
}

void owi_run_indexed(const ow_context *context, owi_move *move, owi_lookup *lookups, size_t count,
                     owi_write write) {
  plan p;
  owi_indexed_job *job = &p.job;
  owi_sweep *sweep = &job->sweep;
  job->lookups = lookups;
  job->isa = context->isa;
  job->dtypes[OWI_TO] = move->to_dtype;
  job->dtypes[OWI_FROM] = move->from_dtype;
  job->sides[OWI_TO] = job->sides[OWI_FROM] = (owi_pick_side){0};
  job->picks = (owi_picks){0};
  owi_start_sweep(sweep, move);
  add_lookups(job, move, lookups, count);
  p.adds = write == OWI_ADD_IN_ORDER;
  p.ordered = write != OWI_WRITE_ONCE;
  p.apart = !p.ordered || owi_moving_loops_are_apart(job);
  p.bytes = owi_width(move->to_dtype);
  if (is_strided(&p)) {
    run_as_strided(context, move, sweep);
    return;
  }

  arrange_loops(&p);
  fold_row(&p);
  ow_step step = {.isa = context->isa, .element_bytes = p.bytes};
  owi_visit *visit = choose(&p, &step.kernel);

  // Tiles narrower than the rows change the order of points, unless they are one row high.
  const bool may_reorder = p.apart && (!p.ordered || sweep->loops[OWI_ROWS].strides[OWI_TO] != 0 ||
                                       sweep->loops[OWI_COLUMNS].strides[OWI_TO] != 0);
  if (!may_reorder && sweep->tile_columns < sweep->loops[OWI_COLUMNS].extent) {
    sweep->tile_rows = 1;
  }
  const size_t cost = p.bytes > POINT_COST ? p.bytes : POINT_COST;
  owi_run_sweep(context, sweep, step, p.apart ? cost : 0, visit, job);
}
