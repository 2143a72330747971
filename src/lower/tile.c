#include "lower/tile.h"

#include "common/compiler.h"
#include "run/run.h"

// A box, and the tiles that it is cut into.
typedef struct grid {
  owi_builder *builder;
  const owi_tiling *tiling;
  owi_box tile;
  ptrdiff_t counts[OWI_MAX_AXES]; // Of whole tiles.
} grid;

// ---- The shape of a tile

static ptrdiff_t least_extent(const owi_box *box, const owi_tiling *tiling, int axis) {
  return owi_least(owi_greatest(tiling->least[axis], 1), box->extents[axis]);
}

static size_t work_in(const owi_box *box, const owi_tiling *tiling) {
  size_t work = 0;
  return __builtin_mul_overflow((size_t)owi_volume(box, OWI_ALL_AXES), tiling->point_work, &work)
             ? SIZE_MAX
             : work;
}

// The outermost of `counts` that makes nearly even parts of at least `least`, or else the longest.
static int axis_to_split(const ptrdiff_t *counts, const ptrdiff_t *least, int rank, owi_axes barred,
                         ptrdiff_t parts) {
  int longest = -1;
  for (int d = 0; d < rank; d++) {
    if (counts[d] == 1 || owi_has_axis(barred, d)) {
      continue;
    }
    if ((counts[d] % parts == 0 || counts[d] >= 8 * parts) &&
        (least == NULL || counts[d] / parts >= least[d])) {
      return d;
    }
    longest = longest < 0 || counts[d] > counts[longest] ? d : longest;
  }
  return longest;
}

// A long row that the threads cannot share equally is cut into many equal pieces if it can be, as
// uneven shares would start within cache lines and leave a remainder for one thread.
static ptrdiff_t share_of(ptrdiff_t extent, ptrdiff_t parts, bool is_row) {
  const bool is_uneven = is_row && extent % parts != 0 && extent / parts >= 1 << 20;
  for (ptrdiff_t pieces = 16 * parts; is_uneven && pieces < 32 * parts; pieces++) {
    if (extent % pieces == 0) {
      return extent / pieces;
    }
  }
  return extent / parts;
}

// Even tiles leave the least over, and multiples of 16 fill vectors.
static ptrdiff_t extent_up_to(ptrdiff_t extent, ptrdiff_t most) {
  const ptrdiff_t even = owi_even_block(extent, most);
  if (even == extent || most < 16) {
    return even;
  }
  return extent % even == 0 && even >= 256 ? even : owi_least(even + 15, most) / 16 * 16;
}

// Gives the tile up to `room` points, and returns how many it has.
static ptrdiff_t shape_tile(grid *g, const owi_box *box, ptrdiff_t room) {
  const owi_tiling *tiling = g->tiling;
  ptrdiff_t *tile = g->tile.extents;
  const ptrdiff_t parts =
      tiling->fits_threads ? (ptrdiff_t)owi_count_parts(g->builder, work_in(box, tiling)) : 1;
  const int split =
      parts > 1 ? axis_to_split(box->extents, tiling->least, box->rank, tiling->in_order, parts)
                : -1;
  ptrdiff_t points = 1;
  for (int d = 0; d < box->rank; d++) {
    tile[d] = least_extent(box, tiling, d);
    points *= tile[d] < box->extents[d] ? tile[d] : 1;
  }
  owi_axes single = 0;
  for (int d = box->rank - 1; d >= 0; d--) {
    const ptrdiff_t extent = box->extents[d];
    ptrdiff_t most = tiling->most[d] > 0 ? tiling->most[d] : extent;
    most = d == split ? owi_least(most, share_of(extent, parts, d == box->rank - 1)) : most;
    if (tile[d] < extent && !owi_has_axis(single, d)) {
      points /= tile[d];
      const ptrdiff_t fitting = owi_greatest(room / points, 1);
      tile[d] = owi_greatest(tile[d], most <= fitting ? owi_least(most, extent)
                                                      : extent_up_to(extent, fitting));
      points *= tile[d];
    }
    single |= tile[d] < extent && owi_has_axis(tiling->in_order, d) ? tiling->in_order : 0;
    g->counts[d] = extent / tile[d];
  }
  return points;
}

// ---- One step for all whole tiles

// Whether the loops move two operands alike, so that one can be addressed from the other.
static bool keep_pace(const grid *g, const owi_operand *a, const ptrdiff_t *strides) {
  for (int d = 0; d < g->tile.rank; d++) {
    if (g->counts[d] > 1 && a->strides[d] != (strides != NULL ? strides[d] : 0)) {
      return false;
    }
  }
  return true;
}

