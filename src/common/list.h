// The schema language's lists. An owi_list holds its items; an ow_ints borrows them.
#ifndef OPWEAVE_COMMON_LIST_H
#define OPWEAVE_COMMON_LIST_H

#include "common/checked.h"

typedef struct owi_list {
  size_t count;
  int64_t at[OW_MAX_RANK];
} owi_list;

#define OWI_NO_INTS ((ow_ints){NULL, 0})

// The length of any kind of list.
#define OWI_LEN(list) ((int64_t)(list).count)

// Declares an empty list of either kind, without the cost of clearing its items.
#define OWI_EMPTY(type, name) \
  type name;                  \
  (name).count = 0

static inline ow_ints owi_items(const owi_list *list) {
  return (ow_ints){list->at, list->count};
}

static inline ow_ints owi_shape(const ow_tensor *tensor) {
  return (ow_ints){tensor->sizes, (size_t)tensor->rank};
}

OWI_COLD void owi_too_long(owi_call *call);
OWI_COLD void owi_no_such_item(owi_call *call, const char *name, int64_t position, size_t count);
#if !OW_MESSAGES
#define owi_no_such_item(call, name, ...) ((void)(name), owi_fail_tersely(call, OW_ERROR_ARGUMENT))
#endif

static inline void owi_push(owi_call *call, owi_list *list, int64_t item) {
  if (list->count < OW_MAX_RANK) {
    list->at[list->count++] = item;
  } else {
    owi_too_long(call);
  }
}

void owi_extend(owi_call *call, owi_list *list, ow_ints items);

// Counts a negative *position from the end of a list. Fails the call if there is no such item.
static inline bool owi_has_item(owi_call *call, const char *name, size_t count, int64_t *position) {
  const int64_t wrapped = *position < 0 ? *position + (int64_t)count : *position;
  if ((uint64_t)wrapped >= count) {
    owi_no_such_item(call, name, *position, count);
    return false;
  }
  *position = wrapped;
  return true;
}

static inline int64_t owi_at(owi_call *call, const char *name, ow_ints list, int64_t position) {
  return owi_has_item(call, name, list.count, &position) ? list.at[position] : 0;
}

// A position that is safe to read in an array that is not empty.
static inline int64_t owi_position(owi_call *call, const char *name, size_t count,
                                   int64_t position) {
  return owi_has_item(call, name, count, &position) ? position : 0;
}

static inline double owi_float_at(owi_call *call, const char *name, ow_floats list,
                                  int64_t position) {
  return owi_has_item(call, name, list.count, &position) ? list.at[position] : 0;
}

// Where a bound of a slice lies in a list.
static inline size_t owi_bound(size_t count, int64_t bound) {
  return (size_t)(bound < 0 ? owi_max(bound + (int64_t)count, 0) : owi_min(bound, (int64_t)count));
}

// The upper bound of `list[from:]`.
#define OWI_END INT64_MAX

static inline ow_ints owi_slice(ow_ints list, int64_t from, int64_t to) {
  const size_t first = owi_bound(list.count, from);
  const size_t last = owi_bound(list.count, to);
  return first < last ? (ow_ints){list.at + first, last - first} : OWI_NO_INTS;
}

// The first position of `item`, or the list's length.
static inline size_t owi_find(ow_ints list, int64_t item) {
  size_t position = 0;
  while (position < list.count && list.at[position] != item) {
    ++position;
  }
  return position;
}

static inline bool owi_contains(ow_ints list, int64_t item) {
  return owi_find(list, item) < list.count;
}

OWI_COLD int64_t owi_not_in_list(owi_call *call, ow_ints list, int64_t item);

static inline int64_t owi_index_of(owi_call *call, ow_ints list, int64_t item) {
  const size_t position = owi_find(list, item);
  return position < list.count ? (int64_t)position : owi_not_in_list(call, list, item);
}

static inline bool owi_equal(ow_ints a, ow_ints b) {
  size_t k = a.count;
  if (k != b.count) {
    return false;
  }
  while (k > 0 && a.at[k - 1] == b.at[k - 1]) {
    --k;
  }
  return k == 0;
}

// Whether no item comes twice.
static inline bool owi_distinct(ow_ints list) {
  // Items that differ in their lowest six bits, as dimensions do, need no comparing.
  uint64_t seen = 0;
  for (size_t k = 0; k < list.count; ++k) {
    const uint64_t bit = UINT64_C(1) << (list.at[k] & 63);
    if ((OWI_FOR_SIZE || OWI_UNLIKELY(seen & bit)) && owi_find(list, list.at[k]) < k) {
      return false;
    }
    seen |= bit;
  }
  return true;
}

// The number of items in range(start, stop, step).
int64_t owi_range_length(owi_call *call, int64_t start, int64_t stop, int64_t step);

// Fails the call unless a list of `count` items can be unpacked into `names`, of which there are
// `wanted`.
bool owi_unpacks(owi_call *call, const char *names, size_t count, int64_t wanted);

// An item of a list that must have `count`, as `wanted` says.
int64_t owi_unpack(owi_call *call, ow_ints list, int64_t position, int64_t count,
                   const char *wanted);

// Fails the call unless there were items to take the least or greatest of.
static inline void owi_require_items(owi_call *call, bool any) {
  if (!any) {
    OWI_REFUSE(call, "min or max is taken of no items");
  }
}

// Whether `shape` can be broadcast to `target`.
bool owi_broadcasts(ow_ints shape, ow_ints target);

// Replaces `shape` by what it and `other` broadcast to.
void owi_broadcast_with(owi_call *call, owi_list *shape, ow_ints other);

#endif
