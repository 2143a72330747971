// Chooses the kernels of an indexed move, and the tiles that they run on.
#include "common/compiler.h"
#include "engine/cast.h"
#include "engine/indexed/job.h"
#include "engine/isa.h"
#include "engine/strided/plan.h"

// The points in a tile that repay a call of the strided engine.
#define STRIDED_POINTS 128

// The rows that repay a strided move for each of a few columns.
#define MANY_ROWS 256

#define STRIP_COLUMNS 2048
#define STRIP_TILE_BYTES ((ptrdiff_t)192 * 1024)

// The contiguous elements that repay a call of a kernel that casts or adds them.
#define ROW_KERNEL_LEAST 8

static void copy_row(char *restrict to, const char *restrict from, size_t count) {
  memcpy(to, from, count);
}

owi_pick_kernel *owi_choose_run_pick(ow_isa isa, bool scatter, size_t bytes) {
  return bytes >= OWI_VECTOR && bytes < OWI_HUGE_COPY
             ? OWI_ON_VECTORS(isa, ((void)scatter, (owi_pick_kernel *)NULL), owi_find_run_pick,
                              scatter)
             : NULL;
}

static ptrdiff_t width_of(const owi_indexed_job *job, int side) {
  return (ptrdiff_t)owi_width(job->dtypes[side]);
}

static bool casts(const owi_indexed_job *job) {
  return job->dtypes[OWI_TO] != job->dtypes[OWI_FROM];
}

static owi_adders adders_of(const owi_indexed_job *job) {
  const ow_dtype dtype = job->dtypes[OWI_TO];
  return OWI_ON_VECTORS(job->isa, owi_find_adders_portable(dtype), owi_find_adders, dtype);
}

