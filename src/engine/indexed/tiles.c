// Runs the tiles of an indexed move.
#include "common/compiler.h"
#include "engine/indexed/job.h"

// Runs of consecutive indices are sought by comparing indices this far apart.
#define RUN_PROBE 32

static int lowest(unsigned lookups) {
  return __builtin_ctz(lookups);
}

OWI_INLINE uintptr_t offset_at(uintptr_t at, bool wide, int64_t wrap, ptrdiff_t scale) {
  const int64_t index = owi_index_at(at, wide);
  const uintptr_t if_negative = 0 - (uintptr_t)(index < 0);
  return ((uintptr_t)index + ((uintptr_t)wrap & if_negative)) * (uintptr_t)scale;
}

// Where a side of the tile starts, once the lookups that are constant over it are applied.
static owi_plane displaced_plane(const owi_indexed_job *job, const owi_tile *tile, int side) {
  owi_plane plane = owi_plane_of(&job->sweep, tile, side, job->dtypes[side]);
  const unsigned constant = job->sides[side].lookups & ~job->sides[side].varying;
  for (unsigned left = constant; left != 0; left &= left - 1) {
    const owi_lookup *lookup = &job->lookups[lowest(left)];
    plane.at += offset_at(tile->at[OWI_FIRST_LOOKUP + lowest(left)], lookup->wide, lookup->wrap,
                          owi_scale_of(lookup, side));
  }
  return plane;
}

static owi_plane indices_of(const owi_indexed_job *job, const owi_tile *tile, int lookup) {
  return owi_plane_of(&job->sweep, tile, OWI_FIRST_LOOKUP + lookup, OW_INT64);
}

OWI_INLINE void add_offsets(int64_t *restrict offsets, const owi_plane *indices, ptrdiff_t rows,
                            ptrdiff_t columns, const owi_lookup *lookup, bool wide, int side) {
  const int64_t wrap = lookup->wrap;
  const ptrdiff_t scale = owi_scale_of(lookup, side);
  const uintptr_t stride = (uintptr_t)indices->column_stride;
  for (ptrdiff_t row = 0; row < rows; row++) {
    uintptr_t at = indices->at + (uintptr_t)row * (uintptr_t)indices->row_stride;
    for (const int64_t *end = offsets + columns; offsets < end; offsets++, at += stride) {
      *offsets = (int64_t)((uint64_t)*offsets + offset_at(at, wide, wrap, scale));
    }
  }
}

// Runs the kernel of `side` with the sum of its varying lookups as indices.
OWI_NOINLINE static void pick_by_offsets(const owi_indexed_job *job, const owi_tile *tile, int side,
                                         owi_picks *picks) {
  const unsigned varying = job->sides[side].varying;
  const ptrdiff_t rows = varying & owi_lookups_along(&job->sweep, OWI_ROWS) ? tile->rows : 1;
  const ptrdiff_t columns =
      varying & owi_lookups_along(&job->sweep, OWI_COLUMNS) ? tile->columns : 1;
  int64_t offsets[OWI_TILE_OFFSETS];
  memset(offsets, 0, (size_t)(rows * columns) * sizeof *offsets);
  for (unsigned left = varying; left != 0; left &= left - 1) {
    const owi_lookup *lookup = &job->lookups[lowest(left)];
    const owi_plane indices = indices_of(job, tile, lowest(left));
    if (lookup->wide) {
      add_offsets(offsets, &indices, rows, columns, lookup, true, side);
    } else {
      add_offsets(offsets, &indices, rows, columns, lookup, false, side);
    }
  }
  picks->indices = (uintptr_t)offsets;
  picks->scale = 1;
  picks->rows.indices = rows > 1 ? columns * (ptrdiff_t)sizeof *offsets : 0;
  picks->columns.indices = columns > 1 ? sizeof *offsets : 0;
  job->sides[side].kernel(picks);
}

static owi_picks picks_between(const owi_indexed_job *job, const owi_tile *tile, int side,
                               const owi_plane *to, const owi_plane *from) {
  owi_picks picks = job->picks;
  picks.to = to->at;
  picks.from = from->at;
  picks.rows = (owi_pick_loop){tile->rows, to->row_stride, from->row_stride, 0};
  picks.columns = (owi_pick_loop){tile->columns, to->column_stride, from->column_stride, 0};
  if (job->sides[side].direct) {
    const int lookup = lowest(job->sides[side].varying);
    const owi_plane indices = indices_of(job, tile, lookup);
    picks.indices = indices.at;
    picks.scale = owi_scale_of(&job->lookups[lookup], side);
    picks.rows.indices = indices.row_stride;
    picks.columns.indices = indices.column_stride;
  }
  return picks;
}

static void pick(const owi_indexed_job *job, const owi_tile *tile, int side, const owi_plane *to,
                 const owi_plane *from) {
  owi_picks picks = picks_between(job, tile, side, to, from);
  if (job->sides[side].direct) {
    job->sides[side].kernel(&picks);
  } else {
    pick_by_offsets(job, tile, side, &picks);
  }
}

