// Shrinks the box until a form stays within bounds. Range checks, overflow checks, comparisons and
// divisions all come down to this.
#ifndef OPWEAVE_WALK_SHRINK_H
#define OPWEAVE_WALK_SHRINK_H

#include "walk/walk.h"

// Whether `form` stays within `allowed` in the box as it is.
bool owi_stays_within(owi_call *call, owi_form form, owi_margins allowed);

void owi_shrink_by_terms(owi_call *call, const owi_form *form, owi_margins allowed);

// Shrinks the box until that is so.
static inline void owi_shrink_to(owi_call *call, const owi_form *form, owi_margins allowed) {
  const owi_margins known = owi_known_margins(*form);
  if (OWI_FOR_SIZE || OWI_UNLIKELY(known.down > allowed.down || known.up > allowed.up)) {
    owi_shrink_by_terms(call, form, allowed);
  }
}

// Shrinks the box until `variable` is the same all over it.
void owi_pin_variable(owi_walk *walk, int variable);

// The same for every variable of `form`. Gives the constant that is left.
owi_form owi_pin(owi_walk *walk, owi_form form);

#endif
