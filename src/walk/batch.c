#include "walk/batch.h"

#include "common/layout.h"

#include <string.h>

// ---- When to give up on boxes

// What these cost, in points of a batch. A plan pays for its tables and boxes once, and then only
// for their steps.
#define BOX_COST 256
#define ENTRY_COST 2
#define STEP_COST 16

// So many boxes are allowed for in any loop, and a share of a large one.
#define FEW_BOXES 16
#define WASTED_SHARE 16

bool owi_tries_boxes(owi_call *call, ow_ints shape) {
  owi_batch *batch = owi_batch_of(call);
  batch->credit = (int64_t)FEW_BOXES * BOX_COST + owi_count(call, shape) / WASTED_SHARE;
  return !batch->replaces_boxes;
}

void owi_weigh_box(owi_call *call) {
  owi_walk *walk = owi_walk_of(call);
  owi_batch *batch = owi_batch_of(call);
  int64_t points = 1;
  for (int axis = 0; axis < walk->rank; ++axis) {
    points *= walk->extents[axis];
  }
  const int64_t entries = (int64_t)owi_entries_in_use(walk);
  const int64_t cost = call->preparing ? STEP_COST : BOX_COST + ENTRY_COST * entries;
  batch->credit = owi_min(batch->credit, INT64_MAX - points) + points - cost;
  if (batch->credit < 0 && !call->writing) {
    owi_give_up(walk, "its boxes are too small");
  }
}

// ---- Slots

#define MOST_SLOTS 64
#define FIRST_SLOTS 8

static ptrdiff_t slot_count(const owi_call *call) {
  const ptrdiff_t room = (ptrdiff_t)owi_walk_of(call)->lookups->room;
  return room / owi_batch_of(call)->slot_entries;
}

owi_column owi_new_column(owi_call *call, size_t width) {
  owi_batch *batch = owi_batch_of(call);
  const bool takes_two = width > sizeof(int64_t);
  const owi_slots starts = takes_two ? batch->free & batch->free >> 1 : batch->free;
  if (starts == 0 && owi_ok(call)) {
    batch->ran_out = batch->count > 1;
    owi_fail(call, OW_ERROR_CAPACITY, "the formula has too many values at a time");
  }
  if (!owi_ok(call)) {
    return owi_uniform(0);
  }
  const int slot = __builtin_ctzll(starts);
  batch->free &= ~((owi_slots)(takes_two ? 3 : 1) << slot);
  return (owi_column){.at = owi_walk_of(call)->lookups->entries + slot * batch->slot_entries,
                      .step = OWI_NO_STEP};
}

owi_slots owi_slot_of(const owi_call *call, owi_column column) {
  const owi_lookups *lookups = owi_walk_of(call)->lookups;
  const size_t start = ((uintptr_t)column.at - (uintptr_t)lookups->entries) / sizeof(int64_t);
  return owi_is_stored(column) && start < lookups->room
             ? (owi_slots)1 << (start >> __builtin_ctz((unsigned)lookups->batch->slot_entries))
             : 0;
}

owi_column owi_keep_only(owi_call *call, owi_slots free, owi_column kept) {
  owi_batch *batch = owi_batch_of(call);
  if (batch->count == 1) { // So a batch of one point does not run out.
    kept = owi_uniform(owi_entry(kept, 0));
  }
  batch->free = free & ~owi_slot_of(call, kept);
  return kept;
}

owi_column owi_stored(owi_call *call, owi_column column) {
  if (owi_is_stored(column)) {
    return column;
  }
  const owi_column stored = owi_new_column(call, sizeof(int64_t));
  const ptrdiff_t count = owi_is_stored(stored) ? owi_batch_of(call)->count : 0;
  uint64_t value = (uint64_t)column.first;
  for (ptrdiff_t k = 0; k < count; ++k, value += (uint64_t)column.step) {
    stored.at[k] = (int64_t)value;
  }
  return stored;
}

// ---- The loop

// A batch keeps to one row of this many points, as its coordinates then need no storing.
#define LONG_ROW 48

