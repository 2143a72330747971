#include "corrupt.h"

#include "harness/src/draw.h"
#include "harness/src/mutate.h"

static int64_t any_int(owt_random *random) {
  switch (owt_below(random, 8)) {
  case 0: return owt_between(random, -2, 2);
  case 1: return owt_between(random, -70, 70);
  case 2: return owt_between(random, INT64_MIN, INT64_MAX - 1);
  default: return owt_extreme(random);
  }
}

static void change_length(owt_argument *argument, owt_random *random) {
  size_t *count = &argument->value.as.ints.count;
  const size_t wanted = owt_below(random, owt_chance(random, 80) ? 20 : OWT_MAX_ITEMS + 1);
  for (; *count < wanted; ++*count) {
    argument->items.ints[*count] = owt_between(random, -1, 2);
  }
  *count = wanted;
}

void owt_corrupt_number(owt_call *call, owt_random *random) {
  owt_argument *argument = &call->arguments[owt_below(random, call->op->parameter_count)];
  if (argument->value.kind == OW_KIND_INTS && owt_chance(random, 30)) {
    change_length(argument, random);
    return;
  }
  owt_sites sites;
  owt_find_sites(call, &sites);
  if (sites.count == 0) {
    return;
  }
  const owt_site site = sites.at[owt_below(random, sites.count)];
  const int64_t old = *site.number;
  const size_t equals = owt_chance(random, 30) ? 100 : 0;
  // Huge sizes get furthest in a tensor that is empty.
  *site.number = site.from_end > 0 && owt_chance(random, 40) ? 0 : any_int(random);
  for (size_t k = 0; k < sites.count; k++) {
    if (*sites.at[k].number == old && owt_chance(random, equals)) {
      *sites.at[k].number = *site.number;
    }
  }
}

static double any_float(owt_random *random) {
  return owt_chance(random, 50) ? (double)any_int(random) : 1e18 * owt_draw_float(random);
}

static ow_dtype any_dtype(owt_random *random) {
  return owt_chance(random, 70) ? owt_member(random, OW_BUILT_DTYPES)
                                : (ow_dtype)owt_between(random, -2, 70);
}

void owt_corrupt_value(owt_call *call, owt_random *random) {
  owt_argument *argument = &call->arguments[owt_below(random, call->op->parameter_count)];
  ow_value *value = &argument->value;
  switch (value->kind) {
  case OW_KIND_FLOAT: value->as.real = any_float(random); break;
  case OW_KIND_FLOATS:
    argument->items.floats[owt_below(random, value->as.floats.count)] = any_float(random);
    break;
  case OW_KIND_SCALAR:
    value->as.scalar.dtype = owt_chance(random, 30) ? any_dtype(random) : value->as.scalar.dtype;
    value->as.scalar.integer = any_int(random);
    value->as.scalar.real = any_float(random);
    break;
  case OW_KIND_MEMORY_FORMAT:
    value->as.memory_format = (ow_memory_format)owt_between(random, -2, 6);
    break;
  case OW_KIND_DTYPE: value->as.dtype = (ow_dtype)owt_between(random, -2, 40); break;
  case OW_KIND_STRING: value->as.string = owt_chance(random, 50) ? NULL : "%s, no choice"; break;
  case OW_KIND_BOOL:
  case OW_KIND_INT:
  case OW_KIND_INTS: value->kind = OW_KIND_NONE; break;
  default: break;
  }
}

static void corrupt_dim_order(owt_operand *operand, owt_random *random) {
  size_t *count = &operand->tensor.dim_order.count;
  if (*count == 0 || owt_chance(random, 30)) {
    *count = owt_below(random, OWT_COUNT(operand->dim_order) + 1);
    owt_permutation(random, operand->dim_order, *count);
  } else {
    const size_t place = owt_below(random, *count);
    operand->dim_order[place] = any_int(random);
  }
}

static void corrupt_contents(owt_contents *contents, owt_random *random) {
  contents->filling = OWT_FILL_RANGE;
  if (owt_chance(random, 50)) {
    contents->low = owt_between(random, -5, 0);
    contents->high = owt_between(random, 1, 9);
  } else {
    contents->low = any_int(random);
    contents->high = contents->low < INT64_MAX - 2 ? contents->low + 2 : INT64_MAX;
  }
}

void owt_corrupt_operand(owt_operand *operand, owt_random *random) {
  ow_tensor *tensor = &operand->tensor;
  const size_t axis = owt_below(random, tensor->rank > 0 ? (size_t)tensor->rank : 1) % OW_MAX_RANK;
  switch (owt_below(random, 16)) {
  case 0: tensor->rank = (int)owt_between(random, -1, OW_MAX_RANK + 1); break;
  case 1:
    tensor->rank = owt_chance(random, 20) ? (int)owt_extreme(random) : tensor->rank / 2;
    break;
  case 2:
  case 3: tensor->dtype = any_dtype(random); break;
  case 4: tensor->sizes[axis] = any_int(random); break;
  case 5: *(owt_chance(random, 50) ? &operand->none : &operand->no_data) = true; break;
  case 6: tensor->resizable = !tensor->resizable; break;
  case 7: tensor->capacity = owt_below(random, 512); break;
  case 8: corrupt_dim_order(operand, random); break;
  case 9:
  case 10: corrupt_contents(&operand->contents, random); break;
  case 11:
  case 12: tensor->strides[axis] = owt_between(random, -12, 12); break;
  default: tensor->strides[axis] = any_int(random);
  }
}
