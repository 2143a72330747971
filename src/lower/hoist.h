// Takes out of a dataflow's tiles the values that many of them would compute alike, such as a scale
// for each channel or a weight for each column. Each is computed once for a block of tiles.
#ifndef OPWEAVE_LOWER_HOIST_H
#define OPWEAVE_LOWER_HOIST_H

#include "lower/dataflow.h"

// Adds the steps of a dataflow whose axes are in order.
typedef void owi_dataflow_tiler(owi_builder *builder, owi_dataflow *flow);

// Hands each block to `tiler`, as a dataflow that loads those values from the scratch.
void owi_hoist(owi_builder *builder, owi_dataflow *flow, owi_dataflow_tiler *tiler);

#endif
