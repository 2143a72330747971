#include "plan/confine.h"

#include "common/quotient.h"
#include "plan/lookup.h"

static owi_travel variable_travel(owi_call *call, int variable) {
  const owi_walk *walk = call->walk;
  if (variable < OWI_MAX_AXES) {
    return (owi_travel){0, (uint64_t)walk->extents[variable] - 1};
  }
  return walk->lookups->travel(call, variable - OWI_MAX_AXES);
}

// total + slope * distance, or OWI_UNBOUNDED if that is more.
OWI_BULKY uint64_t add_travel(uint64_t total, uint64_t slope, uint64_t distance) {
  uint64_t part = 0;
  return __builtin_mul_overflow(slope, distance, &part) ||
                 __builtin_add_overflow(total, part, &total)
             ? OWI_UNBOUNDED
             : total;
}

static owi_travel form_travel(owi_call *call, owi_form form) {
  const owi_walk *walk = call->walk;
  owi_travel total = {0, 0};
  for (int term = form.first; term < form.first + form.count; ++term) {
    const owi_travel own = variable_travel(call, walk->variables[term]);
    const bool rising = walk->slopes[term] > 0;
    const uint64_t slope = owi_magnitude(walk->slopes[term]);
    total.down = add_travel(total.down, slope, rising ? own.down : own.up);
    total.up = add_travel(total.up, slope, rising ? own.up : own.down);
  }
  return total;
}

bool owi_stays_within(owi_call *call, owi_form form, owi_travel room) {
  const owi_travel travel = form_travel(call, form);
  return travel.down <= room.down && travel.up <= room.up;
}

// Indices follow no pattern, so the box is halved until those in it behave.
static bool halve_a_lookup(owi_call *call, owi_form form) {
  owi_walk *walk = call->walk;
  for (int term = form.first; term < form.first + form.count; ++term) {
    const int variable = walk->variables[term];
    const owi_travel travel = variable_travel(call, variable);
    if (variable >= OWI_MAX_AXES && (travel.down | travel.up) != 0) {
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
static int finest_term(const owi_walk *walk, owi_form form, bool upward, unsigned settled) {
  int finest = -1;
  for (int term = form.first; term < form.first + form.count; ++term) {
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
OWI_BULKY void share_out(owi_walk *walk, owi_form form, bool upward, uint64_t room) {
  unsigned settled = 0;
  for (int term = 0; (term = finest_term(walk, form, upward, settled)) >= 0;) {
    const int axis = walk->variables[term];
    const uint64_t step = owi_magnitude(walk->slopes[term]);
    const uint64_t steps = step == 1 ? room : owi_quotient(room, step);
    settled |= 1U << axis;
    if (steps < (uint64_t)walk->extents[axis] - 1) {
      for (int other = form.first; other < form.first + form.count; ++other) {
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

OWI_ASIDE void shrink_to_fit(owi_call *call, owi_form form, owi_travel room) {
  for (;;) {
    const owi_travel travel = form_travel(call, form);
    const bool too_high = travel.up > room.up;
    if (!too_high && travel.down <= room.down) {
      return;
    }
    if (!halve_a_lookup(call, form)) {
      share_out(call->walk, form, too_high, too_high ? room.up : room.down);
    }
  }
}

// The usual form follows one axis, a step at a time.
static inline bool confine_along_axis(owi_walk *walk, owi_form form, owi_travel room) {
  if (form.count != 1 || walk->variables[form.first] >= OWI_MAX_AXES ||
      owi_magnitude(walk->slopes[form.first]) != 1) {
    return false;
  }
  const int axis = walk->variables[form.first];
  const uint64_t steps = walk->slopes[form.first] > 0 ? room.up : room.down;
  if (steps < (uint64_t)walk->extents[axis] - 1) {
    owi_cut_axis(walk, axis, (ptrdiff_t)steps + 1);
  }
  return true;
}

void owi_confine(owi_call *call, owi_form form, owi_travel room) {
  const bool fits = form.reach != OWI_FAR && form.reach <= room.down && form.reach <= room.up;
  if (!fits && !OWI_SHORTCUT(confine_along_axis(call->walk, form, room))) {
    shrink_to_fit(call, form, room);
  }
}

void owi_pin_variable(owi_walk *walk, int variable) {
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
  return (owi_form){form.value, 0, 0, 0};
}
