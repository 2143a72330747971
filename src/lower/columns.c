#include "lower/columns.h"

#include "lower/choose.h"
#include "lower/lookup.h"

// Runs are sought by comparing indices this far apart.
#define RUN_PROBE ((ptrdiff_t)32)

enum { LANE = 16, VECTOR = 2 * LANE };

// Shuffles pay if at least one in this many source elements is taken.
#define SPARSEST 4

OWI_INLINE int64_t index_in(const owi_picking *g, bool wide, ptrdiff_t column) {
  return owi_index_at(g->picks.indices + (uintptr_t)column * (wide ? 8 : 4), wide);
}

// Some columns of the tile's first plane.
static owi_picks some_columns(const owi_picking *g, ptrdiff_t begin, ptrdiff_t end) {
  owi_picks picks = g->picks;
  picks.to += (uintptr_t)(begin * picks.columns.to);
  picks.indices += (uintptr_t)(begin * picks.columns.indices);
  picks.columns.extent = end - begin;
  return picks;
}

static void next_plane(const owi_picking *g, owi_picks *picks) {
  picks->to += (uintptr_t)g->planes.to;
  picks->from += (uintptr_t)g->planes.from;
}

// ---- Shuffles

// Finds the windows that serve a lane whose bytes come from `sources`, all below `end`. Each starts
// at the first byte that those before it leave out.
static bool plan_lane(owi_local_table *table, size_t lane, const int16_t *sources, int16_t end) {
  int16_t covered = 0;
  for (int window = 0; window < OWI_LOCAL_WINDOWS; window++) {
    int16_t low = INT16_MAX;
    for (size_t b = 0; b < LANE; b++) {
      const int16_t source = (int16_t)(sources[b] >= covered ? sources[b] : INT16_MAX);
      low = (int16_t)(source < low ? source : low);
    }
    const int16_t start = (int16_t)(low < end - LANE ? low : end - LANE);
    char mask[LANE];
    for (size_t b = 0; b < LANE; b++) {
      const int16_t place = (int16_t)(sources[b] - start);
      mask[b] = (char)(((sources[b] >= covered) & (place < LANE)) ? place : -1);
    }
    memcpy(&table->masks[window][lane * LANE], mask, LANE);
    table->starts[window][lane] = start;
    table->windows = low != INT16_MAX && window == table->windows ? window + 1 : table->windows;
    covered = (int16_t)(start + LANE);
  }
  char missed = 0;
  for (size_t b = 0; b < LANE; b++) {
    missed = (char)(missed | (sources[b] >= covered));
  }
  return missed == 0;
}

// Finds the least and the greatest element that some columns read, between which windows stay.
static bool are_close(const owi_picking *g, ptrdiff_t begin, ptrdiff_t end, owi_range *found) {
  owi_range range = {INT64_MAX, INT64_MIN};
  for (ptrdiff_t column = begin; column < end; column++) {
    owi_include(&range, index_in(g, g->wide, column));
  }
  *found = range;
  return (uint64_t)range.high - (uint64_t)range.low < SPARSEST * (uint64_t)(end - begin);
}

static bool plan_shuffles(owi_local_table *table, const owi_picking *g, ptrdiff_t begin,
                          ptrdiff_t end) {
  const size_t width = (size_t)g->picks.scale;
  owi_range range;
  if (!are_close(g, begin, end, &range)) {
    return false;
  }
  const size_t span = (size_t)(range.high - range.low + 1) * width;
  if (span < LANE) {
    return false;
  }

  // Each element writes as many as the widest would, and the next overwrites the excess.
  int16_t sources[OWI_LOCAL_BYTES + OWI_WIDEST_LOCAL];
  size_t bytes = 0;
  for (ptrdiff_t column = begin; column < end; column++, bytes += width) {
    const size_t start = (size_t)(index_in(g, g->wide, column) - range.low) * width;
    for (size_t b = 0; b < OWI_WIDEST_LOCAL; b++) {
      sources[bytes + b] = (int16_t)(start + b);
    }
  }
  table->origin = (uintptr_t)range.low * width;
  table->bytes = bytes;
  table->windows = 1;
  for (size_t at = 0; at < bytes; at += VECTOR) {
    const int16_t *step = &sources[at + VECTOR < bytes ? at : bytes - VECTOR];
    if (!plan_lane(table, at / LANE, step, (int16_t)span) ||
        !plan_lane(table, at / LANE + 1, step + LANE, (int16_t)span)) {
      return false;
    }
  }
  return true;
}

