// A move is a box of two operands, in the compact form that the kernels which copy work on.
//
// Whatever is lowered has been proven in bounds. Its steps touch no byte outside the span of an
// operand's elements, and write only the elements themselves. Addresses need no alignment.
#ifndef OPWEAVE_LOWER_MOVE_H
#define OPWEAVE_LOWER_MOVE_H

#include "common/element.h"
#include "lower/box.h"

// The source of a fill, which stands for the move's `value` until it is given to a step.
#define OWI_FILL ((owi_address){.slot = -OWI_FIXED_SLOTS - 1})

// For each point of `axes`, outermost first: one element is read, cast and written.
typedef struct owi_move {
  owi_address to;
  owi_address from;
  ow_dtype to_dtype;
  ow_dtype from_dtype; // Equal to `to_dtype`, or both are among OWI_ARITHMETIC_DTYPES.
  int rank;            // May be 0.
  owi_axis axes[OWI_MAX_AXES];
  owi_element value; // That of a fill, which casts nothing, and whose `from` strides are 0.
} owi_move;

// The operands of a move, in the order of a box's.
typedef enum owi_side { OWI_TO, OWI_FROM } owi_side;

static inline ptrdiff_t owi_stride(const owi_axis *axis, owi_side side) {
  return side == OWI_TO ? axis->to : axis->from;
}

static inline owi_address owi_end_of(const owi_move *move, owi_side side) {
  return side == OWI_TO ? move->to : move->from;
}

static inline void owi_set_end(owi_move *move, owi_side side, owi_address address) {
  *(side == OWI_TO ? &move->to : &move->from) = address;
}

static inline owi_side owi_other_side(owi_side side) {
  return side == OWI_TO ? OWI_FROM : OWI_TO;
}

static inline bool owi_fills(const owi_move *move) {
  return move->from.slot == OWI_FILL.slot;
}

// Makes the destination the source too.
static inline void owi_read_back(owi_move *move) {
  move->from = move->to;
  move->from_dtype = move->to_dtype;
  for (int d = 0; d < move->rank; d++) {
    move->axes[d].from = move->axes[d].to;
  }
}

static inline bool owi_casts(const owi_move *move) {
  return move->to_dtype != move->from_dtype;
}

static inline bool owi_same_address(owi_address a, owi_address b) {
  return a.slot == b.slot && a.offset == b.offset;
}

// The distance between addresses in one slot.
static inline ptrdiff_t owi_distance(owi_address start, owi_address end) {
  return (ptrdiff_t)(end.offset - start.offset);
}

// Where a step finds the source of `move`.
static inline owi_address owi_source_of(owi_builder *builder, const owi_move *move) {
  return owi_fills(move) ? owi_add_constant(builder, &move->value, sizeof move->value) : move->from;
}

// One side of the first `rank` axes of a move.
static inline owi_operand owi_side_of(const owi_move *move, int rank, owi_side side) {
  owi_operand operand = {.at = owi_end_of(move, side),
                         .dtype = side == OWI_TO ? move->to_dtype : move->from_dtype};
  for (int d = 0; d < rank; d++) {
    operand.strides[d] = move->axes[d].extent > 1 ? owi_stride(&move->axes[d], side) : 0;
  }
  return operand;
}

// The first `rank` axes of a move, over some operands.
static inline owi_box owi_box_of(const owi_move *move, int rank, owi_operand *operands, int count) {
  owi_box box = {.rank = rank, .count = count, .operands = operands};
  for (int d = 0; d < rank; d++) {
    box.extents[d] = move->axes[d].extent;
  }
  return box;
}

// Makes `move` go between two operands of a box, along `axes`.
static inline void owi_set_move(owi_move *move, const owi_box *box, owi_axes axes,
                                const owi_operand *to, const owi_operand *from) {
  move->to = to->at;
  move->from = from->at;
  move->to_dtype = to->dtype;
  move->from_dtype = from->dtype;
  move->rank = box->rank;
  for (int d = 0; d < box->rank; d++) {
    move->axes[d] =
        (owi_axis){owi_has_axis(axes, d) ? box->extents[d] : 1, to->strides[d], from->strides[d]};
  }
}

#endif
