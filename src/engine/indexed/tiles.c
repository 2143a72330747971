// Runs the tiles of an indexed move.
#include "common/compiler.h"
#include "engine/indexed/job.h"

static int lowest(unsigned lookups) {
  return __builtin_ctz(lookups);
}

OWI_INLINE uintptr_t offset_at(uintptr_t at, bool wide, int64_t wrap, ptrdiff_t scale) {
  const int64_t index = owi_index_at(at, wide);
  const uintptr_t if_negative = 0 - (uintptr_t)(index < 0);
  return ((uintptr_t)index + ((uintptr_t)wrap & if_negative)) * (uintptr_t)scale;
}

// The sum of the offsets that `lookups` give at the start of a row.
static uintptr_t offset_of_row(const owi_indexed_job *job, const owi_tile *tile, int side,
                               unsigned lookups, uintptr_t row) {
  uintptr_t sum = 0;
  for (; lookups != 0; lookups &= lookups - 1) {
    const owi_lookup *lookup = &job->lookups[lowest(lookups)];
    const int operand = OWI_FIRST_LOOKUP + lowest(lookups);
    const uintptr_t at =
        tile->at[operand] + row * (uintptr_t)job->sweep.loops[OWI_ROWS].strides[operand];
    sum += offset_at(at, lookup->wide, lookup->wrap, owi_scale_of(lookup, side));
  }
  return sum;
}

owi_plane owi_displaced_plane(const owi_indexed_job *job, const owi_tile *tile, int side) {
  const owi_pick_side *how = &job->sides[side];
  owi_plane plane = owi_plane_of(&job->sweep, tile, side, job->dtypes[side]);
  plane.at += offset_of_row(job, tile, side, how->lookups & ~(how->varying | how->shifting), 0);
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

owi_picks owi_picks_between(const owi_indexed_job *job, const owi_tile *tile, int side,
                            const owi_plane *to, const owi_plane *from, uintptr_t *shifts) {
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
  if (job->sides[side].shifting != 0) {
    for (uintptr_t row = 0; row < (uintptr_t)tile->rows; row++) {
      shifts[row] = offset_of_row(job, tile, side, job->sides[side].shifting, row);
    }
    picks.shifts = shifts;
  }
  return picks;
}

static void pick(const owi_indexed_job *job, const owi_tile *tile, int side, const owi_plane *to,
                 const owi_plane *from) {
  uintptr_t shifts[OWI_TILE_SHIFTS];
  owi_picks picks = owi_picks_between(job, tile, side, to, from, shifts);
  if (job->sides[side].direct) {
    job->sides[side].kernel(&picks);
  } else {
    pick_by_offsets(job, tile, side, &picks);
  }
}

void owi_tile_by_kernel(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const owi_plane to = owi_displaced_plane(plan, tile, OWI_TO);
  const owi_plane from = owi_displaced_plane(plan, tile, OWI_FROM);
  pick(plan, tile, plan->sides[OWI_TO].kernel != NULL ? OWI_TO : OWI_FROM, &to, &from);
}

void owi_tile_as_strided(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const owi_plane to = owi_displaced_plane(plan, tile, OWI_TO);
  const owi_plane from = owi_displaced_plane(plan, tile, OWI_FROM);
  owi_move_tile(plan->isa, tile, &to, &from);
}

// The strided engine sees that the columns interleave, and shuffles them in one pass.
void owi_tile_interleaved(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  owi_move moves[OWI_FEW_COLUMNS];
  owi_tile column = *tile;
  column.columns = 1;
  for (ptrdiff_t c = 0; c < tile->columns; c++) {
    const owi_plane to = owi_displaced_plane(plan, &column, OWI_TO);
    const owi_plane from = owi_displaced_plane(plan, &column, OWI_FROM);
    owi_describe_tile(&moves[c], &column, &to, &from);
    owi_advance_tile(&column, &plan->sweep, OWI_COLUMNS, 1);
  }
  owi_run_nested(plan->isa, moves, (size_t)tile->columns);
}

void owi_tile_by_stages(const void *job, const owi_tile *tile) {
  const owi_indexed_job *plan = job;
  const bool scatters = plan->sides[OWI_TO].kernel != NULL;
  char buffers[2][OWI_TILE_BYTES];
  const owi_plane to = owi_displaced_plane(plan, tile, OWI_TO);
  owi_plane source = owi_displaced_plane(plan, tile, OWI_FROM);
  if (plan->sides[OWI_FROM].kernel != NULL) {
    const owi_plane gathered = owi_packed_plane(buffers[0], tile, source.dtype);
    pick(plan, tile, OWI_FROM, &gathered, &source);
    source = gathered;
  }
  if (source.dtype != to.dtype) {
    const owi_plane cast = owi_packed_plane(buffers[1], tile, to.dtype);
    owi_cast_tile(plan->isa, tile, &cast, source, buffers[0]);
    source = cast;
  }
  if (scatters) {
    pick(plan, tile, OWI_TO, &to, &source);
  } else {
    owi_move_tile(plan->isa, tile, &to, &source);
  }
}
