#include "walk/shrink.h"

#include "common/quotient.h"

static owi_margins variable_margins(owi_call *call, int variable) {
  const owi_walk *walk = owi_walk_of(call);
  if (variable < OWI_MAX_AXES) {
    return (owi_margins){0, (uint64_t)walk->extents[variable] - 1};
  }
  return walk->lookups->margins(call, variable - OWI_MAX_AXES);
}

// total + slope * distance, or OWI_UNBOUNDED if that is more.
OWI_BULKY uint64_t add_distance(uint64_t total, uint64_t slope, uint64_t distance) {
  uint64_t part = 0;
  return __builtin_mul_overflow(slope, distance, &part) ||
                 __builtin_add_overflow(total, part, &total)
             ? OWI_UNBOUNDED
             : total;
}

// With `as_known`, lookups whose range is only assumed count as constant.
static owi_margins form_margins(owi_call *call, const owi_form *form, bool as_known) {
  const owi_walk *walk = owi_walk_of(call);
  owi_margins total = {0, 0};
  for (int term = form->first; term < form->first + form->count; ++term) {
    if (as_known && owi_is_assumed(walk, walk->variables[term])) {
      continue;
    }
    const owi_margins own = variable_margins(call, walk->variables[term]);
    const bool rising = walk->slopes[term] > 0;
    const uint64_t slope = owi_magnitude(walk->slopes[term]);
    total.down = add_distance(total.down, slope, rising ? own.down : own.up);
    total.up = add_distance(total.up, slope, rising ? own.up : own.down);
  }
  return total;
}

bool owi_stays_within(owi_call *call, owi_form form, owi_margins allowed) {
  const owi_margins margins = form_margins(call, &form, false);
  return margins.down <= allowed.down && margins.up <= allowed.up;
}

// Indices follow no pattern, so the box is halved until those in it behave.
static bool halve_a_lookup(owi_call *call, const owi_form *form) {
  owi_walk *walk = owi_walk_of(call);
  for (int term = form->first; term < form->first + form->count; ++term) {
    const int variable = walk->variables[term];
    const owi_margins margins = variable_margins(call, variable);
    if (variable >= OWI_MAX_AXES && !owi_is_assumed(walk, variable) &&
        (margins.down | margins.up) != 0) {
      int axis = 0;
      while (!owi_varies_along(walk, variable, axis)) {
        ++axis;
      }
      owi_cut_axis(walk, axis, walk->extents[axis] / 2);
      return true;
    }
  }
  return false;
}

// An inner axis this long makes rows that are worth keeping whole.
#define LONG_ROW 16

static bool makes_better_rows(const owi_walk *walk, int axis, int other) {
  const int inner = axis > other ? axis : other;
  return !OWI_FOR_SIZE && walk->extents[inner] >= LONG_ROW
             ? axis == inner
             : walk->extents[axis] >= walk->extents[other];
}

// Of the axes that take `form` the way that it must not go too far, and are not `settled`: the term
// with the finest steps, and the best rows among equals. -1 if there is none.
static int finest_term(const owi_walk *walk, const owi_form *form, bool upward, unsigned settled) {
  int finest = -1;
  for (int term = form->first; term < form->first + form->count; ++term) {
    const int axis = walk->variables[term];
    if (axis >= OWI_MAX_AXES || (settled >> axis & 1U) != 0 || (walk->slopes[term] > 0) != upward) {
      continue;
    }
    const uint64_t step = owi_magnitude(walk->slopes[term]);
    const uint64_t best = finest < 0 ? OWI_UNBOUNDED : owi_magnitude(walk->slopes[finest]);
    if (step < best || (step == best && makes_better_rows(walk, axis, walk->variables[finest]))) {
      finest = term;
    }
  }
  return finest;
}

