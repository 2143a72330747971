// The one place where a copy's loop nest gets its kernel.
#ifndef OPWEAVE_LOWER_CHOOSE_H
#define OPWEAVE_LOWER_CHOOSE_H

#include "lower/tables.h"

// The nest's axes are ordered, merged and folded.
void owi_choose_kernel(owi_copy *copy, bool streams);

// Whether to look for a kernel that works from tables first.
bool owi_suits_tables(const owi_copy *copy);

static inline bool owi_may_repay_tables(const owi_copy *copy) {
  return OWI_HAS_TABLES && copy->vectors != NULL && owi_suits_tables(copy);
}

// Chooses such a kernel and fills in `copy->tables`, if that beats owi_choose_kernel.
bool owi_choose_tables(owi_copy *copy, bool may_buffer);

// The same contest, for one kernel that moves several pieces which interleave.
typedef enum owi_joint_kind { OWI_APART, OWI_STITCHED, OWI_SHUFFLED, OWI_STACKED } owi_joint_kind;

// `stack` is room that outlives the copy.
owi_joint_kind owi_choose_joint_kernel(owi_copy *copy, owi_stack *stack, const owi_piece *pieces,
                                       size_t count);

#endif
