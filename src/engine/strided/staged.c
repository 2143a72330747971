// Moves through a buffer, a block at a time. The block is gathered by an ordinary plan, so casts
// and streaming stores, which need long rows, combine with every other kernel.
#include "common/compiler.h"
#include "engine/cast.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

#include <string.h>

#if OW_SIMD

// A cast of several links has buffers of its own, so it gets less.
#define STREAM_BUFFER_BYTES 8192
#define CAST_BUFFER_BYTES 6144

// Sizes a block of at most `room` elements: a cache line of the source, then rows of the output.
static void size_block(ptrdiff_t *block, const owi_nest *nest, ptrdiff_t room) {
  const int densest = owi_densest_source_axis(nest);
  for (int d = 0; d < nest->rank; d++) {
    block[d] = 1;
  }
  if (densest >= 0) {
    const ptrdiff_t line = owi_divide_up(OWI_LINE, owi_abs(nest->axes[densest].from));
    block[densest] = owi_least(nest->axes[densest].extent, line);
    room /= block[densest];
  }
  for (int d = nest->rank - 1; d >= 0 && room > 1; d--) {
    room *= block[d];
    block[d] = owi_even_block(nest->axes[d].extent, room);
    if (block[d] < nest->axes[d].extent) {
      block[d] = owi_least((block[d] + 15) / 16 * 16, room); // Whole tiles and vectors.
    }
    block[d] = owi_least(block[d], nest->axes[d].extent);
    room /= block[d];
  }
}

// The loops between a dense block, with elements of `width` bytes, and one side of `move`.
static owi_nest block_nest(owi_axis *axes, const owi_move *move, const ptrdiff_t *block,
                           ptrdiff_t width, owi_side side) {
  ptrdiff_t dense = width;
  for (int d = 0; d < move->rank; d++) {
    dense *= block[d];
  }
  for (int d = 0; d < move->rank; d++) {
    dense /= block[d];
    axes[d] = side == OWI_TO ? (owi_axis){block[d], move->axes[d].to, dense}
                             : (owi_axis){block[d], dense, move->axes[d].from};
  }
  return (owi_nest){axes, owi_merge_axes(axes, move->rank), width};
}

// Orders the blocks so that each continues the source rows of the one before.
static void follow_source(owi_move *move, ptrdiff_t *block) {
  const owi_nest nest = owi_nest_of(move, 0);
  const int densest = owi_densest_source_axis(&nest);
  if (densest >= 0) {
    const ptrdiff_t size = block[densest];
    owi_sink_axis(move->axes, densest, move->rank - 1);
    memmove(block + densest, block + densest + 1, (size_t)(move->rank - 1 - densest) * sizeof size);
    block[move->rank - 1] = size;
  }
}

// Shortens a step along a contiguous axis, so that it ends where a cache line starts.
static ptrdiff_t step_to_line(ptrdiff_t step, ptrdiff_t stride, const char *start) {
  if (stride <= 0 || stride >= OWI_LINE || step * stride < OWI_LINE) {
    return step;
  }
  return step - (ptrdiff_t)(((uintptr_t)start + (size_t)(step * stride)) % OWI_LINE) / stride;
}

// Goes to the next block. The last along an axis steps back, so that all have the same shape, and
// so may the second, so that the rest are aligned.
static bool advance(ptrdiff_t *at, const owi_move *move, const ptrdiff_t *block, char **to,
                    const char **from) {
  for (int d = move->rank - 1; d >= 0; d--) {
    const owi_axis *axis = &move->axes[d];
    const ptrdiff_t last = axis->extent - block[d];
    ptrdiff_t step = block[d];
    if (at[d] == 0 && last > 8 * step) {
      step = axis->to < OWI_LINE ? step_to_line(step, axis->to, *to)
                                 : step_to_line(step, axis->from, *from);
    }
    const ptrdiff_t next = at[d] < last ? owi_least(at[d] + step, last) : 0;
    *to += (next - at[d]) * move->axes[d].to;
    *from += (next - at[d]) * move->axes[d].from;
    at[d] = next;
    if (next != 0) {
      return true;
    }
  }
  return false;
}

typedef struct stages {
  owi_plan gather;
  owi_plan drain;
  const owi_cast *cast; // From the buffer's start to `cast_at` in it, unless that is 0.
  ptrdiff_t cast_at;
  ptrdiff_t elements;
  ptrdiff_t block[OWI_MAX_AXES];
} stages;

static void run_stages(const stages *all, const owi_move *move, char *buffer) {
  ptrdiff_t at[OWI_MAX_AXES] = {0};
  char *to = move->to;
  const char *from = owi_source(move);
  do {
    owi_run_plan(&all->gather, buffer, from);
    if (all->cast_at != 0) {
      owi_cast_row(all->cast, buffer + all->cast_at, buffer, (size_t)all->elements);
    }
    owi_run_plan(&all->drain, to, buffer + all->cast_at);
  } while (advance(at, move, all->block, &to, &from));
}

// Not inlined, so that planning and a buffer do not take the stack at the same time.
static OWI_NOINLINE void stream_by_stages(const stages *all, const owi_move *move) {
  _Alignas(OWI_LINE) char buffer[STREAM_BUFFER_BYTES];
  run_stages(all, move, buffer);
}

static OWI_NOINLINE void cast_by_stages(const stages *all, const owi_move *move) {
  _Alignas(OWI_LINE) char buffer[CAST_BUFFER_BYTES];
  run_stages(all, move, buffer);
}

void owi_run_staged(const owi_pass *pass, owi_move *move, const owi_cast *cast) {
  const ptrdiff_t to_width = (ptrdiff_t)owi_width(move->to_dtype);
  const ptrdiff_t from_width = (ptrdiff_t)owi_width(move->from_dtype);
  const owi_nest nest = owi_nest_of(move, 0);
  stages all = {.cast = cast};
  size_block(all.block, &nest,
             cast != NULL ? CAST_BUFFER_BYTES / (from_width + to_width)
                          : STREAM_BUFFER_BYTES / from_width);

  owi_pass inward = *pass;
  inward.streams = false;
  inward.is_nested = true;
  owi_tables tables;
  owi_axis gather_axes[OWI_MAX_AXES];
  all.gather.nest = block_nest(gather_axes, move, all.block, from_width, OWI_FROM);
  all.elements = owi_count_points(gather_axes, all.gather.nest.rank);
  owi_choose_kernel(&all.gather, &inward, &tables);

  // A cast goes straight to long output rows, and otherwise to the rest of the buffer first.
  owi_axis drain_axes[OWI_MAX_AXES];
  all.drain.nest = block_nest(drain_axes, move, all.block, from_width, OWI_TO);
  all.drain.nest.width = to_width;
  if (cast == NULL || !owi_plan_cast_rows(&all.drain, cast, from_width)) {
    all.cast_at = cast != NULL ? all.elements * from_width : 0;
    all.drain.nest = block_nest(drain_axes, move, all.block, to_width, OWI_TO);
    owi_choose_kernel(&all.drain, pass, NULL);
  }
  owi_announce(pass, &all.gather);
  if (owi_announce(pass, &all.drain)) {
    follow_source(move, all.block);
    (cast != NULL ? cast_by_stages : stream_by_stages)(&all, move);
  }
}

#endif
