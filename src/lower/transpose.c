// Finds the transposition in a loop nest, and cuts it into blocks for the tile kernels.
#include "lower/tables.h"
#include "run/cpu.h"

// What a kernel spends on each plane besides its tiles.
#define PLANE_CYCLES 14

// More rows than any block has.
#define ALL_ROWS 1024

// An edge grows by further axes while it is shorter than this.
#define LONG_EDGE (2 * OWI_LINE)

// The sets of the nearest cache repeat after a page, and hold eight lines. One side may take most.
#define CACHE_PERIOD 4096
#define ROWS_PER_SET 6

// Less than this stays in the nearest cache, however its rows fall.
#define CONFLICTS_FROM_BYTES 2048

// The processor's prefetcher follows rows of this many bytes.
#define PREFETCHED_ROW 2048

// Smaller planes are near enough to each other for the processor to follow.
#define PREFETCH_FROM_PLANE 4096

// The steps of one edge that a block covers.
typedef struct span {
  ptrdiff_t start;
  ptrdiff_t steps;
} span;

// The block that starts at step `at` of an edge whose first element is at `address`.
static span block_at(const owi_edge *edge, ptrdiff_t at, const char *address, ptrdiff_t width) {
  ptrdiff_t steps = owi_least(edge->block, edge->axis.extent - at);
  if (at == 0 && edge->aligns && (uintptr_t)address % OWI_LINE >= (size_t)width) {
    steps = (ptrdiff_t)(-(uintptr_t)address % OWI_LINE + OWI_LINE) / width;
    steps = owi_least(steps, OWI_MAX_EDGE_ROWS);
  }
  const ptrdiff_t end = at + steps;
  steps = owi_greatest(steps, edge->fewest);
  return (span){end - steps, steps};
}

typedef struct place {
  char *to; // Of its plane.
  const char *from;
  ptrdiff_t planes_left;
  span x;
  span y;
} place;

static bool is_last(span block, const owi_edge *edge) {
  return block.start + block.steps == edge->axis.extent;
}

// Moves on along the source's rows, then along the output's, and then to the next plane.
static bool advance(place *at, const owi_block *block) {
  const owi_transposition *table = owi_table_of(block);
  const bool ends_row = is_last(at->y, &table->from);
  const bool ends_plane = ends_row && is_last(at->x, &table->to);
  if (ends_plane) {
    if (--at->planes_left == 0) {
      return false;
    }
    at->to += block->planes.to;
    at->from += block->planes.from;
  }
  if (ends_row) {
    at->x = block_at(&table->to, ends_plane ? 0 : at->x.start + at->x.steps, at->to, block->width);
  }
  at->y = block_at(&table->from, ends_row ? 0 : at->y.start + at->y.steps, at->from, block->width);
  return true;
}

static ptrdiff_t offset_of(const place *at, const owi_transposition *table, owi_side side) {
  return at->x.start * owi_stride(&table->to.axis, side) +
         at->y.start * owi_stride(&table->from.axis, side);
}

