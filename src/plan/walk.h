// The walk cuts a statement's loop into boxes on which its formula is affine.
//
// The formula runs once per box, on forms (form.h) in place of numbers. Wherever it would take a
// different turn within the box, the box shrinks. A box keeps its first corner as it shrinks, so
// whatever has been computed stays true, and the rest of the loop is left for later boxes.
#ifndef OPWEAVE_PLAN_WALK_H
#define OPWEAVE_PLAN_WALK_H

#include "common/list.h"
#include "engine/engine.h"

// Running out of any of these makes boxes smaller, never wrong.
#define OWI_MAX_CUTS (OWI_MAX_AXES + OWI_MAX_AXES / (OW_SIMD ? 2 : 3))
#define OWI_MAX_TERMS (OW_SIMD ? OWI_MAX_AXES * 10 : OWI_MAX_AXES * 2 - 2)

// An op with lookups has a small batch of moves, which leaves them its share of the stack.
#define OWI_MOVES_BESIDE_LOOKUPS (OW_SIMD ? 2 : 1)

// The variables of a form are the box's axes, then its lookups.
#define OWI_MAX_VARIABLES (OWI_MAX_AXES + OWI_MAX_LOOKUPS)

// An integer that varies over the box: its value at the first corner, plus terms, each a slope
// times how far a variable is from its own value there. It fits int64 everywhere in the box.
typedef struct owi_form {
  int64_t value;
  uint32_t reach; // It strays no further than this from `value`, unless this is OWI_FAR.
  uint8_t first;  // Its terms, among the walk's.
  uint8_t count;
} owi_form;

#define OWI_FAR UINT32_MAX

// Borrowed and stored lists of forms, like ow_ints and owi_list.
typedef struct owi_forms {
  const owi_form *at;
  size_t count;
} owi_forms;

typedef struct owi_form_list {
  size_t count;
  owi_form at[OW_MAX_RANK];
} owi_form_list;

// A form with a slope for every variable, in wrapping arithmetic.
typedef struct owi_sum {
  uint64_t value;
  uint64_t slopes[OWI_MAX_VARIABLES];
} owi_sum;

// Where the elements that a subscript names lie in a tensor.
typedef struct owi_place {
  const ow_tensor *tensor;
  const char *name;
  owi_forms coordinate;
  owi_sum offset; // In elements.
} owi_place;

typedef enum owi_cut_kind {
  OWI_CUT_FREELY,    // The next box tries all that is left of the axis.
  OWI_CUT_GRADUALLY, // It tries twice as much as this one, as trying means scanning indices.
  OWI_CUT_SINGLY,    // It takes one position, as there is no room for another cut.
  OWI_CUT_PERIODS    // The axis becomes two: whole periods, and the `count` positions of one.
} owi_cut_kind;

// The box takes `count` of an axis's `end` positions, from `start`.
typedef struct owi_cut {
  ptrdiff_t start;
  ptrdiff_t count;
  ptrdiff_t end;
  uint8_t axis;
  uint8_t kind;
} owi_cut;

typedef enum owi_order {
  OWI_ANY_ORDER, // Each point of the loop writes another element.
  OWI_IN_ORDER   // Points may collide, so boxes keep to row-major order.
} owi_order;

typedef struct owi_walk {
  // The loop.
  ow_ints shape;
  owi_order order;
  bool aimed;    // The box is all of `out`, and the move has its extents and destination strides.
  bool again;    // The box was abandoned, so the same cuts are to be tried again.
  bool cautious; // Trying both sides of a choice has failed. See choice.h.
  // A loop with too many dimensions for a box counts through its leading ones.
  uint8_t leading_rank;
  ptrdiff_t leading_left;
  int cut_count;
  owi_cut cuts[OWI_MAX_CUTS];
  // Set with the first OWI_CUT_PERIODS, so that ops which make none do not link it.
  void (*apply_periods)(struct owi_walk *walk, const owi_cut *cut, owi_form *form);

  // The box, and what the formula has computed on it.
  int rank;
  ptrdiff_t extents[OWI_MAX_AXES];
  owi_form_list coordinate;
  int term_count;
  uint8_t variables[OWI_MAX_TERMS];
  uint8_t lookup_count;
  uint8_t scanned; // One bit for each lookup whose range in this box is known.
  int64_t slopes[OWI_MAX_TERMS];
  owi_place place;

  // The moves before `move` are waiting to run. That one is being built, from source strides of 0;
  // if `finish` is set, it is complete, and that function runs it.
  owi_move *move;
  owi_move *moves;
  struct owi_lookups *lookups; // NULL unless the op has any.
  void (*finish)(owi_call *call);
} owi_walk;

// A loop over the coordinates of `shape`, which must outlive it. It ends if the call fails.
bool owi_first_box(owi_call *call, ow_ints shape, owi_order order);
bool owi_first_box_of(owi_call *call, const ow_tensor *out);
bool owi_another_box(owi_call *call);

static inline bool owi_next_box(owi_call *call) {
  return !OWI_SHORTCUT(call->walk->aimed) && owi_another_box(call);
}

#define OWI_FOR_BOXES_FROM(call, first) \
  for (bool owi_more = (first); owi_more; owi_more = owi_next_box(call))
#define OWI_FOR_EACH_BOX(call, shape, order) \
  OWI_FOR_BOXES_FROM(call, owi_first_box(call, shape, order))
#define OWI_FOR_EACH_BOX_OF(call, out) OWI_FOR_BOXES_FROM(call, owi_first_box_of(call, out))

// The loop's coordinate in the box.
static inline owi_forms owi_coordinate(const owi_call *call) {
  return (owi_forms){call->walk->coordinate.at, call->walk->coordinate.count};
}

// Shrinks the box to at most `count` positions along `axis`.
void owi_cut_axis(owi_walk *walk, int axis, ptrdiff_t count);

// Turns `axis`, which holds at least two periods, into two axes, if there is room. That outdates
// every form, so the box is abandoned.
bool owi_split_axis(owi_walk *walk, int axis, ptrdiff_t period);

// Has the formula run on the box once more. The present run goes on with just the first corner,
// and moves nothing.
void owi_abandon_box(owi_walk *walk);

static inline void owi_forget_moves(owi_walk *walk) {
  walk->move = walk->moves;
  walk->finish = NULL;
}

// Runs the moves that are waiting.
static inline void owi_flush(owi_call *call) {
  owi_walk *walk = call->walk;
  if (walk->move != walk->moves) {
    owi_run_moves(call->context, walk->moves, (size_t)(walk->move - walk->moves));
  }
  if (walk->finish != NULL) {
    walk->finish(call);
  }
  owi_forget_moves(walk);
}

#endif
