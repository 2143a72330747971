// Operations on every entry of a table, with the results and failures of those on one number.
#ifndef OPWEAVE_WALK_TABLE_H
#define OPWEAVE_WALK_TABLE_H

#include "common/mask.h"
#include "walk/lookup.h"

// owi_div and owi_mod.
void owi_divide_table(owi_call *call, owi_table table, int64_t divisor);
void owi_reduce_table(owi_call *call, owi_table table, int64_t divisor);

// owi_nth_true.
static inline void owi_find_trues(owi_call *call, owi_table table, const ow_tensor *mask) {
  owi_nth_trues(call, mask, table.at, table.count);
}

#endif
