#include "walk/batch_folds.h"

#include "walk/variants.h"

#include <string.h>

// ---- Dtypes

static const ow_dtype working_dtypes[] = {OW_INT32, OW_INT64, OW_FLOAT32, OW_FLOAT64};

static int64_t rank_of(ow_dtype working) {
  int64_t rank = 1;
  for (const ow_dtype *dtype = working_dtypes; *dtype != working; ++dtype) {
    rank = rank << 1 | 1;
  }
  return rank;
}

static bool is_truth(owi_fold_kind kind) {
  return kind == OWI_FOLD_ANY || kind == OWI_FOLD_ALL;
}

static bool is_extreme(owi_fold_kind kind) {
  return kind == OWI_FOLD_MAX || kind == OWI_FOLD_MIN;
}

// For a rank other than 0.
static ow_dtype dtype_of(const owi_batch_fold *fold, int64_t rank) {
  return is_truth(fold->kind) ? OW_BOOL : working_dtypes[__builtin_popcount((unsigned)rank) - 1];
}

// ---- Entries

static int64_t count_at(const owi_batch_fold *fold, ptrdiff_t point) {
  return fold->common.count + (fold->is_uneven ? fold->counts.at[point] : 0);
}

static owi_batch_value value_at(const owi_batch_fold *fold, const int64_t *entries,
                                ow_dtype dtype) {
  return fold->points > 1 ? (owi_batch_value){.at = (const char *)entries, .dtype = dtype}
                          : (owi_batch_value){.only = *entries, .dtype = dtype};
}

void owi_start_batch_fold(owi_call *call, owi_batch_fold *fold, owi_fold_kind kind,
                          const owi_reducer *reducer) {
  const ow_dtype least = kind == OWI_FOLD_MEAN ? OW_FLOAT32 : OW_INT64;
  *fold = (owi_batch_fold){.kind = kind,
                           .reducer = reducer,
                           .points = owi_batch_of(call)->count,
                           .totals = &fold->own[0],
                           .positions = &fold->own[1],
                           .common = {.rank = is_extreme(kind) ? 0 : rank_of(least)}};
  if (fold->points > 1) {
    fold->totals = owi_new_column(call, sizeof(int64_t)).at;
    fold->positions = reducer->locates ? owi_zeros(call).at : NULL;
    fold->counts = owi_new_column(call, sizeof(int64_t));
    fold->ranks = owi_new_column(call, sizeof(int64_t));
  }
}

owi_column owi_term_counts(owi_call *call, const owi_batch_fold *fold) {
  const owi_column common = owi_uniform(fold->common.count);
  return fold->is_uneven ? owi_on_columns(call, OWI_INT_ADD, fold->counts, common) : common;
}

// ---- Terms

// Makes the totals fit for terms of `rank`.
static void raise_totals(owi_call *call, owi_batch_fold *fold, int64_t rank) {
  const owi_reducer_variant *old = fold->variant;
  fold->rank_of_totals = rank;
  fold->variant = owi_reducer_variant_for(call, fold->reducer, dtype_of(fold, rank));
  if (!owi_computes(call)) {
    return;
  }
  const ow_dtype dtype = (ow_dtype)fold->variant->accumulator;
  const size_t width = owi_width(dtype);
  char *totals = (char *)fold->totals;
  if (old == NULL) {
    const int64_t identities = owi_repeated(fold->variant->identity, width);
    for (ptrdiff_t k = 0, count = fold->points; k < count; ++k) {
      memcpy(totals + (size_t)k * sizeof identities, &identities, sizeof identities);
    }
    return;
  }
  const size_t old_width = owi_width((ow_dtype)old->accumulator);
  for (size_t done = 0; done < (size_t)fold->points; ++done) {
    const size_t k = width > old_width ? (size_t)fold->points - 1 - done : done;
    int64_t total = 0;
    owi_cast_element(&total, dtype, totals + k * old_width, (ow_dtype)old->accumulator);
    memcpy(totals + k * width, count_at(fold, (ptrdiff_t)k) > 0 ? &total : fold->variant->identity,
           width);
  }
}

