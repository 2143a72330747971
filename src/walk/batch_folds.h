// The reductions of a `compute` formula in a batch. They give the results of common/fold.h.
#ifndef OPWEAVE_WALK_BATCH_FOLDS_H
#define OPWEAVE_WALK_BATCH_FOLDS_H

#include "common/fold.h"
#include "walk/batch_values.h"
#include "walk/sweep.h"

// How many terms a point has had, and their rank: the set of working dtypes up to the highest among
// them. Terms may differ in their dtypes, and so may the results.
typedef struct owi_tally {
  int64_t count;
  int64_t rank;
} owi_tally;

// It has an entry for each point of the batch that it starts in, and must not be moved.
typedef struct owi_batch_fold {
  owi_fold_kind kind;
  const owi_reducer *reducer;
  const owi_reducer_variant *variant; // NULL before the first term.
  ptrdiff_t points;
  int64_t *totals;    // Side by side, in the dtype of the variant's accumulators.
  int64_t *positions; // Of the extremes, if the reducer locates.
  int64_t own[2];     // Those two, if there is a single point.
  int64_t rank_of_totals;

  owi_tally common; // Of the terms that all the points have had.
  bool is_uneven;   // There were others, and these two columns are their tallies.
  owi_column counts;
  owi_column ranks;

  bool has_floats;
  bool has_long_integers;
} owi_batch_fold;

void owi_start_batch_fold(owi_call *call, owi_batch_fold *fold, owi_fold_kind kind,
                          const owi_reducer *reducer);

// Takes a term for each active point. `positions` matter only if the reducer locates.
void owi_fold_terms(owi_call *call, owi_batch_fold *fold, owi_batch_value terms,
                    owi_column positions);

// So far, for each point.
owi_column owi_term_counts(owi_call *call, const owi_batch_fold *fold);

// `dtype` is OW_FLOAT64 or OWI_AS_COMPUTED.
owi_batch_value owi_batch_fold_result(owi_call *call, const owi_batch_fold *fold, ow_dtype dtype);
owi_batch_value owi_batch_fold_position(owi_call *call, const owi_batch_fold *fold);

// ---- Reductions with `over=`
//
// The loop is over rows, and its statements run in a window along them. From within that, this
// steps out to those rows that need the fold and lack it, if there are any.

typedef struct owi_detour {
  owi_surroundings outer;
  bool leaves_spread;
  bool is_taken;
} owi_detour;

owi_detour owi_start_detour(owi_call *call, const owi_batch_fold *fold);

static inline void owi_end_detour(owi_call *call, owi_detour *detour) {
  owi_restore(call, &detour->outer, detour->leaves_spread);
  detour->is_taken = false;
}

#define OWI_FOR_UNFOLDED_ROWS(call, name, fold)                         \
  for (owi_detour name = owi_start_detour(call, fold); (name).is_taken; \
       owi_end_detour(call, &(name)))

#endif
