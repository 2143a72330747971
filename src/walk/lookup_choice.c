// Choices whose condition compares forms that have lookups, or is an equality of several axes.
#include "walk/choice.h"

#include "lower/compare.h"
#include "walk/lookup_moves.h"

// Within this of each other, two sides can be compared in 32 bits.
#define NEAR (INT32_MAX / 4)

// How far b - a may stray from `gap` before the answer changes.
static owi_margins same_answer(bool is_equality, int64_t gap) {
  if (gap > 0) {
    return (owi_margins){(uint64_t)gap - 1, OWI_UNBOUNDED};
  }
  return !is_equality ? (owi_margins){OWI_UNBOUNDED, owi_magnitude(gap)}
         : gap < 0    ? (owi_margins){OWI_UNBOUNDED, owi_magnitude(gap) - 1}
                      : (owi_margins){0, 0};
}

// Whether the answer changes within the box, and a step can tell where.
static bool needs_select(owi_call *call, bool is_equality, owi_form lead) {
  const owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call) || walk->cautious || owi_magnitude(lead.value) > NEAR) {
    return false;
  }
  if (walk->assumed != 0) {
    owi_shrink_to(call, &lead, (owi_margins){NEAR, NEAR});
  }
  return owi_stays_within(call, lead, (owi_margins){NEAR, NEAR}) &&
         !owi_stays_within(call, lead, same_answer(is_equality, lead.value)) &&
         (walk->builder->recorder == NULL || owi_may_read(call));
}

// A step reads one array of indices, as they are, so any more go into a table.
static owi_form with_one_lookup(owi_call *call, owi_form form) {
  const owi_walk *walk = owi_walk_of(call);
  int count = 0;
  for (int term = form.first; term < form.first + form.count; ++term) {
    const int lookup = walk->variables[term] - OWI_MAX_AXES;
    count += lookup < 0 ? 0 : walk->lookups->at[lookup].wrap == 0 ? 1 : 2;
  }
  return count <= 1 ? form : owi_look_up(call, owi_tabulate(call, form));
}

void owi_choose_by_lookups(owi_call *call, owi_choice *choice, owi_form a, owi_order_relation how,
                           owi_form b) {
  owi_walk *walk = owi_walk_of(call);
  const bool is_equality = how == OWI_IS_EQUAL || how == OWI_IS_UNEQUAL;
  const bool is_negated = how == OWI_IS_AT_LEAST || how == OWI_IS_UNEQUAL;
  owi_form lead = owi_difference(walk, b, a);
  int axes = 0;
  choice->lookup = -1;
  if (!__builtin_sub_overflow(b.value, a.value, &lead.value) &&
      needs_select(call, is_equality, lead)) {
    lead = with_one_lookup(call, lead);
    choice->condition = (owi_condition){{.at = {.slot = OWI_ABSOLUTE}}, false};
    for (int term = lead.first; term < lead.first + lead.count; ++term) {
      const int variable = walk->variables[term];
      if (variable >= OWI_MAX_AXES) {
        choice->lookup = variable - OWI_MAX_AXES;
        choice->scale = (uint32_t)walk->slopes[term];
      } else if (walk->extents[variable] > 1) {
        choice->condition.operand.strides[variable] = (ptrdiff_t)walk->slopes[term];
        ++axes;
      }
    }
  }
  if (choice->lookup < 0 && axes < 2) {
    const bool holds = is_equality ? owi_form_equal(call, a, b) : owi_form_less(call, a, b);
    owi_decide(call, choice, holds != is_negated);
    return;
  }
  // The relation holds where the lead is from `least` to `most` more than that.
  uint32_t least = is_equality ? 0 : 1;
  choice->most = is_equality ? 0 : INT32_MAX - 1;
  if (is_negated) {
    least += choice->most + 1;
    choice->most = UINT32_MAX - choice->most - 1;
  }
  choice->condition.operand.at.offset = (uint32_t)lead.value - least;
  choice->when_true = choice->when_false = true;
}

static bool gathers(const owi_walk *walk) {
  bool is_displaced = false;
  for (int k = 0; k < walk->lookup_count; ++k) {
    is_displaced |= walk->lookups->at[k].from != 0;
  }
  return is_displaced;
}

void owi_write_lookup_choice(owi_call *call, owi_choice *choice, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  if (!choice->when_true || !choice->when_false) {
    owi_store_indexed(call, OWI_ASSIGN, place);
    return;
  }
  const bool overwrites_source =
      owi_ok(call) && gathers(walk) &&
      owi_same_address(choice->true_side.from, owi_address_of(walk, place));
  // Lowering a gather may rewrite its tables.
  const bool shares_table = owi_ok(call) && choice->lookup >= 0 &&
                            walk->lookups->at[choice->lookup].from != 0 &&
                            owi_table_of_lookup(walk->lookups, choice->lookup).count > 0;
  if (!owi_place_choice(call, choice, place, !overwrites_source && !shares_table)) {
    return;
  }
  static const int32_t no_index = 0;
  owi_comparison comparison = {choice->condition.operand,
                               {.at = owi_absolute(&no_index), .dtype = OW_INT32},
                               0,
                               choice->most};
  if (choice->lookup >= 0) {
    walk->lookups->keep_table(call, choice->lookup);
    comparison.indices = walk->lookups->at[choice->lookup].indices;
    comparison.scale = choice->scale;
    comparison.counter.at.offset -=
        (uint32_t)(choice->scale * (uint32_t)walk->lookups->origins[choice->lookup].value);
  }
  owi_move false_side = *walk->move;
  if (gathers(walk)) { // Into the destination, which then stands in for that side.
    owi_store_indexed(call, OWI_ASSIGN, place);
    owi_read_back(&false_side);
  }
  owi_flush(walk);
  if (comparison.most == UINT32_MAX - 1) { // An inequality is an equality with its sides swapped.
    comparison.counter.at.offset += 1;
    comparison.most = 0;
    owi_lower_comparison(walk->builder, &comparison, &false_side, &choice->true_side);
  } else {
    owi_lower_comparison(walk->builder, &comparison, &choice->true_side, &false_side);
  }
}
