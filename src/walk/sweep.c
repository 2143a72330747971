#include "walk/sweep.h"

#include "common/layout.h"

#include <string.h>

// ---- Any sweep

// A batch keeps to one row of this many points, as its coordinates then need no storing.
#define LONG_ROW 48

static bool start_sweep(owi_call *call, owi_sweep *sweep, ow_ints shape) {
  sweep->shape = shape;
  sweep->left = owi_count(call, shape);
  sweep->has_put_off = false;
  sweep->marked = 0;
  memset(sweep->position, 0, sizeof sweep->position);
  return sweep->left > 0 && owi_ok(call);
}

static ptrdiff_t next_count(const owi_sweep *sweep, ptrdiff_t most) {
  const ow_ints shape = sweep->shape;
  size_t inner = shape.count;
  while (inner > 0 && shape.at[inner - 1] == 1) {
    --inner;
  }
  const bool keeps_to_row = inner > 0 && shape.at[inner - 1] >= LONG_ROW;
  const int64_t left =
      keeps_to_row ? shape.at[inner - 1] - sweep->position[inner - 1] : sweep->left;
  return left < 2 * (int64_t)most ? owi_even_block((ptrdiff_t)left, most) : most;
}

// The coordinate along `dim`, which stays the same for `period` points, of which `phase` are past.
static owi_column coordinate_along(owi_call *call, const owi_sweep *sweep, ptrdiff_t count,
                                   size_t dim, int64_t period, int64_t phase) {
  const int64_t size = sweep->shape.at[dim];
  int64_t value = sweep->position[dim];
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

static void find_coordinate(owi_call *call, owi_sweep *sweep, ptrdiff_t count) {
  sweep->coordinate.count = sweep->shape.count;
  int64_t period = 1;
  int64_t phase = 0;
  for (size_t d = sweep->shape.count; d-- > 0;) {
    sweep->coordinate.at[d] = coordinate_along(call, sweep, count, d, period, phase);
    phase += sweep->position[d] * period;
    period *= sweep->shape.at[d];
  }
}

// Makes a batch of the next points.
static void take_points(owi_call *call, owi_sweep *sweep, ptrdiff_t most) {
  owi_batch *batch = owi_batch_of(call);
  batch->innermost = sweep;
  batch->count = next_count(sweep, most);
  batch->active = owi_uniform(true);
  owi_drop_marked(call);
  find_coordinate(call, sweep, batch->count);
}

static void move_on(owi_call *call, owi_sweep *sweep, ptrdiff_t count) {
  sweep->left -= count;
  int64_t carry = count;
  for (size_t d = sweep->shape.count; carry > 0 && d-- > 0;) {
    const int64_t size = sweep->shape.at[d];
    const int64_t position = sweep->position[d] + carry;
    carry = position < size ? 0 : position == size ? 1 : owi_div(call, position, size);
    sweep->position[d] = position - carry * size;
  }
}

// At the end of a batch, the points that were put off are to do, and the others become `outcome`.
static void settle(const owi_call *call, owi_progress outcome) {
  const owi_batch *batch = owi_batch_of(call);
  uint8_t *restrict progress = owi_mark_points(call);
  for (ptrdiff_t k = 0, count = batch->count; k < count; ++k) {
    progress[k] = progress[k] == OWI_PUT_OFF ? OWI_TO_DO : progress[k] | outcome;
  }
  batch->innermost->has_put_off = false;
}

// Moves on to the first point that is to do.
static void pass_points(owi_call *call, owi_sweep *sweep) {
  ptrdiff_t done = owi_batch_of(call)->count;
  if (sweep->marked > 0) {
    settle(call, OWI_DONE);
    done = 0;
    while (done < sweep->marked && sweep->progress[done] == OWI_DONE) {
      ++done;
    }
    sweep->marked -= done;
    memmove(sweep->progress, sweep->progress + done, (size_t)sweep->marked);
  }
  move_on(call, sweep, done);
}

// ---- A statement's loop

static void trace_batches(const owi_call *call, ow_ints shape) {
  const ow_context *context = call->context;
  static const int64_t no_strides[OW_MAX_RANK];
  context->trace(context->listener, &(ow_step){.kernel = "batches",
                                               .isa = owi_walk_of(call)->builder->isa,
                                               .element_bytes = sizeof(int64_t),
                                               .extents = shape,
                                               .to_strides = {no_strides, shape.count},
                                               .from_strides = {no_strides, shape.count},
                                               .parts = 1});
}

static bool start_batch(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  owi_clear_slots(call);
  batch->is_spread = false;
  batch->source = OWI_UNSET;
  take_points(call, &batch->loop, batch->singles > 0 ? 1 : batch->most);
  return true;
}

bool owi_first_batch(owi_call *call, ow_ints shape) {
  owi_batch *batch = owi_batch_of(call);
  if (!start_sweep(call, &batch->loop, shape) || !owi_may_read(call)) {
    return false;
  }
  batch->most = batch->slot_entries = OWI_MOST_POINTS;
  batch->singles = 0;
  batch->ran_out = batch->starts_over = batch->reads_values = false;
  call->replay = true;
  if (call->writing) {
    owi_flush(owi_walk_of(call));
    if (call->context->trace != NULL) {
      trace_batches(call, shape);
    }
  }
  return start_batch(call);
}

bool owi_next_batch(owi_call *call) {
  owi_batch *batch = owi_batch_of(call);
  if (batch->starts_over) {
    batch->starts_over = false;
    owi_recover(call);
    if (batch->loop.marked > 0) {
      settle(call, OWI_TO_DO);
    }
    return start_batch(call);
  }
  batch->singles -= batch->singles > 0;
  pass_points(call, &batch->loop);
  return owi_ok(call) && batch->loop.left > 0 && start_batch(call);
}

// ---- Windows

// The positions that repay a batch of their own, and those that do even if many points could go in
// step, as they are then as a rule nearer each other in memory.
#define SHORTEST_SPREAD 16
#define LONG_WINDOW 128

owi_surroundings owi_surroundings_of(const owi_call *call) {
  const owi_batch *batch = owi_batch_of(call);
  return (owi_surroundings){batch->innermost, batch->is_spread, batch->count, batch->free,
                            batch->active};
}

void owi_restore(owi_call *call, const owi_surroundings *outer, bool had_other_points) {
  owi_batch *batch = owi_batch_of(call);
  batch->innermost = outer->innermost;
  batch->is_spread = outer->is_spread;
  batch->count = had_other_points ? outer->count : batch->count;
  batch->free = outer->free;
  batch->active = outer->active;
}

// Among the active points; but a negative one if there is any, which then fails the call.
static int64_t greatest_size(owi_call *call, owi_column sizes) {
  if (owi_is_uniform(sizes)) {
    return sizes.first;
  }
  uint64_t greatest = 0;
  OWI_FOR_EACH_ACTIVE(call, k) {
    const uint64_t size = (uint64_t)owi_entry(sizes, k);
    greatest = size > greatest ? size : greatest;
  }
  return (int64_t)greatest;
}

// Leaves those points active whose windows have the position in hand. False if none does.
static bool reach_position(owi_call *call, owi_batch_window *window) {
  owi_sweep *sweep = &window->sweep;
  owi_batch_of(call)->innermost = sweep;
  owi_drop_marked(call);
  find_coordinate(call, sweep, 1);
  bool is_reached = owi_ok(call);
  for (size_t d = 0; d < window->shape.count && is_reached; ++d) {
    const owi_column size = window->shape.at[d];
    const owi_column inside = owi_on_columns(call, OWI_INT_LESS, sweep->coordinate.at[d], size);
    is_reached = owi_enter_branch(call, OWI_WHERE, inside).is_taken;
    owi_keep_slots(call, window->outer.free, 0);
  }
  return is_reached;
}

static bool start_turn(owi_call *call, owi_batch_window *window) {
  owi_batch *batch = owi_batch_of(call);
  owi_sweep *sweep = &window->sweep;
  while (true) {
    owi_restore(call, &window->outer, window->is_spread);
    if (sweep->left == 0 || !owi_ok(call)) {
      return false;
    }
    if (window->is_spread) {
      batch->is_spread = true;
      take_points(call, sweep, batch->most);
      return true;
    }
    if (reach_position(call, window)) {
      return true;
    }
    move_on(call, sweep, 1);
  }
}

bool owi_first_position(owi_call *call, owi_batch_window *window, owi_columns shape,
                        owi_order order) {
  owi_batch *batch = owi_batch_of(call);
  window->shape.count = 0;
  owi_column_extend(call, &window->shape, shape);
  for (size_t d = 0; d < window->shape.count; ++d) {
    window->greatest[d] = greatest_size(call, shape.at[d]);
  }
  if (!start_sweep(call, &window->sweep, (ow_ints){window->greatest, window->shape.count})) {
    return false;
  }
  const int64_t length = window->sweep.left;
  const bool may_spread = order == OWI_ANY_ORDER && length >= SHORTEST_SPREAD;
  if (may_spread && batch->count > 1 && !batch->is_spread &&
      length >= owi_min(LONG_WINDOW, 2 * batch->count)) {
    batch->singles = batch->count;
    owi_start_over(call);
  }
  window->is_spread = may_spread && batch->count == 1;
  window->outer = owi_surroundings_of(call);
  return start_turn(call, window);
}

bool owi_next_position(owi_call *call, owi_batch_window *window) {
  owi_sweep *sweep = &window->sweep;
  if (window->is_spread) {
    pass_points(call, sweep);
  } else if (sweep->has_put_off) {
    settle(call, OWI_DONE);
  } else {
    sweep->marked = 0;
    move_on(call, sweep, 1);
  }
  return start_turn(call, window);
}

owi_columns owi_row_coordinate(const owi_call *call, owi_batch_window *window) {
  owi_column_list *coordinate = &window->sweep.coordinate;
  for (size_t d = 0; d < coordinate->count; ++d) {
    if (window->greatest[d] == 1) {
      coordinate->at[d] = owi_batch_coordinate(call).at[d];
    }
  }
  return owi_column_items(coordinate);
}
