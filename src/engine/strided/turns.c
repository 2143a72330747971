// Runs the moves of a group in turns, each on a stretch that fits the nearest cache.
#include "common/compiler.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

#if OW_SIMD

// How much of the shared tensor the moves fill in one round of turns.
#define ROUND_BYTES 8192

// The most turns that can be stitches, and the most moves in each.
#define MAX_STITCHES 3
#define MAX_STITCHED 4

// One move, or a few that are stitched together.
typedef struct turn {
  owi_plan plan;
  const owi_move *lead; // Its pointers are the plan's.
  ptrdiff_t to;         // Its strides along the axis that is cut into rounds.
  ptrdiff_t from;
  owi_cast cast; // If the move has one.
} turn;

typedef struct turns {
  int cut;          // The innermost shared axis.
  ptrdiff_t extent; // Its steps,
  ptrdiff_t round;  // and those of a round.
  ptrdiff_t rounds; // At all points of the axes outside it.
  size_t count;
  turn at[OWI_MAX_MOVES];
  size_t stitch_count;
  owi_stitch stitches[MAX_STITCHES];
} turns;

#if OWI_VECTORS
// Whether a move has the outer `depth` axes of `lead`, and a single stretch of output inside them.
static bool keeps_step(const owi_move *move, const owi_move *lead, int depth) {
  if (owi_casts(move) || lead->rank < depth || move->rank < depth || move->rank > depth + 1 ||
      (move->rank > depth && move->axes[depth].to != (ptrdiff_t)owi_width(move->to_dtype))) {
    return false;
  }
  for (int d = 0; d < depth; d++) {
    const owi_axis *own = &move->axes[d];
    if (own->extent != lead->axes[d].extent || own->to != lead->axes[d].to ||
        (move->from != NULL && own->from != lead->axes[d].from)) {
      return false;
    }
  }
  return true;
}

// Plans a stitch of the first few moves inside their outer `depth` axes. Returns how many, or 0.
static OWI_NOINLINE size_t plan_stitch(turns *all, owi_move *moves, size_t count, int depth) {
  owi_move *lead = moves->from == NULL && count > 1 ? moves + 1 : moves;
  owi_piece pieces[MAX_STITCHED];
  ptrdiff_t cycles = 0;
  size_t taken = 0;
  for (; taken < count && taken < MAX_STITCHED && keeps_step(&moves[taken], lead, depth); taken++) {
    owi_piece *piece = &pieces[taken];
    *piece = owi_piece_of(&moves[taken], lead, depth);
    if (depth == all->cut + 1) {
      piece->rows = (owi_axis){1, 0, 0};
    }
    if (taken > 0 && piece->to != piece[-1].to + owi_nest_bytes(&piece[-1].pattern)) {
      break;
    }
    cycles += owi_cycles_apart(piece);
  }
  turn *next = &all->at[all->count];
  if (taken < 2 || owi_plan_joint_stitch(&next->plan, &all->stitches[all->stitch_count], pieces,
                                         taken, cycles, all->rounds) == cycles) {
    return 0;
  }
  all->stitch_count++;
  next->lead = lead;
  next->plan.nest = owi_nest_of(lead, all->cut);
  return taken;
}
#endif