// Keeps axes whole, finest first, for as long as `room` lasts, and cuts the next. The others are
// pinned, and before that cut, so that later boxes follow a slanted edge row by row. Long rows
// inside the axis that is cut are left whole.
OWI_BULKY void share_out(owi_walk *walk, const owi_form *form, bool upward, uint64_t room) {
  unsigned settled = 0;
  for (int term = 0; (term = finest_term(walk, form, upward, settled)) >= 0;) {
    const int axis = walk->variables[term];
    const uint64_t step = owi_magnitude(walk->slopes[term]);
    const uint64_t steps = step == 1 ? room : owi_quotient(room, step);
    settled |= 1U << axis;
    if (steps < (uint64_t)walk->extents[axis] - 1) {
      for (int other = form->first; other < form->first + form->count; ++other) {
        const int pinned = walk->variables[other];
        if (pinned < OWI_MAX_AXES && (settled >> pinned & 1U) == 0 &&
            (OWI_FOR_SIZE || pinned < axis || walk->extents[pinned] < LONG_ROW)) {
          owi_cut_axis(walk, pinned, 1);
        }
      }
      owi_cut_axis(walk, axis, (ptrdiff_t)steps + 1);
      return;
    }
    room -= step * ((uint64_t)walk->extents[axis] - 1);
  }
}

// An assumed range holds 0, which is the lookup's value. It is narrowed to within `allowed`.
static void assume_within(owi_walk *walk, int variable, owi_margins allowed) {
  owi_range *range = &walk->lookups->at[variable - OWI_MAX_AXES].range;
  range->low = owi_magnitude(range->low) > allowed.down ? -(int64_t)allowed.down : range->low;
  range->high = (uint64_t)range->high > allowed.up ? (int64_t)allowed.up : range->high;
}

// Shares what the rest of `form` leaves of `allowed` between its lookups whose range is only
// assumed.
static OWI_NOINLINE void narrow_assumptions(owi_call *call, const owi_form *form,
                                            owi_margins allowed) {
  owi_walk *walk = owi_walk_of(call);
  if (owi_stays_within(call, *form, allowed)) {
    return;
  }
  const owi_margins taken = form_margins(call, form, true);
  const owi_margins spare = {allowed.down - taken.down, allowed.up - taken.up};
  uint64_t count = 0;
  for (int term = form->first; term < form->first + form->count; ++term) {
    count += owi_is_assumed(walk, walk->variables[term]);
  }
  for (int term = form->first; count > 0 && term < form->first + form->count; ++term) {
    const uint64_t step = owi_magnitude(walk->slopes[term]);
    const uint64_t down = owi_quotient(owi_quotient(spare.down, count), step);
    const uint64_t up = owi_quotient(owi_quotient(spare.up, count), step);
    if (owi_is_assumed(walk, walk->variables[term])) {
      assume_within(walk, walk->variables[term],
                    walk->slopes[term] > 0 ? (owi_margins){down, up} : (owi_margins){up, down});
    }
  }
}

void owi_shrink_by_terms(owi_call *call, const owi_form *form, owi_margins allowed) {
  owi_walk *walk = owi_walk_of(call);
  for (;;) {
    const owi_margins margins = form_margins(call, form, true);
    const bool too_high = margins.up > allowed.up;
    if (!too_high && margins.down <= allowed.down) {
      break;
    }
    if (!halve_a_lookup(call, form)) {
      share_out(walk, form, too_high, too_high ? allowed.up : allowed.down);
    }
  }
  if (walk->assumed != 0) {
    narrow_assumptions(call, form, allowed);
  }
}

void owi_pin_variable(owi_walk *walk, int variable) {
  if (owi_is_assumed(walk, variable)) {
    assume_within(walk, variable, (owi_margins){0, 0});
    return;
  }
  for (int axis = 0; axis < walk->rank; ++axis) {
    if (owi_varies_along(walk, variable, axis)) {
      owi_cut_axis(walk, axis, 1);
    }
  }
}

owi_form owi_pin(owi_walk *walk, owi_form form) {
  for (int term = form.first; term < form.first + form.count; ++term) {
    owi_pin_variable(walk, walk->variables[term]);
  }
  return (owi_form){.value = form.value};
}
