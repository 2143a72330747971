// The loops of batches: over a statement's coordinates, and within those over windows.
#ifndef OPWEAVE_WALK_SWEEP_H
#define OPWEAVE_WALK_SWEEP_H

#include "walk/column.h"

// A loop over the coordinates of `shape`, in row-major order. It ends if the call fails.
bool owi_first_batch(owi_call *call, ow_ints shape);
bool owi_next_batch(owi_call *call);

#define OWI_FOR_EACH_BATCH(call, shape) \
  for (bool owi_more = owi_first_batch(call, shape); owi_more; owi_more = owi_next_batch(call))

static inline owi_columns owi_batch_coordinate(const owi_call *call) {
  return owi_column_items(&owi_batch_of(call)->loop.coordinate);
}

// ---- Windows
//
// Each active point has a window, of a shape of its own. The points go through theirs in step,
// unless the windows are long: then each point goes alone, and its window is spread over a batch.

// What a window changes of a batch, and puts back.
typedef struct owi_surroundings {
  owi_sweep *innermost;
  bool is_spread;
  ptrdiff_t count;
  owi_slots free;
  owi_column active;
} owi_surroundings;

owi_surroundings owi_surroundings_of(const owi_call *call);

// A batch that has been cut short meanwhile stays so, unless its points were others.
void owi_restore(owi_call *call, const owi_surroundings *outer, bool had_other_points);

typedef struct owi_batch_window {
  owi_sweep sweep;
  owi_column_list shape;
  int64_t greatest[OW_MAX_RANK];
  bool is_spread;
  owi_surroundings outer;
} owi_batch_window;

// With OWI_IN_ORDER, each point meets its positions in row-major order. What is put off within the
// loop is made up for within it, and no column that is made there outlives a turn.
bool owi_first_position(owi_call *call, owi_batch_window *window, owi_columns shape,
                        owi_order order);
bool owi_next_position(owi_call *call, owi_batch_window *window);

#define OWI_FOR_EACH_POSITION(call, window, shape, order)                          \
  for (bool owi_more_##window = owi_first_position(call, &(window), shape, order); \
       owi_more_##window; owi_more_##window = owi_next_position(call, &(window)))

static inline owi_columns owi_window_coordinate(const owi_batch_window *window) {
  return owi_column_items(&window->sweep.coordinate);
}

// The coordinate in a row, where the loop is over rows and `window` along them. It replaces the
// window's own.
owi_columns owi_row_coordinate(const owi_call *call, owi_batch_window *window);

#endif
