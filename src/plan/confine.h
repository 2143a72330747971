// Shrinks the box until a form stays within bounds. Range checks, overflow checks, comparisons and
// divisions all come down to this.
#ifndef OPWEAVE_PLAN_CONFINE_H
#define OPWEAVE_PLAN_CONFINE_H

#include "plan/walk.h"

#define OWI_UNBOUNDED UINT64_MAX

// How far below and above its value a form goes, or may go.
typedef struct owi_travel {
  uint64_t down;
  uint64_t up;
} owi_travel;

// The room that `value` has from `low` to `high`, between which it lies.
static inline owi_travel owi_room(int64_t value, int64_t low, int64_t high) {
  return (owi_travel){(uint64_t)value - (uint64_t)low, (uint64_t)high - (uint64_t)value};
}

// Whether `form` stays within `room` in the box as it is.
bool owi_stays_within(owi_call *call, owi_form form, owi_travel room);

void owi_confine(owi_call *call, owi_form form, owi_travel room);

// Shrinks the box until `variable` is the same all over it.
void owi_pin_variable(owi_walk *walk, int variable);

// The same for every variable of `form`. Gives the constant that is left.
owi_form owi_pin(owi_walk *walk, owi_form form);

#endif
