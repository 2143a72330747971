// The lists of common/list.h for numbers that vary, which are forms or columns. An owi_form_list
// holds its items, and an owi_forms borrows them.
#ifndef OPWEAVE_WALK_LISTS_H
#define OPWEAVE_WALK_LISTS_H

#include "common/list.h"

#define OWI_DEFINE_LIST_TYPES(item)  \
  typedef struct owi_##item##s {     \
    const owi_##item *at;            \
    size_t count;                    \
  } owi_##item##s;                   \
  typedef struct owi_##item##_list { \
    size_t count;                    \
    owi_##item at[OW_MAX_RANK];      \
  } owi_##item##_list;

#define OWI_LIST_OF(item, ...) \
  ((owi_##item##s){(const owi_##item[]){__VA_ARGS__}, OWI_COUNT(((owi_##item[]){__VA_ARGS__}))})

// `constant` makes an item of an int64.
#define OWI_DEFINE_LIST_FUNCTIONS(item, constant)                                                \
  static inline owi_##item##s owi_##item##_items(const owi_##item##_list *list) {                \
    return (owi_##item##s){list->at, list->count};                                               \
  }                                                                                              \
  static inline void owi_##item##_push(owi_call *call, owi_##item##_list *list,                  \
                                       owi_##item added) {                                       \
    if (list->count < OW_MAX_RANK) {                                                             \
      list->at[list->count++] = added;                                                           \
    } else {                                                                                     \
      owi_too_long(call);                                                                        \
    }                                                                                            \
  }                                                                                              \
  static inline void owi_##item##_extend(owi_call *call, owi_##item##_list *list,                \
                                         owi_##item##s items) {                                  \
    for (size_t k = 0; k < items.count; ++k) {                                                   \
      owi_##item##_push(call, list, items.at[k]);                                                \
    }                                                                                            \
  }                                                                                              \
  static inline owi_##item##_list constant##s(owi_call *call, ow_ints items) {                   \
    OWI_EMPTY(owi_##item##_list, list);                                                          \
    for (size_t k = 0; k < items.count; ++k) {                                                   \
      owi_##item##_push(call, &list, constant(items.at[k]));                                     \
    }                                                                                            \
    return list;                                                                                 \
  }                                                                                              \
  static inline owi_##item owi_##item##_at(owi_call *call, const char *name, owi_##item##s list, \
                                           int64_t position) {                                   \
    return owi_has_item(call, name, list.count, &position) ? list.at[position] : constant(0);    \
  }                                                                                              \
  static inline owi_##item owi_##item##_unpack(                                                  \
      owi_call *call, owi_##item##s list, int64_t position, int64_t count, const char *wanted) { \
    return OWI_LEN(list) == count                                                                \
               ? list.at[position]                                                               \
               : constant(OWI_REFUSE(call, "%s, not %d", wanted, OWI_LEN(list)));                \
  }                                                                                              \
  static inline owi_##item##s owi_##item##_slice(owi_##item##s list, int64_t from, int64_t to) { \
    const size_t first = owi_bound(list.count, from);                                            \
    const size_t last = owi_bound(list.count, to);                                               \
    return first < last ? (owi_##item##s){list.at + first, last - first}                         \
                        : (owi_##item##s){NULL, 0};                                              \
  }

#endif
