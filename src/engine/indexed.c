#include "engine/engine.h"
#include "engine/scan.h"

#include <string.h>

static bool next_point(ptrdiff_t *at, const owi_axis *axes, int rank) {
  for (int d = rank - 1; d >= 0; d--) {
    if (++at[d] < axes[d].extent) {
      return true;
    }
    at[d] = 0;
  }
  return false;
}

static ptrdiff_t offset_of(const ptrdiff_t *at, const ptrdiff_t *strides, int rank) {
  ptrdiff_t offset = 0;
  for (int d = 0; d < rank; d++) {
    offset += at[d] * strides[d];
  }
  return offset;
}

static int64_t index_at(const owi_lookup *lookup, const ptrdiff_t *at, int rank) {
  int64_t wide;
  int32_t narrow;
  const char *index = lookup->indices + offset_of(at, lookup->strides, rank);
  if (lookup->wide) {
    memcpy(&wide, index, sizeof wide);
    return wide;
  }
  memcpy(&narrow, index, sizeof narrow);
  return narrow;
}

static void move_point(const owi_move *move, const ptrdiff_t *at, uintptr_t to, uintptr_t from,
                       bool add) {
  to += (uintptr_t)move->to;
  from += move->from ? (uintptr_t)move->from : (uintptr_t)move->value.bytes;
  for (int d = 0; d < move->rank; d++) {
    to += (uintptr_t)at[d] * (uintptr_t)move->axes[d].to;
    from += (uintptr_t)at[d] * (uintptr_t)move->axes[d].from;
  }
  owi_element term;
  owi_cast_element(add ? term.bytes : (void *)to, move->to_dtype, (const void *)from,
                   move->from_dtype);
  if (add) {
    owi_add_element((void *)to, term.bytes, move->to_dtype);
  }
}

void owi_run_indexed(const ow_context *context, owi_move *move, owi_lookup *lookups, size_t count,
                     owi_write write) {
  (void)context;
  ptrdiff_t at[OWI_MAX_AXES] = {0};
  do {
    uintptr_t to = 0;
    uintptr_t from = 0;
    for (const owi_lookup *lookup = lookups; lookup != lookups + count; lookup++) {
      const int64_t index = index_at(lookup, at, move->rank);
      const uintptr_t wrapped = (uintptr_t)index + (index < 0 ? (uintptr_t)lookup->wrap : 0);
      to += wrapped * (uintptr_t)lookup->to;
      from += wrapped * (uintptr_t)lookup->from;
    }
    move_point(move, at, to, from, write == OWI_ADD_IN_ORDER);
  } while (next_point(at, move->axes, move->rank));
}

owi_range owi_scan_indices(const ow_context *context, const owi_lookup *lookup,
                           const ptrdiff_t *extents, int rank) {
  (void)context;
  owi_axis axes[OWI_MAX_AXES];
  for (int d = 0; d < rank; d++) {
    axes[d].extent = lookup->strides[d] == 0 ? 1 : extents[d];
  }
  owi_range range = {INT64_MAX, INT64_MIN};
  ptrdiff_t at[OWI_MAX_AXES] = {0};
  do {
    const int64_t index = index_at(lookup, at, rank);
    range.low = index < range.low ? index : range.low;
    range.high = index > range.high ? index : range.high;
  } while (next_point(at, axes, rank));
  return range;
}

void owi_run_select(const ow_context *context, owi_condition *condition, owi_move *chosen,
                    owi_move *other) {
  (void)context;
  ptrdiff_t at[OWI_MAX_AXES] = {0};
  do {
    const ptrdiff_t offset = offset_of(at, condition->strides, chosen->rank);
    const bool holds =
        condition->mask ? condition->mask[offset] != 0 : condition->start + offset >= 0;
    move_point(holds ? chosen : other, at, 0, 0, false);
  } while (next_point(at, chosen->axes, chosen->rank));
}

size_t owi_count_nonzero(const unsigned char *bytes, ptrdiff_t stride, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    found += bytes[(ptrdiff_t)i * stride] != 0;
  }
  return found;
}
