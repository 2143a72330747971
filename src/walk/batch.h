// The last resort, for a store whose boxes would be slivers. Its loop goes by batches of
// consecutive points, and the formula runs once for each, on columns: a value for each point.
//
// Under a condition only some points are active. The others may hold any value, and cannot fail.
#ifndef OPWEAVE_WALK_BATCH_H
#define OPWEAVE_WALK_BATCH_H

#include "kernels/batch/columns.h"
#include "walk/walk.h"

// Nothing has been assigned to it.
#define OWI_UNSET ((owi_column){.at = NULL, .step = OWI_NO_STEP})

static inline owi_column owi_uniform(int64_t value) {
  return (owi_column){.first = value};
}

static inline bool owi_is_uniform(owi_column column) {
  return column.step == 0;
}

static inline int64_t owi_entry(owi_column column, ptrdiff_t k) {
  return owi_is_stored(column) ? column.at[k] : column.first + (int64_t)k * column.step;
}

OWI_DEFINE_LIST_TYPES(column)
OWI_DEFINE_LIST_FUNCTIONS(column, owi_uniform)

#define OWI_COLUMNS(...) OWI_LIST_OF(column, __VA_ARGS__)

// Stored columns lie in an index tensor, or in slots, which share the room of the walk's tables.
// This has a bit for each slot.
typedef uint64_t owi_slots;

typedef struct owi_batch {
  bool replaces_boxes; // The boxes of some store were slivers, and the call has started afresh.
  int64_t credit;      // Until then, what more boxes may cost than the batches would, in points.

  ow_ints shape;
  int64_t position[OW_MAX_RANK]; // Of the first point.
  int64_t left;                  // The points from there on.
  ptrdiff_t count;
  ptrdiff_t most;

  ptrdiff_t slot_entries; // A power of two.
  owi_slots free;
  bool ran_out; // The call has failed only for want of a slot, and a smaller batch is to be tried.

  owi_column_list coordinate;
  owi_column active; // At least one point is.
  owi_column source; // The address of what each point is to store.
} owi_batch;

static inline owi_batch *owi_batch_of(const owi_call *call) {
  return owi_walk_of(call)->lookups->batch;
}

// Whether a store over `shape` is to go by boxes. Each of them then ends with owi_weigh_box, which
// gives up once they are too small or their tables too long.
bool owi_tries_boxes(owi_call *call, ow_ints shape);
void owi_weigh_box(owi_call *call);

// A loop over the coordinates of `shape`, in row-major order. It ends if the call fails.
bool owi_first_batch(owi_call *call, ow_ints shape);
bool owi_next_batch(owi_call *call);

#define OWI_FOR_EACH_BATCH(call, shape) \
  for (bool owi_more = owi_first_batch(call, shape); owi_more; owi_more = owi_next_batch(call))

static inline owi_columns owi_batch_coordinate(const owi_call *call) {
  return owi_column_items(&owi_batch_of(call)->coordinate);
}

// A stored column, with room for elements of `width` bytes. It is uniform if the call has failed.
owi_column owi_new_column(owi_call *call, size_t width);

owi_slots owi_slot_of(const owi_call *call, owi_column column);

// Frees the slots that have been taken since `free` was the batch's, but for that of `kept`.
owi_column owi_keep_only(owi_call *call, owi_slots free, owi_column kept);

static inline owi_slots owi_free_slots(const owi_call *call) {
  return owi_batch_of(call)->free;
}

// `column`, stored.
owi_column owi_stored(owi_call *call, owi_column column);

#endif
