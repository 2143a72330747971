// Arithmetic on forms. Each operation gives what checked.h gives at the box's first corner, failure
// included, and shrinks the box to where the result is affine.
#ifndef OPWEAVE_PLAN_FORM_H
#define OPWEAVE_PLAN_FORM_H

#include "plan/confine.h"

static inline owi_form owi_const(int64_t value) {
  return (owi_form){value, 0, 0, 0};
}

// The value of a form of one axis at the end of that axis. It fits int64, so the sum is exact.
static inline int64_t owi_last_value(const owi_walk *walk, owi_form form) {
  const uint64_t steps = (uint64_t)walk->extents[walk->variables[form.first]] - 1;
  return (int64_t)((uint64_t)form.value + (uint64_t)walk->slopes[form.first] * steps);
}

// The next three, without their shortcuts.
owi_form owi_add_forms(owi_call *call, owi_form a, owi_form b);
owi_form owi_subtract_forms(owi_call *call, owi_form a, owi_form b);
owi_form owi_scale_form(owi_call *call, owi_form a, int64_t factor);

// Whether two such forms can be added or subtracted with no overflow anywhere.
static inline bool owi_is_modest(owi_form a) {
  return a.value == (int32_t)a.value && a.reach != OWI_FAR;
}

static inline owi_form owi_form_add(owi_call *call, owi_form a, owi_form b) {
  if (OWI_SHORTCUT((a.count == 0 || b.count == 0) && owi_is_modest(a) && owi_is_modest(b))) {
    owi_form sum = a.count == 0 ? b : a;
    sum.value = a.value + b.value;
    return sum;
  }
  return owi_add_forms(call, a, b);
}

static inline owi_form owi_form_sub(owi_call *call, owi_form a, owi_form b) {
  owi_walk *walk = call->walk;
  if (OWI_SHORTCUT(b.count == 0 && owi_is_modest(a) && owi_is_modest(b))) {
    a.value -= b.value;
    return a;
  }
  if (OWI_SHORTCUT(a.count == 0 && b.count == 1 && owi_is_modest(a) && owi_is_modest(b) &&
                   walk->term_count < OWI_MAX_TERMS)) {
    const int term = walk->term_count++;
    walk->variables[term] = walk->variables[b.first];
    walk->slopes[term] = -walk->slopes[b.first]; // No steeper than the reach.
    return (owi_form){a.value - b.value, b.reach, (uint8_t)term, 1};
  }
  return owi_subtract_forms(call, a, b);
}

static inline owi_form owi_form_mul(owi_call *call, owi_form a, int64_t factor) {
  return factor == 1 ? a : owi_scale_form(call, a, factor);
}

owi_form owi_form_neg(owi_call *call, owi_form a);

// Where the remainder repeats along an axis, these split the axis in two.
owi_form owi_form_div(owi_call *call, owi_form a, int64_t divisor);
owi_form owi_form_mod(owi_call *call, owi_form a, int64_t divisor);

// The answers hold for the whole box.
bool owi_compare_forms(owi_call *call, owi_form a, owi_form b); // a < b, without the shortcut.
bool owi_form_equal(owi_call *call, owi_form a, owi_form b);

// Whether `a` follows one axis at most, and is below `bound` at both of its ends or at neither.
static inline bool owi_keeps_its_side(const owi_walk *walk, owi_form a, int64_t bound) {
  if (a.count != 1) {
    return a.count == 0;
  }
  const int variable = walk->variables[a.first];
  return variable < OWI_MAX_AXES && (a.value < bound) == (owi_last_value(walk, a) < bound);
}

static inline bool owi_form_less(owi_call *call, owi_form a, owi_form b) {
  if (OWI_SHORTCUT(b.count == 0 && owi_keeps_its_side(call->walk, a, b.value))) {
    return a.value < b.value;
  }
  if (OWI_SHORTCUT(a.count == 0 && a.value != INT64_MAX &&
                   owi_keeps_its_side(call->walk, b, a.value + 1))) {
    return a.value < b.value;
  }
  return owi_compare_forms(call, a, b);
}

static inline bool owi_form_at_most(owi_call *call, owi_form a, owi_form b) {
  return !owi_form_less(call, b, a);
}

static inline owi_form owi_form_min(owi_call *call, owi_form a, owi_form b) {
  return owi_form_less(call, b, a) ? b : a;
}

static inline owi_form owi_form_max(owi_call *call, owi_form a, owi_form b) {
  return owi_form_less(call, a, b) ? b : a;
}

static inline owi_form owi_form_abs(owi_call *call, owi_form a) {
  return owi_form_less(call, a, owi_const(0)) ? owi_form_neg(call, a) : a;
}

// The terms of a - b, with no value: the difference need not fit int64.
owi_form owi_difference(owi_walk *walk, owi_form a, owi_form b);

// Appends a term to `form`, whose terms are the walk's last. If there is no room, pins the
// variable.
void owi_add_term(owi_walk *walk, owi_form *form, int variable, int64_t slope);

// A form of no terms yet, ready for owi_add_term.
static inline owi_form owi_start_form(const owi_walk *walk, int64_t value, uint64_t reach) {
  return (owi_form){value, reach < OWI_FAR ? (uint32_t)reach : OWI_FAR, (uint8_t)walk->term_count,
                    0};
}

// ---- Lists of forms, as in list.h

#define OWI_FORMS(...)                          \
  ((owi_forms){(const owi_form[]){__VA_ARGS__}, \
               sizeof((owi_form[]){__VA_ARGS__}) / sizeof(owi_form)})

static inline owi_forms owi_form_items(const owi_form_list *list) {
  return (owi_forms){list->at, list->count};
}

static inline void owi_form_push(owi_call *call, owi_form_list *list, owi_form item) {
  if (list->count < OW_MAX_RANK) {
    list->at[list->count++] = item;
  } else {
    owi_too_long(call);
  }
}

static inline void owi_form_extend(owi_call *call, owi_form_list *list, owi_forms items) {
  for (size_t k = 0; k < items.count; ++k) {
    owi_form_push(call, list, items.at[k]);
  }
}

static inline owi_form_list owi_consts(owi_call *call, ow_ints items) {
  OWI_EMPTY(owi_form_list, list);
  for (size_t k = 0; k < items.count; ++k) {
    owi_form_push(call, &list, owi_const(items.at[k]));
  }
  return list;
}

static inline owi_form owi_form_at(owi_call *call, owi_forms list, int64_t position) {
  return owi_has_item(call, list.count, &position) ? list.at[position] : owi_const(0);
}

static inline owi_forms owi_form_slice(owi_forms list, int64_t from, int64_t to) {
  const size_t first = owi_bound(list.count, from);
  const size_t last = owi_bound(list.count, to);
  return first < last ? (owi_forms){list.at + first, last - first} : (owi_forms){NULL, 0};
}

#endif
