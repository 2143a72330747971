#include "walk/column.h"

owi_list owi_list_entry(owi_columns list, ptrdiff_t k) {
  owi_list entries;
  entries.count = list.count;
  for (size_t d = 0; d < list.count; ++d) {
    entries.at[d] = owi_entry(list.at[d], k);
  }
  return entries;
}

owi_column owi_zeros(owi_call *call) {
  return owi_stored(call, owi_uniform(0));
}

static owi_column_kernel *kernel_of(const owi_call *call, owi_column_operation operation) {
  static owi_column_kernel *const *const tables[] = {
      OWI_BY_ISA(owi_column_kernels_portable, owi_column_kernels_simd, owi_column_kernels_avx512)};
  return tables[owi_walk_of(call)->builder->isa][operation];
}

owi_column owi_stored(owi_call *call, owi_column column) {
  if (owi_is_stored(column)) {
    return column;
  }
  const owi_column stored = owi_new_column(call, sizeof(int64_t));
  if (owi_ok(call)) {
    kernel_of(call, OWI_INT_OR)(stored.at, &(owi_column_inputs){.a = column},
                                owi_batch_of(call)->count);
  }
  return stored;
}

owi_column owi_run_column_kernel(owi_call *call, owi_column_operation operation,
                                 owi_column_inputs *inputs, uint64_t *doubt) {
  owi_batch *batch = owi_batch_of(call);
  const owi_slots free = batch->free;
  inputs->active = batch->active;
  const bool is_uniform = (inputs->a.step | inputs->b.step | inputs->active.step) == 0;
  owi_column result = is_uniform ? owi_uniform(0) : owi_new_column(call, sizeof(int64_t));
  owi_column_kernel *kernel = kernel_of(call, operation);
  *doubt = !owi_ok(call) ? 0
           : is_uniform  ? kernel(&result.first, inputs, 1)
                         : kernel(result.at, inputs, batch->count);
  return owi_keep_only(call, free, result);
}

// ---- Arithmetic

// For the operations that can be in doubt.
static int64_t checked(owi_call *call, owi_column_operation operation, int64_t a, int64_t b) {
  const double x = owi_float64_from_bits((uint64_t)a);
  const double y = owi_float64_from_bits((uint64_t)b);
  switch (operation) {
  case OWI_INT_ADD: return owi_add(call, a, b);
  case OWI_INT_SUB: return owi_sub(call, a, b);
  case OWI_INT_MUL: return owi_mul(call, a, b);
  case OWI_INT_DIV: return owi_div(call, a, b);
  case OWI_INT_MOD: return owi_mod(call, a, b);
  case OWI_INT_SHIFT_LEFT: return owi_shift_left(call, a, b);
  case OWI_INT_SHIFT_RIGHT: return owi_shift_right(call, a, b);
  case OWI_INT_ABS: return owi_abs(call, a);
  case OWI_INT_WRAP_INDEX: return owi_wrap_index(call, a, b);
  case OWI_INT_TO_FLOAT: return (int64_t)owi_float64_bits((double)a);
  case OWI_FLOAT_DIV: return (int64_t)owi_float64_bits(owi_true_div(call, x, y));
  default: return owi_truncate(call, x);
  }
}

// A batch of so many points is cut where a comparison changes, to spare the masks; but not below
// a length that takes in all the changes near an edge.
#define LONG_BATCH 128
#define SHORTEST_CUT 32

// Whether `a` is below `b` at all the points or at none, once the batch has been cut if that pays.
static bool keeps_order(owi_batch *batch, owi_column a, owi_column b) {
  const bool is_below = a.first < b.first;
  ptrdiff_t changed = batch->count - 1;
  if ((owi_entry(a, changed) < owi_entry(b, changed)) == is_below) {
    return true;
  }
  if (batch->count < LONG_BATCH || owi_is_stored(batch->active)) {
    return false;
  }
  for (ptrdiff_t same = 0; changed - same > 1;) {
    const ptrdiff_t k = same + (changed - same) / 2;
    *((owi_entry(a, k) < owi_entry(b, k)) == is_below ? &same : &changed) = k;
  }
  batch->count = changed > SHORTEST_CUT ? changed : SHORTEST_CUT;
  return changed >= SHORTEST_CUT;
}

// Finds a result that has even steps, as its inputs do, and so need not be stored.
static bool keeps_steps(owi_batch *batch, owi_column_operation operation, owi_column a,
                        owi_column b, owi_column *result) {
  int64_t first = 0;
  int64_t step = 0;
  bool fails = true;
  if (owi_is_stored(a) || owi_is_stored(b)) {
    return false;
  }
  if ((operation == OWI_INT_LESS || operation == OWI_INT_MIN) && keeps_order(batch, a, b)) {
    const bool holds = a.first < b.first;
    *result = operation == OWI_INT_LESS ? owi_uniform(holds) : holds ? a : b;
    return true;
  }
  if ((operation == OWI_INT_AT_MOST || operation == OWI_INT_MAX) && keeps_order(batch, b, a)) {
    const bool holds = a.first <= b.first;
    *result = operation == OWI_INT_AT_MOST ? owi_uniform(holds) : holds ? b : a;
    return true;
  }
  if (operation == OWI_INT_ADD) {
    fails = __builtin_add_overflow(a.first, b.first, &first) ||
            __builtin_add_overflow(a.step, b.step, &step);
  } else if (operation == OWI_INT_SUB) {
    fails = __builtin_sub_overflow(a.first, b.first, &first) ||
            __builtin_sub_overflow(a.step, b.step, &step);
  } else if (operation == OWI_INT_MUL && (a.step == 0 || b.step == 0)) {
    fails = __builtin_mul_overflow(a.first, b.first, &first) ||
            __builtin_mul_overflow(a.step + b.step, a.step == 0 ? a.first : b.first, &step);
  }
  *result = (owi_column){.first = first, .step = step};
  return !fails && owi_magnitude(step) <= INT32_MAX &&
         !__builtin_add_overflow(first, (int64_t)(batch->count - 1) * step, &first);
}

