// Decides which values are stored, and composes the patches of the rest into their readers'.
#ifndef OPWEAVE_GRAPH_FUSE_H
#define OPWEAVE_GRAPH_FUSE_H

#include "graph/graph.h"

// Takes a graph whose nodes are recorded. Each wanted node with a stored result is left with its
// `patches`, unless it has a barrier.
void owi_fuse(owi_graph *graph);

#endif
