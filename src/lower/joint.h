// Lowers moves that interleave to one pass over the tensor that they share: as one kernel, or else
// in rounds, in each of which they fill a stretch that fits the nearest cache.
#ifndef OPWEAVE_LOWER_JOINT_H
#define OPWEAVE_LOWER_JOINT_H

#include "lower/group.h"

void owi_lower_group(owi_builder *builder, const owi_group *group);

#endif
