#include "lower/nest.h"

void owi_order_axes(owi_move *move) {
  owi_axis *const first = move->axes;
  owi_axis *end = first;
  for (const owi_axis *next = first, *stop = first + move->rank; next < stop; next++) {
    owi_axis axis = *next;
    if (axis.extent == 1) {
      continue;
    }
    if (axis.to < 0) {
      move->to = owi_displaced(move->to, axis.extent - 1, axis.to);
      move->from = owi_displaced(move->from, axis.extent - 1, axis.from);
      axis = (owi_axis){axis.extent, -axis.to, -axis.from};
    }
    owi_axis *place = end++;
    for (; place > first && place[-1].to < axis.to; place--) {
      place[0] = place[-1];
    }
    *place = axis;
  }
  move->rank = (int)(end - first);
}

int owi_densest_source_axis(const owi_nest *nest) {
  int densest = -1;
  ptrdiff_t least = PTRDIFF_MAX;
  for (int d = 0; d < nest->rank; d++) {
    const ptrdiff_t stride = owi_length(nest->axes[d].from);
    if (stride != 0 && stride <= least) {
      densest = d;
      least = stride;
    }
  }
  return densest;
}

ptrdiff_t owi_list_offsets(ptrdiff_t *offsets, const owi_axis *axes, int rank, owi_side side) {
  ptrdiff_t count = 1;
  offsets[0] = 0;
  for (int d = rank - 1; d >= 0; d--) {
    const ptrdiff_t stride = owi_stride(&axes[d], side);
    const ptrdiff_t total = count * axes[d].extent;
    for (ptrdiff_t first = 0; first < count; first++) {
      ptrdiff_t offset = offsets[first];
      for (ptrdiff_t i = first + count; i < total; i += count) {
        offsets[i] = offset += stride;
      }
    }
    count = total;
  }
  return count;
}