owi_column owi_on_columns(owi_call *call, owi_column_operation operation, owi_column a,
                          owi_column b) {
  owi_batch *batch = owi_batch_of(call);
  owi_column result;
  if (keeps_steps(batch, operation, a, b, &result)) {
    return result;
  }
  const bool by_power_of_two = owi_is_uniform(b) && b.first > 0 && (b.first & (b.first - 1)) == 0;
  if (by_power_of_two && operation == OWI_INT_DIV) {
    operation = OWI_INT_SHIFT_RIGHT;
    b.first = __builtin_ctzll((uint64_t)b.first);
  } else if (by_power_of_two && operation == OWI_INT_MOD) {
    operation = OWI_INT_AND;
    b.first -= 1;
  }

  // What is the same at all points is worked out once, as at an active one.
  const owi_column active = batch->active;
  batch->active = owi_is_uniform(a) && owi_is_uniform(b) ? owi_uniform(true) : active;
  uint64_t doubt = 0;
  result = owi_run_column_kernel(call, operation, &(owi_column_inputs){.a = a, .b = b}, &doubt);
  batch->active = active;
  if (doubt && owi_is_stored(result)) {
    OWI_FOR_EACH_ACTIVE(call, k) {
      result.at[k] = checked(call, operation, owi_entry(a, k), owi_entry(b, k));
    }
  } else if (doubt) {
    result.first = checked(call, operation, owi_entry(a, 0), owi_entry(b, 0));
  }
  return result;
}

void owi_add_to_sum(owi_call *call, owi_slots free, owi_column *sum, owi_column term) {
  const owi_slots own = owi_slot_of(call, *sum);
  *sum = owi_keep_only(call, free | own, owi_on_columns(call, OWI_INT_ADD, *sum, term));
}

// ---- Conditions

enum { SOME_LEFT = 1, SOME_DROPPED = 2 };

owi_branch owi_enter_branch(owi_call *call, owi_column_operation side, owi_column condition) {
  owi_batch *batch = owi_batch_of(call);
  const owi_column outer = batch->active;
  const owi_slots free = batch->free;
  if (owi_is_uniform(condition)) {
    return (owi_branch){outer, owi_ok(call) && (condition.first != 0) == (side == OWI_WHERE)};
  }
  uint64_t found = 0;
  const owi_column active =
      owi_run_column_kernel(call, side, &(owi_column_inputs){.a = condition}, &found);
  if (found == (SOME_LEFT | SOME_DROPPED)) {
    batch->active = active;
  } else {
    batch->free = free;
  }
  return (owi_branch){outer, (found & SOME_LEFT) != 0};
}

void owi_leave_branch(owi_call *call, owi_branch *branch) {
  owi_batch *batch = owi_batch_of(call);
  batch->active = branch->outer;
  branch->is_taken = false;
  if (batch->innermost->has_put_off) {
    owi_drop_marked(call);
  }
}

void owi_assign(owi_call *call, owi_column *variable, owi_column value) {
  const bool is_unset = owi_is_stored(*variable) && variable->at == NULL;
  uint64_t doubt = 0;
  *variable = is_unset || !owi_is_stored(owi_batch_of(call)->active)
                  ? value
                  : owi_run_column_kernel(call, OWI_CHOOSE,
                                          &(owi_column_inputs){.a = value, .b = *variable}, &doubt);
}

// ---- Pins

void owi_put_off(owi_call *call, owi_column condition) {
  owi_batch *batch = owi_batch_of(call);
  const owi_slots free = batch->free;
  OWI_BRANCH(call, side, OWI_WHERE, condition) {
    uint8_t *restrict progress = owi_mark_points(call);
    const owi_column active = owi_stored(call, batch->active);
    for (ptrdiff_t k = 0, count = owi_ok(call) ? batch->count : 0; k < count; ++k) {
      progress[k] |= (uint8_t)(active.at[k] * OWI_PUT_OFF);
    }
    batch->innermost->has_put_off = true;
  }
  owi_keep_slots(call, free, 0);
}

int64_t owi_pin_column(owi_call *call, owi_column column) {
  const owi_batch *batch = owi_batch_of(call);
  if (owi_is_uniform(column) || !owi_ok(call)) {
    return owi_ok(call) ? column.first : 0;
  }
  ptrdiff_t first = 0;
  while (first < batch->count - 1 && !owi_entry(batch->active, first)) {
    ++first;
  }
  const int64_t entry = owi_entry(column, first);
  const owi_slots free = batch->free;
  owi_put_off(call, owi_on_columns(call, OWI_INT_UNEQUAL, column, owi_uniform(entry)));
  owi_keep_slots(call, free, 0);
  return entry;
}

owi_list owi_pin_columns(owi_call *call, owi_columns list) {
  OWI_EMPTY(owi_list, entries);
  for (size_t d = 0; d < list.count; ++d) {
    owi_push(call, &entries, owi_pin_column(call, list.at[d]));
  }
  return entries;
}
