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

OWI_DEFINE_LIST_FUNCTIONS(form, owi_const)

#define OWI_FORMS(...) OWI_LIST_OF(form, __VA_ARGS__)

#endif
