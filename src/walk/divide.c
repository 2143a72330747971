// Division of a form by a constant.
#include "walk/form.h"

uint64_t owi_greatest_common_divisor(uint64_t a, uint64_t b) {
  while (b != 0) {
    const uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static bool split_a_periodic_axis(owi_walk *walk, owi_form remainder, uint64_t divisor) {
  for (int term = remainder.first; term < remainder.first + remainder.count; ++term) {
    const int axis = walk->variables[term];
    const uint64_t period =
        divisor / owi_greatest_common_divisor(owi_magnitude(walk->slopes[term]), divisor);
    if (axis < OWI_MAX_AXES && period <= (uint64_t)walk->extents[axis] / 2 &&
        owi_split_axis(walk, axis, (ptrdiff_t)period)) {
      return true;
    }
  }
  return false;
}

// The terms that the divisor divides make the quotient. The others make the remainder, in a box
// where that does not wrap around.
owi_form owi_form_mod(owi_call *call, owi_form a, int64_t divisor) {
  owi_walk *walk = owi_walk_of(call);
  owi_form remainder = owi_start_form(walk, owi_mod(call, a.value, divisor), owi_known_margins(a));
  if (divisor >= -1 && divisor <= 1) {
    return owi_const(0);
  }
  for (int term = a.first; term < a.first + a.count; ++term) {
    if (walk->slopes[term] % divisor != 0) {
      owi_add_term(walk, &remainder, walk->variables[term], walk->slopes[term]);
    }
  }
  const owi_margins allowed = divisor > 0 ? owi_margins_of(remainder.value, 0, divisor - 1)
                                          : owi_margins_of(remainder.value, divisor + 1, 0);
  if (!owi_stays_within(call, remainder, allowed) &&
      !split_a_periodic_axis(walk, remainder, owi_magnitude(divisor))) {
    owi_shrink_to(call, &remainder, allowed);
  }
  return remainder;
}

owi_form owi_form_div(owi_call *call, owi_form a, int64_t divisor) {
  if (divisor == 1 || divisor == -1) {
    return owi_form_mul(call, a, divisor);
  }
  owi_walk *walk = owi_walk_of(call);
  owi_form_mod(call, a, divisor);
  const owi_margins known = owi_known_margins(a);
  owi_form quotient = owi_start_form(walk, owi_div(call, a.value, divisor),
                                     divisor > 0 ? known : (owi_margins){known.up, known.down});
  for (int term = a.first; term < a.first + a.count && divisor != 0; ++term) {
    if (walk->slopes[term] % divisor == 0) {
      owi_add_term(walk, &quotient, walk->variables[term], walk->slopes[term] / divisor);
    }
  }
  return quotient;
}
