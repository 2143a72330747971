// A box is a loop nest over any number of operands, before it has become steps.
#ifndef OPWEAVE_LOWER_BOX_H
#define OPWEAVE_LOWER_BOX_H

#include "common/dtype.h"
#include "run/builder.h"
#include "simd/sets.h"

static inline ptrdiff_t owi_length(ptrdiff_t value) {
  return value < 0 ? -value : value;
}

static inline ptrdiff_t owi_least(ptrdiff_t a, ptrdiff_t b) {
  return a < b ? a : b;
}

static inline ptrdiff_t owi_greatest(ptrdiff_t a, ptrdiff_t b) {
  return a > b ? a : b;
}

static inline ptrdiff_t owi_divide_up(ptrdiff_t a, ptrdiff_t b) {
  return (a - 1 + b) / b;
}

// The size of the fewest equal blocks, none above `most`, that cover `extent`.
static inline ptrdiff_t owi_even_block(ptrdiff_t extent, ptrdiff_t most) {
  return extent <= most ? extent : (extent - 1) / ((extent - 1) / most + 1) + 1;
}

static inline ptrdiff_t owi_bytes_of(ow_dtype dtype) {
  return (ptrdiff_t)owi_width(dtype);
}

// A set of a box's axes, a bit each.
typedef unsigned owi_axes;

#define OWI_ALL_AXES (~0U)

static inline bool owi_has_axis(owi_axes axes, int axis) {
  return (axes >> axis & 1U) != 0;
}

typedef struct owi_operand {
  owi_address at;
  ow_dtype dtype;
  ptrdiff_t strides[OWI_MAX_AXES]; // In bytes.
} owi_operand;

// Its axes are outermost first, and it borrows its operands.
typedef struct owi_box {
  int rank;
  int count;
  owi_operand *operands;
  ptrdiff_t extents[OWI_MAX_AXES]; // At least 1.
  uint32_t roles[OWI_MAX_AXES];    // Only axes with the same role are merged.
} owi_box;

// The part of `box` along `axes`, over other operands.
owi_box owi_sub_box(const owi_box *box, owi_axes axes, owi_operand *operands, int count);

// The number of points along `axes`, or PTRDIFF_MAX if that is more.
ptrdiff_t owi_volume(const owi_box *box, owi_axes axes);

// The axes along which an operand moves within the box.
owi_axes owi_axes_along(const owi_box *box, const owi_operand *operand);

// The axis along which an operand is densest, of those along which it moves; -1 if there is none.
int owi_densest_axis(const owi_box *box, const owi_operand *operand);

// Moves an axis to position `place`. The others keep their order.
void owi_move_axis(owi_box *box, int axis, int place);

// Puts the axes in the memory order of operand `lead`. Where that stands still, the others decide.
void owi_sort_axes(owi_box *box, int lead);

// Drops unit axes and joins neighbours that amount to one, which keeps the order of the points.
// Unit axes are then put in front, until there are at least `least_rank`.
void owi_merge_box(owi_box *box, int least_rank);

// A kernel that runs the innermost `depth` axes of a box.
typedef struct owi_kernel_call {
  const char *name;
  owi_routine *routine;
  int depth;
  size_t element_bytes;
  const void *parameters;
  size_t parameter_bytes;
} owi_kernel_call;

// Adds the step that makes `call` over a box of at least two operands.
void owi_add_call(owi_builder *builder, const owi_box *box, const owi_kernel_call *call);

#endif