static void list_rows(owi_later_rows *rows, const place *at, const owi_block *block) {
  const owi_transposition *table = owi_table_of(block);
  const ptrdiff_t across = at->x.steps * table->to.unit;
  const ptrdiff_t down = at->y.steps * table->from.unit;
  const ptrdiff_t *to_rows = table->rows + table->from.first_row;
  rows[OWI_TO] = (owi_later_rows){(uintptr_t)(at->to + offset_of(at, table, OWI_TO)), to_rows,
                                  to_rows + down, across * block->width, 0};
  rows[OWI_FROM] = (owi_later_rows){(uintptr_t)(at->from + offset_of(at, table, OWI_FROM)),
                                    table->rows, table->rows + across, down * block->width, 0};
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `next`.
static void run_blocks(char *to, const char *from, const owi_block *block) {
  const owi_transposition *table = owi_table_of(block);
  const owi_edge *across = &table->to;
  const owi_edge *down = &table->from;
  place next = {to + table->to_offset, from + table->from_offset, block->planes.extent, {0}, {0}};
  next.x = block_at(across, 0, next.to, block->width);
  next.y = block_at(down, 0, next.from, block->width);
  owi_transpose_block tiles = {.to_rows = {table->rows + down->first_row, down->axis.to},
                               .from_rows = {table->rows, across->axis.from},
                               .planes = {.extent = 1}};
  if (across->block == across->axis.extent && down->block == down->axis.extent &&
      !table->prefetches) {
    tiles.planes = block->planes;
    next.planes_left = 1;
  }
  owi_later_rows later[2];
  for (bool more = true; more;) {
    const place at = next;
    more = advance(&next, block);
    tiles.later = more && table->prefetches ? later : NULL;
    if (tiles.later != NULL) {
      list_rows(later, &next, block);
    }
    tiles.to_length = at.x.steps * across->unit;
    tiles.from_length = at.y.steps * down->unit;
    table->kernel(at.to + offset_of(&at, table, OWI_TO), at.from + offset_of(&at, table, OWI_FROM),
                  &tiles);
  }
}

// The axes of an edge, innermost last.
typedef struct chain {
  owi_axis axes[OWI_MAX_AXES];
  int first;
  ptrdiff_t bytes;
} chain;

// Adds the axis that continues `edge` on `side`, if one is left outside `taken`.
static bool extend(chain *edge, const owi_nest *nest, unsigned *taken, owi_side side) {
  for (int d = nest->rank - 1; d >= 0; d--) {
    if ((*taken >> d & 1U) == 0 && owi_length(owi_stride(&nest->axes[d], side)) == edge->bytes) {
      *taken |= 1U << d;
      edge->axes[--edge->first] = nest->axes[d];
      edge->bytes *= nest->axes[d].extent;
      return true;
    }
  }
  return false;
}

static bool lengthen(chain *edge, const owi_nest *nest, unsigned *taken, owi_side side) {
  return edge->bytes < LONG_EDGE && 2 * edge->bytes <= OWI_MAX_EDGE_ROWS * nest->width &&
         extend(edge, nest, taken, side);
}

// Source rows are read forwards, so a reversed axis starts from its other end.
static void straighten(chain *edge, owi_transposition *table) {
  table->to_offset = 0;
  table->from_offset = 0;
  for (owi_axis *axis = edge->axes + edge->first; axis < edge->axes + OWI_MAX_AXES; axis++) {
    if (axis->from < 0) {
      table->to_offset += (axis->extent - 1) * axis->to;
      table->from_offset += (axis->extent - 1) * axis->from;
      *axis = (owi_axis){axis->extent, -axis->to, -axis->from};
    }
  }
}

static void lay_out(owi_transposition *table, owi_side side, chain *axes, ptrdiff_t width) {
  owi_edge *edge = side == OWI_TO ? &table->to : &table->from;
  edge->first_row = side == OWI_TO ? 0 : (int)owi_listed_rows(&table->to);
  owi_axis *outermost = &axes->axes[axes->first];
  const ptrdiff_t length = axes->bytes / width;
  edge->axis = *outermost;
  edge->unit = length / outermost->extent;
  edge->is_even = edge->unit == 1;
  outermost->extent = owi_least(outermost->extent, OWI_MAX_EDGE_ROWS / edge->unit);
  owi_list_offsets(table->rows + edge->first_row, outermost, OWI_MAX_AXES - axes->first,
                   side == OWI_TO ? OWI_FROM : OWI_TO);
}

static bool shares_a_set_with_the_first(const ptrdiff_t *rows, ptrdiff_t row) {
  const ptrdiff_t distance = rows[row] - rows[0];
  return (size_t)(distance + OWI_LINE) % CACHE_PERIOD < 2 * OWI_LINE &&
         owi_length(distance) >= OWI_LINE;
}

// How many of an edge's rows can keep a line each in the nearest cache.
static ptrdiff_t rows_that_fit(const owi_transposition *table, const owi_edge *edge) {
  const ptrdiff_t count = owi_listed_rows(edge);
  for (ptrdiff_t apart = 1; apart * ROWS_PER_SET < count; apart++) {
    int sharing = 1;
    while (sharing <= ROWS_PER_SET &&
           shares_a_set_with_the_first(table->rows + edge->first_row, sharing * apart)) {
      sharing++;
    }
    if (sharing > ROWS_PER_SET) {
      return (ptrdiff_t)1 << (31 - __builtin_clz((unsigned)(apart * ROWS_PER_SET)));
    }
  }
  return ALL_ROWS;
}

// Cuts an edge into blocks of at most `limit` elements, but at least a cache line. A last block
// steps back only as far as the kernel needs, which is `fewest` elements.
static void cut(owi_edge *edge, ptrdiff_t limit, ptrdiff_t fewest, ptrdiff_t width) {
  const ptrdiff_t most = owi_least(limit, OWI_MAX_EDGE_ROWS) / edge->unit;
  const ptrdiff_t line = owi_divide_up(OWI_LINE, edge->unit * width);
  edge->fewest = owi_least(edge->axis.extent, owi_divide_up(fewest, edge->unit));
  edge->block = owi_least(edge->axis.extent, owi_greatest(most, line));
}

static bool can_align(const owi_edge *edge, ptrdiff_t other_stride, ptrdiff_t width) {
  return edge->unit == 1 && edge->axis.extent * width >= 8 * OWI_LINE &&
         edge->block < edge->axis.extent && other_stride % OWI_LINE == 0;
}

// What decides between the kernels.
typedef struct profile {
  ptrdiff_t width;
  ptrdiff_t side;     // Of a tile.
  ptrdiff_t to_bytes; // In a row.
  ptrdiff_t from_bytes;
  ptrdiff_t output_rows; // That fit the cache.
  ptrdiff_t source_rows;
  bool splits_lines; // The stores of a tile often straddle two cache lines.
  owi_row_spacing style;
} profile;

// A pass keeps a few rows of its own side in the cache, and all the block's rows of the other.
static bool conflicts_in_either_pass(const profile *p) {
  return owi_greatest(p->source_rows, p->output_rows) < owi_least(8 * p->side, 64) ||
         p->source_rows < p->side;
}

// A pass takes the side with more cache conflicts as its own, unless source rows are long enough to
// prefetch. With room on both, bytes and short rows from a table do better along the output, and so
// do stores that straddle lines, as each then continues the one before.
static bool prefers_source(const profile *p) {
  if (p->splits_lines && p->width > 1 && p->style == OWI_EVEN && p->source_rows == ALL_ROWS) {
    return false;
  }
  if (p->from_bytes >= PREFETCHED_ROW && p->output_rows >= 16 && (p->style & OWI_EVEN_OUTPUT)) {
    return true;
  }
  if (p->output_rows == ALL_ROWS && p->source_rows == ALL_ROWS) {
    return p->width > 1 && (p->from_bytes > OWI_LINE || (p->style & OWI_EVEN_SOURCE));
  }
  return p->output_rows > p->source_rows;
}

// Whole lines take twice the source rows and registers, which pays for wide elements, and where
// half a line would leave the cache before the rest is written.
static bool writes_whole_lines(const profile *p, bool along_source) {
  const bool is_wide = p->width >= 4 && p->source_rows >= 4 * p->side;
  const bool pays =
      along_source ? is_wide
                   : (is_wide && p->splits_lines) || p->width == 8 || p->output_rows <= 2 * p->side;
  return pays && p->style == OWI_EVEN && p->to_bytes >= OWI_LINE;
}

// AMD's processors with AVX-512 follow a line's worth of source rows by themselves, however long,
// and take a line in one store. Blocks would only interrupt them.
static bool sweeps_whole_rows(const owi_copy *copy, const profile *p) {
  return OWI_CPU_IS_AMD() && copy->vectors == owi_vectors_of(OW_ISA_AVX512) &&
         p->from_bytes >= OWI_LANE && writes_whole_lines(p, true) && !conflicts_in_either_pass(p);
}

// Picks the kernel, and the block that suits it.
static const char *pick_kernel(const owi_copy *copy, const profile *p, bool may_buffer) {
  owi_transposition *table = copy->tables;
  const int log_width = __builtin_ctz((unsigned)p->width);
  const owi_transpose_kernels *kernels = &copy->vectors->transposes[log_width];
  const bool sweeps = sweeps_whole_rows(copy, p);
  const bool along_source = sweeps || prefers_source(p);
  const bool by_lines = writes_whole_lines(p, along_source);
  owi_transpose_kernel *const lines = (*copy->vectors->line_transposes)[log_width][along_source];
  const char *name = "transpose";
  ptrdiff_t to_limit = ALL_ROWS;
  ptrdiff_t from_limit = ALL_ROWS;
  ptrdiff_t from_fewest = p->side;
  if (p->to_bytes < OWI_VECTOR || p->from_bytes < OWI_LANE) {
    name = "thin transpose";
    table->kernel = p->to_bytes > OWI_LANE && p->from_bytes >= OWI_LANE
                        ? kernels->overlapping[p->style == OWI_EVEN]
                        : kernels->thin[p->to_bytes < OWI_LANE][p->from_bytes < OWI_LANE];
  } else if (conflicts_in_either_pass(p) && p->from_bytes >= OWI_LINE && may_buffer) {
    name = "buffered transpose";
    table->kernel = kernels->by_squares[p->style == OWI_EVEN];
    from_fewest = 4 * p->side;
  } else if (along_source) {
    table->kernel = by_lines ? lines : kernels->along_source[p->style];
    from_limit = p->output_rows;
  } else {
    table->kernel = by_lines ? lines : kernels->along_output[p->style];
    to_limit = p->from_bytes > OWI_LINE ? p->source_rows : ALL_ROWS;
  }
  cut(&table->to, to_limit, (by_lines ? 4 : 2) * p->side, p->width);
  cut(&table->from, from_limit, from_fewest, p->width);
  if (sweeps) {
    table->from.block = table->from.axis.extent;
    table->prefetches = false;
  }
  table->to.aligns = can_align(&table->to, table->rows[table->from.first_row + 1], p->width);
  table->from.aligns = can_align(&table->from, table->rows[1], p->width);
  return name;
}

static profile profile_of(const owi_transposition *table, ptrdiff_t width, ptrdiff_t to_bytes,
                          ptrdiff_t from_bytes) {
  const bool is_small = to_bytes / width * from_bytes <= CONFLICTS_FROM_BYTES;
  return (profile){.width = width,
                   .side = OWI_LANE / width,
                   .to_bytes = to_bytes,
                   .from_bytes = from_bytes,
                   .output_rows = is_small ? ALL_ROWS : rows_that_fit(table, &table->from),
                   .source_rows = is_small ? ALL_ROWS : rows_that_fit(table, &table->to),
                   .splits_lines = !is_small && table->from.axis.to % OWI_VECTOR != 0,
                   .style = (table->to.is_even ? OWI_EVEN_SOURCE : OWI_TABLED) |
                            (table->from.is_even ? OWI_EVEN_OUTPUT : OWI_TABLED)};
}

// Returns the axes that the edges take, a bit each, or 0 if the nest is no transposition.
static unsigned find_edges(const owi_nest *nest, chain *to, chain *from) {
  const ptrdiff_t width = nest->width;
  to->first = from->first = OWI_MAX_AXES;
  to->bytes = from->bytes = width;
  unsigned taken = 0;
  if (width >= OWI_LANE || (width & (width - 1)) != 0 || !extend(to, nest, &taken, OWI_TO) ||
      !extend(from, nest, &taken, OWI_FROM)) {
    return 0;
  }
  // An axis may continue both edges. The output has first claim, unless the source is thinner than
  // both it and a lane.
  while ((from->bytes < owi_least(to->bytes, OWI_LANE) && lengthen(from, nest, &taken, OWI_FROM)) ||
         lengthen(to, nest, &taken, OWI_TO) || lengthen(from, nest, &taken, OWI_FROM)) {
  }
  return owi_least(to->bytes, from->bytes) >= owi_greatest(OWI_LANE / 2, 2 * width) ? taken : 0;
}

owi_transpose_fit owi_fit_transpose(const owi_nest *nest) {
  static const ptrdiff_t pair_cycles[] = {60, 24, 10, 5};
  chain to;
  chain from;
  if (find_edges(nest, &to, &from) == 0) {
    return (owi_transpose_fit){.cycles = PTRDIFF_MAX};
  }
  const ptrdiff_t width = nest->width;
  const ptrdiff_t area = to.bytes / width * (from.bytes / width);
  const ptrdiff_t tiles = owi_divide_up(to.bytes, OWI_LANE) * owi_divide_up(from.bytes, OWI_LANE);
  const bool has_halves = owi_least(to.bytes, from.bytes) < OWI_LANE;
  const ptrdiff_t pair = pair_cycles[__builtin_ctz((unsigned)width)] * (has_halves ? 4 : 3) / 3;
  const ptrdiff_t plane = PLANE_CYCLES + owi_divide_up(tiles, 2) * pair;
  return (owi_transpose_fit){.cycles = owi_count_points(nest->axes, nest->rank) / area * plane,
                             .is_full = to.bytes >= OWI_VECTOR && !has_halves &&
                                        tiles > OWI_MAX_WINDOWS / 2,
                             .shorter_row = owi_least(to.bytes, from.bytes)};
}

// Puts the pieces of a stack in the table of the edge along which they lie.
static void add_stack(owi_transposition *table, const owi_stack *stack) {
  owi_edge *edge = stack->side == OWI_TO ? &table->to : &table->from;
  edge->is_even = false;
  for (ptrdiff_t row = 0; row < owi_listed_rows(edge); row++) {
    const owi_piece *piece = &stack->pieces[(size_t)row % stack->count];
    table->rows[edge->first_row + row] += stack->side == OWI_TO ? piece->from : piece->to;
  }
}

// Both sides of less than this may be in a cache that keeps up by itself. As a rule that is the
// second level. On AMD's processors the third does too, and prefetching from it only costs time.
static ptrdiff_t least_bytes_to_prefetch(void) {
  return (ptrdiff_t)(OWI_CPU_IS_AMD() ? 6 : 1) << 20;
}

void owi_use_transpose(owi_copy *copy, const owi_stack *stack, bool may_buffer) {
  owi_transposition *table = copy->tables;
  owi_nest *nest = &copy->nest;
  const ptrdiff_t width = nest->width;
  chain to;
  chain from;
  const unsigned taken = find_edges(nest, &to, &from);
  straighten(&from, table);
  lay_out(table, OWI_TO, &to, width);
  lay_out(table, OWI_FROM, &from, width);
  if (stack != NULL) {
    add_stack(table, stack);
  }
  table->prefetches = owi_nest_bytes(nest) >= least_bytes_to_prefetch() &&
                      to.bytes / width * from.bytes >= PREFETCH_FROM_PLANE;
  const profile profiled = profile_of(table, width, to.bytes, from.bytes);
  copy->name = pick_kernel(copy, &profiled, may_buffer);

  copy->outer_rank = nest->rank;
  for (int d = nest->rank - 1; d >= 0; d--) {
    if ((taken >> d & 1U) != 0) {
      owi_sink_axis(nest->axes, d, --copy->outer_rank);
    }
  }
  const owi_axis planes =
      copy->outer_rank > 0 ? nest->axes[--copy->outer_rank] : (owi_axis){1, 0, 0};
  copy->kernel = run_blocks;
  copy->block = (owi_block){.width = width, .planes = planes};
  copy->table_bytes =
      offsetof(owi_transposition, rows) +
      (size_t)(table->from.first_row + owi_listed_rows(&table->from)) * sizeof *table->rows;
}
