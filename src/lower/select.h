// Lowers a select, which takes each element from one of two sources.
#ifndef OPWEAVE_LOWER_SELECT_H
#define OPWEAVE_LOWER_SELECT_H

#include "kernels/indexed/select.h"
#include "lower/move.h"

// Whether each point is chosen. A mask's bytes say so by not being zero. An affine condition is an
// absolute address that says so by not being negative, and does not overflow at any point.
typedef struct owi_condition {
  owi_operand operand;
  bool is_affine;
} owi_condition;

// Writes each element once: from `chosen` where the condition holds and from `other` elsewhere.
// The two moves differ only in their sources, both of which can be read at every point. A source
// may be the destination itself, element for element. The moves are rewritten.
void owi_lower_select(owi_builder *builder, const owi_condition *condition, owi_move *chosen,
                      owi_move *other);

// The same within a tile, over the destination, the two sources and a mask or an affine condition.
void owi_select_by_mask(owi_builder *builder, const owi_box *tile);
void owi_select_by_sign(owi_builder *builder, const owi_box *tile);

// Selects at once, along one row. A source that is not `moving` is a single element.
void owi_blend_row(ow_isa isa, const owi_selection *row);

#endif
