#include "lower/moves.h"

#include "common/built.h"
#include "common/compiler.h"
#include "lower/copy.h"
#include "lower/joint.h"
#include "lower/stage.h"
#include "lower/tile.h"

// An output this large would only push its source, and then itself, out of the last-level cache.
#define STREAM_FROM_BYTES ((ptrdiff_t)16 << 20)
#define STREAM_FROM_ROWS 2048

// A build with a single dtype to compute in has nothing to cast.
#define CASTABLE ((ow_dtype_set)OW_BUILT_DTYPES & OWI_ARITHMETIC_DTYPES)
#define HAS_CASTS ((CASTABLE & (CASTABLE - 1)) != 0)

typedef struct job {
  const owi_move *move;
  unsigned options;
} job;

static void copy_tile(owi_builder *builder, const owi_box *tile, const owi_operand *from,
                      const job *own) {
  owi_move part;
  owi_set_move(&part, tile, OWI_ALL_AXES, &tile->operands[OWI_TO], from);
  part.rank = owi_merge_axes(part.axes, part.rank);
  part.value = own->move->value;
  owi_lower_copy(builder, &part, own->options);
}

static void copy_directly(owi_builder *builder, const owi_box *tile, void *own) {
  copy_tile(builder, tile, &tile->operands[OWI_FROM], own);
}

static void copy_through_buffer(owi_builder *builder, const owi_box *tile, void *own) {
  const owi_operand *from = &tile->operands[OWI_FROM];
  const owi_operand buffer = owi_take_buffer(builder, tile, OWI_ALL_AXES, from->dtype);
  owi_transfer(builder, tile, &buffer, from);
  copy_tile(builder, tile, &buffer, own);
}

static void cast_tile(owi_builder *builder, const owi_box *tile, void *own) {
  (void)own;
  owi_transfer(builder, tile, &tile->operands[OWI_TO], &tile->operands[OWI_FROM]);
}

// A transposition of long rows writes lines far apart, which the processor does not prefetch.
// Streaming spares them from being read at all. That works if all output rows are aligned alike.
static bool streams_through_buffer(owi_move *move) {
  owi_nest nest = owi_nest_of(move, 0);
  owi_fold_run(&nest);
  return OWI_HAS_TABLES && owi_fit_transpose(&nest).shorter_row >= STREAM_FROM_ROWS &&
         nest.axes[owi_densest_source_axis(&nest)].to % OWI_LINE == 0;
}

// Moves the columns up to where a cache line of the output starts, and leaves the rest in the box.
static void tile_up_to_line(owi_builder *builder, owi_box *box, const owi_tiling *tiling) {
  const int last = box->rank - 1;
  const owi_address to = box->operands[OWI_TO].at;
  const ptrdiff_t extent = box->extents[last];
  const ptrdiff_t head =
      (ptrdiff_t)((0 - to.phase - to.offset) % OWI_LINE) / box->operands[OWI_TO].strides[last];
  if (head > 0 && head < extent) {
    box->extents[last] = head;
    owi_tile(builder, box, tiling);
    box->extents[last] = extent - head;
    for (owi_operand *side = box->operands; side < box->operands + 2; side++) {
      side->at = owi_displaced(side->at, head, side->strides[last]);
    }
  }
}

static OWI_NOINLINE void lower_in_tiles(owi_builder *builder, owi_tile_body *body, job own) {
  const owi_move *move = own.move;
  owi_operand sides[] = {owi_side_of(move, move->rank, OWI_TO),
                         owi_side_of(move, move->rank, OWI_FROM)};
  owi_box box = owi_box_of(move, move->rank, sides, 2);
  owi_tiling tiling = {.body = body,
                       .job = &own,
                       .scratch = OWI_MEDIUM_SCRATCH,
                       .point_work = owi_point_work(move),
                       .fits_threads = true};
  const int densest = owi_densest_axis(&box, &sides[OWI_FROM]);
  if (body != copy_directly) {
    owi_span_lines(&box, &sides[OWI_FROM], tiling.least);
    tiling.fastest = densest >= 0 ? 1U << densest : 0; // Each tile continues the source's rows.
  } else if (densest >= 0) {
    tiling.least[densest] = 4 * OWI_LINE / owi_length(sides[OWI_FROM].strides[densest]);
  }
  if (OWI_VECTORS && body == copy_through_buffer) {
    tile_up_to_line(builder, &box, &tiling);
  }
  owi_tile(builder, &box, &tiling);
}

