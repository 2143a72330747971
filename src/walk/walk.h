// The walk cuts a statement's loop into boxes on which its formula is affine.
//
// The formula runs once per box, on forms (form.h) in place of numbers. Wherever it would take a
// different turn within the box, the box shrinks. A box keeps its first corner as it shrinks, so
// whatever has been computed stays true, and the rest of the loop is left for later boxes.
#ifndef OPWEAVE_WALK_WALK_H
#define OPWEAVE_WALK_WALK_H

#include "lower/moves.h"
#include "walk/lists.h"
#include "walk/variables.h"

// Running out of any of these makes boxes smaller, never wrong.
#define OWI_MAX_CUTS (OWI_MAX_AXES + OWI_MAX_AXES / (OW_SMALL_STACK ? 3 : 2))
#define OWI_MAX_TERMS (OW_SMALL_STACK ? OWI_MAX_AXES * 2 - 2 : OWI_MAX_AXES * 10)

// An integer that varies over the box: its value at the first corner, plus terms, each a slope
// times how far a variable is from its own value there. It fits int64 everywhere in the box.
typedef struct owi_form {
  int64_t value;
  int16_t down; // It strays no further than these from `value`, unless they are OWI_FAR.
  int16_t up;
  uint8_t first; // Its terms, among the walk's.
  uint8_t count;
} owi_form;

// As a margin, it is OWI_UNBOUNDED.
#define OWI_FAR (-1)

static inline int16_t owi_near(uint64_t margin) {
  return (int16_t)(margin <= INT16_MAX ? (int)margin : OWI_FAR);
}

// What is known of a form's margins without going through its terms.
static inline owi_margins owi_known_margins(owi_form form) {
  return (owi_margins){(uint64_t)(int64_t)form.down, (uint64_t)(int64_t)form.up};
}

OWI_DEFINE_LIST_TYPES(form)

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
  owi_call call; // First, so that its address leads here.

  // The loop.
  ow_ints shape;
  owi_order order;
  uint16_t apart; // See owi_mark_apart.
  bool again;     // The box was abandoned, so the same cuts are to be tried again.
  bool cautious;  // Trying both sides of a choice has failed. See choice.h.
  bool irregular; // The call failed only because its formula cannot be planned.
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
  int term_count;
  uint16_t whole; // The axes that a reduction runs along, which cannot be cut.
  uint8_t node_count;
  uint8_t lookup_count;
  uint8_t scanned; // One bit for each lookup whose range in this box is known,
  uint8_t assumed; // and for each whose range is only assumed. See lookup.h.
  uint8_t variables[OWI_MAX_TERMS];
  union {
    struct {
      owi_form_list coordinate;
      int64_t slopes[OWI_MAX_TERMS];
      owi_place place;
    };
    // Those are done with by the time that a box is lowered, so a small stack has its steps here.
    owi_word small_arena[OWI_WORDS(OWI_LEAST_ARENA_BYTES)];
  };

  // The moves before `move` are waiting to be lowered, and that one is being built. If `finish` is
  // set, the box is complete, and that function lowers it.
  owi_move *move;
  void (*finish)(struct owi_walk *walk);

  // These come from the op's workspace.h. The last two are NULL unless it needs them.
  owi_builder *builder;
  owi_move *moves;
  owi_move *moves_end;
  owi_lookups *lookups;
  struct owi_values *values;
} owi_walk;

// For a call that is running its formula.
static inline owi_walk *owi_walk_of(const owi_call *call) {
  return (owi_walk *)call;
}

// A loop over the coordinates of `shape`, which must outlive it. It ends if the call fails.
bool owi_first_box(owi_call *call, ow_ints shape, owi_order order);
bool owi_next_box(owi_call *call);

#define OWI_FOR_EACH_BOX(call, shape, order) \
  for (bool owi_more = owi_first_box(call, shape, order); owi_more; owi_more = owi_next_box(call))

// Points of an ordered loop that first differ in a dimension whose slope is not 0 write different
// elements, so boxes need not keep their order along it.
static inline void owi_mark_apart(owi_call *call, ow_ints slopes) {
  for (size_t d = 0; d < slopes.count; ++d) {
    owi_walk_of(call)->apart |= (uint16_t)((slopes.at[d] != 0) << d);
  }
}

// The loop's coordinate in the box.
static inline owi_forms owi_coordinate(const owi_call *call) {
  return (owi_forms){owi_walk_of(call)->coordinate.at, owi_walk_of(call)->coordinate.count};
}

static inline bool owi_varies_along(const owi_walk *walk, int variable, int axis) {
  return walk->extents[axis] > 1 &&
         (variable < OWI_MAX_AXES
              ? variable == axis
              : walk->lookups->at[variable - OWI_MAX_AXES].indices.strides[axis] != 0);
}

// By the tables of the box.
static inline size_t owi_entries_in_use(const owi_walk *walk) {
  return walk->lookup_count > 0 ? walk->lookups->entries_end[walk->lookup_count - 1] : 0;
}

static inline bool owi_is_assumed(const owi_walk *walk, int variable) {
  return variable >= OWI_MAX_AXES && (walk->assumed >> (variable - OWI_MAX_AXES) & 1U) != 0;
}

// The origin of a lookup that `form` depends on, or NULL if there is none.
static inline const owi_origin *owi_origin_of(const owi_walk *walk, owi_form form) {
  for (int term = form.first; term < form.first + form.count; ++term) {
    if (walk->variables[term] >= OWI_MAX_AXES) {
      return &walk->lookups->origins[walk->variables[term] - OWI_MAX_AXES];
    }
  }
  return NULL;
}

// Steps add whole indices to an address, where a form adds their distance from the first.
static inline owi_address owi_before_index(const owi_walk *walk, owi_address address, int lookup,
                                           ptrdiff_t scale) {
  return owi_displaced(address, (ptrdiff_t)(0 - (uint64_t)walk->lookups->origins[lookup].value),
                       scale);
}

// Adds `form` times `factor` to `sum`.
static inline void owi_add_form(const owi_walk *walk, owi_sum *sum, owi_form form, int64_t factor) {
  sum->value += (uint64_t)form.value * (uint64_t)factor;
  const size_t end = (size_t)form.first + form.count;
  OWI_KEEP_LOOP for (size_t term = form.first; term < end; ++term) {
    sum->slopes[walk->variables[term]] += (uint64_t)walk->slopes[term] * (uint64_t)factor;
  }
}

// Shrinks the box to at most `count` positions along `axis`.
void owi_cut_axis(owi_walk *walk, int axis, ptrdiff_t count);

// Turns `axis`, which holds at least two periods, into two axes, if there is room. That outdates
// every form, so the box is abandoned.
bool owi_split_axis(owi_walk *walk, int axis, ptrdiff_t period);

// Has the formula run on the box once more. The present run goes on with just the first corner,
// and moves nothing.
void owi_abandon_box(owi_walk *walk);

// Fails the call, unless it has failed already, so that batches or its reference loop can take
// over.
OWI_COLD void owi_give_up(owi_walk *walk, const char *reason);

static inline void owi_forget_boxes(owi_walk *walk) {
  walk->move = walk->moves;
  walk->finish = NULL;
}

// Lowers the boxes that are waiting.
void owi_flush(owi_walk *walk);

#endif
