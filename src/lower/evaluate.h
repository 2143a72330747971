// Adds the steps that compute a dataflow on one tile, and gives each value its place.
//
// A tile has all of each reduced axis. If that does not fit the scratch, it runs in phases: one for
// each sink, which is a reduction or a store along such an axis. A phase goes over smaller tiles,
// and computes afresh whatever its sink needs that varies along those axes.
#ifndef OPWEAVE_LOWER_EVALUATE_H
#define OPWEAVE_LOWER_EVALUATE_H

#include "lower/dataflow.h"

// Counts the uses of each value by node `root` or, if that is OWI_NO_NODE, by the stores.
void owi_find_uses(owi_dataflow *flow, int root);

// No tile cuts these.
owi_axes owi_joined_axes(const owi_dataflow *flow);

// A guess, which only decides whether threads share the tiles.
static inline size_t owi_point_work(const owi_dataflow *flow) {
  return flow->count > 4 ? 8 : 4;
}

// Computes one node alone, and keeps no scratch.
void owi_evaluate_into(owi_builder *builder, const owi_box *tile, owi_dataflow *flow, int node,
                       const owi_operand *to);

void owi_evaluate_all(owi_builder *builder, const owi_box *tile, owi_dataflow *flow);

// Computes a node that every later phase can read or, if it is a sink, only gets it ready.
void owi_evaluate_outside_phases(owi_builder *builder, const owi_box *tile, owi_dataflow *flow,
                                 int node, bool is_sink);

void owi_evaluate_phase(owi_builder *builder, const owi_box *tile, owi_dataflow *flow, int sink);

#endif
