#include "walk/batch.h"

#include "common/layout.h"

#include <string.h>

// ---- When to give up on boxes

// What these cost, in points of a batch. A plan pays for its tables and boxes once, and then only
// for their steps.
#define BOX_COST 256
#define ENTRY_COST 2
#define STEP_COST 16
#define DATAFLOW_COST 1024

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
  const int64_t lowering = walk->node_count > 0 ? DATAFLOW_COST : BOX_COST;
  // Batches add up in another order, and a plan must give the bits of the call.
  const bool keeps_steps = call->preparing && walk->whole == 0;
  const int64_t cost = keeps_steps ? STEP_COST : lowering + ENTRY_COST * entries;
  batch->credit = owi_min(batch->credit, INT64_MAX - points) + points - cost;
  if (batch->credit < 0 && !call->writing) {
    owi_give_up(walk, "its boxes are too small");
  }
}

void owi_start_over(owi_call *call) {
  owi_batch_of(call)->starts_over |= owi_ok(call);
  owi_fail(call, OW_ERROR_CAPACITY, "the batch starts over");
}

// ---- Slots

#define MOST_SLOTS 64

void owi_clear_slots(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  const ptrdiff_t room = (ptrdiff_t)owi_walk_of(call)->lookups->room;
  if (batch->ran_out) {
    const bool can_halve = batch->slot_entries > 1 && room / batch->slot_entries < MOST_SLOTS;
    batch->ran_out = false;
    batch->slot_entries /= can_halve ? 2 : 1;
    batch->most = can_halve ? batch->slot_entries : 1;
  }
  batch->free = ~(owi_slots)0 >> (MOST_SLOTS - room / batch->slot_entries);
}

owi_column owi_new_column(owi_call *call, size_t width) {
  owi_batch *batch = owi_batch_of(call);
  const bool takes_two = width > sizeof(int64_t);
  const owi_slots starts = takes_two ? batch->free & batch->free >> 1 : batch->free;
  if (starts == 0 && owi_ok(call)) {
    batch->ran_out = batch->starts_over = batch->most > 1;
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

owi_slots owi_slot_at(const owi_call *call, const void *address) {
  const owi_lookups *lookups = owi_walk_of(call)->lookups;
  const size_t start = ((uintptr_t)address - (uintptr_t)lookups->entries) / sizeof(int64_t);
  return start < lookups->room
             ? (owi_slots)1 << (start >> __builtin_ctz((unsigned)lookups->batch->slot_entries))
             : 0;
}

void owi_keep_slots(owi_call *call, owi_slots free, owi_slots kept) {
  owi_batch *batch = owi_batch_of(call);
  batch->free = free & ~kept & ~owi_slot_of(call, batch->active);
}

owi_column owi_keep_only(owi_call *call, owi_slots free, owi_column kept) {
  // A single point so takes no slots, and its columns hold for all the points of a spread window.
  if (owi_batch_of(call)->count == 1) {
    kept = owi_uniform(owi_entry(kept, 0));
  }
  owi_keep_slots(call, free, owi_slot_of(call, kept));
  return kept;
}

// ---- Progress

uint8_t *owi_mark_points(const owi_call *call) {
  const owi_batch *batch = owi_batch_of(call);
  owi_sweep *sweep = batch->innermost;
  if (sweep->marked < batch->count) {
    memset(sweep->progress + sweep->marked, OWI_TO_DO, (size_t)(batch->count - sweep->marked));
    sweep->marked = batch->count;
  }
  return sweep->progress;
}

void owi_drop_marked(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  if (batch->innermost->marked == 0 || batch->count == 1) {
    return;
  }
  const uint8_t *restrict progress = owi_mark_points(call);
  const owi_column active = owi_new_column(call, sizeof(int64_t));
  if (!owi_ok(call)) {
    return;
  }
  const ptrdiff_t count = batch->count;
  int64_t *restrict after = active.at;
  const int64_t *restrict before = owi_is_stored(batch->active) ? batch->active.at : NULL;
  for (ptrdiff_t k = 0; k < count; ++k) {
    after[k] = (progress[k] == OWI_TO_DO) & (before != NULL ? before[k] : 1);
  }
  batch->active = active;
}
