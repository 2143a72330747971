// A graph wants the boxes of its nodes rather than their steps, so that it can compose them. A
// builder with a recorder hands each box to that, in the place of the function that would lower it.
#ifndef OPWEAVE_WALK_RECORDER_H
#define OPWEAVE_WALK_RECORDER_H

#include "lower/dataflow.h"
#include "lower/indexed.h"
#include "lower/select.h"

typedef struct owi_recorder {
  void (*moves)(owi_builder *builder, owi_move *moves, size_t count);
  void (*dataflow)(owi_builder *builder, owi_dataflow *flow);
  void (*select)(owi_builder *builder, const owi_condition *condition, owi_move *chosen,
                 owi_move *other);
  void (*indexed)(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count,
                  owi_write write);
  void (*range_check)(owi_builder *builder, const owi_operand *indices, const ptrdiff_t *extents,
                      int rank, owi_range allowed);
} owi_recorder;

#endif
