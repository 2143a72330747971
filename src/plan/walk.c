#include "plan/walk.h"

#include "common/layout.h"
#include <opweave/index.h>

void owi_begin_loop(owi_call *call, ow_ints shape, owi_order order) {
  owi_walk *walk = call->walk;
  walk->shape = shape;
  walk->order = order;
  walk->again = owi_count(call, shape) > 0;
  walk->cautious = false;
  walk->cut_count = 0;
  walk->leading_rank = 0;
  walk->leading_position = 0;
  walk->leading_count = 1;
  if (OW_MAX_RANK > OWI_MAX_AXES && shape.count > OWI_MAX_AXES && walk->again) {
    int axes = 0;
    for (size_t d = shape.count; d-- > 0;) {
      axes += shape.at[d] > 1;
      if (axes > OWI_MAX_AXES) {
        ++walk->leading_rank;
        walk->leading_count *= (ptrdiff_t)shape.at[d];
      }
    }
  }
}

// Moves the innermost cut that has positions left on to them.
static bool advance(owi_walk *walk) {
  for (; walk->cut_count > 0; --walk->cut_count) {
    owi_cut *cut = &walk->cuts[walk->cut_count - 1];
    const ptrdiff_t left = cut->end - cut->start - cut->count;
    if (cut->kind != OWI_CUT_PERIODS && left > 0) {
      cut->start += cut->count;
      if (cut->kind == OWI_CUT_GRADUALLY && cut->count < left / 2) {
        cut->count *= 2;
      } else if (cut->kind != OWI_CUT_SINGLY) {
        cut->count = left;
      }
      return true;
    }
  }
  return ++walk->leading_position < walk->leading_count;
}

static inline uint32_t reach_of(ptrdiff_t distance) {
  return (uint64_t)distance < OWI_FAR ? (uint32_t)distance : OWI_FAR;
}

// The box with no cuts. Here and below, term k is axis k's part in the coordinate.
static inline void start_box(owi_walk *walk) {
  const ow_ints shape = walk->shape;
  int rank = 0;
  for (size_t d = walk->leading_rank; d < shape.count; ++d) {
    const ptrdiff_t extent = (ptrdiff_t)shape.at[d];
    walk->coordinate.at[d] = (owi_form){0, reach_of(extent - 1), (uint8_t)rank, extent > 1};
    if (extent > 1) {
      walk->extents[rank] = extent;
      walk->variables[rank] = (uint8_t)rank;
      walk->slopes[rank++] = 1;
    }
  }
  walk->rank = rank;
  walk->coordinate.count = shape.count;
}

static OWI_NOINLINE void place_leading_dimensions(owi_walk *walk) {
  int64_t position[OW_MAX_RANK];
  ow_delinearize(walk->leading_position, (ow_ints){walk->shape.at, walk->leading_rank}, position);
  for (size_t d = 0; d < walk->leading_rank; ++d) {
    walk->coordinate.at[d] = (owi_form){position[d], 0, 0, 0};
  }
}

static void apply_cut(owi_walk *walk, const owi_cut *cut) {
  const int axis = cut->axis;
  owi_form *form = walk->coordinate.at;
  while (axis >= form->first + form->count) {
    ++form;
  }
  if (cut->kind == OWI_CUT_PERIODS) {
    walk->apply_periods(walk, cut, form);
  } else {
    form->value += cut->start * walk->slopes[axis];
    walk->extents[axis] = cut->count;
  }
}

static void apply_periods(owi_walk *walk, const owi_cut *cut, owi_form *form) {
  const int axis = cut->axis;
  for (int later = walk->rank; later > axis; --later) {
    walk->extents[later] = walk->extents[later - 1];
    walk->slopes[later] = walk->slopes[later - 1];
  }
  walk->variables[walk->rank] = (uint8_t)walk->rank;
  ++walk->rank;
  walk->extents[axis] /= cut->count;
  walk->slopes[axis] *= cut->count;
  walk->extents[axis + 1] = cut->count;
  ++form->count;
  while (++form < walk->coordinate.at + walk->coordinate.count) {
    ++form->first;
  }
}

