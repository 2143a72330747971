// Derives a byte shuffle from strides. The inner axes of a nest are its pattern, and a step moves
// the pattern for a few columns at once. The bytes that a step reads and writes are covered with
// lane-sized windows that never reach beyond them, and masks say which byte goes where.
#include "engine/strided/tables.h"

#include <string.h>

#if OWI_VECTORS

#define MAX_STEP_BYTES (OWI_MAX_WINDOWS * OWI_LANE)

// About what it costs to look for a shuffle.
#define SEARCH_CYCLES 400

// A stretch of memory that one column reads or writes.
typedef struct strip {
  owi_window start;
  ptrdiff_t bytes;
} strip;

typedef struct strips {
  strip at[OWI_MAX_WINDOWS];
  int count;
} strips;

typedef struct layout {
  strips sides[2];
  ptrdiff_t period;
  const owi_shuffle_kernel *kernel;
  ptrdiff_t cycles; // For one block.
} layout;

static bool in_step(const owi_window *a, const owi_window *b) {
  return a->column == b->column && a->row == b->row;
}

static owi_window piece_start(const owi_piece *piece, owi_side side) {
  return (owi_window){side == OWI_TO ? piece->to : piece->from, owi_stride(&piece->columns, side),
                      owi_stride(&piece->rows, side)};
}

// Joins `next` to a strip that is at most `slack` bytes away, or else lists it.
static bool add_strip(strips *list, strip next, ptrdiff_t slack) {
  const ptrdiff_t low = next.start.offset;
  const ptrdiff_t high = low + next.bytes;
  for (strip *old = list->at; old < list->at + list->count; old++) {
    const ptrdiff_t end = old->start.offset + old->bytes;
    if (in_step(&old->start, &next.start) && low <= end + slack &&
        old->start.offset <= high + slack) {
      old->start.offset = owi_least(low, old->start.offset);
      old->bytes = owi_greatest(high, end) - old->start.offset;
      return true;
    }
  }
  if (list->count == OWI_MAX_WINDOWS) {
    return false;
  }
  list->at[list->count++] = next;
  return true;
}

static bool find_strips(strips *list, const owi_piece *pieces, size_t count, owi_side side) {
  list->count = 0;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    const owi_window start = piece_start(piece, side);
    const ptrdiff_t bytes = side == OWI_FROM && piece->is_fill ? OWI_LANE : piece->pattern.width;
    // A gap of less than a column lies between two elements of one source, so it can be read.
    const ptrdiff_t slack = side == OWI_TO ? 0 : owi_least(owi_abs(start.column), OWI_LANE);
    ptrdiff_t offsets[MAX_STEP_BYTES];
    const ptrdiff_t elements =
        owi_list_offsets(offsets, piece->pattern.axes, piece->pattern.rank, side);
    for (ptrdiff_t e = 0; e < elements; e++) {
      const strip next = {{start.offset + offsets[e], start.column, start.row}, bytes};
      if (!add_strip(list, next, slack)) {
        return false;
      }
    }
  }
  return true;
}

static ptrdiff_t stretched(const strip *one, ptrdiff_t period) {
  return one->bytes + (period - 1) * owi_abs(one->start.column);
}

// The windows that `period` columns need, or too many if they would reach beyond their strips.
static ptrdiff_t count_windows(const strips *list, ptrdiff_t period, owi_side side) {
  ptrdiff_t windows = 0;
  for (const strip *one = list->at; one < list->at + list->count; one++) {
    const ptrdiff_t bytes = stretched(one, period);
    const bool writes_gaps = side == OWI_TO && period > 1 && one->start.column != one->bytes;
    if (bytes < OWI_LANE || bytes > MAX_STEP_BYTES || writes_gaps) {
      return OWI_MAX_WINDOWS + 1;
    }
    windows += owi_divide_up(bytes, OWI_LANE);
  }
  return windows;
}

static bool is_even(const strips *list) {
  for (int s = 1; s < list->count; s++) {
    if (!in_step(&list->at[s].start, &list->at[0].start)) {
      return false;
    }
  }
  return true;
}

