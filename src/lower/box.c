#include "lower/box.h"

#include "common/compiler.h"

#include <string.h>

owi_box owi_sub_box(const owi_box *box, owi_axes axes, owi_operand *operands, int count) {
  owi_box part = {.rank = box->rank, .count = count, .operands = operands};
  for (int d = 0; d < box->rank; d++) {
    part.extents[d] = owi_has_axis(axes, d) ? box->extents[d] : 1;
  }
  return part;
}

ptrdiff_t owi_volume(const owi_box *box, owi_axes axes) {
  ptrdiff_t volume = 1;
  for (int d = 0; d < box->rank; d++) {
    if (owi_has_axis(axes, d) && __builtin_mul_overflow(volume, box->extents[d], &volume)) {
      return PTRDIFF_MAX;
    }
  }
  return volume;
}

owi_axes owi_axes_along(const owi_box *box, const owi_operand *operand) {
  owi_axes axes = 0;
  for (int d = 0; d < box->rank; d++) {
    axes |= (owi_axes)(box->extents[d] > 1 && operand->strides[d] != 0) << d;
  }
  return axes;
}

int owi_densest_axis(const owi_box *box, const owi_operand *operand) {
  const ptrdiff_t *strides = operand->strides;
  int densest = -1;
  for (int d = 0; d < box->rank; d++) {
    if (box->extents[d] > 1 && strides[d] != 0 &&
        (densest < 0 || owi_length(strides[d]) <= owi_length(strides[densest]))) {
      densest = d;
    }
  }
  return densest;
}

static void swap(ptrdiff_t *pair) {
  const ptrdiff_t first = pair[0];
  pair[0] = pair[1];
  pair[1] = first;
}

static OWI_NOINLINE void swap_with_next(owi_box *box, int axis) {
  const uint32_t role = box->roles[axis];
  box->roles[axis] = box->roles[axis + 1];
  box->roles[axis + 1] = role;
  swap(box->extents + axis);
  for (int k = 0; k < box->count; k++) {
    swap(box->operands[k].strides + axis);
  }
}

void owi_move_axis(owi_box *box, int axis, int place) {
  while (axis != place) {
    swap_with_next(box, axis < place ? axis++ : --axis);
  }
}

// Positive if axis `a` lies outside `b` in memory, and 0 if no operand moves along both.
static int compare_axes(const owi_box *box, int lead, int a, int b) {
  for (int k = -1; k < box->count && box->extents[a] > 1 && box->extents[b] > 1; k++) {
    const ptrdiff_t *strides = box->operands[k < 0 ? lead : k].strides;
    if (strides[a] != 0 && strides[b] != 0 && owi_length(strides[a]) != owi_length(strides[b])) {
      return owi_length(strides[a]) > owi_length(strides[b]) ? 1 : -1;
    }
  }
  return 0;
}

void owi_sort_axes(owi_box *box, int lead) {
  for (int axis = 1; axis < box->rank; axis++) {
    int place = axis;
    for (int d = axis - 1, order = 0; d >= 0 && order >= 0; d--) {
      order = compare_axes(box, lead, axis, d);
      place = order > 0 ? d : place;
    }
    owi_move_axis(box, axis, place);
  }
}

static bool continues(const owi_box *box, int outer, int inner) {
  ptrdiff_t product = 0;
  for (int k = 0; k < box->count; k++) {
    const ptrdiff_t *strides = box->operands[k].strides;
    if (__builtin_mul_overflow(strides[inner], box->extents[inner], &product) ||
        product != strides[outer]) {
      return false;
    }
  }
  return box->roles[outer] == box->roles[inner] &&
         !__builtin_mul_overflow(box->extents[outer], box->extents[inner], &product);
}

void owi_merge_box(owi_box *box, int least_rank) {
  int rank = 0;
  for (int d = 0; d < box->rank; d++) {
    ptrdiff_t extent = box->extents[d];
    if (extent == 1) {
      continue;
    }
    if (rank > 0 && continues(box, rank - 1, d)) {
      extent *= box->extents[--rank];
    }
    box->extents[rank] = extent;
    box->roles[rank] = box->roles[d];
    for (int k = 0; k < box->count; k++) {
      box->operands[k].strides[rank] = box->operands[k].strides[d];
    }
    rank++;
  }
  for (; rank < least_rank; rank++) {
    box->extents[rank] = 1;
    box->roles[rank] = 0;
    for (int k = 0; k < box->count; k++) {
      box->operands[k].strides[rank] = 0;
    }
    owi_move_axis(box, rank, 0);
  }
  box->rank = rank;
}

void owi_add_call(owi_builder *builder, const owi_box *box, const owi_kernel_call *call) {
  const int outer_rank = box->rank - call->depth;
  int loops = 0;
  for (int d = 0; d < outer_rank; d++) {
    loops += box->extents[d] > 1;
  }
  const int rank = owi_lists_axes(builder) ? box->rank : outer_rank;
  owi_step *step =
      owi_open_step(builder, box->count, loops, rank - outer_rank, call->parameter_bytes);
  if (step != NULL) {
    step->routine = call->routine;
    step->name = call->name;
    step->element_bytes = call->element_bytes;
    for (int k = 0; k < box->count; k++) {
      owi_operands_of(step)[k] = box->operands[k].at;
    }
    ptrdiff_t *next = owi_loop_of(step, 0); // The kernel's axes follow, as loops of two operands.
    for (int d = 0; d < rank; d++) {
      if (d >= outer_rank || box->extents[d] > 1) {
        *next++ = box->extents[d];
        for (int k = 0; k < (d < outer_rank ? box->count : 2); k++) {
          *next++ = box->operands[k].strides[d];
        }
      }
    }
    memcpy(owi_body_of(step), call->parameters, call->parameter_bytes);
  }
  owi_close_step(builder, step);
}