// The totals have one dtype, so floats would round the long integers of points that have no floats,
// and hide the order in which integers wrap. Such a mix goes one term at a time.
static void beware_of_rounding(owi_call *call, owi_batch_fold *fold, owi_batch_value terms) {
  owi_batch *batch = owi_batch_of(call);
  if (owi_dtype_in(terms.dtype, OWI_FLOATING_DTYPES)) {
    fold->has_floats = true;
  } else if (owi_width(terms.dtype) >= sizeof(int32_t)) {
    const bool is_short =
        terms.at == NULL &&
        owi_magnitude(owi_batch_cast_value(call, terms, OW_INT64).only) <= (uint64_t)INT16_MAX;
    fold->has_long_integers |= !is_short;
  }
  if (fold->has_floats && fold->has_long_integers && batch->most > 1) {
    batch->most = 1;
    owi_start_over(call);
  }
}

static void count_terms(const owi_batch *batch, owi_batch_fold *fold, int64_t rank) {
  const ptrdiff_t count = batch->count;
  const int64_t *restrict active = owi_is_stored(batch->active) ? batch->active.at : NULL;
  if (active == NULL || fold->points == 1) {
    int64_t added = active != NULL ? 0 : fold->points == 1 ? count : 1;
    for (ptrdiff_t k = 0; active != NULL && k < count; ++k) {
      added += active[k];
    }
    fold->common = (owi_tally){fold->common.count + added, fold->common.rank | rank};
    return;
  }
  int64_t *restrict counts = fold->counts.at;
  int64_t *restrict ranks = fold->ranks.at;
  if (!fold->is_uneven) {
    fold->is_uneven = true;
    memset(counts, 0, (size_t)fold->points * sizeof *counts);
    memset(ranks, 0, (size_t)fold->points * sizeof *ranks);
  }
  for (ptrdiff_t k = 0; k < count; ++k) {
    counts[k] += active[k];
    ranks[k] |= rank & -active[k];
  }
}

// NaN is the most extreme, and of equals the one at the lowest position wins.
#define LOCATE(type)                                                                \
  OWI_FOR_EACH_ACTIVE(call, k) {                                                    \
    const ptrdiff_t point = fold->points > 1 ? k : 0;                               \
    type term;                                                                      \
    type best;                                                                      \
    memcpy(&term, owi_pointer((uintptr_t)owi_entry(terms, k)), sizeof term);        \
    memcpy(&best, totals + point * (ptrdiff_t)sizeof best, sizeof best);            \
    const bool wins = beats(term, best);                                            \
    if (is_first || (fold->points > 1 && count_at(fold, k) == 0) || wins ||         \
        (!beats(best, term) && owi_entry(positions, k) < fold->positions[point])) { \
      memcpy(totals + point * (ptrdiff_t)sizeof term, &term, sizeof term);          \
      fold->positions[point] = owi_entry(positions, k);                             \
      is_first = false;                                                             \
    }                                                                               \
  }                                                                                 \
  break

#define beats(a, b) ((is_max ? (a) > (b) : (a) < (b)) || ((a) != (a) && (b) == (b)))

// The kernels that locate take only positions with even steps, and no mask.
static void locate(owi_call *call, owi_batch_fold *fold, owi_column terms, owi_column positions) {
  const bool is_max = fold->kind == OWI_FOLD_MAX;
  bool is_first = fold->points == 1 && fold->common.count == 0;
  char *totals = (char *)fold->totals;
  switch (fold->variant->element) { // NOLINTBEGIN(misc-redundant-expression): tests for NaN.
  case OW_INT32: LOCATE(int32_t);
  case OW_INT64: LOCATE(int64_t);
  case OW_FLOAT32: LOCATE(float);
  default: LOCATE(double);
  } // NOLINTEND(misc-redundant-expression)
}

static void accumulate(owi_call *call, const owi_batch_fold *fold, owi_batch_value terms) {
  const owi_reducer_variant *variant = fold->variant;
  if (owi_is_stored(owi_batch_of(call)->active)) {
    owi_batch_value identity = {.dtype = terms.dtype};
    owi_cast_element(&identity.only, terms.dtype, variant->identity,
                     (ow_dtype)variant->accumulator);
    terms = owi_blend_values(call, terms, identity);
  }
  const owi_cells packed = owi_packed_cells(call, terms.dtype, owi_cells_of(&terms));
  if (owi_ok(call)) {
    char *const at[] = {(char *)fold->totals, owi_pointer((uintptr_t)packed.addresses.first)};
    owi_routine *kernel = owi_kernel_for(fold->points > 1 ? variant->across : variant->along,
                                         owi_walk_of(call)->builder->isa);
    kernel(at, &(owi_reduction){.rows = 1, .columns = owi_batch_of(call)->count});
  }
}

