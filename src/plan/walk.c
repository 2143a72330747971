#include "plan/walk.h"

#include "common/layout.h"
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
// coordinate. If the loop is over `out`, the move is aimed at that as well.
OWI_INLINE void start_box(owi_walk *walk, ow_ints shape, size_t leading_rank,
                          const ow_tensor *out) {
  const ptrdiff_t width = out != NULL ? (ptrdiff_t)owi_width(out->dtype) : 0;
  owi_axis *axis = walk->move->axes;
  size_t rank = 0;
  for (size_t d = leading_rank; d < shape.count; ++d) {
    const ptrdiff_t extent = (ptrdiff_t)shape.at[d];
    owi_form *form = &walk->coordinate.at[d];
    form->value = 0;
    form->first = (uint8_t)rank;
    if (extent == 1) {
      form->reach = 0;
      form->count = 0;
      continue;
    }
    form->reach = (uint64_t)extent < OWI_FAR ? (uint32_t)extent : OWI_FAR;
    form->count = 1;
    walk->extents[rank] = extent;
    walk->variables[rank] = (uint8_t)rank;
    walk->slopes[rank++] = 1;
    if (out != NULL) {
      axis->extent = extent;
      axis->to = (ptrdiff_t)out->strides[d] * width;
    }
    (axis++)->from = 0;
  }
  walk->coordinate.count = shape.count;
  walk->rank = walk->term_count = (int)rank;
  walk->again = false;
  walk->lookup_count = 0;
  walk->scanned = 0;
}

static OWI_NOINLINE void place_leading_dimensions(owi_walk *walk) {
  int64_t position[OW_MAX_RANK];
  ow_delinearize(walk->leading_left - 1, (ow_ints){walk->shape.at, walk->leading_rank}, position);
  for (size_t d = 0; d < walk->leading_rank; ++d) {
    walk->coordinate.at[d] = (owi_form){walk->shape.at[d] - 1 - position[d], 0, 0, 0};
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
  walk->move->axes[walk->rank++].from = 0;
  walk->extents[axis] /= cut->count;
  walk->slopes[axis] *= cut->count;
  walk->extents[axis + 1] = cut->count;
  ++form->count;
  while (++form < walk->coordinate.at + walk->coordinate.count) {
    ++form->first;
  }
}

static inline bool is_full(const owi_walk *walk) {
  const size_t room = walk->lookups != NULL ? OWI_MOVES_BESIDE_LOOKUPS : OWI_MAX_MOVES;
  return walk->move == walk->moves + room || walk->finish != NULL;
}

static OWI_NOINLINE bool build_box(owi_call *call) {
  owi_walk *walk = call->walk;
  // A dry run keeps its moves for as long as it can: most calls then need no second run.
  if (is_full(walk) && call->writing) {
    owi_flush(call);
  } else if (is_full(walk)) {
    call->replay = true;
    owi_forget_moves(walk);
  }
  start_box(walk, walk->shape, walk->leading_rank, NULL);
  if (OW_MAX_RANK > OWI_MAX_AXES && walk->leading_rank > 0) {
    place_leading_dimensions(walk);
  }
  for (int k = 0; k < walk->cut_count; ++k) {
    apply_cut(walk, &walk->cuts[k]);
  }
  walk->term_count = walk->rank;
  return true;
}

static inline void begin_loop(owi_walk *walk, ow_ints shape, owi_order order) {
  walk->shape = shape;
  walk->order = order;
  walk->cautious = false;
  walk->cut_count = 0;
  walk->leading_rank = 0;
  walk->leading_left = 1;
}

OWI_ASIDE bool begin_any_loop(owi_call *call, ow_ints shape, owi_order order) {
  owi_walk *walk = call->walk;
  if (owi_count(call, shape) == 0 || !owi_ok(call)) {
    return false;
  }
  begin_loop(walk, shape, order);
  walk->aimed = false;
  int axes = 0;
  for (size_t d = shape.count; shape.count > OWI_MAX_AXES && d-- > 0;) {
    axes += shape.at[d] > 1;
    if (axes > OWI_MAX_AXES) {
      ++walk->leading_rank;
      walk->leading_left *= (ptrdiff_t)shape.at[d];
    }
  }
  return build_box(call);
}

// Whether the sizes are positive, and not too many to count.
static inline bool has_points(ow_ints shape) {
  ptrdiff_t count = 1;
  OWI_KEEP_LOOP for (size_t d = 0; d < shape.count; ++d) {
    if (OWI_UNLIKELY(!owi_grow_count(&count, shape.at[d]))) {
      return false;
    }
  }
  return true;
}

bool owi_first_box(owi_call *call, ow_ints shape, owi_order order) {
  owi_walk *walk = call->walk;
  if (OWI_SHORTCUT(shape.count <= OWI_MAX_AXES && owi_ok(call) && !is_full(walk) &&
                   has_points(shape))) {
    begin_loop(walk, shape, order);
    walk->aimed = false;
    start_box(walk, shape, 0, NULL);
    return true;
  }
  return begin_any_loop(call, shape, order);
}

bool owi_first_box_of(owi_call *call, const ow_tensor *out) {
  owi_walk *walk = call->walk;
  if (OWI_SHORTCUT(out == call->plain_output && out->rank <= OWI_MAX_AXES && owi_ok(call) &&
                   !is_full(walk))) {
    begin_loop(walk, owi_shape(out), OWI_ANY_ORDER);
    start_box(walk, owi_shape(out), 0, out);
    walk->aimed = true;
    return true;
  }
  return begin_any_loop(call, owi_shape(out), OWI_ANY_ORDER);
}

bool owi_another_box(owi_call *call) {
  return owi_ok(call) && (call->walk->again || advance(call->walk)) && build_box(call);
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
  walk->aimed = false;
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
  walk->aimed = false;
  walk->scanned = 0;
  for (int axis = 0; axis < walk->rank; ++axis) {
    walk->extents[axis] = 1;
  }
}