// From the kernel's instructions, at three a cycle.
static ptrdiff_t estimate_cycles(const owi_shuffle_kernel *kernel, bool even, ptrdiff_t period,
                                 const owi_piece *piece) {
  const ptrdiff_t windows = kernel->loads + kernel->stores;
  const ptrdiff_t masks = kernel->loads * kernel->stores;
  const ptrdiff_t pass =
      4 + (even ? 2 : 7) * windows + (masks > 12 ? 3 : 2) * masks - kernel->stores;
  const ptrdiff_t passes = owi_divide_up(piece->columns.extent, 2 * period);
  return (80 + piece->rows.extent * (passes * pass + (even ? 12 : 4 * windows))) / 3;
}

// Finds the cheapest period for the pieces, or returns false if none beats `best->cycles`.
static bool improve(layout *best, const owi_piece *pieces, size_t count) {
  layout next;
  if (!find_strips(&next.sides[OWI_TO], pieces, count, OWI_TO) ||
      !find_strips(&next.sides[OWI_FROM], pieces, count, OWI_FROM)) {
    return false;
  }
  const bool even = is_even(&next.sides[OWI_TO]) && is_even(&next.sides[OWI_FROM]);
  const ptrdiff_t before = best->cycles;
  for (ptrdiff_t bytes = OWI_LANE; bytes <= MAX_STEP_BYTES; bytes += OWI_LANE) {
    next.period = owi_least(bytes / next.sides[OWI_TO].at[0].bytes, pieces->columns.extent);
    if (next.period == 0) {
      continue;
    }
    const ptrdiff_t stores = count_windows(&next.sides[OWI_TO], next.period, OWI_TO);
    const ptrdiff_t loads = count_windows(&next.sides[OWI_FROM], next.period, OWI_FROM);
    if (loads > OWI_MAX_WINDOWS || stores > OWI_MAX_WINDOWS) {
      continue;
    }
    next.kernel = even ? OWI_STRIDED(even_shuffles) : OWI_STRIDED(uneven_shuffles);
    while (next.kernel->loads < loads || next.kernel->stores < stores) {
      next.kernel++;
    }
    next.cycles = estimate_cycles(next.kernel, even, next.period, pieces);
    if (next.cycles < best->cycles) {
      *best = next;
    }
  }
  return best->cycles < before;
}

// A kernel with windows to spare repeats the last one.
static void place_windows(owi_window *windows, int wanted, const strips *list, ptrdiff_t period) {
  int count = 0;
  for (const strip *one = list->at; one < list->at + list->count; one++) {
    const ptrdiff_t bytes = stretched(one, period);
    const ptrdiff_t lowest = owi_least(0, (period - 1) * one->start.column);
    for (ptrdiff_t at = 0; at < bytes; at += OWI_LANE) {
      windows[count] = one->start;
      windows[count++].offset += lowest + owi_least(at, bytes - OWI_LANE);
    }
  }
  for (; count < wanted; count++) {
    windows[count] = windows[count - 1];
  }
}

// Sends one byte from `from` to `to`, in every store that covers it.
static void route(owi_shuffle *shuffle, const owi_shuffle_kernel *kernel, owi_window to,
                  owi_window from) {
  for (int s = 0; s < kernel->stores; s++) {
    const size_t place = (size_t)(to.offset - shuffle->stores[s].offset);
    for (int l = 0; place < OWI_LANE && l < kernel->loads; l++) {
      const size_t source = (size_t)(from.offset - shuffle->loads[l].offset);
      const bool holds = source < OWI_LANE && in_step(&shuffle->loads[l], &from);
      shuffle->masks[s][l][place] = (char)(holds ? (int)source : -1);
    }
  }
}

static void route_piece(owi_shuffle *shuffle, const owi_shuffle_kernel *kernel,
                        const owi_piece *piece) {
  const owi_nest *pattern = &piece->pattern;
  ptrdiff_t to_offsets[MAX_STEP_BYTES];
  ptrdiff_t from_offsets[MAX_STEP_BYTES];
  const ptrdiff_t elements = owi_list_offsets(to_offsets, pattern->axes, pattern->rank, OWI_TO);
  owi_list_offsets(from_offsets, pattern->axes, pattern->rank, OWI_FROM);
  for (ptrdiff_t column = 0; column < shuffle->period; column++) {
    for (ptrdiff_t e = 0; e < elements; e++) {
      owi_window to = piece_start(piece, OWI_TO);
      owi_window from = piece_start(piece, OWI_FROM);
      to.offset += column * to.column + to_offsets[e];
      from.offset += column * from.column + from_offsets[e];
      for (ptrdiff_t byte = 0; byte < pattern->width; byte++, to.offset++, from.offset++) {
        route(shuffle, kernel, to, from);
      }
    }
  }
}

