// Replaces the loads of a patch by the dataflows that compute what they read.
//
// It is a formula for the walk. A load's offset is a form; dividing it by the strides of the store
// that writes there gives the producer's coordinate, and the box shrinks to where that is affine.
#ifndef OPWEAVE_GRAPH_COMPOSE_H
#define OPWEAVE_GRAPH_COMPOSE_H

#include "graph/patch.h"

// What costs no more than this may as well be computed again as be stored.
#define OWI_CHEAP 2

// Why a value cannot be composed. With no `reason`, nothing is in the way.
typedef struct owi_obstacle {
  const char *reason;
  owi_id value; // OWI_NO_ID if it is all of them together.
} owi_obstacle;

// Appends at most `most` patches that stand for `patch`, and load no virtual value; or else none.
owi_obstacle owi_compose(owi_graph *graph, const owi_patch *patch, size_t most,
                         owi_patch_list *list);

// Sets the cost of a result from its node's patches. Returns why they cannot be composed, or NULL.
const char *owi_appraise(owi_graph *graph, owi_id id);

#endif
