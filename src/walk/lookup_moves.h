// The moves that lookups displace.
#ifndef OPWEAVE_WALK_LOOKUP_MOVES_H
#define OPWEAVE_WALK_LOOKUP_MOVES_H

#include "common/cell.h"
#include "walk/lookup.h"

// owi_write_to for formulas with lookups or `+=`.
void owi_store_indexed(owi_call *call, owi_store store, const owi_place *place);

#endif
