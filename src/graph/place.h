// Finds the passes that must run, and gives each value that they write its memory.
#ifndef OPWEAVE_GRAPH_PLACE_H
#define OPWEAVE_GRAPH_PLACE_H

#include "graph/graph.h"

// Takes a graph that is fused. The patches of the nodes that run then store only live values.
void owi_place_values(owi_graph *graph);

// The value that has the memory in which `value` lies. `offset` is moved on by where that is in it.
owi_id owi_host_of(const owi_graph *graph, owi_id value, size_t *offset);

#endif
