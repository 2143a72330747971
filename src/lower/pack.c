#include "lower/pack.h"

#include "lower/kernels.h"

// Longer rows repay a table, which threads can share.
#define LONGEST_ROW 256

static bool describe(const owi_move *move, const owi_lookup *trues, owi_packing *packing) {
  const bool expands = trues->to != 0;
  const owi_side sparse = expands ? OWI_TO : OWI_FROM;
  ptrdiff_t width = owi_bytes_of(move->to_dtype);
  int d = move->rank - 1;
  for (; d > 0 && move->axes[d].to == width && move->axes[d].from == width; d--) {
    width *= move->axes[d].extent;
  }
  *packing = (owi_packing){.length = (size_t)(trues->range.high - trues->range.low + 1),
                           .width = (size_t)width,
                           .sparse_stride = expands ? trues->to : trues->from,
                           .packed_stride = owi_stride(move->axes, owi_other_side(sparse))};
  return d == 0 && trues->indices.strides[0] != 0 && owi_stride(move->axes, sparse) == 0 &&
         (trues->from != 0) != expands && !owi_casts(move) && width <= LONGEST_ROW;
}

bool owi_can_pack(const owi_move *move, const owi_lookup *trues) {
  owi_packing packing;
  return describe(move, trues, &packing);
}

void owi_lower_packing(owi_builder *builder, const owi_move *move, const owi_lookup *trues) {
  owi_packing packing;
  describe(move, trues, &packing);
  const ptrdiff_t first = (ptrdiff_t)trues->range.low;
  owi_operand operands[] = {owi_side_of(move, 1, OWI_TO), owi_side_of(move, 1, OWI_FROM),
                            trues->indices};
  operands[OWI_TO].at = owi_displaced(move->to, first, trues->to);
  operands[OWI_FROM].at = owi_displaced(owi_source_of(builder, move), first, trues->from);
  const owi_box box = owi_box_of(move, 1, operands, (int)OWI_COUNT(operands));
  const owi_vector_kernels *vectors = owi_vectors_of(builder->isa);
  const owi_pack_kernels *kernels = vectors != NULL ? vectors->pack : &owi_pack_kernels_portable;
  const bool expands = trues->to != 0;
  owi_add_call(builder, &box,
               &(owi_kernel_call){expands ? "expand" : "compress",
                                  expands ? kernels->expand : kernels->compress, 1, packing.width,
                                  &packing, sizeof packing});
}