void owi_tile_by_kernel(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const owi_plane to = displaced_plane(plan, tile, OWI_TO);
  const owi_plane from = displaced_plane(plan, tile, OWI_FROM);
  pick(plan, tile, plan->sides[OWI_TO].kernel != NULL ? OWI_TO : OWI_FROM, &to, &from);
}

void owi_tile_as_strided(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const owi_plane to = displaced_plane(plan, tile, OWI_TO);
  const owi_plane from = displaced_plane(plan, tile, OWI_FROM);
  owi_move_tile(plan->isa, tile, &to, &from);
}

void owi_tile_by_stages(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const bool scatters = plan->sides[OWI_TO].kernel != NULL;
  char buffers[2][OWI_TILE_BYTES];
  const owi_plane to = displaced_plane(plan, tile, OWI_TO);
  owi_plane source = displaced_plane(plan, tile, OWI_FROM);
  if (plan->sides[OWI_FROM].kernel != NULL) {
    const owi_plane gathered = owi_packed_plane(buffers[0], tile, source.dtype);
    pick(plan, tile, OWI_FROM, &gathered, &source);
    source = gathered;
  }
  if (!scatters || source.dtype != to.dtype) {
    const owi_plane cast = scatters ? owi_packed_plane(buffers[1], tile, to.dtype) : to;
    owi_move_tile(plan->isa, tile, &cast, &source);
    source = cast;
  }
  if (scatters) {
    pick(plan, tile, OWI_TO, &to, &source);
  }
}

// How far the index in `column` is ahead of it. That is constant along a run.
OWI_INLINE uint64_t lead_at(uintptr_t indices, bool wide, ptrdiff_t column) {
  const uintptr_t at = indices + (uintptr_t)column * (wide ? 8 : 4);
  return (uint64_t)owi_index_at(at, wide) - (uint64_t)column;
}

// The end of the run that passes through `column`, which is at most `limit`.
OWI_INLINE ptrdiff_t end_of_run(uintptr_t indices, bool wide, ptrdiff_t column, ptrdiff_t limit) {
  const uint64_t lead = lead_at(indices, wide, column);
  for (; limit - column >= RUN_PROBE; column += RUN_PROBE) {
    uint64_t differences = 0;
    for (ptrdiff_t k = 0; k < RUN_PROBE; k++) {
      differences |= lead_at(indices, wide, column + k) ^ lead;
    }
    if (differences != 0) {
      break;
    }
  }
  while (column < limit && lead_at(indices, wide, column) == lead) {
    column++;
  }
  return column;
}

static void gather_columns(owi_pick_kernel *kernel, owi_picks picks, ptrdiff_t begin,
                           ptrdiff_t end) {
  if (begin < end) {
    picks.to += (uintptr_t)(begin * picks.columns.to);
    picks.indices += (uintptr_t)(begin * picks.columns.indices);
    picks.columns.extent = end - begin;
    kernel(&picks);
  }
}

static void copy_columns(const owi_picks *picks, uint64_t lead, ptrdiff_t begin, ptrdiff_t end) {
  const uintptr_t width = (uintptr_t)picks->scale;
  uintptr_t to = picks->to + (uintptr_t)begin * width;
  uintptr_t from = picks->from + ((uintptr_t)begin + (uintptr_t)lead) * width;
  for (ptrdiff_t row = 0; row < picks->rows.extent; row++) {
    memcpy(owi_pointer(to), owi_pointer(from), (size_t)(end - begin) * width);
    to += (uintptr_t)picks->rows.to;
    from += (uintptr_t)picks->rows.from;
  }
}

OWI_INLINE void gather_runs(owi_pick_kernel *kernel, const owi_picks *picks, bool wide) {
  const ptrdiff_t count = picks->columns.extent;
  ptrdiff_t done = 0;
  for (ptrdiff_t probe = 0; count - probe > RUN_PROBE; probe += 2 * (ptrdiff_t)RUN_PROBE) {
    const uint64_t lead = lead_at(picks->indices, wide, probe);
    if (lead != lead_at(picks->indices, wide, probe + RUN_PROBE)) {
      continue;
    }
    const ptrdiff_t end = end_of_run(picks->indices, wide, probe, count);
    if (end - probe > RUN_PROBE) {
      ptrdiff_t begin = probe;
      while (begin > done && lead_at(picks->indices, wide, begin - 1) == lead) {
        begin--;
      }
      gather_columns(kernel, *picks, done, begin);
      copy_columns(picks, lead, begin, end);
      done = end;
      probe = end - 2 * (ptrdiff_t)RUN_PROBE;
    }
  }
  gather_columns(kernel, *picks, done, count);
}

void owi_tile_by_runs(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const owi_plane to = displaced_plane(plan, tile, OWI_TO);
  const owi_plane from = displaced_plane(plan, tile, OWI_FROM);
  const owi_picks picks = picks_between(plan, tile, OWI_FROM, &to, &from);
  if (picks.columns.indices == 8) {
    gather_runs(plan->sides[OWI_FROM].kernel, &picks, true);
  } else {
    gather_runs(plan->sides[OWI_FROM].kernel, &picks, false);
  }
}
