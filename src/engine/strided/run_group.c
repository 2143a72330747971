// Runs moves that interleave in memory in one pass over the tensor that they share.
#include "common/compiler.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

#if OW_SIMD

// How much of the shared tensor the pieces fill in one round of turns.
#define ROUND_BYTES 8192

#if OWI_VECTORS
// Roughly the cycles that a piece takes on its own for one column.
static ptrdiff_t cycles_in_turns(const owi_nest *pattern) {
  const ptrdiff_t elements = owi_count_points(pattern->axes, pattern->rank);
  return 2 + (elements > 1) + elements * pattern->width / OWI_VECTOR;
}

// The side on which the pieces are single elements, equal but for their pointers, that follow one
// another in memory. They are then a transposition whose rows lie wherever the pointers say.
static bool find_stacked_side(const owi_piece *pieces, size_t count, owi_side *side) {
  const ptrdiff_t width = pieces->pattern.width;
  *side = pieces[1].to == width ? OWI_TO : OWI_FROM;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->pattern.rank != 0 || piece->pattern.width != width ||
        (*side == OWI_TO ? piece->to : piece->from) != (piece - pieces) * width ||
        owi_stride(&piece->columns, *side == OWI_TO ? OWI_FROM : OWI_TO) != width ||
        piece->rows.to != pieces->rows.to || piece->rows.from != pieces->rows.from) {
      return false;
    }
  }
  return true;
}

// Makes a nest of `axes`. The pieces' own axis has its stride on one side; the other needs a table.
static owi_nest stack_nest(owi_axis axes[3], const owi_piece *pieces, size_t count, owi_side side) {
  const ptrdiff_t width = pieces->pattern.width;
  axes[0] = pieces->rows;
  axes[1] = pieces->columns;
  axes[2] = (owi_axis){(ptrdiff_t)count, side == OWI_TO ? width : 0, side == OWI_TO ? 0 : width};
  return (owi_nest){axes, 3, width};
}

static void plan_stack(owi_plan *plan, owi_tiling *tiling, const owi_piece *pieces, size_t count,
                       owi_side side) {
  owi_plan_tiles(plan, tiling, false);
  owi_tile_edge *edge = side == OWI_TO ? &tiling->to : &tiling->from;
  for (size_t row = 0; row < (size_t)(edge->block * edge->unit); row++) {
    edge->rows[row] += side == OWI_TO ? pieces[row % count].from : pieces[row % count].to;
  }
}

// Tries one kernel for all the pieces.
static OWI_NOINLINE bool run_jointly(const owi_pass *pass, const owi_group *group) {
  owi_move *const first = group->moves;
  owi_piece pieces[OWI_MAX_MOVES] = {0};
  ptrdiff_t cycles = 0;
  for (size_t m = 0; m < group->count; m++) {
    owi_move *move = &first[m];
    const owi_nest shared = {move->axes, group->depth, 0};
    pieces[m] = (owi_piece){.to = owi_distance(first->to, move->to),
                            .from = owi_distance(owi_source(first), owi_source(move)),
                            .is_fill = move->from == NULL,
                            .rows = owi_inner_axis(&shared, 1),
                            .columns = owi_inner_axis(&shared, 0),
                            .pattern = owi_nest_of(move, group->depth)};
    owi_fold_run(&pieces[m].pattern);
    cycles += cycles_in_turns(&pieces[m].pattern) * owi_count_points(move->axes, group->depth);
  }
  owi_axis axes[3];
  owi_side side = OWI_TO;
  const bool is_stack = find_stacked_side(pieces, group->count, &side);
  const owi_nest stack = stack_nest(axes, pieces, group->count, side);
  const owi_tile_fit fit = is_stack ? owi_fit_tiles(&stack) : (owi_tile_fit){PTRDIFF_MAX, false};
  owi_tables tables;
  owi_plan plan = {.nest = owi_nest_of(first, 0)};
  if (owi_plan_joint_shuffle(&plan, &tables.shuffle, pieces, group->count,
                             owi_least(cycles, fit.cycles))) {
    plan.name = "joint shuffle";
  } else if (fit.cycles < cycles) {
    plan.nest = stack;
    plan_stack(&plan, &tables.tiling, pieces, group->count, side);
    plan.name = "joint transpose";
  } else {
    return false;
  }
  if (owi_announce(pass, &plan)) {
    owi_run_plan(&plan, first->to, owi_source(first));
  }
  return true;
}
#endif

typedef struct turns {
  const owi_group *group;
  owi_plan plans[OWI_MAX_MOVES];
  owi_axis cuts[OWI_MAX_MOVES]; // The innermost shared axis, before it was cut into rounds.
  ptrdiff_t round;              // Its steps in a round.
} turns;

// Runs the rounds at one point of the axes outside them. The last round steps back.
static void run_rounds(const turns *all, ptrdiff_t point) {
  const owi_group *group = all->group;
  char *to[OWI_MAX_MOVES];
  const char *from[OWI_MAX_MOVES];
  for (size_t m = 0; m < group->count; m++) {
    to[m] = group->moves[m].to;
    from[m] = owi_source(&group->moves[m]);
  }
  for (int d = group->depth - 2; d >= 0; d--) {
    const ptrdiff_t index = point % group->moves->axes[d].extent;
    point /= group->moves->axes[d].extent;
    for (size_t m = 0; m < group->count; m++) {
      to[m] += index * group->moves[m].axes[d].to;
      from[m] += index * group->moves[m].axes[d].from;
    }
  }
  for (ptrdiff_t next = 0; next < all->cuts->extent; next += all->round) {
    const ptrdiff_t at = owi_least(next, all->cuts->extent - all->round);
    for (size_t m = 0; m < group->count; m++) {
      owi_run_plan(&all->plans[m], to[m] + at * all->cuts[m].to, from[m] + at * all->cuts[m].from);
    }
  }
}

// Each piece runs its own kernel on a stretch that fits the nearest cache, in turn.
static OWI_NOINLINE void run_in_turns(const owi_pass *pass, const owi_group *group) {
  const int cut = group->depth - 1;
  ptrdiff_t bytes = 0;
  for (owi_move *move = group->moves; move < group->moves + group->count; move++) {
    const owi_nest inner = owi_nest_of(move, group->depth);
    bytes += owi_count_points(inner.axes, inner.rank) * inner.width;
  }
  const ptrdiff_t most = owi_divide_up(ROUND_BYTES, owi_greatest(bytes, OWI_LINE / 2));
  turns all;
  all.group = group;
  all.round = owi_even_block(group->moves->axes[cut].extent, most);
  owi_pass cached = *pass;
  cached.streams = false;
  for (size_t m = 0; m < group->count; m++) {
    owi_move *move = &group->moves[m];
    all.cuts[m] = move->axes[cut];
    move->axes[cut].extent = all.round;
    all.plans[m].nest = owi_nest_of(move, cut);
    all.plans[m].nest.rank = owi_merge_axes(all.plans[m].nest.axes, all.plans[m].nest.rank);
    owi_choose_kernel(&all.plans[m], &cached, NULL);
    owi_announce(pass, &all.plans[m]);
  }
  const ptrdiff_t points = pass->parts == 1 ? owi_count_points(group->moves->axes, cut) : 0;
  for (ptrdiff_t point = 0; point < points; point++) {
    run_rounds(&all, point);
  }
}

void owi_run_group(const owi_pass *pass, const owi_group *group) {
#if OWI_VECTORS
  if (owi_has_vectors(pass) && group->depth <= 2 && run_jointly(pass, group)) {
    return;
  }
#endif
  run_in_turns(pass, group);
}

#endif
