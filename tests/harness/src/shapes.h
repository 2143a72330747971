// Random shapes, and lists of integers that are related to a shape.
#ifndef OPWEAVE_HARNESS_SHAPES_H
#define OPWEAVE_HARNESS_SHAPES_H

#include "call.h"
#include "random.h"

typedef struct owt_list {
  size_t count;
  int64_t at[OWT_MAX_ITEMS];
} owt_list;

// A full list stays as it is.
void owt_insert(owt_list *list, size_t place, int64_t item);
void owt_append(owt_list *list, int64_t item);
void owt_erase(owt_list *list, size_t place);

// The item at `place`, or 1 past the end.
int64_t owt_size_at(const owt_list *shape, size_t place);

owt_list owt_shape_of(const ow_tensor *tensor);

// Drops the dimensions past the maximum rank.
void owt_set_shape(ow_tensor *tensor, const owt_list *shape);

int64_t owt_small_size(owt_random *random);

// Any size up to `limit`, often one near a multiple of a vector's length.
int64_t owt_large_size(owt_random *random, int64_t limit);

int64_t owt_divisor(owt_random *random, int64_t number);

owt_list owt_fresh_shape(owt_random *random);

// The ways in which one tensor's shape commonly follows another's.
typedef enum owt_relation {
  OWT_EQUAL,
  OWT_OTHER_ALONG_AXIS,
  OWT_WITHOUT_AXIS,
  OWT_BROADCASTS_TO,
  OWT_WITHIN,
  OWT_FROM_AXIS, // The sizes of a few dimensions, starting at the axis.
  OWT_VECTOR,
  OWT_UNRELATED,
  OWT_RELATION_COUNT
} owt_relation;

owt_list owt_related_shape(owt_random *random, const owt_list *model, owt_relation relation,
                           size_t axis);

// The same number of elements in other dimensions.
owt_list owt_regrouped(owt_random *random, const owt_list *model);

// Numbers that add up to `total`.
owt_list owt_partition(owt_random *random, int64_t total);

// `count` different dimensions, or all if there are fewer.
owt_list owt_distinct_dims(owt_random *random, size_t rank, size_t count);

// `count` amounts, in pairs from the last dimension, each less than its dimension's size.
owt_list owt_paddings(owt_random *random, const owt_list *model, size_t count);

#endif
