#include "walk/walk.h"

#include "common/layout.h"
#include "walk/recorder.h"
#include <opweave/index.h>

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
  return --walk->leading_left > 0;
}

// The box with no cuts, for positive sizes. Here and below, term k is axis k's part in the
// coordinate.
static inline void start_box(owi_walk *walk) {
  const ow_ints shape = walk->shape;
  size_t rank = 0;
  for (size_t d = walk->leading_rank; d < shape.count; ++d) {
    const ptrdiff_t extent = (ptrdiff_t)shape.at[d];
    walk->coordinate.at[d] =
        (owi_form){0, 0, owi_near((uint64_t)extent - 1), (uint8_t)rank, extent > 1};
    if (extent == 1) {
      continue;
    }
    walk->extents[rank] = extent;
    walk->variables[rank] = (uint8_t)rank;
    walk->slopes[rank++] = 1;
  }
  walk->coordinate.count = shape.count;
  walk->rank = walk->term_count = (int)rank;
  walk->again = false;
  walk->whole = 0;
  walk->node_count = walk->lookup_count = walk->scanned = walk->assumed = 0;
}

static OWI_NOINLINE void place_leading_dimensions(owi_walk *walk) {
  int64_t position[OW_MAX_RANK];
  ow_delinearize(walk->leading_left - 1, (ow_ints){walk->shape.at, walk->leading_rank}, position);
  for (size_t d = 0; d < walk->leading_rank; ++d) {
    walk->coordinate.at[d] = (owi_form){.value = walk->shape.at[d] - 1 - position[d]};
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
    if (form->count == 1) {
      form->up = owi_near((uint64_t)cut->count - 1);
    }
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

void owi_flush(owi_walk *walk) {
  if (walk->move != walk->moves) {
    const owi_recorder *recorder = walk->builder->recorder;
    (recorder != NULL ? recorder->moves : owi_lower_moves)(walk->builder, walk->moves,
                                                           (size_t)(walk->move - walk->moves));
  }
  if (walk->finish != NULL) {
    walk->finish(walk);
  }
  owi_forget_boxes(walk);
}

static OWI_NOINLINE bool build_box(owi_walk *walk) {
  // A dry run keeps its boxes for as long as it can: most calls then need no second run.
  if (walk->move == walk->moves_end || walk->finish != NULL) {
    if (walk->call.writing) {
      owi_flush(walk);
    } else {
      walk->call.replay = true;
      owi_forget_boxes(walk);
    }
  }
  start_box(walk);
  if (OW_MAX_RANK > OWI_MAX_AXES && walk->leading_rank > 0) {
    place_leading_dimensions(walk);
  }
  for (int k = 0; k < walk->cut_count; ++k) {
    apply_cut(walk, &walk->cuts[k]);
  }
  walk->term_count = walk->rank;
  return true;
}

bool owi_first_box(owi_call *call, ow_ints shape, owi_order order) {
  owi_walk *walk = owi_walk_of(call);
  if (owi_count(call, shape) == 0 || !owi_ok(call)) {
    return false;
  }
  walk->shape = shape;
  walk->order = order;
  walk->apart = 0;
  walk->cautious = false;
  walk->cut_count = 0;
  walk->leading_rank = 0;
  walk->leading_left = 1;
  int axes = 0;
  for (size_t d = shape.count; shape.count > OWI_MAX_AXES && d-- > 0;) {
    axes += shape.at[d] > 1;
    if (axes > OWI_MAX_AXES) {
      ++walk->leading_rank;
      walk->leading_left *= (ptrdiff_t)shape.at[d];
    }
  }
  return build_box(walk);
}

bool owi_next_box(owi_call *call) {
  owi_walk *walk = owi_walk_of(call);
  if (walk->assumed != 0) {
    walk->lookups->check_assumptions(call);
  }
  return owi_ok(call) && (walk->again || advance(walk)) && build_box(walk);
}

void owi_give_up(owi_walk *walk, const char *reason) {
  walk->irregular |= owi_ok(&walk->call);
  owi_fail(&walk->call, OW_ERROR_CAPACITY, "the formula cannot be planned: %s", reason);
}

// Whether an axis can be cut. If not, it shrinks to a point all the same, as the call has failed.
static bool can_cut(owi_walk *walk, int axis) {
  if (owi_has_axis(walk->whole, axis)) {
    owi_give_up(walk, "it is not affine along a reduced dimension");
    walk->extents[axis] = 1;
  }
  return walk->extents[axis] > 1;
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
  if (count >= walk->extents[axis] || !can_cut(walk, axis)) {
    return;
  }
  const uint8_t kind = walk->lookup_count > 0 ? OWI_CUT_GRADUALLY : OWI_CUT_FREELY;
  owi_cut *cut = &walk->cuts[walk->cut_count];
  if (walk->cut_count > 0 && cut[-1].axis == axis && cut[-1].kind != OWI_CUT_PERIODS) {
    --cut;
    cut->count = count;
    cut->kind = kind;
  } else {
    *cut = (owi_cut){0, count, walk->extents[axis], (uint8_t)axis, kind};
    if (spare_cuts(walk) <= 0) {
      cut->count = 1;
      cut->kind = OWI_CUT_SINGLY;
    }
    ++walk->cut_count;
  }
  walk->extents[axis] = cut->count;
  walk->scanned = 0;
}

static bool is_apart(const owi_walk *walk, int axis) {
  for (size_t d = 0; !OWI_FOR_SIZE && d < walk->coordinate.count; ++d) {
    if (axis < walk->coordinate.at[d].first + walk->coordinate.at[d].count) {
      return (walk->apart >> d & 1U) != 0;
    }
  }
  return false;
}

void owi_cut_axis(owi_walk *walk, int axis, ptrdiff_t count) {
  if (walk->order == OWI_IN_ORDER && count < walk->extents[axis]) {
    for (int outer = 0; outer < axis; ++outer) {
      if (!is_apart(walk, outer)) {
        narrow(walk, outer, 1);
      }
    }
  }
  narrow(walk, axis, count);
}

// The axes of the loop itself, which come before any that a reduction has opened.
static int own_rank(const owi_walk *walk) {
  int rank = 0;
  for (size_t d = 0; d < walk->coordinate.count; ++d) {
    rank += walk->coordinate.at[d].count;
  }
  return rank;
}

bool owi_split_axis(owi_walk *walk, int axis, ptrdiff_t period) {
  if (walk->rank == OWI_MAX_AXES || spare_cuts(walk) < 3 || axis >= own_rank(walk)) {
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
