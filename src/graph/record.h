// Runs a node's planner, and keeps its boxes as patches.
#ifndef OPWEAVE_GRAPH_RECORD_H
#define OPWEAVE_GRAPH_RECORD_H

#include "graph/graph.h"

// Sets the node's `recorded`, or else its `barrier`. False if its op refuses it.
bool owi_record_node(owi_graph *graph, owi_id node);

#endif
