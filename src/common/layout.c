#include "common/layout.h"

#include "common/dtype.h"
#include <opweave/index.h>

// owi_count, but -1 for a bad shape.
static inline ptrdiff_t count_or_fault(ow_ints shape) {
  ptrdiff_t count = 1;
  bool empty = false;
  for (size_t d = 0; d < shape.count; ++d) {
    if (OWI_UNLIKELY(shape.at[d] <= 0)) {
      if (shape.at[d] < 0) {
        return -1;
      }
      empty = true;
    } else if (__builtin_mul_overflow(count, shape.at[d], &count)) {
      return -1;
    }
  }
  return empty ? 0 : count;
}

static OWI_COLD bool bad_shape(owi_call *call, const char *name, ow_ints shape) {
  for (size_t d = 0; d < shape.count; ++d) {
    if (shape.at[d] < 0) {
      return OWI_REFUSE(call, "%s has a negative size in shape %D", name, shape);
    }
  }
  return owi_fail(call, OW_ERROR_OVERFLOW, "%s has too many elements in shape %D", name, shape);
}

int64_t owi_count(owi_call *call, ow_ints shape) {
  if (shape.count > OW_MAX_RANK) {
    owi_too_long(call);
    return 0;
  }
  const ptrdiff_t count = count_or_fault(shape);
  if (count < 0) {
    bad_shape(call, "the result", shape);
    return 0;
  }
  return count;
}

// Also false if a size is not positive, or there are too many elements to count.
OWI_INLINE bool find_span(const ow_tensor *tensor, owi_bytes *span) {
  ptrdiff_t count = 1;
  ptrdiff_t below = 0; // In elements, from the first.
  ptrdiff_t above = 1;
  for (size_t d = (size_t)tensor->rank; d > 0; --d) {
    const int64_t size = tensor->sizes[d - 1];
    ptrdiff_t reach = 0;
    if (OWI_UNLIKELY(size <= 0 || __builtin_mul_overflow(count, size, &count) ||
                     __builtin_mul_overflow(size - 1, tensor->strides[d - 1], &reach) ||
                     (OWI_UNLIKELY(reach < 0) ? __builtin_sub_overflow(below, reach, &below)
                                              : __builtin_add_overflow(above, reach, &above)))) {
      return false;
    }
  }
  const ptrdiff_t width = (ptrdiff_t)owi_width(tensor->dtype);
  const uintptr_t first = (uintptr_t)tensor->data;
  ptrdiff_t bytes = 0;
  return !__builtin_add_overflow(below, above, &bytes) &&
         !__builtin_mul_overflow(bytes, width, &bytes) &&
         !__builtin_sub_overflow(first, (uintptr_t)(below * width), &span->begin) &&
         !__builtin_add_overflow(span->begin, (uintptr_t)bytes, &span->end);
}

bool owi_find_span(const ow_tensor *tensor, owi_bytes *span) {
  return find_span(tensor, span);
}

// A tensor that has no span is empty, or else at fault.
static OWI_NOINLINE bool check_empty(owi_call *call, const char *name, const ow_tensor *tensor,
                                     owi_bytes *span) {
  if ((unsigned)tensor->rank > OW_MAX_RANK) {
    return OWI_REFUSE(call, "%s has rank %d (valid: 0 to %d)", name, (int64_t)tensor->rank,
                      (int64_t)OW_MAX_RANK);
  }
  const ptrdiff_t count = count_or_fault(owi_shape(tensor));
  if (count <= 0) {
    *span = (owi_bytes){UINTPTR_MAX, 0};
    return count == 0 || bad_shape(call, name, owi_shape(tensor));
  }
  if (tensor->data == NULL) {
    return OWI_REFUSE(call, "%s has elements, but its data is NULL", name);
  }
  return owi_fail(call, OW_ERROR_OVERFLOW, "%s does not fit in memory with shape %D and strides %D",
                  name, owi_shape(tensor), (ow_ints){tensor->strides, (size_t)tensor->rank});
}

bool owi_measure(owi_call *call, const char *name, const ow_tensor *tensor, owi_bytes *span) {
  return ((unsigned)tensor->rank <= OW_MAX_RANK && tensor->data != NULL &&
          find_span(tensor, span)) ||
         check_empty(call, name, tensor, span);
}

bool owi_same_tensor(const ow_tensor *a, const ow_tensor *b) {
  if (a->data != b->data || a->dtype != b->dtype || !owi_equal(owi_shape(a), owi_shape(b))) {
    return false;
  }
  for (int d = 0; d < a->rank; ++d) {
    if (a->sizes[d] > 1 && a->strides[d] != b->strides[d]) {
      return false;
    }
  }
  return true;
}

bool owi_pack(owi_call *call, ow_tensor *tensor, ow_ints shape, ow_ints order) {
  bool suits = order.count == 0 || order.count == shape.count;
  for (size_t d = 0; suits && d < order.count; ++d) {
    suits = owi_contains(order, (int64_t)d);
  }
  if (!suits) {
    return owi_fail(call, OW_ERROR_OUTPUT, "dim order %D does not suit a result of shape %D", order,
                    shape);
  }
  int64_t stride = 1;
  for (size_t k = shape.count; k-- > 0;) {
    const size_t d = order.count > 0 ? (size_t)order.at[k] : k;
    tensor->sizes[d] = shape.at[d];
    tensor->strides[d] = stride;
    stride *= owi_max(shape.at[d], 1);
  }
  tensor->rank = (int)shape.count;
  return true;
}

owi_stretch owi_last_stretch(const ow_tensor *tensor, int *rank) {
  owi_stretch last = {1, 0};
  for (; *rank > 0; --*rank) {
    const int d = *rank - 1;
    if (last.size == 1) {
      last.stride = tensor->strides[d];
    } else if (tensor->sizes[d] > 1 &&
               (uint64_t)tensor->strides[d] != (uint64_t)last.stride * (uint64_t)last.size) {
      break;
    }
    last.size *= tensor->sizes[d];
  }
  return last;
}

// Of two dimensions with one stride, the one that has a single position lies inside the other.
static bool lies_outside(const ow_tensor *tensor, int64_t a, int64_t b) {
  const uint64_t stride_a = owi_magnitude(tensor->strides[a]);
  const uint64_t stride_b = owi_magnitude(tensor->strides[b]);
  return stride_a > stride_b ||
         (stride_a == stride_b && tensor->sizes[a] > owi_max(tensor->sizes[b], 1));
}

owi_list owi_dim_order(const ow_tensor *tensor) {
  owi_list order;
  order.count = (size_t)tensor->rank;
  for (int d = 0; d < tensor->rank; ++d) {
    int place = d;
    for (int k = d - 1; k >= 0 && tensor->strides[d] != 0; --k) {
      if (tensor->strides[order.at[k]] == 0) {
        continue;
      }
      if (!lies_outside(tensor, d, order.at[k])) {
        break;
      }
      order.at[place] = order.at[k];
      place = k;
    }
    order.at[place] = d;
  }
  return order;
}