// Lists the operands that the loops move, and addresses all from those. Returns how many there are.
static int anchor_operands(const grid *g, const owi_address *given, uint8_t *anchors) {
  owi_operand *operands = g->tile.operands;
  int count = 0;
  for (int k = 0; k < g->tile.count; k++) {
    if (given[k].slot < 0 && keep_pace(g, &operands[k], NULL)) {
      continue;
    }
    int a = 0;
    while (a < count && (given[anchors[a]].slot != given[k].slot ||
                         !keep_pace(g, &operands[k], operands[anchors[a]].strides))) {
      a++;
    }
    if (a == count) {
      anchors[count++] = (uint8_t)k;
    }
    operands[k].at =
        (owi_address){.offset = given[k].offset - given[anchors[a]].offset, .slot = (int16_t)a};
  }
  return count;
}

static void write_loops(const grid *g, owi_step *step, const uint8_t *anchors, size_t work) {
  const owi_tiling *tiling = g->tiling;
  const int rank = g->tile.rank;
  const size_t threads = owi_count_parts(g->builder, work);
  const int split = work > 0 && OWI_THREADS ? axis_to_split(g->counts, NULL, rank, tiling->in_order,
                                                            threads > 1 ? (ptrdiff_t)threads : 4)
                                            : -1;
  int loop = 0;
  for (int turn = 0; turn < 2 * rank; turn++) {
    const int d = turn < rank ? turn : turn - rank;
    if (g->counts[d] == 1 || owi_has_axis(tiling->fastest, d) != (turn >= rank)) {
      continue;
    }
    if (d == split && g->builder->scratch == NULL) {
      step->split = (uint8_t)loop;
      step->parts = (uint8_t)owi_least((ptrdiff_t)owi_parts_for(work), g->counts[d]);
    }
    ptrdiff_t *next = owi_loop_of(step, loop++);
    *next++ = g->counts[d];
    for (int a = 0; a < step->operand_count; a++) {
      *next++ =
          (ptrdiff_t)((size_t)g->tile.operands[anchors[a]].strides[d] * (size_t)g->tile.extents[d]);
    }
  }
}

// Opens the step, and adds its body.
static OWI_NOINLINE owi_step *open_loops(const grid *g, size_t work) {
  const owi_box *tile = &g->tile;
  owi_address given[OWI_MAX_OPERANDS];
  uint8_t anchors[OWI_MAX_OPERANDS];
  int loops = 0;
  for (int d = 0; d < tile->rank; d++) {
    loops += g->counts[d] > 1;
  }
  for (int k = 0; k < tile->count; k++) {
    given[k] = tile->operands[k].at;
  }
  const int count = loops > 0 ? anchor_operands(g, given, anchors) : 0;
  owi_step *step = owi_open_step(g->builder, count, loops, 0, 0);
  if (step != NULL && loops > 0) {
    for (int a = 0; a < count; a++) {
      owi_operands_of(step)[a] = given[anchors[a]];
    }
    write_loops(g, step, anchors, work);
  }
  g->tiling->body(g->builder, tile, g->tiling->job);
  for (int k = 0; k < tile->count; k++) {
    tile->operands[k].at = given[k];
  }
  return step;
}

static void shift(const owi_box *box, int axis, ptrdiff_t count) {
  for (owi_operand *operand = box->operands; operand < box->operands + box->count; operand++) {
    operand->at = owi_displaced(operand->at, count, operand->strides[axis]);
  }
}

// Adds the body for each tile in turn, where a one-shot call's arena cannot hold it all at once.
static void unroll_loops(char *scratch, void *job) {
  const grid *g = job;
  owi_builder *builder = g->builder;
  const ow_context *context = builder->context;
  char *const outer_scratch = builder->scratch;
  const size_t scratch_used = builder->scratch_used;
  builder->scratch = scratch;
  ptrdiff_t done[OWI_MAX_AXES] = {0};
  for (int d = 0; d >= 0;) {
    g->tiling->body(builder, &g->tile, g->tiling->job);
    builder->scratch_used = scratch_used;
    builder->context = NULL; // One tile is enough for a trace.
    for (d = g->tile.rank - 1; d >= 0 && ++done[d] == g->counts[d]; d--) {
      shift(&g->tile, d, (1 - done[d]) * g->tile.extents[d]);
      done[d] = 0;
    }
    if (d >= 0) {
      shift(&g->tile, d, g->tile.extents[d]);
    }
  }
  builder->context = context;
  builder->scratch = outer_scratch;
}

static void unroll(grid *g, owi_scratch_size size) {
  owi_builder *builder = g->builder;
  const size_t limit = builder->scratch_limit;
  if (size == OWI_NO_SCRATCH) {
    unroll_loops(builder->scratch, g);
  } else {
    builder->scratch_limit = OWI_SCRATCH_BYTES(size);
    owi_lend_scratch(size, unroll_loops, g);
    builder->scratch_limit = limit;
  }
}