static void lower_move(owi_builder *builder, owi_move *move) {
  const ptrdiff_t points = owi_count_points(move->axes, move->rank);
  const bool streams = OWI_VECTORS && points * owi_bytes_of(move->to_dtype) >= STREAM_FROM_BYTES &&
                       owi_vectors_of(builder->isa) != NULL;
  const unsigned options = OWI_TABLES | OWI_BUFFERS | (streams ? OWI_STREAMS : 0);
  if (HAS_CASTS && owi_casts(move)) {
    lower_in_tiles(builder, cast_tile, (job){move, 0});
  } else if (streams && streams_through_buffer(move)) {
    lower_in_tiles(builder, copy_through_buffer, (job){move, OWI_STREAMS});
  } else if (owi_count_parts(builder, (size_t)points * owi_point_work(move)) > 1) {
    lower_in_tiles(builder, copy_directly, (job){move, options});
  } else {
    owi_lower_copy(builder, move, options);
  }
}

// The bytes of a move that is one run on both sides, and too short to split; or else 0.
static ptrdiff_t short_run_bytes(const owi_move *move) {
  ptrdiff_t bytes = owi_bytes_of(move->to_dtype);
  for (int d = move->rank; d-- > 0; bytes *= move->axes[d].extent) {
    if (move->axes[d].to != bytes || move->axes[d].from != bytes) {
      return 0;
    }
  }
  return owi_casts(move) || owi_parts_for((size_t)bytes) > 1 ? 0 : bytes;
}

static bool overwrites_any(const owi_move *earlier, const owi_move *move) {
  for (; earlier < move; earlier++) {
    const ptrdiff_t distance = owi_distance(earlier->to, move->to);
    if (earlier->to.slot == move->to.slot && -short_run_bytes(move) < distance &&
        distance < short_run_bytes(earlier)) {
      return true;
    }
  }
  return false;
}

// Deals the first few moves out to threads, if they are short runs that add up to enough, as the
// pieces of a concatenation may. Returns how many.
static OWI_NOINLINE size_t share_short_runs(owi_builder *builder, owi_move *moves, size_t count) {
  size_t taken = 0;
  size_t work = 0;
  for (;
       taken < count && short_run_bytes(&moves[taken]) > 0 && !overwrites_any(moves, &moves[taken]);
       taken++) {
    work += (size_t)short_run_bytes(&moves[taken]);
  }
  const size_t parts = owi_count_parts(builder, work);
  if (parts == 1) {
    return 0;
  }
  owi_step *step = owi_open_step(builder, 0, 0, 0, 0);
  for (owi_move *move = moves; move < moves + taken; move++) {
    move->rank = owi_merge_axes(move->axes, move->rank);
    owi_lower_copy(builder, move, 0);
  }
  if (step != NULL) {
    step->parts = (uint8_t)parts;
  }
  owi_close_step(builder, step);
  return taken;
}

// Lowers the first of several moves with those that follow, if they gain. Returns how many.
static size_t lower_together(owi_builder *builder, owi_move *moves, size_t count) {
  const size_t shared =
      owi_count_parts(builder, SIZE_MAX) > 1 ? share_short_runs(builder, moves, count) : 0;
  if (shared > 0) {
    return shared;
  }
  const owi_group group = owi_find_group(builder->isa, moves, count);
  if (group.count > 0) {
    owi_lower_group(builder, &group);
  }
  return group.count;
}

void owi_lower_moves(owi_builder *builder, owi_move *moves, size_t count) {
  owi_move *const end = moves + count;
  for (owi_move *move = moves; move < end; move++) {
    owi_order_axes(move);
  }
  while (moves < end) {
    const size_t taken = OWI_MAX_MOVES > 1 && end - moves > 1
                             ? lower_together(builder, moves, (size_t)(end - moves))
                             : 0;
    if (taken == 0) {
      moves->rank = owi_merge_axes(moves->axes, moves->rank);
      lower_move(builder, moves);
    }
    moves += taken > 0 ? taken : 1;
  }
}
