// Adds the steps that compute a dataflow on one tile, and gives each value its place.
//
// A tile has all of each reduced axis. If that does not fit the scratch, it runs in phases: one for
// each sink, which is a reduction or a store along such an axis. A phase goes over smaller tiles,
// and computes afresh whatever its sink needs that varies along those axes.
#ifndef OPWEAVE_LOWER_EVALUATE_H
#define OPWEAVE_LOWER_EVALUATE_H

#include "lower/dataflow.h"

void owi_evaluate_all(owi_builder *builder, const owi_box *tile, owi_dataflow *flow);

// Computes a node that every later phase can read or, if it is a sink, only gets it ready.
void owi_evaluate_outside_phases(owi_builder *builder, const owi_box *tile, owi_dataflow *flow,
                                 int node, bool is_sink);

void owi_evaluate_phase(owi_builder *builder, const owi_box *tile, owi_dataflow *flow, int sink);

#endif
