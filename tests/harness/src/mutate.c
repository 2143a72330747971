#include "mutate.h"

#include "draw.h"
#include "element.h"

static void add_site(owt_sites *sites, owt_site site) {
  if (sites->count < OWT_COUNT(sites->at)) {
    sites->at[sites->count++] = site;
  }
}

void owt_find_sites(owt_call *call, owt_sites *sites) {
  sites->count = 0;
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    owt_argument *argument = &call->arguments[parameter];
    if (argument->value.kind == OW_KIND_INT) {
      add_site(sites, (owt_site){&argument->value.as.integer, parameter, 0});
    }
    const bool list = argument->value.kind == OW_KIND_INTS;
    for (size_t k = 0; list && k < argument->value.as.ints.count; k++) {
      add_site(sites, (owt_site){&argument->items.ints[k], parameter, 0});
    }
  }
  for (size_t k = 0; k < call->operand_count; k++) {
    ow_tensor *tensor = &call->operands[k].tensor;
    for (int d = 0; d < tensor->rank; d++) {
      add_site(sites, (owt_site){&tensor->sizes[d], call->operands[k].parameter, tensor->rank - d});
    }
  }
}

// Most often a size, and then often the last, on which the choice of kernel depends most.
static owt_site pick_site(const owt_sites *sites, owt_random *random) {
  owt_site site = sites->at[owt_below(random, sites->count)];
  for (int tries = 0; tries < 4 && (site.from_end == 0 || (tries == 0 && site.from_end > 1));
       tries++) {
    site = sites->at[owt_below(random, sites->count)];
  }
  return site;
}

// Sets a number, and with it others that are equal and so may have to stay equal.
static void set_with_equals(owt_call *call, const owt_sites *sites, owt_site chosen, int64_t value,
                            owt_random *random) {
  const int64_t old = *chosen.number;
  const size_t other_sizes = 50 * owt_below(random, 3);
  const size_t arguments = 50 * owt_below(random, 3);
  const size_t same_axis = owt_chance(random, 85) ? 100 : 0;
  *chosen.number = value;
  for (size_t k = 0; k < sites->count; k++) {
    const owt_site *site = &sites->at[k];
    size_t percent = site->from_end == chosen.from_end ? same_axis : other_sizes;
    percent = site->from_end == 0 ? arguments : percent;
    if (*site->number == old && owt_chance(random, percent)) {
      *site->number = value;
    }
  }
  for (size_t k = 0; k < call->operand_count; k++) {
    owt_contents *contents = &call->operands[k].contents;
    if (contents->filling == OWT_FILL_RANGE && contents->high == old &&
        (value < old || owt_chance(random, 40))) {
      contents->high = value;
      contents->low = contents->low < 0 ? -value : 0;
    }
  }
}

// Numbers beyond this are left alone, so that sums and products of two cannot overflow.
static bool is_modest(int64_t number) {
  return number >= 0 && number < INT32_MAX;
}

// Adds to a size and to one other number, which may be a part of it.
static void add_in_step(const owt_sites *sites, owt_site chosen, int64_t amount,
                        owt_random *random) {
  int64_t *other = sites->at[owt_below(random, sites->count)].number;
  *chosen.number += amount;
  *other += other != chosen.number && is_modest(*other) ? amount : 0;
}

// Multiplies a size, and one other number or all those of one other argument.
static void multiply_in_step(const owt_sites *sites, owt_site chosen, int64_t factor,
                             owt_random *random) {
  const owt_site other = sites->at[owt_below(random, sites->count)];
  const bool whole_list = other.from_end == 0 && owt_chance(random, 50);
  for (size_t k = 0; k < sites->count; k++) {
    int64_t *number = sites->at[k].number;
    const bool tied =
        whole_list ? sites->at[k].parameter == other.parameter : number == other.number;
    *number *= (number == chosen.number || tied) && is_modest(*number) ? factor : 1;
  }
}

void owt_grow(owt_call *call, int64_t factor, owt_random *random) {
  owt_sites sites;
  owt_find_sites(call, &sites);
  if (sites.count == 0) {
    return;
  }
  const owt_site site = pick_site(&sites, random);
  const int64_t old = *site.number;
  if (old == 0 || !is_modest(old)) {
    return;
  }
  const int64_t size = owt_large_size(random, old * factor);
  if (size <= old) {
    return;
  }
  switch (owt_below(random, 8)) {
  case 0: add_in_step(&sites, site, size - old, random); break;
  case 1: multiply_in_step(&sites, site, size / old, random); break;
  case 2:
  case 3: set_with_equals(call, &sites, site, size / old * old, random); break;
  default: set_with_equals(call, &sites, site, size, random);
  }
}

static void change_number(owt_call *call, owt_random *random) {
  owt_sites sites;
  owt_find_sites(call, &sites);
  if (sites.count == 0) {
    return;
  }
  const owt_site site = sites.at[owt_below(random, sites.count)];
  if (site.from_end == 0 && owt_chance(random, 70)) {
    const owt_list model = owt_draw_model(call, site.parameter, random);
    *site.number = owt_draw_int(&model, random);
  } else if (is_modest(*site.number) && owt_chance(random, 20)) {
    multiply_in_step(&sites, site, owt_between(random, 2, 4), random);
  } else {
    set_with_equals(call, &sites, site, owt_small_size(random), random);
  }
}

// All the tensors of one dtype take another, unless they look like indices.
static void change_dtype(owt_call *call, owt_random *random) {
  const owt_operand *chosen = &call->operands[owt_below(random, call->operand_count)];
  const ow_dtype_set allowed = owt_allowed_dtypes(call, chosen->parameter);
  const ow_dtype old = chosen->tensor.dtype;
  const ow_dtype dtype = allowed != 0 ? owt_member(random, allowed) : old;
  const size_t others = owt_chance(random, 85) ? 100 : 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    owt_operand *operand = &call->operands[k];
    if (operand->tensor.dtype == old &&
        owt_dtype_in(dtype, owt_allowed_dtypes(call, operand->parameter)) &&
        (operand == chosen || owt_chance(random, others))) {
      operand->tensor.dtype = dtype;
      if (!owt_dtype_in(dtype, OWT_INDEX_DTYPES) || !owt_dtype_in(old, OWT_INDEX_DTYPES)) {
        operand->contents = owt_draw_data(dtype, random);
      }
    }
  }
}

// All the tensors of one rank gain or lose a dimension.
static void change_rank(owt_call *call, owt_random *random) {
  const int rank = call->operands[owt_below(random, call->operand_count)].tensor.rank;
  const size_t axis = owt_below(random, (size_t)rank + 1);
  const int64_t size = owt_chance(random, 50) ? owt_small_size(random) : -1;
  for (size_t k = 0; k < call->operand_count; k++) {
    ow_tensor *tensor = &call->operands[k].tensor;
    if (tensor->rank == rank && !call->operands[k].none) {
      owt_list shape = owt_shape_of(tensor);
      if (size >= 0) {
        owt_insert(&shape, axis, size);
      } else {
        owt_erase(&shape, axis);
      }
      owt_set_shape(tensor, &shape);
    }
  }
}

void owt_mutate(owt_call *call, owt_random *random) {
  switch (owt_below(random, call->operand_count > 0 ? 8 : 5)) {
  case 0:
  case 1:
  case 2: owt_draw_argument(call, owt_below(random, call->op->parameter_count), random); break;
  case 3:
  case 4: change_number(call, random); break;
  case 5:
  case 6: change_dtype(call, random); break;
  default: change_rank(call, random);
  }
}