void owi_flush(owi_call *call) {
  owi_walk *walk = call->walk;
  if (walk->move_count > 0) {
    owi_run_moves(call->context, walk->moves, walk->move_count);
  }
  if (walk->finish != NULL) {
    walk->finish(call);
  }
  walk->move_count = 0;
  walk->finish = NULL;
}

// A dry run keeps its moves for as long as it can: most calls then need no second run.
static void make_room(owi_call *call) {
  if (call->writing) {
    owi_flush(call);
  } else {
    call->replay = true;
    call->walk->move_count = 0;
    call->walk->finish = NULL;
  }
}

bool owi_next_box(owi_call *call) {
  owi_walk *walk = call->walk;
  if (!owi_ok(call) || (!walk->again && !advance(walk))) {
    return false;
  }
  if (walk->move_count == OWI_MAX_MOVES || walk->finish != NULL) {
    make_room(call);
  }
  start_box(walk);
  if (OW_MAX_RANK > OWI_MAX_AXES && walk->leading_rank > 0) {
    place_leading_dimensions(walk);
  }
  for (int k = 0; k < walk->cut_count; ++k) {
    apply_cut(walk, &walk->cuts[k]);
  }
  walk->again = false;
  walk->term_count = walk->rank;
  walk->lookup_count = 0;
  walk->scanned = 0;
  return true;
}

// The cuts that can be made beyond one for each axis that still has a choice of positions. Those
// are kept in reserve, so that a box can always shrink to a point.
static int spare_cuts(const owi_walk *walk) {
  int spare = OWI_MAX_CUTS - walk->cut_count;
  for (int axis = 0; axis < walk->rank; ++axis) {
    spare -= walk->extents[axis] > 1;
  }
  return spare;
}

static void narrow(owi_walk *walk, int axis, ptrdiff_t count) {
  if (count >= walk->extents[axis]) {
    return;
  }
  owi_cut *cut = &walk->cuts[walk->cut_count];
  if (walk->cut_count > 0 && cut[-1].axis == axis && cut[-1].kind != OWI_CUT_PERIODS) {
    --cut;
    cut->count = count;
  } else {
    *cut = (owi_cut){0, count, walk->extents[axis], (uint8_t)axis,
                     walk->lookups != NULL ? OWI_CUT_GRADUALLY : OWI_CUT_FREELY};
    if (spare_cuts(walk) == 0) {
      cut->count = 1;
      cut->kind = OWI_CUT_SINGLY;
    }
    ++walk->cut_count;
  }
  walk->extents[axis] = cut->count;
  walk->scanned = 0;
}

void owi_cut_axis(owi_walk *walk, int axis, ptrdiff_t count) {
  if (walk->order == OWI_IN_ORDER && count < walk->extents[axis]) {
    for (int outer = 0; outer < axis; ++outer) {
      narrow(walk, outer, 1);
    }
  }
  narrow(walk, axis, count);
}

bool owi_split_axis(owi_walk *walk, int axis, ptrdiff_t period) {
  if (walk->rank == OWI_MAX_AXES || spare_cuts(walk) < 3) {
    return false;
  }
  owi_cut_axis(walk, axis, walk->extents[axis] - walk->extents[axis] % period);
  if (walk->extents[axis] == 1 || spare_cuts(walk) < 2) {
    return false;
  }
  walk->cuts[walk->cut_count++] = (owi_cut){0, period, 0, (uint8_t)axis, OWI_CUT_PERIODS};
  walk->apply_periods = apply_periods;
  owi_abandon_box(walk);
  return true;
}

void owi_abandon_box(owi_walk *walk) {
  walk->again = true;
  walk->scanned = 0;
  for (int axis = 0; axis < walk->rank; ++axis) {
    walk->extents[axis] = 1;
  }
}
