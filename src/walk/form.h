// Arithmetic on forms. Each operation gives what checked.h gives at the box's first corner, failure
// included, and shrinks the box to where the result is affine.
#ifndef OPWEAVE_WALK_FORM_H
#define OPWEAVE_WALK_FORM_H

#include "walk/shrink.h"

static inline owi_form owi_const(int64_t value) {
  return (owi_form){.value = value};
}

owi_form owi_form_add(owi_call *call, owi_form a, owi_form b);
owi_form owi_form_sub(owi_call *call, owi_form a, owi_form b);
owi_form owi_scale_form(owi_call *call, owi_form a, int64_t factor);

static inline owi_form owi_form_mul(owi_call *call, owi_form a, int64_t factor) {
  return factor == 1 ? a : owi_scale_form(call, a, factor);
}

owi_form owi_form_neg(owi_call *call, owi_form a);

// Where the remainder repeats along an axis, these split the axis in two.
owi_form owi_form_div(owi_call *call, owi_form a, int64_t divisor);
owi_form owi_form_mod(owi_call *call, owi_form a, int64_t divisor);

uint64_t owi_greatest_common_divisor(uint64_t a, uint64_t b);

// The answers hold for the whole box.
bool owi_form_less(owi_call *call, owi_form a, owi_form b);
bool owi_form_equal(owi_call *call, owi_form a, owi_form b);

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
static inline owi_form owi_start_form(const owi_walk *walk, int64_t value, owi_margins margins) {
  return (owi_form){value, owi_near(margins.down), owi_near(margins.up), (uint8_t)walk->term_count,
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

static inline owi_form owi_form_at(owi_call *call, const char *name, owi_forms list,
                                   int64_t position) {
  return owi_has_item(call, name, list.count, &position) ? list.at[position] : owi_const(0);
}

static inline owi_forms owi_form_slice(owi_forms list, int64_t from, int64_t to) {
  const size_t first = owi_bound(list.count, from);
  const size_t last = owi_bound(list.count, to);
  return first < last ? (owi_forms){list.at + first, last - first} : (owi_forms){NULL, 0};
}

#endif
