#include "plan/choice.h"

#include "common/mask.h"

static void decide(const owi_call *call, owi_choice *choice, bool condition) {
  choice->when_true = owi_ok(call) && condition;
  choice->when_false = owi_ok(call) && !condition;
}

void owi_choose_by_mask(owi_call *call, owi_choice *choice, const owi_place *mask) {
  owi_walk *walk = call->walk;
  if (!owi_ok(call)) {
    decide(call, choice, false);
    return;
  }
  const bool engine_can = !walk->cautious && owi_dtype_in(mask->tensor->dtype, OWI_MASK_DTYPES);
  bool varies = false;
  for (int axis = 0; axis < walk->rank; ++axis) {
    if (!engine_can && mask->offset.slopes[axis] != 0) {
      owi_cut_axis(walk, axis, 1);
    }
    choice->condition.strides[axis] = walk->extents[axis] > 1 ? owi_byte_stride(mask, axis) : 0;
    varies |= choice->condition.strides[axis] != 0;
  }
  if (engine_can && varies) {
    choice->condition.mask = (const unsigned char *)owi_address(mask);
    choice->condition.start = 0;
    choice->when_true = choice->when_false = true;
  } else {
    decide(call, choice,
           owi_read_integer(call, mask->name, owi_address(mask), mask->tensor->dtype) != 0);
  }
}

void owi_choose_by_order(owi_call *call, owi_choice *choice, owi_form a, owi_form b) {
  owi_walk *walk = call->walk;
  const owi_form lead = owi_difference(walk, b, a);
  const bool less = a.value < b.value;
  const uint64_t gap = (uint64_t)b.value - (uint64_t)a.value - 1; // Not negative where a < b.
  const owi_travel same_answer =
      less ? (owi_travel){gap, OWI_UNBOUNDED} : (owi_travel){OWI_UNBOUNDED, 0 - gap - 1};
  int axes = 0;
  choice->condition = (owi_condition){.start = (ptrdiff_t)gap};
  for (int term = lead.first; term < lead.first + lead.count; ++term) {
    if (walk->extents[walk->variables[term]] > 1) {
      choice->condition.strides[walk->variables[term]] = (ptrdiff_t)walk->slopes[term];
      ++axes;
    }
  }
  // If the answer changes in the box, the gap is within the reach, and the engine's sums are small.
  if (owi_ok(call) && !walk->cautious && axes > 1 && lead.reach < INT32_MAX / 4 &&
      !owi_stays_within(call, lead, same_answer)) {
    choice->earlier_cuts = walk->cut_count;
    choice->when_true = choice->when_false = true;
  } else {
    owi_confine(call, lead, same_answer);
    decide(call, choice, less);
  }
}

bool owi_false_side(owi_call *call, owi_choice *choice) {
  if (choice->when_true && choice->when_false) {
    owi_move *move = call->walk->move;
    choice->true_side = *move;
    for (int axis = 0; axis < call->walk->rank; ++axis) {
      move->axes[axis].from = 0;
    }
  }
  return choice->when_false;
}

void owi_write_choice(owi_call *call, owi_choice *choice, const owi_place *place) {
  owi_walk *walk = call->walk;
  if (!choice->when_true || !choice->when_false) {
    owi_write_to(call, place);
    return;
  }
  owi_move *false_side = walk->move;
  const bool aimed = owi_aim(call, &choice->true_side, place) && owi_aim(call, false_side, place);
  if (!aimed && owi_ok(call)) {
    return;
  }
  // A side that cuts the box along a slanted edge leaves rows that the condition had better cut.
  const bool sliced = choice->condition.mask == NULL && walk->cut_count != choice->earlier_cuts;
  if (!aimed || sliced || (walk->order == OWI_IN_ORDER && !owi_writes_once(false_side))) {
    owi_recover(call);
    walk->cautious = true;
    owi_abandon_box(walk);
    return;
  }
  call->replay = true;
  if (call->writing) {
    owi_flush(call);
    owi_run_select(call->context, &choice->condition, &choice->true_side, false_side);
  }
}
