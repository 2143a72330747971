// The last resort, for a loop whose boxes would be slivers. It goes by batches of consecutive
// points, and the formula runs once for each, on columns: a value for each point.
//
// Under a condition only some points are active. The others may hold any value, and cannot fail.
// Where points differ in what only one number can stand for, such as a tensor or a dtype, some are
// put off until a later batch.
#ifndef OPWEAVE_WALK_BATCH_H
#define OPWEAVE_WALK_BATCH_H

#include "kernels/batch/columns.h"
#include "walk/walk.h"

#define OWI_MOST_POINTS (OW_SMALL_STACK ? 4 : 512)

// The slots that a batch of the most points has. One of fewer has more.
#define OWI_FEWEST_SLOTS 8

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
#define OWI_NO_COLUMNS ((owi_columns){NULL, 0})

// Stored columns lie in an index tensor, or in slots, which share the room of the walk's tables.
// This has a bit for each slot.
typedef uint64_t owi_slots;

typedef enum owi_progress { OWI_TO_DO, OWI_PUT_OFF, OWI_DONE } owi_progress;

// A loop's way through the coordinates of a shape, in row-major order. See sweep.h.
typedef struct owi_sweep {
  ow_ints shape;
  int64_t position[OW_MAX_RANK]; // Of the first point that is to do.
  int64_t left;                  // The points from there on.
  owi_column_list coordinate;
  bool has_put_off;
  ptrdiff_t marked; // The points that have a progress. The others are to do.
  uint8_t progress[OWI_MOST_POINTS];
} owi_sweep;

typedef struct owi_batch {
  bool replaces_boxes; // The boxes of some loop were slivers, and the call has started afresh.
  int64_t credit;      // Until then, what more boxes may cost than the batches would, in points.

  owi_sweep loop;
  owi_sweep *innermost; // That, or a window within it.
  bool is_spread;       // The points are positions in the window of a single point of the loop.
  ptrdiff_t count;
  ptrdiff_t most;
  ptrdiff_t singles; // So many more points of the loop are to go one at a time.

  ptrdiff_t slot_entries; // A power of two.
  owi_slots free;
  bool ran_out;      // Of slots.
  bool starts_over;  // The call has failed only so that the batch is tried in another way.
  bool reads_values; // An index depends on what is computed, so a dry run has to compute too.

  owi_column active; // At least one point is.
  owi_column source; // The address of what each point is to store.
} owi_batch;

static inline owi_batch *owi_batch_of(const owi_call *call) {
  return owi_walk_of(call)->lookups->batch;
}

// Whether a loop over `shape` is to go by boxes. Each of them then ends with owi_weigh_box, which
// gives up once they are too small or their tables too long.
bool owi_tries_boxes(owi_call *call, ow_ints shape);
void owi_weigh_box(owi_call *call);

// Ends the batch, whose points are then taken again. What it has stored is stored again.
void owi_start_over(owi_call *call);

// ---- Slots

// Frees them all. If the batch `ran_out`, they are first made smaller and more.
void owi_clear_slots(owi_call *call);

// A stored column, with room for elements of `width` bytes. It is uniform if the call has failed.
owi_column owi_new_column(owi_call *call, size_t width);

// The slot that holds `address`, if any does.
owi_slots owi_slot_at(const owi_call *call, const void *address);

static inline owi_slots owi_slot_of(const owi_call *call, owi_column column) {
  return owi_is_stored(column) ? owi_slot_at(call, column.at) : 0;
}

static inline owi_slots owi_free_slots(const owi_call *call) {
  return owi_batch_of(call)->free;
}

// These free the slots that have been taken since `free` was the batch's, but for `kept` and the
// one that says which points are active.
void owi_keep_slots(owi_call *call, owi_slots free, owi_slots kept);
owi_column owi_keep_only(owi_call *call, owi_slots free, owi_column kept);

// ---- Progress

// Gives each point of the batch a progress in the innermost sweep, and returns those.
uint8_t *owi_mark_points(const owi_call *call);

// Leaves only those points active that are to do.
void owi_drop_marked(owi_call *call);

#endif
