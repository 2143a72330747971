// Simplifies an indexed move and orders its axes. It may turn out to be a plain one.
#include "lower/indexed.h"

#include "common/compiler.h"
#include "common/sums.h"
#include "lower/moves.h"
#include "lower/pick.h"
#include "lower/wide_sums.h"

// Drops the lookups that come to the same offset everywhere. Returns how many are left.
static size_t drop_constant_lookups(owi_move *move, owi_lookup *lookups, size_t count) {
  size_t kept = 0;
  for (owi_lookup *lookup = lookups; lookup < lookups + count; lookup++) {
    if (lookup->to == 0 && lookup->from == 0) {
      continue;
    }
    const int64_t low = lookup->range.low;
    lookup->wrap = low < 0 ? lookup->wrap : 0;
    if (low == lookup->range.high) {
      const ptrdiff_t index = (ptrdiff_t)(low + lookup->wrap);
      move->to = owi_displaced(move->to, index, lookup->to);
      move->from = owi_displaced(move->from, index, lookup->from);
    } else {
      lookups[kept++] = *lookup;
    }
  }
  return kept;
}

// ---- How much of its order a scatter needs

typedef struct term {
  size_t stride;
  size_t reach; // From its least contribution to an address to its greatest.
} term;

static bool make_term(term *made, ptrdiff_t stride, uint64_t steps) {
  made->stride = stride < 0 ? 0 - (size_t)stride : (size_t)stride;
  return steps <= SIZE_MAX && !__builtin_mul_overflow(made->stride, (size_t)steps, &made->reach);
}

// A range that holds every index after wrapping.
static owi_range wrapped_range(const owi_lookup *lookup) {
  owi_range range = lookup->range;
  if (range.low < 0 && lookup->wrap > 0) {
    range.low = range.low + lookup->wrap < 0 ? range.low + lookup->wrap : 0;
    range.high = range.high < lookup->wrap ? lookup->wrap - 1 : range.high;
  }
  return range;
}

// Whether two points can collide only if they are at the same place on every axis that moves the
// destination. Such axes can then be reordered and split between threads.
static bool moving_axes_are_apart(const owi_move *move, const owi_lookup *lookups, size_t count) {
  term terms[OWI_MAX_AXES + OWI_MAX_LOOKUPS];
  int found = 0;
  for (int d = 0; d < move->rank; d++) {
    if (!make_term(&terms[found], move->axes[d].to, (uint64_t)move->axes[d].extent - 1)) {
      return false;
    }
    found += terms[found].reach != 0;
  }
  for (size_t k = 0; k < count; k++) {
    const owi_range range = wrapped_range(&lookups[k]);
    if (!make_term(&terms[found], lookups[k].to, (uint64_t)range.high - (uint64_t)range.low)) {
      return false;
    }
    found += terms[found].reach != 0;
  }

  // The terms are then like the digits of a number: each stride clears all that are below it.
  for (int i = 0; i < found; i++) {
    size_t below = owi_width(move->to_dtype);
    for (int j = 0; j < found; j++) {
      if (j != i && terms[j].stride <= terms[i].stride &&
          __builtin_add_overflow(below, terms[j].reach, &below)) {
        return false;
      }
    }
    if (below > terms[i].stride) {
      return false;
    }
  }
  return true;
}

static bool stands_still_somewhere(const owi_move *move) {
  for (int d = 0; d < move->rank; d++) {
    if (move->axes[d].extent > 1 && move->axes[d].to == 0) {
      return true;
    }
  }
  return false;
}

// ---- The order of the axes

// That of the destination's memory. Axes along which only indices move it keep their order, and are
// placed by the finest of those steps.
static void sort_axes(owi_indexed *move) {
  owi_box *box = &move->box;
  ptrdiff_t finest = PTRDIFF_MAX;
  for (int k = 0; k < box->count - OWI_FIRST_LOOKUP; k++) {
    finest = move->lookups[k].to != 0 ? owi_least(finest, owi_length(move->lookups[k].to)) : finest;
  }
  const ptrdiff_t *strides = box->operands[OWI_TO].strides;
  for (int axis = 1; axis < box->rank; axis++) {
    const ptrdiff_t own = strides[axis] != 0 ? owi_length(strides[axis]) : finest;
    int place = axis;
    while (place > 0 && own > (strides[place - 1] != 0 ? owi_length(strides[place - 1]) : finest)) {
      place--;
    }
    owi_move_axis(box, axis, place);
  }
}

// If neighbours in a row come from different cache lines, the next row should use the same lines.
static void find_nearest_rows(owi_indexed *move) {
  owi_box *box = &move->box;
  const owi_operand *to = &box->operands[OWI_TO];
  const owi_operand *from = &box->operands[OWI_FROM];
  const int columns = box->rank - 1;
  ptrdiff_t across = owi_length(from->strides[columns]);
  for (unsigned left = owi_lookups_along(box, columns); left != 0; left &= left - 1) {
    across |= owi_length(move->lookups[__builtin_ctz(left)].from);
  }
  for (int d = columns - 2; d >= 0 && across >= OWI_LINE && to->strides[columns] != 0; d--) {
    if (owi_length(from->strides[d]) == owi_bytes_of(from->dtype) && to->strides[d] != 0 &&
        owi_lookups_along(box, d) == 0) {
      owi_move_axis(box, d, columns - 1);
      return;
    }
  }
}

static OWI_NOINLINE void lower_picks(owi_builder *builder, const owi_move *move, size_t count,
                                     owi_indexed *indexed) {
  owi_operand operands[OWI_FIRST_LOOKUP + OWI_MAX_LOOKUPS];
  operands[OWI_TO] = owi_side_of(move, move->rank, OWI_TO);
  operands[OWI_FROM] = owi_side_of(move, move->rank, OWI_FROM);
  operands[OWI_FROM].at = owi_source_of(builder, move);
  for (size_t k = 0; k < count; k++) {
    operands[OWI_FIRST_LOOKUP + k] = indexed->lookups[k].indices;
  }
  indexed->box = owi_box_of(move, move->rank, operands, OWI_FIRST_LOOKUP + (int)count);
  if (indexed->apart) {
    sort_axes(indexed);
  }
  owi_merge_box(&indexed->box, 3);
  if (indexed->is_wide && OWI_BUILT_IN(move->to_dtype, OWI_HALF_DTYPES)) {
    owi_lower_wide_sums(builder, indexed);
    return;
  }
  if (!OWI_LEAN && indexed->apart) {
    find_nearest_rows(indexed);
  }
  owi_lower_picks(builder, indexed);
}

void owi_lower_indexed(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count,
                       owi_write write) {
  count = drop_constant_lookups(move, lookups, count);
  const bool ordered = write != OWI_WRITE_ONCE;
  const bool apart = !ordered || moving_axes_are_apart(move, lookups, count);
  const bool adds = write == OWI_ADD_IN_ORDER || write == OWI_ADD_WIDE;
  if (count == 0 && apart && !adds && !(ordered && stands_still_somewhere(move))) {
    owi_lower_moves(builder, move, 1);
  } else {
    lower_picks(builder, move, count,
                &(owi_indexed){.lookups = lookups,
                               .adds = adds,
                               .is_wide = write == OWI_ADD_WIDE,
                               .ordered = ordered,
                               .apart = apart});
  }
}

void owi_lower_gather(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count) {
  lower_picks(builder, move, drop_constant_lookups(move, lookups, count),
              &(owi_indexed){.lookups = lookups, .apart = true, .is_nested = true});
}
