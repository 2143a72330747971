// Derives a byte shuffle from strides. The inner axes of a nest are its pattern, and a step moves
// the pattern for a few columns at once. The bytes that a step reads and writes are covered with
// lane-sized windows that never reach beyond them, and masks say which byte goes where. A permute
// is the same with windows of up to 64 bytes, which may have gaps.
#include "common/compiler.h"
#include "lower/tables.h"

#include <string.h>

#define MAX_STEP_BYTES (OWI_MAX_WINDOWS * OWI_LANE)

// About what it costs to look for a shuffle.
#define SEARCH_CYCLES 300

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
  bool permutes;
  const owi_shuffle_kernel *kernel;
  ptrdiff_t cycles; // For one block.
} layout;

static bool in_step(const owi_window *a, const owi_window *b) {
  return a->column == b->column && a->row == b->row;
}

static owi_window piece_start(const owi_piece *piece, owi_side side) {
  return (owi_window){side == OWI_TO ? piece->to : piece->from, owi_stride(&piece->columns, side),
                      owi_stride(&piece->rows, side), piece->anchors[side]};
}

// Joins `next` to a strip that is at most `slack` bytes away, or else lists it. Fails if it would
// bridge two, which keeps strips from overlapping.
static bool add_strip(strips *list, strip next, ptrdiff_t slack) {
  const ptrdiff_t low = next.start.offset;
  const ptrdiff_t high = low + next.bytes;
  int joined = 0;
  for (strip *old = list->at; old < list->at + list->count; old++) {
    const ptrdiff_t end = old->start.offset + old->bytes;
    if (low <= end + slack && old->start.offset <= high + slack &&
        old->start.piece == next.start.piece) {
      old->start.offset = owi_least(low, old->start.offset);
      old->bytes = owi_greatest(high, end) - old->start.offset;
      joined++;
      if (slack > 0) {
        break; // Loads may overlap.
      }
    }
  }
  if (joined == 0 && list->count < OWI_MAX_WINDOWS) {
    list->at[list->count++] = next;
    joined++;
  }
  return joined == 1;
}

static bool find_strips(strips *list, const owi_piece *pieces, size_t count, owi_side side) {
  list->count = 0;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    const owi_window start = piece_start(piece, side);
    const bool is_value = side == OWI_FROM && piece->fill != NULL;
    const ptrdiff_t bytes = is_value ? OWI_LANE : piece->pattern.width;
    // A gap of less than a column lies between two elements of one source, so it can be read.
    const ptrdiff_t slack = side == OWI_TO ? 0 : owi_least(owi_length(start.column), OWI_LANE);
    ptrdiff_t offsets[MAX_STEP_BYTES];
    const ptrdiff_t elements =
        owi_list_offsets(offsets, piece->pattern.axes, piece->pattern.rank, side);
    for (ptrdiff_t e = 0; e < elements; e++) {
      const strip next = {{start.offset + offsets[e], start.column, start.row, start.piece}, bytes};
      if (!add_strip(list, next, slack)) {
        return false;
      }
    }
  }
  return true;
}

static ptrdiff_t stretched(const strip *one, ptrdiff_t period) {
  return one->bytes + (period - 1) * owi_length(one->start.column);
}

