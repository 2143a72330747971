// Runs moves that interleave in memory in one pass over the tensor that they share.
#include "common/compiler.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

#if OW_SIMD

#if OWI_VECTORS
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

// Tries one kernel for all the pieces.
static OWI_NOINLINE bool run_jointly(const owi_pass *pass, const owi_group *group) {
  owi_move *const first = group->moves;
  owi_piece pieces[OWI_MAX_MOVES];
  ptrdiff_t cycles = 0;
  size_t m = 0;
  do {
    if (owi_casts(&first[m])) {
      return false;
    }
    pieces[m] = owi_piece_of(&first[m], first, group->depth);
    cycles += owi_cycles_apart(&pieces[m]);
  } while (++m < group->count);
  owi_axis axes[3];
  owi_side side = OWI_TO;
  const bool is_stack = find_stacked_side(pieces, group->count, &side);
  const owi_nest stack = stack_nest(axes, pieces, group->count, side);
  const owi_tile_fit fit = is_stack ? owi_fit_tiles(&stack) : (owi_tile_fit){.cycles = PTRDIFF_MAX};
  owi_tables tables;
  owi_plan plan = {.nest = owi_nest_of(first, 0)};
  const ptrdiff_t budget = owi_least(cycles, fit.cycles);
  const ptrdiff_t stitched =
      owi_plan_joint_stitch(&plan, &tables.stitch, pieces, group->count, budget, 1);
  if (owi_plan_joint_shuffle(&plan, &tables.shuffle, pieces, group->count, stitched)) {
    plan.name = "joint shuffle";
  } else if (stitched == budget) {
    if (fit.cycles >= cycles) {
      return false;
    }
    plan.nest = stack;
    owi_plan_tiles(&plan, &tables.tiling, &(owi_stack){pieces, group->count, side}, false);
    plan.name = "joint transpose";
  }
  if (owi_announce(pass, &plan)) {
    owi_run_plan(&plan, first->to, owi_source(first));
  }
  return true;
}
#endif

void owi_run_group(const owi_pass *pass, const owi_group *group) {
#if OWI_VECTORS
  if (owi_has_vectors(pass) && group->depth <= 2 && run_jointly(pass, group)) {
    return;
  }
#endif
  owi_run_in_turns(pass, group);
}

#endif