// Returns the scratch that a tile takes, if that is too much, and has then added nothing. Else 0.
static size_t add_whole_tiles(grid *g, size_t work) {
  owi_builder *builder = g->builder;
  const size_t start = builder->used;
  const size_t scratch_used = builder->scratch_used;
  const size_t outer_peak = builder->scratch_peak;
  const bool is_outermost = builder->depth == 0;
  builder->scratch_peak = scratch_used;
  owi_step *step = open_loops(g, work);
  const size_t peak = builder->scratch_peak;
  const bool spoilt = owi_is_spoilt(builder);
  builder->scratch_used = scratch_used;
  owi_scratch_size size = OWI_NO_SCRATCH;
  if (is_outermost && builder->scratch == NULL && peak > 0 && !spoilt) {
    for (size = OWI_SMALL_SCRATCH; OWI_SCRATCH_BYTES(size) < peak;) {
      size++;
    }
  }

  if (spoilt || (is_outermost && !owi_keeps_steps(builder) && builder->used > builder->capacity)) {
    builder->depth--;
    builder->used = start;
    if (!spoilt) {
      unroll(g, size);
    }
  } else if (step != NULL && size == OWI_NO_SCRATCH && step->loop_count == 0 && !builder->streams &&
             owi_keeps_steps(builder)) {
    step->size = step->body; // It would only pass the time: its body stands on its own.
    builder->depth--;
  } else {
    if (step != NULL) {
      step->scratch = (uint8_t)size;
    }
    owi_close_step(builder, step);
  }
  builder->scratch_peak = !spoilt && !is_outermost && peak > outer_peak ? peak : outer_peak;
  return spoilt ? peak - scratch_used : 0;
}

// ---- Ragged edges

static void tile_again(owi_builder *builder, const owi_box *box, void *tiling) {
  owi_tile(builder, box, tiling);
}

// An edge that runs later would be out of order with the loops outside it, so those come first.
static OWI_NOINLINE void tile_outer_axes(owi_builder *builder, const owi_box *box,
                                         const owi_tiling *tiling, int ragged) {
  owi_tiling outer = {.body = tile_again,
                      .job = (void *)tiling,
                      .scratch = tiling->scratch,
                      .in_order = tiling->in_order,
                      .point_work = tiling->point_work};
  for (int d = 0; d < box->rank; d++) {
    outer.least[d] = outer.most[d] = d < ragged ? 1 : box->extents[d];
  }
  owi_tile(builder, box, &outer);
}

// The first ragged axis that must keep its order with one outside it, or -1.
static int ragged_in_order(const grid *g, const owi_box *box) {
  bool has_outer = false;
  for (int d = 0; d < box->rank; d++) {
    if (owi_has_axis(g->tiling->in_order, d) && box->extents[d] > 1) {
      if (has_outer && g->counts[d] * g->tile.extents[d] < box->extents[d]) {
        return d;
      }
      has_outer = true;
    }
  }
  return -1;
}

static void tile_within_limit(owi_builder *builder, const owi_box *box, const owi_tiling *tiling) {
  grid g = {builder, tiling, *box, {0}};
  ptrdiff_t room = tiling->most_points > 0 ? tiling->most_points : PTRDIFF_MAX;
  for (;;) {
    const ptrdiff_t points = shape_tile(&g, box, room);
    const int ragged = ragged_in_order(&g, box);
    if (ragged >= 0) {
      tile_outer_axes(builder, box, tiling, ragged);
      return;
    }
    const size_t wanted = add_whole_tiles(&g, work_in(box, tiling));
    if (wanted == 0) {
      break;
    }
    if (points == 1 || points > room || points <= tiling->least_points) {
      if (tiling->too_large != NULL) {
        tiling->too_large(builder, box, tiling->job);
      } else {
        builder->scratch_peak = builder->scratch_used + wanted; // The tile around it must shrink.
      }
      return;
    }
    // Scratch is about proportional to the points. These are 64ths of what there is.
    const ptrdiff_t spare = (ptrdiff_t)(builder->scratch_limit - builder->scratch_used);
    const ptrdiff_t share =
        owi_greatest(((ptrdiff_t)wanted - 1) / owi_greatest(spare / 64, 1) + 1, 72);
    room = points / share * 64 + (share < PTRDIFF_MAX / 64 ? points % share * 64 / share : 0);
    room = owi_greatest(room, owi_greatest(tiling->least_points, 1));
  }

  // Inner edges come first, as in row-major order.
  for (int d = 0; d < box->rank; d++) {
    g.tile.extents[d] *= g.counts[d];
  }
  for (int d = box->rank - 1; d >= 0; d--) {
    const ptrdiff_t covered = g.tile.extents[d];
    if (covered < box->extents[d]) {
      g.tile.extents[d] = box->extents[d] - covered;
      shift(box, d, covered);
      owi_tile(builder, &g.tile, tiling);
      shift(box, d, -covered);
      g.tile.extents[d] = box->extents[d];
    }
  }
}

void owi_tile(owi_builder *builder, const owi_box *box, const owi_tiling *tiling) {
  const size_t limit = builder->scratch_limit;
  if (owi_is_spoilt(builder)) {
    return;
  }
  if (limit == 0 && tiling->scratch != OWI_NO_SCRATCH) {
    builder->scratch_limit = OWI_SCRATCH_BYTES(tiling->scratch);
  }
  tile_within_limit(builder, box, tiling);
  builder->scratch_limit = limit;
}