void owi_fold_terms(owi_call *call, owi_batch_fold *fold, owi_batch_value terms,
                    owi_column positions) {
  if (!owi_ok(call)) {
    return;
  }
  const owi_slots free = owi_free_slots(call);
  const unsigned domain = is_extreme(fold->kind) ? OWI_NUMBERS : OWI_NUMBERS | OWI_MODULAR;
  const int64_t rank = rank_of(owi_working_dtype(call, domain, OW_DTYPE_BIT(terms.dtype)));
  const int64_t highest = rank | fold->common.rank | fold->rank_of_totals;
  beware_of_rounding(call, fold, terms);
  if (owi_ok(call) && highest != fold->rank_of_totals) {
    raise_totals(call, fold, highest);
  }
  if (owi_computes(call)) {
    terms = owi_batch_cast_value(call, terms, (ow_dtype)fold->variant->element);
  }
  if (owi_computes(call) && fold->reducer->locates) {
    locate(call, fold, owi_cells_of(&terms).addresses, positions);
  } else if (owi_computes(call)) {
    accumulate(call, fold, terms);
  }
  if (owi_ok(call)) {
    count_terms(owi_batch_of(call), fold, rank);
    owi_keep_slots(call, free, 0);
  }
}

// ---- Results

static owi_batch_value result_of_nothing(owi_call *call, owi_fold_kind kind, ow_dtype dtype) {
  const double results[] = {[OWI_FOLD_MEAN] = __builtin_nan(""),
                            [OWI_FOLD_PROD] = 1,
                            [OWI_FOLD_MAX] = -__builtin_inf(),
                            [OWI_FOLD_MIN] = __builtin_inf(),
                            [OWI_FOLD_ALL] = 1};
  return owi_batch_value_of(call, ow_float_scalar(results[kind]), dtype);
}

static owi_batch_value means_of(owi_call *call, const owi_batch_fold *fold) {
  owi_batch_value means = {.dtype = OW_FLOAT64};
  int64_t *entries = fold->points > 1 ? owi_new_column(call, sizeof(double)).at : &means.only;
  for (ptrdiff_t k = 0, count = owi_ok(call) ? fold->points : 0; k < count; ++k) {
    const double total = owi_float64_from_bits((uint64_t)fold->totals[k]);
    entries[k] = (int64_t)owi_float64_bits(total / (double)count_at(fold, k));
  }
  means.at = fold->points > 1 ? (const char *)entries : NULL;
  return means;
}

owi_batch_value owi_batch_fold_result(owi_call *call, const owi_batch_fold *fold, ow_dtype dtype) {
  if (!owi_ok(call)) {
    return OWI_NO_BATCH_VALUE;
  }
  const owi_slots free = owi_free_slots(call);
  int64_t rank = fold->common.rank;
  if (fold->is_uneven && (rank | fold->rank_of_totals) != rank) {
    rank = owi_pin_column(call, owi_on_columns(call, OWI_INT_OR, fold->ranks, owi_uniform(rank)));
  }
  if (dtype == OWI_AS_COMPUTED) {
    dtype = rank != 0 ? dtype_of(fold, rank) : OW_FLOAT32;
  }
  if (!owi_computes(call) || fold->variant == NULL || rank == 0) {
    return owi_keep_value(call, free, result_of_nothing(call, fold->kind, dtype));
  }
  const owi_batch_value totals =
      fold->kind == OWI_FOLD_MEAN
          ? means_of(call, fold)
          : value_at(fold, fold->totals, (ow_dtype)fold->variant->accumulator);
  return owi_keep_value(call, free, owi_batch_cast_value(call, totals, dtype));
}

owi_batch_value owi_batch_fold_position(owi_call *call, const owi_batch_fold *fold) {
  return owi_ok(call) ? value_at(fold, fold->positions, OW_INT64) : OWI_NO_BATCH_VALUE;
}

// ---- Rows

owi_detour owi_start_detour(owi_call *call, const owi_batch_fold *fold) {
  owi_batch *batch = owi_batch_of(call);
  owi_detour detour = {.outer = owi_surroundings_of(call), .leaves_spread = fold->points == 1};
  if (!owi_ok(call)) {
    return detour;
  }
  if (detour.leaves_spread) {
    batch->count = 1;
    batch->is_spread = false;
    batch->active = owi_uniform(true);
  }
  const owi_column lacks =
      owi_on_columns(call, OWI_INT_EQUAL, owi_term_counts(call, fold), owi_uniform(0));
  detour.is_taken = owi_enter_branch(call, OWI_WHERE, lacks).is_taken;
  if (!detour.is_taken) {
    owi_end_detour(call, &detour);
  }
  return detour;
}
