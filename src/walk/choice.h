// `out[i] = a if condition else b`, where cutting along the condition would leave only slivers: it
// is a mask, a slanted edge, or a comparison of what is looked up. Both sides are planned for the
// whole box, and a select chooses.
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
  int lookup; // Or -1. The rest of an owi_comparison, whose counter is the condition's operand.
  uint32_t scale;
  uint32_t most;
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

// The same for a condition with lookups, or an equality. The false side may have some too.
typedef enum owi_order_relation {
  OWI_IS_LESS,
  OWI_IS_AT_LEAST,
  OWI_IS_EQUAL,
  OWI_IS_UNEQUAL
} owi_order_relation;

void owi_choose_by_lookups(owi_call *call, owi_choice *choice, owi_form a, owi_order_relation how,
                           owi_form b);
void owi_write_lookup_choice(owi_call *call, owi_choice *choice, const owi_place *place);

// ---- What those share

static inline void owi_decide(const owi_call *call, owi_choice *choice, bool condition) {
  choice->when_true = owi_ok(call) && condition;
  choice->when_false = owi_ok(call) && !condition;
}

// Gives both sides their destination, or turns cautious. True if the select is to be lowered now.
bool owi_place_choice(owi_call *call, owi_choice *choice, const owi_place *place, bool can_select);

#endif