// Makes one element of a contiguous row that no lookup varies along, if a kernel can move it.
static void fold_row(owi_indexed_job *job) {
  owi_loop *columns = &job->sweep.loops[OWI_COLUMNS];
  if (owi_lookups_along(&job->sweep, OWI_COLUMNS) != 0 ||
      columns->strides[OWI_TO] != width_of(job, OWI_TO) ||
      columns->strides[OWI_FROM] != width_of(job, OWI_FROM) ||
      (job->sides[OWI_FROM].lookups != 0 && (job->sides[OWI_TO].lookups != 0 || job->adds))) {
    return;
  }
  const ow_dtype dtype = job->dtypes[OWI_TO];
  const size_t bytes = (size_t)columns->extent * owi_width(dtype);
  if (!casts(job) && !job->adds) {
    job->picks.length = bytes;
    job->picks.row_kernel = bytes > OWI_LONGEST_PICK ? copy_row : NULL;
  } else if (columns->extent < ROW_KERNEL_LEAST || (casts(job) && job->adds)) {
    return;
  } else if (job->adds) {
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
  job->bytes = bytes;
  columns->extent = 1;
  owi_merge_loops(&job->sweep);
}

static bool is_folded(const owi_indexed_job *job) {
  return job->picks.length != 0;
}

// Whether neighbours along a row are far apart in the source, and those down a column are nearer.
static bool is_transposed(const owi_indexed_job *job) {
  const size_t across = owi_stride_size(job->sweep.loops[OWI_COLUMNS].strides[OWI_FROM]);
  const size_t down = owi_stride_size(job->sweep.loops[OWI_ROWS].strides[OWI_FROM]);
  return across >= OWI_CACHE_LINE && down < across;
}

// Whether tiles can be large and free of lookups. If so, it sizes them.
static bool plan_strided_tiles(owi_indexed_job *job) {
  owi_sweep *sweep = &job->sweep;
  const owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  const owi_loop *rows = &sweep->loops[OWI_ROWS];
  if (job->adds || !job->apart || casts(job) || is_folded(job) ||
      owi_lookups_along(sweep, OWI_COLUMNS) != 0 || columns->strides[OWI_TO] == 0) {
    return false;
  }
  if (owi_lookups_along(sweep, OWI_ROWS) == 0 && rows->strides[OWI_TO] != 0) {
    return columns->extent >= STRIDED_POINTS / rows->extent;
  }
  if (columns->extent < STRIDED_POINTS || is_transposed(job)) {
    return false;
  }
  sweep->tile_rows = 1;
  return true;
}

static bool has_few_columns(const owi_indexed_job *job) {
  const owi_loop *rows = &job->sweep.loops[OWI_ROWS];
  return OW_SIMD && job->apart && !job->adds && !casts(job) && !is_folded(job) &&
         job->sweep.loops[OWI_COLUMNS].extent <= OWI_FEW_COLUMNS && rows->extent >= MANY_ROWS &&
         rows->strides[OWI_TO] != 0 && owi_lookups_along(&job->sweep, OWI_ROWS) == 0;
}

// Chooses the kernel that displaces a side, and how it gets its indices.
static const char *plan_side(owi_indexed_job *job, int side) {
  owi_pick_side *chosen = &job->sides[side];
  const bool scatter = side == OWI_TO;
  const size_t bytes = is_folded(job) ? job->bytes : (size_t)width_of(job, side);
  const bool row_kernel = job->picks.row_kernel != NULL;
  const bool adds = scatter && job->adds;
  const bool fixed = !row_kernel && !adds && bytes <= 16 && (bytes & (bytes - 1)) == 0;

  const bool single = chosen->varying != 0 && (chosen->varying & (chosen->varying - 1)) == 0;
  const owi_lookup *lookup = single ? &job->lookups[__builtin_ctz(chosen->varying)] : NULL;
  chosen->direct = single && lookup->wrap == 0 && (lookup->wide || fixed);

  chosen->kernel = casts(job) || job->adds ? NULL : owi_choose_run_pick(job->isa, scatter, bytes);
  if (chosen->kernel != NULL) {
    return scatter ? "scatter rows" : "gather rows";
  }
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
static const owi_lookup *dense_lookup(const owi_indexed_job *job, int side) {
  if (!OW_SIMD || !job->sides[side].direct || job->bytes >= OWI_VECTOR ||
      job->picks.row_kernel != NULL) {
    return NULL;
  }
  const int k = __builtin_ctz(job->sides[side].varying);
  const owi_lookup *lookup = &job->lookups[k];
  const ptrdiff_t *strides = job->sweep.loops[OWI_COLUMNS].strides;
  const bool dense = strides[OWI_FIRST_LOOKUP + k] == (lookup->wide ? 8 : 4) &&
                     owi_scale_of(lookup, side) == (ptrdiff_t)job->bytes && strides[side] == 0 &&
                     strides[OWI_TO + OWI_FROM - side] == (ptrdiff_t)job->bytes;
  return dense ? lookup : NULL;
}

// Picks all over a row defeat the processor's prefetcher, so the next row is fetched in order.
static void plan_prefetch(owi_indexed_job *job, int side, const owi_lookup *lookup) {
  const owi_sweep *sweep = &job->sweep;
  const uint64_t span =
      ((uint64_t)lookup->range.high - (uint64_t)lookup->range.low + 1) * job->bytes;
  const uint64_t step =
      span / ((uint64_t)sweep->loops[OWI_COLUMNS].extent / OWI_PICK_GROUP + 1) + 1;
  if (sweep->loops[OWI_ROWS].strides[side] != 0 && step <= 2 * (uint64_t)OWI_CACHE_LINE) {
    job->picks.ahead = (ptrdiff_t)((uintptr_t)sweep->loops[OWI_ROWS].strides[side] +
                                   (uintptr_t)lookup->range.low * job->bytes);
    job->picks.ahead_step = (ptrdiff_t)step;
  }
}

// Tiles that are passed over in several strips of columns should stay in the cache.
static void fit_strips(owi_sweep *sweep, size_t width) {
  const ptrdiff_t columns = owi_least(sweep->loops[OWI_COLUMNS].extent, STRIP_COLUMNS);
  const ptrdiff_t rows = owi_greatest(STRIP_TILE_BYTES / (columns * (ptrdiff_t)width), 1);
  owi_shrink_tiles(sweep, rows, columns);
  if (sweep->rank > OWI_PLANES && owi_lookups_along(sweep, OWI_PLANES) == 0 &&
      sweep->loops[OWI_PLANES].strides[OWI_TO] != 0) {
    sweep->tile_planes = rows / owi_least(sweep->tile_rows, sweep->loops[OWI_ROWS].extent);
  }
}

static owi_visit *choose(owi_indexed_job *job, const char **name) {
  owi_sweep *sweep = &job->sweep;
  if (plan_strided_tiles(job)) {
    *name = "displaced blocks";
    return owi_tile_as_strided;
  }
  if (has_few_columns(job)) {
    *name = "interleaved columns";
    return owi_tile_interleaved;
  }

  classify_lookups(sweep, &job->sides[OWI_TO]);
  classify_lookups(sweep, &job->sides[OWI_FROM]);
  if (is_transposed(job)) {
    owi_shrink_tiles(sweep, PTRDIFF_MAX, 64);
  }
  const bool gathers = job->sides[OWI_FROM].varying != 0;
  const bool scatters = job->sides[OWI_TO].varying != 0 || job->adds || !gathers ||
                        (job->ordered && casts(job) && !is_folded(job));
  for (int side = OWI_TO; side <= OWI_FROM; side++) {
    if (side == OWI_TO ? scatters : gathers) {
      *name = plan_side(job, side);
      if (!job->sides[side].direct) {
        fit_offsets(sweep, job->sides[side].varying);
      }
    }
  }

  if ((gathers && scatters) || (casts(job) && !is_folded(job))) {
    const ptrdiff_t to = width_of(job, OWI_TO);
    const ptrdiff_t from = width_of(job, OWI_FROM);
    owi_limit_tiles(sweep, OWI_TILE_BYTES / (to > from ? to : from));
    *name = !scatters ? "staged gather" : job->adds ? "staged scatter-add" : "staged scatter";
    return owi_tile_by_stages;
  }

  const int side = scatters ? OWI_TO : OWI_FROM;
  const owi_lookup *dense = dense_lookup(job, side);
  if (dense == NULL) {
    return owi_tile_by_kernel;
  }
  plan_prefetch(job, side, dense);
  const size_t row_bytes = (size_t)sweep->loops[OWI_COLUMNS].extent * job->bytes;
  const bool rows_share = (owi_lookups_along(sweep, OWI_ROWS) & job->sides[side].varying) == 0;
  if (scatters || !job->apart || !rows_share || row_bytes < 32) {
    return owi_tile_by_kernel;
  }
  fit_strips(sweep, job->bytes);
  *name = "gather columns";
  return owi_tile_by_columns;
}

owi_visit *owi_choose_tiles(owi_indexed_job *job, const char **name) {
  owi_sweep *sweep = &job->sweep;
  job->picks = (owi_picks){0};
  job->bytes = (size_t)width_of(job, OWI_TO);
  fold_row(job);
  owi_visit *visit = choose(job, name);

  // Tiles narrower than the rows change the order of points, unless they are one row high.
  const bool moves =
      sweep->loops[OWI_ROWS].strides[OWI_TO] != 0 || sweep->loops[OWI_COLUMNS].strides[OWI_TO] != 0;
  if (job->ordered && !(job->apart && moves) &&
      sweep->tile_columns < sweep->loops[OWI_COLUMNS].extent) {
    sweep->tile_rows = 1;
  }
  return visit;
}
