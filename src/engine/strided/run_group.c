// Runs moves that interleave in memory in one pass over the tensor that they share.
#include "common/compiler.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

#if OW_SIMD

#if OWI_VECTORS
// Tries one kernel for all the pieces.
static OWI_NOINLINE bool run_jointly(const owi_pass *pass, const owi_group *group) {
  owi_move *const first = group->moves;
  owi_piece pieces[OWI_MAX_MOVES];
  for (size_t m = 0; m < group->count; m++) {
    if (owi_casts(&first[m])) {
      return false;
    }
    pieces[m] = owi_piece_of(&first[m], first, group->depth);
  }
  owi_tables tables;
  owi_stack stack;
  owi_plan plan = {.nest = owi_nest_of(first, 0)};
  if (!owi_choose_joint_kernel(&plan, &tables, &stack, pieces, group->count)) {
    return false;
  }
  if (owi_announce(pass, &plan)) {
    owi_run_plan(&plan, first->to, owi_source(first));
  }
  return true;
}
#endif

void owi_run_group(const owi_pass *pass, const owi_group *group) {
#if OWI_VECTORS
  if (owi_has_vectors(pass) && group->depth <= 2 && run_jointly(pass, group)) {
    return;
  }
#endif
  owi_run_in_turns(pass, group);
}

#endif