// Shuffles blocks of columns until one cannot be, and returns where it stopped.
OWI_NOINLINE static ptrdiff_t shuffle_columns(const owi_picking *g, ptrdiff_t begin,
                                              ptrdiff_t end) {
  owi_local_table table;
  while ((end - begin) * g->picks.scale >= VECTOR) {
    const ptrdiff_t stop = begin + owi_even_block(end - begin, OWI_LOCAL_BYTES / g->picks.scale);
    if (!plan_shuffles(&table, g, begin, stop)) {
      break;
    }
    owi_picks picks = some_columns(g, begin, stop);
    for (ptrdiff_t plane = 0; plane < g->planes.extent; plane++, next_plane(g, &picks)) {
      g->local(&picks, &table);
    }
    begin = stop;
  }
  return begin;
}

// The same, for elements of four bytes.
OWI_NOINLINE static ptrdiff_t permute_columns(const owi_picking *g, ptrdiff_t begin,
                                              ptrdiff_t end) {
  int32_t indices[OWI_LOCAL_WORDS];
  owi_range range;
  while (end - begin >= OWI_WORD_GROUP) {
    const ptrdiff_t stop = begin + owi_even_block(end - begin, OWI_LOCAL_WORDS);
    if (!are_close(g, begin, stop, &range)) {
      break;
    }
    for (ptrdiff_t column = begin; column < stop; column++) {
      indices[column - begin] = (int32_t)(index_in(g, g->wide, column) - range.low);
    }
    owi_picks picks = some_columns(g, begin, stop);
    picks.from += (uintptr_t)range.low * sizeof *indices;
    if (!g->words(&picks, &g->planes, indices, (int32_t)(range.high - range.low))) {
      break;
    }
    begin = stop;
  }
  return begin;
}

// ---- Byte permutes

// Fewer columns than this are quicker one by one.
#define LEAST_GROUP 5
#define MOST_GROUPS 16

static uint64_t first_bits(ptrdiff_t count) {
  return count >= 64 ? UINT64_MAX : count > 0 ? ((uint64_t)1 << count) - 1 : 0;
}

// Takes as many columns as fit a group, and returns how many.
static ptrdiff_t plan_group(owi_column_group *group, const owi_picking *g, ptrdiff_t begin,
                            ptrdiff_t end) {
  const ptrdiff_t width = g->picks.scale;
  const ptrdiff_t most = owi_least(end - begin, OWI_LINE / width);
  const uint64_t reach = (uint64_t)(2 * OWI_LINE / width);
  owi_range range = {INT64_MAX, INT64_MIN};
  ptrdiff_t count = 0;
  for (owi_range wider = range; count < most; range = wider, count++) {
    owi_include(&wider, index_in(g, g->wide, begin + count));
    if ((uint64_t)wider.high - (uint64_t)wider.low >= reach) {
      break;
    }
  }
  const ptrdiff_t span = (ptrdiff_t)(range.high - range.low + 1) * width;
  *group = (owi_column_group){.to = (uintptr_t)(begin * width),
                              .from = (uintptr_t)range.low * (uintptr_t)width,
                              .loaded = {first_bits(span), first_bits(span - OWI_LINE)},
                              .stored = first_bits(count * width)};
  for (ptrdiff_t column = 0; column < count; column++) {
    const ptrdiff_t start = (ptrdiff_t)(index_in(g, g->wide, begin + column) - range.low) * width;
    for (ptrdiff_t b = 0; b < width; b++) {
      group->sources[column * width + b] = (uint8_t)(start + b);
    }
  }
  return count;
}

// Gathers groups of columns until they become too small, and returns where it stopped.
OWI_NOINLINE static ptrdiff_t gather_groups(const owi_picking *g, ptrdiff_t begin, ptrdiff_t end) {
  owi_column_group groups[MOST_GROUPS];
  // Lanes do as well for columns that take few bytes, and are quicker to plan.
  if (g->local != NULL && begin < end && plan_group(groups, g, begin, end) > 0 &&
      groups->loaded[0] != UINT64_MAX) {
    return begin;
  }
  while (begin < end) {
    ptrdiff_t stop = begin;
    ptrdiff_t count = 0;
    while (count < MOST_GROUPS && stop < end) {
      stop += plan_group(&groups[count++], g, stop, end);
    }
    if (stop - begin < count * LEAST_GROUP) {
      break;
    }
    owi_picks picks = g->picks;
    for (ptrdiff_t plane = 0; plane < g->planes.extent; plane++, next_plane(g, &picks)) {
      g->groups(&picks, groups, (size_t)count);
    }
    begin = stop;
  }
  return begin;
}

