#include "walk/form.h"

void owi_add_term(owi_walk *walk, owi_form *form, int variable, int64_t slope) {
  if (walk->term_count == OWI_MAX_TERMS) {
    owi_pin_variable(walk, variable);
  } else if (slope != 0) {
    walk->variables[walk->term_count] = (uint8_t)variable;
    walk->slopes[walk->term_count++] = slope;
    ++form->count;
  }
}

// Leaves the points where `form` overflows to later boxes, which then fail at their first corner.
static inline owi_form kept_in_range(owi_call *call, owi_form form) {
  const uint64_t quarter = UINT64_C(1) << 62;
  if (OWI_UNLIKELY((form.down | form.up) == OWI_FAR ||
                   (uint64_t)form.value + quarter > 2 * quarter)) {
    owi_shrink_to(call, &form,
                  owi_margins_of(form.value, INT64_MIN + (form.value == INT64_MAX),
                                 INT64_MAX - (form.value == INT64_MIN)));
  }
  return form;
}

static int64_t slope_of(const owi_walk *walk, owi_form form, int variable) {
  for (int term = form.first; term < form.first + form.count; ++term) {
    if (walk->variables[term] == variable) {
      return walk->slopes[term];
    }
  }
  return 0;
}

static inline void add_combined_term(owi_walk *walk, owi_form *result, int variable, int64_t a,
                                     int64_t b, bool subtract) {
  int64_t slope = 0;
  if (subtract ? __builtin_sub_overflow(a, b, &slope) : __builtin_add_overflow(a, b, &slope)) {
    owi_pin_variable(walk, variable);
  } else {
    owi_add_term(walk, result, variable, slope);
  }
}

static uint64_t add_margins(int a, int b) {
  return (a | b) == OWI_FAR ? OWI_UNBOUNDED : (uint64_t)(a + b);
}

static uint64_t scale_margin(int16_t margin, uint64_t scale) {
  return margin == OWI_FAR || scale > INT16_MAX ? OWI_UNBOUNDED
                                                : (uint32_t)margin * (uint32_t)scale;
}

// The terms of a * factor.
static inline owi_form scale(owi_walk *walk, owi_form a, int64_t factor) {
  const uint64_t down = scale_margin(a.down, owi_magnitude(factor));
  const uint64_t up = scale_margin(a.up, owi_magnitude(factor));
  owi_form product =
      owi_start_form(walk, 0, factor > 0 ? (owi_margins){down, up} : (owi_margins){up, down});
  for (int term = a.first; term < a.first + a.count; ++term) {
    int64_t slope = 0;
    if (__builtin_mul_overflow(walk->slopes[term], factor, &slope)) {
      owi_pin_variable(walk, walk->variables[term]);
    } else {
      owi_add_term(walk, &product, walk->variables[term], slope);
    }
  }
  return product;
}

// The terms of a + b or a - b.
static OWI_NOINLINE owi_form combine(owi_walk *walk, owi_form a, owi_form b, bool subtract) {
  owi_form result = owi_start_form(walk, 0,
                                   (owi_margins){add_margins(a.down, subtract ? b.up : b.down),
                                                 add_margins(a.up, subtract ? b.down : b.up)});
  for (int term = a.first; term < a.first + a.count; ++term) {
    const int variable = walk->variables[term];
    add_combined_term(walk, &result, variable, walk->slopes[term], slope_of(walk, b, variable),
                      subtract);
  }
  for (int term = b.first; term < b.first + b.count; ++term) {
    if (slope_of(walk, a, walk->variables[term]) == 0) {
      add_combined_term(walk, &result, walk->variables[term], 0, walk->slopes[term], subtract);
    }
  }
  return result;
}

owi_form owi_difference(owi_walk *walk, owi_form a, owi_form b) {
  return b.count == 0 ? a : a.count == 0 ? scale(walk, b, -1) : combine(walk, a, b, true);
}

owi_form owi_form_add(owi_call *call, owi_form a, owi_form b) {
  owi_form sum = b.count == 0 ? a : a.count == 0 ? b : combine(owi_walk_of(call), a, b, false);
  sum.value = owi_add(call, a.value, b.value);
  return kept_in_range(call, sum);
}

owi_form owi_form_sub(owi_call *call, owi_form a, owi_form b) {
  owi_form difference = owi_difference(owi_walk_of(call), a, b);
  difference.value = owi_sub(call, a.value, b.value);
  return kept_in_range(call, difference);
}

owi_form owi_form_neg(owi_call *call, owi_form a) {
  return owi_form_sub(call, owi_const(0), a);
}

owi_form owi_scale_form(owi_call *call, owi_form a, int64_t factor) {
  owi_form product = scale(owi_walk_of(call), a, factor);
  product.value = owi_mul(call, a.value, factor);
  return kept_in_range(call, product);
}

bool owi_form_less(owi_call *call, owi_form a, owi_form b) {
  const bool less = a.value < b.value;
  const uint64_t lead = (uint64_t)a.value - (uint64_t)b.value;
  const uint64_t down = less ? OWI_UNBOUNDED : lead; // The margins of a - b.
  const uint64_t up = less ? 0 - lead - 1 : OWI_UNBOUNDED;
  if (a.count == 0) {
    owi_shrink_to(call, &b, (owi_margins){up, down});
  } else {
    a = owi_difference(owi_walk_of(call), a, b);
    owi_shrink_to(call, &a, (owi_margins){down, up});
  }
  return less;
}

bool owi_form_equal(owi_call *call, owi_form a, owi_form b) {
  if (a.value == b.value) {
    a = a.count == 0 ? b : owi_difference(owi_walk_of(call), a, b);
    owi_shrink_to(call, &a, (owi_margins){0, 0});
    return true;
  }
  return !(a.value < b.value ? owi_form_less(call, a, b) : owi_form_less(call, b, a));
}
