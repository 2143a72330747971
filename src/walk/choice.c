#include "walk/choice.h"

#include "common/mask.h"
#include "walk/recorder.h"

void owi_choose_by_mask(owi_call *call, owi_choice *choice, const owi_place *mask) {
  owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call)) {
    owi_decide(call, choice, false);
    return;
  }
  const bool can_select = !walk->cautious && owi_dtype_in(mask->tensor->dtype, OWI_MASK_DTYPES);
  bool varies = call->preparing; // From run to run.
  for (int axis = 0; axis < walk->rank; ++axis) {
    if (!can_select && mask->offset.slopes[axis] != 0) {
      owi_cut_axis(walk, axis, 1);
    }
    varies |= walk->extents[axis] > 1 && mask->offset.slopes[axis] != 0;
  }
  if (can_select && varies) {
    choice->condition = (owi_condition){owi_operand_at(walk, mask), false};
    choice->when_true = choice->when_false = true;
  } else {
    owi_decide(call, choice,
               owi_read_integer(call, mask->name, owi_first_element(mask), mask->tensor->dtype) !=
                   0);
  }
}

void owi_choose_by_order(owi_call *call, owi_choice *choice, owi_form a, owi_form b) {
  owi_walk *walk = owi_walk_of(call);
  const owi_form lead = owi_difference(walk, b, a);
  const bool less = a.value < b.value;
  const uint64_t gap = (uint64_t)b.value - (uint64_t)a.value - 1; // Not negative where a < b.
  const owi_margins same_answer =
      less ? (owi_margins){gap, OWI_UNBOUNDED} : (owi_margins){OWI_UNBOUNDED, 0 - gap - 1};
  int axes = 0;
  choice->condition = (owi_condition){{.at = {(uintptr_t)gap, OWI_ABSOLUTE, 0}}, true};
  for (int term = lead.first; term < lead.first + lead.count; ++term) {
    if (walk->extents[walk->variables[term]] > 1) {
      choice->condition.operand.strides[walk->variables[term]] = (ptrdiff_t)walk->slopes[term];
      ++axes;
    }
  }
  // If the answer changes in the box, the gap is within those margins, and the select's sums are
  // small.
  if (owi_ok(call) && !walk->cautious && axes > 1 &&
      owi_stays_within(call, lead, (owi_margins){INT32_MAX / 4, INT32_MAX / 4}) &&
      !owi_stays_within(call, lead, same_answer)) {
    choice->earlier_cuts = walk->cut_count;
    choice->when_true = choice->when_false = true;
  } else {
    owi_shrink_to(call, &lead, same_answer);
    owi_decide(call, choice, less);
  }
}

bool owi_false_side(owi_call *call, owi_choice *choice) {
  if (choice->when_true && choice->when_false) {
    choice->true_side = *owi_walk_of(call)->move;
  }
  return choice->when_false;
}

bool owi_place_choice(owi_call *call, owi_choice *choice, const owi_place *place, bool can_select) {
  owi_walk *walk = owi_walk_of(call);
  const bool placed = owi_set_destination(call, &choice->true_side, place) &&
                      owi_set_destination(call, walk->move, place);
  if (!placed && owi_ok(call)) {
    return false;
  }
  if (!placed || !can_select || (walk->order == OWI_IN_ORDER && !owi_writes_once(walk->move))) {
    owi_recover(call);
    walk->cautious = true;
    owi_abandon_box(walk);
    return false;
  }
  call->replay = true;
  return call->writing;
}

void owi_write_choice(owi_call *call, owi_choice *choice, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  if (!choice->when_true || !choice->when_false) {
    owi_write_to(call, place);
    return;
  }
  // A side that cuts the box along a slanted edge leaves rows that the condition had better cut.
  const bool sliced = choice->condition.is_affine && walk->cut_count != choice->earlier_cuts;
  owi_move *false_side = walk->move;
  if (owi_place_choice(call, choice, place, !sliced)) {
    owi_flush(walk);
    const owi_recorder *recorder = walk->builder->recorder;
    (recorder != NULL ? recorder->select : owi_lower_select)(walk->builder, &choice->condition,
                                                             &choice->true_side, false_side);
  }
}
