// The axes of a move, and the rewrites that make them fewer without changing what they move.
#ifndef OPWEAVE_LOWER_NEST_H
#define OPWEAVE_LOWER_NEST_H

#include "common/compiler.h"
#include "lower/move.h"

// Some loops of a move, outermost first, around elements of `width` bytes. It borrows its axes.
typedef struct owi_nest {
  owi_axis *axes;
  int rank;
  ptrdiff_t width;
} owi_nest;

// The loops of `move` from axis `first` inwards.
static inline owi_nest owi_nest_of(owi_move *move, int first) {
  return (owi_nest){move->axes + first, move->rank - first, (ptrdiff_t)owi_width(move->to_dtype)};
}

// The axis `depth` places from the innermost, or one of extent 1 if there is none.
static inline owi_axis owi_inner_axis(const owi_nest *nest, int depth) {
  return depth < nest->rank ? nest->axes[nest->rank - 1 - depth] : (owi_axis){1, 0, 0};
}

static inline ptrdiff_t owi_count_points(const owi_axis *axes, int rank) {
  ptrdiff_t points = 1;
  OWI_KEEP_LOOP for (int d = 0; d < rank; d++) {
    points *= axes[d].extent;
  }
  return points;
}

static inline ptrdiff_t owi_nest_bytes(const owi_nest *nest) {
  return nest->width * owi_count_points(nest->axes, nest->rank);
}

// The bytes from offset `low` up to `high`.
typedef struct owi_span {
  ptrdiff_t low;
  ptrdiff_t high;
} owi_span;

static inline void owi_stretch_span(owi_span *span, ptrdiff_t reach) {
  *(reach < 0 ? &span->low : &span->high) += reach;
}

static inline owi_span owi_join_spans(owi_span a, owi_span b) {
  return (owi_span){owi_least(a.low, b.low), owi_greatest(a.high, b.high)};
}

// What a nest covers on one side, if its first element is at `start`.
static inline owi_span owi_span_of(const owi_nest *nest, ptrdiff_t start, owi_side side) {
  owi_span covered = {start, start + nest->width};
  for (int d = 0; d < nest->rank; d++) {
    owi_stretch_span(&covered, (nest->axes[d].extent - 1) * owi_stride(&nest->axes[d], side));
  }
  return covered;
}

// Whether two loops, one just inside the other, amount to one.
static inline bool owi_continues(const owi_axis *outer, const owi_axis *inner) {
  return (size_t)outer->to == (size_t)inner->to * (size_t)inner->extent &&
         (size_t)outer->from == (size_t)inner->from * (size_t)inner->extent;
}

// Turns an innermost axis that is contiguous on both sides into a wider element.
static inline void owi_fold_run(owi_nest *nest) {
  const owi_axis last = owi_inner_axis(nest, 0);
  if (last.to == nest->width && last.from == nest->width) {
    nest->width *= last.extent;
    nest->rank--;
  }
}

// Drops unit axes, and orders the rest so that the output is written from its lowest address up.
void owi_order_axes(owi_move *move);

// Drops unit axes and joins neighbours that amount to one. Returns how many are left.
static inline int owi_merge_axes(owi_axis *axes, int rank) {
  owi_axis *end = axes;
  const owi_axis *const stop = axes + rank;
  OWI_KEEP_LOOP for (const owi_axis *next = axes; next < stop; next++) {
    owi_axis axis = *next;
    if (axis.extent > 1) {
      if (end > axes && owi_continues(end - 1, &axis)) {
        axis.extent *= (--end)->extent;
      }
      *end++ = axis;
    }
  }
  return (int)(end - axes);
}

// Moves an axis inwards, to position `place`.
static inline void owi_sink_axis(owi_axis *axes, int axis, int place) {
  for (int d = axis; d < place; d++) {
    const owi_axis sunk = axes[d];
    axes[d] = axes[d + 1];
    axes[d + 1] = sunk;
  }
}

// The axis along which the source is densest, but for broadcasts; -1 if there is none.
int owi_densest_source_axis(const owi_nest *nest);

// Lists the offset of each point of `axes` on one side, in order, and returns their number.
ptrdiff_t owi_list_offsets(ptrdiff_t *offsets, const owi_axis *axes, int rank, owi_side side);

#endif
