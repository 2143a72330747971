// `out[i] = a if condition else b`, where cutting along the condition would leave only slivers: it
// is a mask, or a slanted edge. Both sides are planned for the whole box, and a select chooses.
// If a side turns out not to be valid everywhere, or the writes to collide, the walk turns cautious
// and cuts after all.
#ifndef OPWEAVE_WALK_CHOICE_H
#define OPWEAVE_WALK_CHOICE_H

#include "lower/select.h"
#include "walk/place.h"

typedef struct owi_choice {
  bool when_true; // Which sides the box needs.
  bool when_false;
  int earlier_cuts;
  owi_condition condition;
  owi_move true_side;
} owi_choice;

// The condition is that an element is not zero.
void owi_choose_by_mask(owi_call *call, owi_choice *choice, const owi_place *mask);

// The condition is a < b.
void owi_choose_by_order(owi_call *call, owi_choice *choice, owi_form a, owi_form b);

// Each says whether to read that side now. They are called in this order.
static inline bool owi_true_side(const owi_choice *choice) {
  return choice->when_true;
}
bool owi_false_side(owi_call *call, owi_choice *choice);

void owi_write_choice(owi_call *call, owi_choice *choice, const owi_place *place);

#endif
