#include "lower/group.h"

#include "lower/stage.h"

// Pieces that repeat at a larger stride than this share too few cache lines to gain anything.
#define LARGEST_STRIDE 16384

// What stays in the nearest cache anyway, and in the next. Pieces in wide runs lose little by
// passing over that one by one.
#define SMALL_SPAN 16384
#define CACHED_SPAN ((ptrdiff_t)256 * 1024)
#define WIDE_RUN (2 * OWI_LINE)

static ptrdiff_t width_on(const owi_move *move, owi_side side) {
  return (ptrdiff_t)owi_width(side == OWI_TO ? move->to_dtype : move->from_dtype);
}

// What the axes of `move` from `depth` inwards cover on one side, relative to the `first` move.
static owi_span inner_span(owi_move *move, const owi_move *first, int depth, owi_side side) {
  owi_nest inner = owi_nest_of(move, depth);
  inner.width = width_on(move, side);
  return owi_span_of(&inner, owi_distance(owi_end_of(first, side), owi_end_of(move, side)), side);
}

// Whether one kernel casts the axes from `depth` inwards, a long row at a time. What is broadcast
// is cast into a buffer instead.
static bool casts_long_rows(ow_isa isa, owi_move *move, int depth) {
  for (const owi_axis *axis = move->axes; axis < move->axes + move->rank; axis++) {
    if (axis->from == 0 && axis->extent > 1) {
      return false;
    }
  }
  const owi_nest inner = owi_nest_of(move, depth);
  const owi_axis columns = owi_inner_axis(&inner, 0);
  return columns.extent >= OWI_CAST_ROW && columns.to == width_on(move, OWI_TO) &&
         columns.from == width_on(move, OWI_FROM) &&
         owi_first_link(isa, move->to_dtype, move->from_dtype).dtype == move->to_dtype;
}

// Transpositions of a lane or more, and casts of anything but long rows, need buffers or tables of
// their own.
static bool can_join(ow_isa isa, owi_move *move, const owi_move *first, int depth, owi_side side) {
  if (move->rank < depth || owi_end_of(move, side).slot != owi_end_of(first, side).slot ||
      (owi_casts(move) && !casts_long_rows(isa, move, depth))) {
    return false;
  }
  const owi_nest inner = owi_nest_of(move, depth);
  for (int d = 0; d < depth; d++) {
    if (move->axes[d].extent != first->axes[d].extent ||
        owi_stride(&move->axes[d], side) != owi_stride(&first->axes[d], side)) {
      return false;
    }
  }
  return inner.rank == 0 || owi_nest_bytes(&inner) < OWI_LANE ||
         owi_length(move->axes[move->rank - 1].from) <= (ptrdiff_t)owi_width(move->from_dtype);
}

static bool output_is_apart(owi_move *moves, size_t index) {
  const owi_span own = inner_span(&moves[index], moves, 0, OWI_TO);
  for (size_t other = 0; other < index; other++) {
    const owi_span theirs = inner_span(&moves[other], moves, 0, OWI_TO);
    if (moves[other].to.slot == moves[index].to.slot && own.low < theirs.high &&
        theirs.low < own.high) {
      return false;
    }
  }
  return true;
}

// Whether the points of the outer `depth` axes, each `bytes` wide, keep clear of one another.
static bool points_are_apart(const owi_move *move, int depth, ptrdiff_t bytes, owi_side side) {
  for (int d = depth - 1; d >= 0; d--) {
    const ptrdiff_t stride = owi_length(owi_stride(&move->axes[d], side));
    if (stride < bytes) {
      return false;
    }
    bytes += (move->axes[d].extent - 1) * stride;
  }
  return true;
}

// How many of `moves` interleave on `side` within each point of their outer `depth` axes. Going
// by points is then harmless: different points, or different moves, write different bytes.
static size_t count_interleaved(ow_isa isa, owi_move *moves, size_t count, int depth,
                                owi_side side) {
  owi_span all = {0, 0};
  for (size_t m = 0; m < count; m++) {
    if (!can_join(isa, &moves[m], moves, depth, side)) {
      return m;
    }
    const owi_span own = inner_span(&moves[m], moves, depth, side);
    all = owi_join_spans(all, own);
    if (!points_are_apart(moves, depth, all.high - all.low, side) ||
        (side == OWI_FROM && !output_is_apart(moves, m))) {
      return m;
    }
  }
  return count;
}

static bool merges_in_all(const owi_group *group, int axis) {
  for (const owi_move *move = group->moves; move < group->moves + group->count; move++) {
    if (!owi_continues(&move->axes[axis], &move->axes[axis + 1])) {
      return false;
    }
  }
  return true;
}

// Merges the shared axes alike in all moves, and the others in each on its own.
static void merge_group(owi_group *group) {
  owi_move *const end = group->moves + group->count;
  for (int d = group->depth - 2; d >= 0; d--) {
    if (merges_in_all(group, d)) {
      for (owi_move *move = group->moves; move < end; move++) {
        move->axes[d + 1].extent *= move->axes[d].extent;
        owi_sink_axis(move->axes, d, --move->rank);
      }
      group->depth--;
    }
  }
  for (owi_move *move = group->moves; move < end; move++) {
    move->rank =
        group->depth + owi_merge_axes(move->axes + group->depth, move->rank - group->depth);
  }
}

static bool leaves_gaps(owi_move *move, owi_side side) {
  const owi_span covered = inner_span(move, move, 0, side);
  return (size_t)(covered.high - covered.low) >
         (size_t)owi_count_points(move->axes, move->rank) * (size_t)width_on(move, side);
}

// The most moves that share the first possible axis of a small enough stride, at the greatest depth
// that they all share.
static owi_group group_on(ow_isa isa, owi_move *moves, size_t count, owi_side side,
                          ptrdiff_t least_span) {
  owi_group group = {.moves = moves, .side = side};
  while (group.count < 2 && group.depth < moves->rank) {
    const ptrdiff_t stride = owi_length(owi_stride(&moves->axes[group.depth++], side));
    if (stride <= LARGEST_STRIDE &&
        stride * owi_count_points(moves->axes, group.depth) >= least_span) {
      group.count = count_interleaved(isa, moves, count, group.depth, side);
    }
  }
  while (group.count > 1 &&
         count_interleaved(isa, moves, group.count, group.depth + 1, side) == group.count) {
    group.depth++;
  }
  return group;
}

static bool has_wide_runs(owi_move *move) {
  owi_nest nest = owi_nest_of(move, 0);
  owi_fold_run(&nest);
  return nest.width >= WIDE_RUN;
}

owi_group owi_find_group(ow_isa isa, owi_move *moves, size_t count) {
  owi_group group = {.moves = moves};
  for (owi_side side = OWI_TO; side <= OWI_FROM && group.count < 2; side++) {
    if (leaves_gaps(moves, side)) {
      const bool are_wide = has_wide_runs(moves) && has_wide_runs(moves + 1);
      group = group_on(isa, moves, count, side, are_wide ? CACHED_SPAN : SMALL_SPAN);
    }
  }
  if (group.count < 2) {
    return (owi_group){.count = 0};
  }
  merge_group(&group);
  return group;
}
