// The ways to run moves whose axes are ordered. Each plans, announces and runs on this thread.
#ifndef OPWEAVE_ENGINE_STRIDED_RUN_H
#define OPWEAVE_ENGINE_STRIDED_RUN_H

#include "engine/cast.h"
#include "engine/strided/plan.h"

// One move, or several that interleave in memory and have their outer `depth` axes in common.
typedef struct owi_group {
  owi_move *moves;
  size_t count;
  int depth;
  bool in_any_order; // They write different bytes.
} owi_group;

// Takes as many of `moves`, two or more, as gain from running together, and give the same result if
// they do. Merges their axes.
owi_group owi_find_group(owi_move *moves, size_t count);

void owi_run_group(const owi_pass *pass, const owi_group *group);

// Has the moves of a group take turns, on stretches that fit the nearest cache.
void owi_run_in_turns(const owi_pass *pass, const owi_group *group);

// Copies the first of `moves`, whose axes are as given, that are one run each. Returns how many.
size_t owi_copy_lone_runs(const ow_context *context, const owi_move *moves, size_t count);

// A move between dtypes.
void owi_run_cast(const owi_pass *pass, owi_move *move);

// A move through a buffer, which a plan fills. `cast` empties it; if that is NULL, streaming does.
void owi_run_staged(const owi_pass *pass, owi_move *move, const owi_cast *cast);

// Whether the rows of a nest are contiguous on both sides, and long enough to be cast one by one.
bool owi_has_long_rows(const owi_nest *nest, ptrdiff_t from_width);

// Makes `plan` cast the rows of its nest, if they are contiguous on both sides and long enough.
bool owi_plan_cast_rows(owi_plan *plan, const owi_cast *cast, ptrdiff_t from_width);

#endif
