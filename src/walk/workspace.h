// The room that a walk needs on the stack. An op names the least that will do for its formula.
#ifndef OPWEAVE_WALK_WORKSPACE_H
#define OPWEAVE_WALK_WORKSPACE_H

#include "walk/walk.h"

// Gives `walk` its room, and a builder unless it has one, and calls `user`. If that finds the room
// too small before it has written anything, it may be called again with more.
typedef void owi_walk_user(owi_walk *walk);
typedef void owi_workspace(owi_walk *walk, owi_walk_user *user);

owi_workspace owi_with_moves;
owi_workspace owi_with_lookups;
owi_workspace owi_with_long_tables;
owi_workspace owi_with_batches;
owi_workspace owi_with_values;
owi_workspace owi_with_values_and_lookups;
owi_workspace owi_with_values_and_batches;

#endif