// The coordinate along `dim`, which stays the same for `period` points, of which `phase` are past.
static owi_column coordinate_along(owi_call *call, size_t dim, int64_t period, int64_t phase) {
  const owi_batch *batch = owi_batch_of(call);
  const ptrdiff_t count = batch->count;
  const int64_t size = batch->shape.at[dim];
  int64_t value = batch->position[dim];
  if (size == 1 || count <= period - phase) {
    return owi_uniform(value);
  }
  if (period == 1 && count <= size - value) {
    return (owi_column){.first = value, .step = 1};
  }
  const owi_column column = owi_new_column(call, sizeof(int64_t));
  for (ptrdiff_t k = 0; k < count && owi_is_stored(column); ++k) {
    column.at[k] = value;
    if (++phase == period) {
      phase = 0;
      value = value + 1 < size ? value + 1 : 0;
    }
  }
  return column;
}

static bool start_batch(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  const ow_ints shape = batch->shape;
  size_t inner = shape.count;
  while (inner > 0 && shape.at[inner - 1] == 1) {
    --inner;
  }
  const bool keeps_to_row = inner > 0 && shape.at[inner - 1] >= LONG_ROW;
  const int64_t left =
      keeps_to_row ? shape.at[inner - 1] - batch->position[inner - 1] : batch->left;
  batch->count =
      left < 2 * (int64_t)batch->most ? owi_even_block((ptrdiff_t)left, batch->most) : batch->most;
  batch->free = ~(owi_slots)0 >> (MOST_SLOTS - slot_count(call));
  batch->active = owi_uniform(true);
  batch->source = OWI_UNSET;
  batch->coordinate.count = shape.count;
  int64_t period = 1;
  int64_t phase = 0;
  for (size_t d = shape.count; d-- > 0;) {
    batch->coordinate.at[d] = coordinate_along(call, d, period, phase);
    phase += batch->position[d] * period;
    period *= shape.at[d];
  }
  return true;
}

static void trace_batches(const owi_call *call) {
  const ow_context *context = call->context;
  static const int64_t no_strides[OW_MAX_RANK];
  const ow_ints shape = owi_batch_of(call)->shape;
  context->trace(context->listener, &(ow_step){.kernel = "batches",
                                               .isa = owi_walk_of(call)->builder->isa,
                                               .element_bytes = sizeof(int64_t),
                                               .extents = shape,
                                               .to_strides = {no_strides, shape.count},
                                               .from_strides = {no_strides, shape.count},
                                               .parts = 1});
}

bool owi_first_batch(owi_call *call, ow_ints shape) {
  owi_walk *walk = owi_walk_of(call);
  owi_batch *batch = owi_batch_of(call);
  batch->left = owi_count(call, shape);
  if (batch->left == 0 || !owi_may_read(call)) {
    return false;
  }
  batch->shape = shape;
  memset(batch->position, 0, sizeof batch->position);
  batch->most = batch->slot_entries = (ptrdiff_t)walk->lookups->room / FIRST_SLOTS;
  batch->ran_out = false;
  call->replay = true;
  if (call->writing) {
    owi_flush(walk);
    if (call->context->trace != NULL) {
      trace_batches(call);
    }
  }
  return start_batch(call);
}

bool owi_next_batch(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  if (batch->ran_out) {
    batch->ran_out = false;
    owi_recover(call);
    const bool can_halve = batch->slot_entries > 1 && slot_count(call) < MOST_SLOTS;
    batch->slot_entries /= can_halve ? 2 : 1;
    batch->most = can_halve ? batch->slot_entries : 1;
    return start_batch(call);
  }
  batch->left -= batch->count;
  int64_t carry = batch->count;
  for (size_t d = batch->shape.count; carry > 0 && d-- > 0;) {
    const int64_t size = batch->shape.at[d];
    const int64_t position = batch->position[d] + carry;
    carry = position < size ? 0 : position == size ? 1 : owi_div(call, position, size);
    batch->position[d] = position - carry * size;
  }
  return owi_ok(call) && batch->left > 0 && start_batch(call);
}
