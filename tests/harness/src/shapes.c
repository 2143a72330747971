#include "shapes.h"

#include <string.h>

void owt_insert(owt_list *list, size_t place, int64_t item) {
  if (list->count < OWT_MAX_ITEMS) {
    memmove(list->at + place + 1, list->at + place, (list->count++ - place) * sizeof item);
    list->at[place] = item;
  }
}

void owt_append(owt_list *list, int64_t item) {
  owt_insert(list, list->count, item);
}

void owt_erase(owt_list *list, size_t place) {
  if (place < list->count) {
    memmove(list->at + place, list->at + place + 1, (--list->count - place) * sizeof *list->at);
  }
}

int64_t owt_size_at(const owt_list *shape, size_t place) {
  return place < shape->count ? shape->at[place] : 1;
}

owt_list owt_shape_of(const ow_tensor *tensor) {
  owt_list shape = {.count = (size_t)tensor->rank};
  memcpy(shape.at, tensor->sizes, shape.count * sizeof *shape.at);
  return shape;
}

void owt_set_shape(ow_tensor *tensor, const owt_list *shape) {
  tensor->rank = shape->count < OW_MAX_RANK ? (int)shape->count : OW_MAX_RANK;
  memcpy(tensor->sizes, shape->at, (size_t)tensor->rank * sizeof *shape->at);
}

int64_t owt_small_size(owt_random *random) {
  static const int64_t usual[] = {1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8};
  static const int64_t rare[] = {0, 0, 0, 9, 12, 16, 18, 32, 64};
  return owt_chance(random, 93) ? OWT_PICK(random, usual) : OWT_PICK(random, rare);
}

int64_t owt_large_size(owt_random *random, int64_t limit) {
  int64_t size = 0;
  switch (owt_below(random, 4)) {
  case 0: size = owt_between(random, 2, 70); break;
  case 1: size = (int64_t)8 << owt_below(random, 8); break;
  case 2:
    size = 8 * owt_between(random, 1, 20);
    size += owt_between(random, -1, 1);
    break;
  default: size = owt_between(random, limit / 2, limit);
  }
  return size <= limit ? size : owt_between(random, 1, limit);
}

int64_t owt_divisor(owt_random *random, int64_t number) {
  int64_t divisor = owt_between(random, 2, number < 64 ? number : 64);
  while (number % divisor != 0) {
    divisor--;
  }
  return divisor;
}

owt_list owt_fresh_shape(owt_random *random) {
  static const size_t ranks[] = {0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6};
  owt_list shape = {.count = OWT_PICK(random, ranks)};
  if (owt_chance(random, 4)) {
    shape.count = owt_chance(random, 50) ? OW_MAX_RANK : owt_below(random, OW_MAX_RANK);
  }
  for (size_t d = 0; d < shape.count; d++) {
    shape.at[d] = shape.count > 4 && owt_below(random, shape.count) > 1 ? owt_between(random, 1, 2)
                                                                        : owt_small_size(random);
  }
  return shape;
}

static owt_list part_of(const owt_list *model, size_t begin, size_t count) {
  owt_list part = {.count = 0};
  for (size_t d = begin; d < model->count && part.count < count; d++) {
    owt_append(&part, model->at[d]);
  }
  return part;
}

owt_list owt_related_shape(owt_random *random, const owt_list *model, owt_relation relation,
                           size_t axis) {
  owt_list shape = *model;
  switch (relation) {
  case OWT_EQUAL: break;
  case OWT_OTHER_ALONG_AXIS:
    shape.at[axis] = owt_chance(random, 50) ? owt_small_size(random)
                                            : owt_between(random, 1, owt_size_at(model, axis));
    break;
  case OWT_WITHOUT_AXIS: owt_erase(&shape, axis); break;
  case OWT_BROADCASTS_TO:
    shape = part_of(model, owt_below(random, model->count + 1), model->count);
    for (size_t d = 0; d < shape.count; d++) {
      if (owt_chance(random, 25)) {
        shape.at[d] = shape.at[d] == 1 ? owt_small_size(random) : 1;
      }
    }
    break;
  case OWT_WITHIN:
    for (size_t d = 0; d < shape.count; d++) {
      shape.at[d] = owt_between(random, 1, shape.at[d]);
    }
    break;
  case OWT_FROM_AXIS: return part_of(model, axis, 1 + owt_below(random, 2));
  case OWT_VECTOR:
    shape.count = 1;
    shape.at[0] = owt_chance(random, 30) ? owt_size_at(model, axis) : owt_small_size(random);
    shape.at[0] = owt_chance(random, 10) ? owt_large_size(random, 200) : shape.at[0];
    break;
  default: return owt_fresh_shape(random);
  }
  return shape;
}

owt_list owt_regrouped(owt_random *random, const owt_list *model) {
  owt_list shape = *model;
  for (size_t changes = 1 + owt_below(random, 3); changes > 0; changes--) {
    const size_t d = owt_below(random, shape.count);
    const int64_t size = owt_size_at(&shape, d);
    int64_t merged = 0;
    if (d + 1 < shape.count && owt_chance(random, 60) &&
        !__builtin_mul_overflow(size, shape.at[d + 1], &merged)) {
      shape.at[d + 1] = merged;
      owt_erase(&shape, d);
    } else {
      const int64_t factor = owt_divisor(random, size);
      shape.at[d] = size / factor;
      owt_insert(&shape, owt_below(random, shape.count + 1), factor);
    }
  }
  return shape;
}

owt_list owt_partition(owt_random *random, int64_t total) {
  owt_list parts = {.count = 0};
  const int64_t even = owt_chance(random, 30) ? owt_between(random, 1, 4) : 0;
  while (total > 0 && parts.count + 1 < OWT_MAX_ITEMS) {
    const int64_t part = even > 0 ? even : owt_between(random, owt_chance(random, 90), total);
    owt_append(&parts, part < total ? part : total);
    total -= parts.at[parts.count - 1];
  }
  if (total > 0 || owt_chance(random, 10)) {
    owt_append(&parts, total);
  }
  return parts;
}

owt_list owt_distinct_dims(owt_random *random, size_t rank, size_t count) {
  owt_list dims = {.count = count < rank ? count : rank};
  owt_permutation(random, dims.at, rank);
  const size_t negatives = owt_chance(random, 30) ? 50 : 0;
  for (size_t k = 0; k < dims.count; k++) {
    dims.at[k] -= owt_chance(random, negatives) ? (int64_t)rank : 0;
  }
  return dims;
}

owt_list owt_paddings(owt_random *random, const owt_list *model, size_t count) {
  owt_list amounts = {.count = 0};
  const size_t crops = owt_chance(random, 25) ? 40 : 0;
  for (size_t k = 0; k < count; k++) {
    const int64_t size = owt_size_at(model, model->count - 1 - k / 2);
    const int64_t amount = owt_between(random, 0, (size > 4 && k % 3 != 2 ? 4 : size) - 1);
    owt_append(&amounts, owt_chance(random, crops) ? -amount : amount);
  }
  return amounts;
}