// The windows that `period` columns need, or 0 if they would reach beyond their strips.
static ptrdiff_t count_windows(const strips *list, ptrdiff_t period, owi_side side) {
  ptrdiff_t windows = 0;
  for (const strip *one = list->at; one < list->at + list->count; one++) {
    const ptrdiff_t bytes = stretched(one, period);
    const bool writes_gaps = side == OWI_TO && period > 1 && one->start.column != one->bytes;
    if (bytes > MAX_STEP_BYTES || writes_gaps) {
      return OWI_MAX_WINDOWS + 1;
    }
    if (bytes < OWI_LANE) {
      return 0;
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
      4 + (even ? 2 : 5) * windows + (masks > 12 ? 3 : 2) * masks - kernel->stores;
  const ptrdiff_t passes = owi_divide_up(piece->columns.extent, 2 * period);
  return (20 + piece->rows.extent * (passes * pass + (even ? 12 : 4 * windows))) / 3;
}

// The most columns for which the strips fit `windows` of a permute, which may be none.
static ptrdiff_t longest_period(const strips *list, int windows) {
  const ptrdiff_t room = windows / list->count * OWI_LINE;
  ptrdiff_t period = PTRDIFF_MAX;
  for (const strip *one = list->at; one < list->at + list->count; one++) {
    if (one->bytes > room) {
      return 0;
    }
    if (one->start.column != 0) {
      period = owi_least(period, (room - one->bytes) / owi_length(one->start.column) + 1);
    }
  }
  return period;
}

static ptrdiff_t count_permuted_windows(const strips *list, ptrdiff_t period) {
  ptrdiff_t windows = 0;
  for (const strip *one = list->at; one < list->at + list->count; one++) {
    windows += owi_divide_up(stretched(one, period), OWI_LINE);
  }
  return windows;
}

static void try_permute(const owi_copy *copy, layout *best, layout *next, const owi_piece *piece) {
  const ptrdiff_t period = owi_least(
      piece->columns.extent, owi_least(longest_period(&next->sides[OWI_FROM], OWI_PERMUTED_LOADS),
                                       longest_period(&next->sides[OWI_TO], OWI_PERMUTED_STORES)));
  if (period == 0) {
    return;
  }
  const ptrdiff_t loads = count_permuted_windows(&next->sides[OWI_FROM], period);
  const ptrdiff_t stores = count_permuted_windows(&next->sides[OWI_TO], period);
  const ptrdiff_t steps = owi_divide_up(piece->columns.extent, period);
  next->period = period;
  next->permutes = true;
  next->kernel = &copy->vectors->permutes[loads - 1][stores - 1];
  next->cycles =
      (20 + piece->rows.extent * (steps * (4 + 3 * loads + (loads > 2 ? 8 : 6) * stores) + 4)) / 3;
  if (next->cycles < best->cycles) {
    *best = *next;
  }
}

// Finds the cheapest period for the pieces, or returns false if none beats `best->cycles`.
static bool improve(const owi_copy *copy, layout *best, const owi_piece *pieces, size_t count) {
  layout next;
  if (!find_strips(&next.sides[OWI_TO], pieces, count, OWI_TO) ||
      !find_strips(&next.sides[OWI_FROM], pieces, count, OWI_FROM)) {
    return false;
  }
  const bool even = is_even(&next.sides[OWI_TO]) && is_even(&next.sides[OWI_FROM]);
  const ptrdiff_t before = best->cycles;
  next.period = 0;
  next.permutes = false;
  for (ptrdiff_t bytes = OWI_LANE; bytes <= MAX_STEP_BYTES; bytes += OWI_LANE) {
    const ptrdiff_t period =
        owi_least(bytes / next.sides[OWI_TO].at[0].bytes, pieces->columns.extent);
    if (period == next.period) {
      continue;
    }
    next.period = period;
    const ptrdiff_t stores = count_windows(&next.sides[OWI_TO], next.period, OWI_TO);
    const ptrdiff_t loads = count_windows(&next.sides[OWI_FROM], next.period, OWI_FROM);
    if (loads > OWI_MAX_WINDOWS || stores > OWI_MAX_WINDOWS) {
      break;
    }
    if (loads == 0 || stores == 0) {
      continue;
    }
    next.kernel = &copy->vectors->shuffles[even][loads - 1][stores - 1];
    next.cycles = estimate_cycles(next.kernel, even, next.period, pieces);
    if (next.cycles < best->cycles) {
      *best = next;
    }
  }
  if (even && owi_permutes_bytes(copy->vectors)) {
    try_permute(copy, best, &next, pieces);
  }
  return best->cycles < before;
}

// The strips of one side of a step, laid end to end so that each byte has a small position.
typedef struct positions {
  ptrdiff_t of_strips[OWI_MAX_WINDOWS]; // Where each starts in the first column.
  uint8_t of_windows[OWI_MAX_WINDOWS];
} positions;

// A kernel with windows to spare repeats the last one.
static positions place_windows(owi_window *windows, int wanted, const layout *chosen,
                               owi_side side) {
  const strips *list = &chosen->sides[side];
  const ptrdiff_t period = chosen->period;
  const ptrdiff_t size = chosen->permutes ? OWI_LINE : OWI_LANE;
  positions placed;
  int count = 0;
  for (int s = 0; s < list->count; s++) {
    const strip *one = &list->at[s];
    const ptrdiff_t bytes = stretched(one, period);
    const ptrdiff_t lowest = owi_least(0, (period - 1) * one->start.column);
    const ptrdiff_t position = count * size;
    placed.of_strips[s] = position - lowest;
    for (ptrdiff_t next = 0; next < bytes; next += size, count++) {
      const ptrdiff_t at = chosen->permutes ? next : owi_least(next, bytes - size);
      windows[count] = one->start;
      windows[count].offset += lowest + at;
      placed.of_windows[count] = (uint8_t)(position + at);
    }
  }
  for (; count < wanted; count++) {
    windows[count] = windows[count - 1];
    placed.of_windows[count] = placed.of_windows[count - 1];
  }
  return placed;
}

// Lists the positions of the elements of a piece's pattern, and returns how many there are.
static OWI_NOINLINE ptrdiff_t locate(uint8_t *found, const owi_piece *piece, const layout *chosen,
                                     const positions *placed, owi_side side) {
  ptrdiff_t offsets[MAX_STEP_BYTES];
  const owi_window start = piece_start(piece, side);
  const strip *list = chosen->sides[side].at;
  const ptrdiff_t count = owi_list_offsets(offsets, piece->pattern.axes, piece->pattern.rank, side);
  for (ptrdiff_t e = 0; e < count; e++) {
    const ptrdiff_t offset = start.offset + offsets[e];
    const strip *one = list;
    while (offset < one->start.offset || one->start.piece != start.piece ||
           offset + piece->pattern.width > one->start.offset + one->bytes) {
      one++;
    }
    found[e] = (uint8_t)(placed->of_strips[one - list] + offset - one->start.offset);
  }
  return count;
}

// Notes, at the position of each byte that `piece` writes, the position that it is read from.
static void route(uint8_t *sources, const owi_piece *piece, const layout *chosen,
                  const positions placed[2]) {
  uint8_t to[MAX_STEP_BYTES];
  uint8_t from[MAX_STEP_BYTES];
  const owi_axis columns = piece->columns;
  const ptrdiff_t period = chosen->period;
  const ptrdiff_t width = piece->pattern.width;
  const ptrdiff_t count = locate(to, piece, chosen, &placed[OWI_TO], OWI_TO);
  locate(from, piece, chosen, &placed[OWI_FROM], OWI_FROM);
  for (ptrdiff_t e = 0; e < count; e++) {
    for (ptrdiff_t byte = 0; byte < width; byte++) {
      for (ptrdiff_t column = 0; column < period; column++) {
        sources[to[e] + byte + column * columns.to] =
            (uint8_t)(from[e] + byte + column * columns.from);
      }
    }
  }
}

static void build_permute(owi_permute *permute, const layout *chosen, const owi_piece *pieces,
                          size_t count, const positions placed[2]) {
  *permute = (owi_permute){0};
  memset(permute->sources, UINT8_MAX, sizeof permute->sources);
  for (size_t p = 0; p < count; p++) {
    route(permute->sources, &pieces[p], chosen, placed);
  }
  for (int byte = 0; byte < chosen->kernel->stores * OWI_LINE; byte++) {
    const uint8_t source = permute->sources[byte];
    if (source != UINT8_MAX) {
      permute->stored[byte / OWI_LINE] |= (uint64_t)1 << byte % OWI_LINE;
      permute->loaded[source / OWI_LINE] |= (uint64_t)1 << source % OWI_LINE;
    }
  }
}

static void build(owi_shuffle *shuffle, const layout *chosen, const owi_piece *pieces,
                  size_t count) {
  const owi_shuffle_kernel kernel = *chosen->kernel;
  const positions placed[2] = {place_windows(shuffle->stores, kernel.stores, chosen, OWI_TO),
                               place_windows(shuffle->loads, kernel.loads, chosen, OWI_FROM)};
  shuffle->period = chosen->period;
  shuffle->load_count = kernel.loads;
  shuffle->store_count = kernel.stores;
  if (chosen->permutes) {
    build_permute(&shuffle->permute, chosen, pieces, count, placed);
    return;
  }
  uint8_t sources[MAX_STEP_BYTES];
  for (size_t p = 0; p < count; p++) {
    route(sources, &pieces[p], chosen, placed);
  }
  for (int s = 0; s < kernel.stores; s++) {
    uint8_t wanted[OWI_LANE];
    memcpy(wanted, sources + placed[OWI_TO].of_windows[s], sizeof wanted);
    for (int l = 0; l < kernel.loads; l++) {
      uint8_t mask[OWI_LANE];
      for (int byte = 0; byte < OWI_LANE; byte++) {
        const uint8_t place = (uint8_t)(wanted[byte] - placed[OWI_FROM].of_windows[l]);
        mask[byte] = place < OWI_LANE ? place : UINT8_MAX;
      }
      memcpy(shuffle->masks[s][l], mask, sizeof mask);
    }
  }
}

static ptrdiff_t building_cycles(const layout *chosen) {
  const owi_shuffle_kernel *kernel = chosen->kernel;
  return 100 + kernel->stores * (chosen->permutes ? 250 : 40 + 5 * kernel->loads);
}

static void adopt(owi_copy *copy, const layout *chosen, const owi_piece *piece) {
  copy->name = "shuffle";
  copy->kernel = chosen->kernel->run;
  copy->block = (owi_block){.planes = {1, 0, 0}, .rows = piece->rows, .columns = piece->columns};
  copy->table_bytes =
      offsetof(owi_shuffle, masks) +
      (chosen->permutes ? sizeof(owi_permute)
                        : (size_t)chosen->kernel->stores * OWI_MAX_WINDOWS * OWI_LANE);
}

bool owi_try_joint_shuffle(owi_copy *copy, const owi_piece *pieces, size_t count,
                           ptrdiff_t budget) {
  for (size_t p = 0; p < count; p++) {
    if (owi_nest_bytes(&pieces[p].pattern) > MAX_STEP_BYTES) {
      return false;
    }
  }
  layout best;
  best.cycles = budget;
  if (budget < 2 * SEARCH_CYCLES || !improve(copy, &best, pieces, count) ||
      best.cycles + building_cycles(&best) > budget) {
    return false;
  }
  build(copy->tables, &best, pieces, count);
  adopt(copy, &best, pieces);
  copy->name = "joint shuffle";
  copy->outer_rank = 0;
  return true;
}

// Takes axis `columns` of `nest` as the shuffle's. The axes inside it are the pattern, joined by
// any that lie inside it in the source. Returns the position that it ends up in.
static int cut_piece(owi_piece *piece, const owi_nest *nest, int columns) {
  for (int d = columns - 1; d >= 0; d--) {
    const owi_axis *axis = &nest->axes[d];
    if (axis->from != 0 && axis->extent <= OWI_MAX_WINDOWS &&
        owi_length(axis->from) < owi_length(nest->axes[columns].from) &&
        owi_length(nest->axes[columns].from) <= MAX_STEP_BYTES) {
      owi_sink_axis(nest->axes, d, columns--);
    }
  }
  *piece = owi_piece_at(nest, columns);
  return columns;
}

bool owi_try_shuffle(owi_copy *copy, ptrdiff_t budget) {
  const owi_nest *nest = &copy->nest;
  owi_axis axes[OWI_MAX_AXES];
  const owi_nest trial = {axes, nest->rank, nest->width};
  owi_piece piece;
  layout best;
  int best_columns = -1;
  ptrdiff_t cycles = budget;
  for (int columns = nest->rank - 1; columns >= 0 && cycles >= 2 * SEARCH_CYCLES; columns--) {
    memcpy(axes, nest->axes, (size_t)nest->rank * sizeof(owi_axis));
    const int place = cut_piece(&piece, &trial, columns);
    if (owi_nest_bytes(&piece.pattern) > MAX_STEP_BYTES) {
      break;
    }
    const ptrdiff_t blocks = owi_count_points(axes, place - 1);
    best.cycles = cycles / blocks;
    if (improve(copy, &best, &piece, 1)) {
      best_columns = columns;
      cycles = best.cycles * blocks;
    }
  }
  if (best_columns < 0 || cycles + building_cycles(&best) > budget) {
    return false;
  }
  const int place = cut_piece(&piece, nest, best_columns);
  build(copy->tables, &best, &piece, 1);
  adopt(copy, &best, &piece);
  owi_repeat_piece(copy, place);
  return true;
}
