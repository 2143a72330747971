#include "common/list.h"

void owi_too_long(owi_call *call) {
  owi_fail(call, OW_ERROR_ARGUMENT, "a shape or list has more than the maximum rank of %d entries",
           (int64_t)OW_MAX_RANK);
}

#if OW_MESSAGES
void owi_no_such_item(owi_call *call, const char *name, int64_t position, size_t count) {
  OWI_REFUSE(call, "%s[%d] is out of range, as %s has length %d", name, position, name,
             (int64_t)count);
}
#endif

int64_t owi_not_in_list(owi_call *call, ow_ints list, int64_t item) {
  owi_fail(call, OW_ERROR_ARGUMENT, "%d is not in %D", item, list);
  return 0;
}

void owi_extend(owi_call *call, owi_list *list, ow_ints items) {
  if (items.count > OW_MAX_RANK - list->count) {
    owi_too_long(call);
    return;
  }
  for (size_t k = 0; k < items.count; ++k) {
    list->at[list->count++] = items.at[k];
  }
}

int64_t owi_range_length(owi_call *call, int64_t start, int64_t stop, int64_t step) {
  return owi_max(0, owi_neg(call, owi_div(call, owi_sub(call, start, stop), step)));
}

bool owi_unpacks(owi_call *call, const char *names, size_t count, int64_t wanted) {
  return (int64_t)count == wanted ||
         OWI_REFUSE(call, "(%s) must be given %d items, not %d", names, wanted, (int64_t)count);
}

int64_t owi_unpack(owi_call *call, ow_ints list, int64_t position, int64_t count,
                   const char *wanted) {
  return OWI_LEN(list) == count ? list.at[position] : OWI_REFUSE(call, "%s, not %D", wanted, list);
}

bool owi_broadcasts(ow_ints shape, ow_ints target) {
  bool fits = shape.count <= target.count;
  for (size_t back = 1; fits && back <= shape.count; ++back) {
    const int64_t size = shape.at[shape.count - back];
    fits = size == 1 || size == target.at[target.count - back];
  }
  return fits;
}

void owi_broadcast_with(owi_call *call, owi_list *shape, ow_ints other) {
  const ow_ints own = owi_items(shape);
  const ow_ints longer = own.count > other.count ? own : other;
  const ow_ints shorter = own.count > other.count ? other : own;
  OWI_EMPTY(owi_list, both);
  owi_extend(call, &both, longer);
  for (size_t back = 1; back <= shorter.count && back <= both.count; ++back) {
    int64_t *size = &both.at[both.count - back];
    const int64_t partner = shorter.at[shorter.count - back];
    if (*size == 1) {
      *size = partner;
    } else if (partner != 1 && partner != *size) {
      OWI_REFUSE(call, "shapes %D and %D do not broadcast", own, other);
    }
  }
  *shape = both;
}
