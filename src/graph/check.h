// Checks that a graph is well formed, and finds the layouts of its values.
#ifndef OPWEAVE_GRAPH_CHECK_H
#define OPWEAVE_GRAPH_CHECK_H

#include "graph/graph.h"

// Checks its sizes and how its nodes are connected, and sets up its tables. No op is run.
bool owi_check_graph(owi_graph *graph);

// Whether all that a node reads is known.
bool owi_reads_constants(const owi_graph *graph, owi_id node);

// Has the op check a node whose inputs have their layouts, and gives its results theirs.
bool owi_describe_node(owi_graph *graph, owi_id id);

#endif