static void build(owi_shuffle *shuffle, const layout *chosen, const owi_piece *pieces,
                  size_t count) {
  shuffle->period = chosen->period;
  place_windows(shuffle->stores, chosen->kernel->stores, &chosen->sides[OWI_TO], chosen->period);
  place_windows(shuffle->loads, chosen->kernel->loads, &chosen->sides[OWI_FROM], chosen->period);
  for (size_t p = 0; p < count; p++) {
    route_piece(shuffle, chosen->kernel, &pieces[p]);
  }
}

static ptrdiff_t pattern_bytes(const owi_piece *piece) {
  return piece->pattern.width * owi_count_points(piece->pattern.axes, piece->pattern.rank);
}

static ptrdiff_t building_cycles(const owi_shuffle_kernel *kernel) {
  return OWI_LANE * kernel->stores * (4 + kernel->stores + 2 * kernel->loads);
}

static void adopt(owi_plan *plan, const owi_shuffle *shuffle, const layout *chosen,
                  const owi_piece *piece) {
  plan->name = "shuffle";
  plan->kernel = chosen->kernel->run;
  plan->block = (owi_block){.rows = piece->rows, .columns = piece->columns, .table = shuffle};
}

bool owi_plan_joint_shuffle(owi_plan *plan, owi_shuffle *shuffle, const owi_piece *pieces,
                            size_t count, ptrdiff_t budget) {
  for (size_t p = 0; p < count; p++) {
    if (pattern_bytes(&pieces[p]) > MAX_STEP_BYTES) {
      return false;
    }
  }
  layout best;
  best.cycles = budget;
  if (budget < 2 * SEARCH_CYCLES || !improve(&best, pieces, count) ||
      best.cycles + building_cycles(best.kernel) > budget) {
    return false;
  }
  build(shuffle, &best, pieces, count);
  adopt(plan, shuffle, &best, pieces);
  plan->outer_rank = 0;
  return true;
}

// Takes axis `columns` of `nest` as the shuffle's. The axes inside it are the pattern, joined by
// any that lie inside it in the source. Returns the position that it ends up in.
static int cut_piece(owi_piece *piece, const owi_nest *nest, int columns) {
  for (int d = columns - 1; d >= 0; d--) {
    const owi_axis *axis = &nest->axes[d];
    if (axis->from != 0 && axis->extent <= OWI_MAX_WINDOWS &&
        owi_abs(axis->from) < owi_abs(nest->axes[columns].from) &&
        owi_abs(nest->axes[columns].from) <= MAX_STEP_BYTES) {
      owi_sink_axis(nest->axes, d, columns--);
    }
  }
  *piece = (owi_piece){
      .rows = columns > 0 ? nest->axes[columns - 1] : (owi_axis){1, 0, 0},
      .columns = nest->axes[columns],
      .pattern = {nest->axes + columns + 1, nest->rank - columns - 1, nest->width},
  };
  return columns;
}

bool owi_plan_shuffle(owi_plan *plan, owi_shuffle *shuffle, ptrdiff_t budget) {
  const owi_nest *nest = &plan->nest;
  owi_axis axes[OWI_MAX_AXES];
  const owi_nest trial = {axes, nest->rank, nest->width};
  owi_piece piece;
  layout best;
  int best_columns = -1;
  ptrdiff_t cycles = budget;
  for (int columns = nest->rank - 1; columns >= 0 && cycles >= 2 * SEARCH_CYCLES; columns--) {
    memcpy(axes, nest->axes, (size_t)nest->rank * sizeof(owi_axis));
    const int place = cut_piece(&piece, &trial, columns);
    if (pattern_bytes(&piece) > MAX_STEP_BYTES) {
      break;
    }
    const ptrdiff_t blocks = owi_count_points(axes, place - 1);
    best.cycles = cycles / blocks;
    if (improve(&best, &piece, 1)) {
      best_columns = columns;
      cycles = best.cycles * blocks;
    }
  }
  if (best_columns < 0 || cycles + building_cycles(best.kernel) > budget) {
    return false;
  }
  const int place = cut_piece(&piece, nest, best_columns);
  build(shuffle, &best, &piece, 1);
  adopt(plan, shuffle, &best, &piece);
  plan->outer_rank = place > 0 ? place - 1 : 0;
  return true;
}

#endif
