// Arithmetic and conditions on columns, with the results and failures of common/checked.h.
#ifndef OPWEAVE_WALK_COLUMN_H
#define OPWEAVE_WALK_COLUMN_H

#include "common/number.h"
#include "walk/batch.h"

static inline owi_column owi_uniform_float(double value) {
  return owi_uniform((int64_t)owi_float64_bits(value));
}

static inline double owi_float_entry(owi_column column, ptrdiff_t k) {
  return owi_float64_from_bits((uint64_t)owi_entry(column, k));
}

owi_list owi_list_entry(owi_columns list, ptrdiff_t k);

// `column`, stored.
owi_column owi_stored(owi_call *call, owi_column column);

// A comparison may cut the batch short, which leaves the other points to the next one.
owi_column owi_on_columns(owi_call *call, owi_column_operation operation, owi_column a,
                          owi_column b);

static inline owi_column owi_on_column(owi_call *call, owi_column_operation operation,
                                       owi_column a) {
  return owi_on_columns(call, operation, a, owi_uniform(0));
}

// For a sum that started as 0. It frees the slots that its term has taken since `free`.
void owi_add_to_sum(owi_call *call, owi_slots free, owi_column *sum, owi_column term);

// Runs a kernel, and sets *doubt to what it returns. It sets `active` among the inputs itself.
owi_column owi_run_column_kernel(owi_call *call, owi_column_operation operation,
                                 owi_column_inputs *inputs, uint64_t *doubt);

// ---- Conditions

typedef struct owi_branch {
  owi_column outer; // The points that are active around it.
  bool is_taken;
} owi_branch;

// `side` is OWI_WHERE or OWI_UNLESS.
owi_branch owi_enter_branch(owi_call *call, owi_column_operation side, owi_column condition);

void owi_leave_branch(owi_call *call, owi_branch *branch);

// Runs a block for the points on one side of a condition, if there are any.
#define OWI_BRANCH(call, name, side, condition)                                    \
  for (owi_branch name = owi_enter_branch(call, side, condition); (name).is_taken; \
       owi_leave_branch(call, &(name)))

// Sets the entries of the active points.
void owi_assign(owi_call *call, owi_column *variable, owi_column value);

// ---- What only one number can stand for

// Leaves the active points where `condition` holds to a later batch.
void owi_put_off(owi_call *call, owi_column condition);

// These give the entry of the first active point, and put off those that have another.
int64_t owi_pin_column(owi_call *call, owi_column column);
owi_list owi_pin_columns(owi_call *call, owi_columns list);

static inline double owi_pin_floats(owi_call *call, owi_column column) {
  return owi_float64_from_bits((uint64_t)owi_pin_column(call, column));
}

// ---- What has no kernel is worked out point by point

// Of 0s, for the loop to fill.
owi_column owi_zeros(owi_call *call);

static inline owi_column owi_filled(owi_call *call, owi_column column) {
  return owi_keep_only(call, owi_free_slots(call) | owi_slot_of(call, column), column);
}

#define OWI_FOR_EACH_ACTIVE(call, k)                                            \
  for (ptrdiff_t k = 0; (k) < owi_batch_of(call)->count && owi_ok(call); ++(k)) \
    if (owi_entry(owi_batch_of(call)->active, k))

#endif
