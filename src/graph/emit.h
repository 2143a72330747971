// Writes the plan of a graph.
#ifndef OPWEAVE_GRAPH_EMIT_H
#define OPWEAVE_GRAPH_EMIT_H

#include "graph/graph.h"

// Takes a graph whose values are placed, and rewrites its patches. With too little capacity, it
// only finds the sizes of the plan and its scratch.
void owi_emit_plan(owi_graph *graph, void *memory, size_t capacity, ow_graph_size *size);

#endif
