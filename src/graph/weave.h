// Patches that compute and that interleave in memory would each pass over all of it. These make one
// patch of them.
#ifndef OPWEAVE_GRAPH_WEAVE_H
#define OPWEAVE_GRAPH_WEAVE_H

#include "graph/graph.h"

// For the patches of a result that take turns element by element, as those of a stack on the last
// dimension do. A join gathers their values in a tile, so that all later work is on whole rows.
void owi_join_patches(owi_graph *graph, owi_id id);

// For patches of one shape that take turns row by row. They become one with several stores, and
// share their loads.
void owi_pair_patches(owi_graph *graph, owi_id node);

#endif