// Plans the next turn, and returns how many of `moves` it takes.
static size_t plan_turn(turns *all, const owi_pass *pass, owi_move *moves, size_t count) {
  turn *next = &all->at[all->count];
  size_t taken = 0;
#if OWI_VECTORS
  // Pieces of one row may share a further axis, as the borders of a pad do with what they enclose.
  for (int depth = all->cut + 2; depth > all->cut && taken == 0; depth--) {
    if (owi_has_vectors(pass) && all->stitch_count < MAX_STITCHES) {
      taken = plan_stitch(all, moves, count, depth);
    }
  }
#endif
  (void)count;
  next->lead = taken > 0 ? next->lead : moves;
  next->to = next->lead->axes[all->cut].to;
  next->from = next->lead->axes[all->cut].from;
  if (taken == 0) {
    next->plan.nest = owi_nest_of(moves, all->cut);
    next->plan.nest.rank = owi_merge_axes(next->plan.nest.axes, next->plan.nest.rank);
    if (owi_casts(moves)) {
      next->cast = owi_plan_cast(pass->isa, moves->to_dtype, moves->from_dtype);
      owi_plan_cast_rows(&next->plan, &next->cast, (ptrdiff_t)owi_width(moves->from_dtype));
    } else {
      owi_choose_kernel(&next->plan, pass, NULL);
    }
  }
  all->count++;
  return taken > 0 ? taken : 1;
}

// Runs the rounds at one point of the axes outside them. The last round steps back.
static void run_rounds(const turns *all, ptrdiff_t point) {
  char *to[OWI_MAX_MOVES];
  const char *from[OWI_MAX_MOVES];
  for (size_t t = 0; t < all->count; t++) {
    to[t] = all->at[t].lead->to;
    from[t] = owi_source(all->at[t].lead);
  }
  for (int d = all->cut - 1; d >= 0; d--) {
    const ptrdiff_t index = point % all->at->lead->axes[d].extent;
    point /= all->at->lead->axes[d].extent;
    for (size_t t = 0; t < all->count; t++) {
      to[t] += index * all->at[t].lead->axes[d].to;
      from[t] += index * all->at[t].lead->axes[d].from;
    }
  }
  for (ptrdiff_t next = 0; next < all->extent; next += all->round) {
    const ptrdiff_t at = owi_least(next, all->extent - all->round);
    for (size_t t = 0; t < all->count; t++) {
      const turn *own = &all->at[t];
      owi_run_plan(&own->plan, to[t] + at * own->to, from[t] + at * own->from);
    }
  }
}

static ptrdiff_t inner_bytes(owi_move *move, int depth) {
  const owi_nest inner = owi_nest_of(move, depth);
  return owi_nest_bytes(&inner);
}

// The first turn fetches the shared stretch, which goes fastest if it skips few cache lines.
static void lead_with_widest(const owi_group *group) {
  owi_move *widest = group->moves;
  for (owi_move *move = widest + 1; move < group->moves + group->count; move++) {
    widest = inner_bytes(move, group->depth) > inner_bytes(widest, group->depth) ? move : widest;
  }
  const owi_move displaced = *group->moves;
  *group->moves = *widest;
  *widest = displaced;
}

void owi_run_in_turns(const owi_pass *pass, const owi_group *group) {
  owi_move *const end = group->moves + group->count;
  ptrdiff_t bytes = 0;
  for (owi_move *move = group->moves; move < end; move++) {
    bytes += inner_bytes(move, group->depth);
  }
  if (group->in_any_order) {
    lead_with_widest(group);
  }
  turns all;
  all.cut = group->depth - 1;
  all.extent = group->moves->axes[all.cut].extent;
  all.round =
      owi_even_block(all.extent, owi_divide_up(ROUND_BYTES, owi_greatest(bytes, OWI_LINE / 2)));
  const ptrdiff_t points = owi_count_points(group->moves->axes, all.cut);
  all.rounds = points * owi_divide_up(all.extent, all.round);
  all.count = 0;
  all.stitch_count = 0;
  for (owi_move *move = group->moves; move < end; move++) {
    move->axes[all.cut].extent = all.round;
  }

  owi_pass cached = *pass;
  cached.streams = false;
  for (owi_move *move = group->moves; move < end;) {
    move += plan_turn(&all, &cached, move, (size_t)(end - move));
    owi_announce(pass, &all.at[all.count - 1].plan);
  }
  for (ptrdiff_t point = 0; pass->parts == 1 && point < points; point++) {
    run_rounds(&all, point);
  }
}

#endif