// Each way leaves what it cannot do to the next.
static void gather_columns(const owi_picking *g, ptrdiff_t begin, ptrdiff_t end) {
  begin = g->words != NULL ? permute_columns(g, begin, end) : begin;
  begin = g->groups != NULL ? gather_groups(g, begin, end) : begin;
  begin = g->local != NULL ? shuffle_columns(g, begin, end) : begin;
  if (begin < end) {
    owi_picks picks = some_columns(g, begin, end);
    for (ptrdiff_t plane = 0; plane < g->planes.extent; plane++, next_plane(g, &picks)) {
      g->kernel(&picks);
    }
  }
}

// ---- Runs

// How far the index in `column` is ahead of it. That is constant along a run.
OWI_INLINE uint64_t lead_at(const owi_picking *g, bool wide, ptrdiff_t column) {
  return (uint64_t)index_in(g, wide, column) - (uint64_t)column;
}

OWI_INLINE ptrdiff_t end_of_run(const owi_picking *g, bool wide, ptrdiff_t column) {
  const ptrdiff_t limit = g->picks.columns.extent;
  const uint64_t lead = lead_at(g, wide, column);
  for (; limit - column >= RUN_PROBE; column += RUN_PROBE) {
    uint64_t differences = 0;
    for (ptrdiff_t k = 0; k < RUN_PROBE; k++) {
      differences |= lead_at(g, wide, column + k) ^ lead;
    }
    if (differences != 0) {
      break;
    }
  }
  while (column < limit && lead_at(g, wide, column) == lead) {
    column++;
  }
  return column;
}

static void copy_run(const owi_picking *g, ptrdiff_t begin, ptrdiff_t end) {
  owi_picks picks = some_columns(g, begin, end);
  const size_t bytes = (size_t)((end - begin) * picks.scale);
  for (ptrdiff_t plane = 0; plane < g->planes.extent; plane++, next_plane(g, &picks)) {
    for (uintptr_t row = 0; row < (uintptr_t)picks.rows.extent; row++) {
      const owi_pick_point start =
          owi_displace(&picks, owi_start_of_row(&picks, row, false), false, g->wide);
      memcpy(owi_pointer(start.to), owi_pointer(start.from), bytes);
    }
  }
}

OWI_INLINE void gather_around_runs(const owi_picking *g, bool wide) {
  const ptrdiff_t count = g->picks.columns.extent;
  ptrdiff_t done = 0;
  for (ptrdiff_t probe = 0; count - probe > RUN_PROBE; probe += 2 * RUN_PROBE) {
    const uint64_t lead = lead_at(g, wide, probe);
    const bool may_run = lead == lead_at(g, wide, probe + RUN_PROBE);
    const ptrdiff_t end = may_run ? end_of_run(g, wide, probe) : probe;
    if (end - probe > RUN_PROBE) {
      ptrdiff_t begin = probe;
      while (begin > done && lead_at(g, wide, begin - 1) == lead) {
        begin--;
      }
      gather_columns(g, done, begin);
      copy_run(g, begin, end);
      done = end;
      probe = end - 2 * RUN_PROBE;
    }
  }
  gather_columns(g, done, count);
}

void owi_gather_columns(char *const *at, const void *parameters) {
  owi_picking g = *(const owi_picking *)parameters;
  owi_address_picks(&g.picks, at, g.has_shifts);
  if (g.wide) {
    gather_around_runs(&g, true);
  } else {
    gather_around_runs(&g, false);
  }
}

// ---- A few columns

void owi_gather_interleaved(char *const *at, const void *parameters) {
  const owi_picking *g = parameters;
  owi_picks picks = g->picks;
  owi_address_picks(&picks, at, false);
  const owi_pick_point start = owi_start_of_row(&picks, 0, false);
  const owi_pick_point first = owi_displace(&picks, start, false, g->wide);
  owi_piece pieces[OWI_FEW_COLUMNS];
  for (ptrdiff_t c = 0; c < picks.columns.extent; c++) {
    const owi_pick_point own =
        owi_displace(&picks, owi_advance(&picks, start, (uintptr_t)c), false, g->wide);
    pieces[c] = (owi_piece){.to = (ptrdiff_t)(own.to - first.to),
                            .from = (ptrdiff_t)(own.from - first.from),
                            .rows = {1, 0, 0},
                            .columns = {picks.rows.extent, picks.rows.to, picks.rows.from},
                            .pattern = {NULL, 0, g->width}};
  }
  struct {
    owi_block block;
    owi_tables tables;
  } made;
  owi_stack stack;
  owi_copy copy;
  owi_start_copy(&copy, g->isa, pieces->pattern);
  copy.tables = &made.tables;
  if (picks.columns.extent < 2 ||
      owi_choose_joint_kernel(&copy, &stack, pieces, (size_t)picks.columns.extent) == OWI_APART) {
    g->kernel(&picks);
    return;
  }
  made.block = copy.block;
  copy.kernel(owi_pointer(first.to), owi_pointer(first.from), &made.block);
}
