// The one way through a buffer. Most kernels take contiguous rows of one dtype, and an operand that
// has others is copied or cast to scratch, or from it, by further steps on the same tile.
#ifndef OPWEAVE_LOWER_STAGE_H
#define OPWEAVE_LOWER_STAGE_H

#include "lower/kernels.h"
#include "lower/move.h"

// Rows of this many elements repay a call of a kernel that casts.
#define OWI_CAST_ROW 32

// The first of the kernels that lead from one dtype to another, and the dtype that it gives. Common
// pairs need only one. The dtypes differ, and are arithmetic ones that this build has.
typedef struct owi_link {
  owi_cast_kernel *kernel;
  ow_dtype dtype;
} owi_link;

owi_link owi_first_link(ow_isa isa, ow_dtype to, ow_dtype from);

// An operand that is packed along `axes` of a tile, and stands still along the others.
owi_operand owi_packed_at(owi_address at, const owi_box *tile, owi_axes axes, ow_dtype dtype);

// Its size, or SIZE_MAX if that is more.
size_t owi_packed_bytes(const owi_box *tile, owi_axes axes, ow_dtype dtype);

// The same operand in new scratch.
owi_operand owi_take_buffer(owi_builder *builder, const owi_box *tile, owi_axes axes,
                            ow_dtype dtype);

// The innermost of `axes` that a kernel is to take as its rows: one, or as many as make `shortest`
// elements, unless there are too few rows for that to matter.
owi_axes owi_row_axes(const owi_box *tile, owi_axes axes, ptrdiff_t shortest);

// Whether the elements along `row` lie side by side.
bool owi_is_contiguous(const owi_box *tile, const owi_operand *operand, owi_axes row);

// Copies or casts the elements that `to` has in the tile. A cast may take scratch meanwhile.
void owi_transfer(owi_builder *builder, const owi_box *tile, const owi_operand *to,
                  const owi_operand *from);

// Leaves an input as it is, if it has `dtype` and is contiguous along `row`, and else replaces it
// by a buffer that does.
void owi_stage(owi_builder *builder, const owi_box *tile, owi_operand *input, owi_axes row,
               ow_dtype dtype);

// Has tiles span a cache line along an operand's densest axis, if that is not the innermost.
void owi_span_lines(const owi_box *box, const owi_operand *operand, ptrdiff_t *least);

#endif
