// Where a tensor's elements lie in memory.
#ifndef OPWEAVE_COMMON_LAYOUT_H
#define OPWEAVE_COMMON_LAYOUT_H

#include "common/dtype.h"
#include "common/list.h"
#include <opweave/index.h>

// The number of coordinates in `shape`. Fails the call, and gives 0, if a size is negative or the
// sizes other than zero multiply to more than a ptrdiff_t holds.
int64_t owi_count(owi_call *call, ow_ints shape);

// The coordinate that comes `position`-th in `shape`, of at most OW_MAX_RANK dimensions.
static inline void owi_unravel(int64_t position, ow_ints shape, owi_list *coordinate) {
  coordinate->count = shape.count;
  ow_delinearize(position, shape, coordinate->at);
}

// Checks a tensor's rank, sizes, strides and data, and finds the bytes that its elements span.
// An empty tensor spans {UINTPTR_MAX, 0}, which meets nothing. Its dtype must be valid.
bool owi_measure(owi_call *call, const char *name, const ow_tensor *tensor, owi_bytes *span);

// The span of a tensor that has elements, or false if it does not fit the address space.
bool owi_find_span(const ow_tensor *tensor, owi_bytes *span);

static inline bool owi_meet(owi_bytes a, owi_bytes b) {
  return a.begin < b.end && b.begin < a.end;
}

// Whether two valid tensors are the same elements at the same coordinates.
bool owi_same_tensor(const ow_tensor *a, const ow_tensor *b);

// Whether two coordinates of a valid, non-empty tensor may share an element.
bool owi_overlaps_itself(const ow_tensor *tensor);

// Whether two valid, non-empty tensors may have a byte of their elements in common.
bool owi_share_elements(const ow_tensor *a, const ow_tensor *b);

// Gives `tensor` a valid `shape`, and the strides that pack it in `order`, or row-major if that is
// empty. Fails the call if `order` is not a permutation of the dimensions.
bool owi_pack(owi_call *call, ow_tensor *tensor, ow_ints shape, ow_ints order);

// Neighbouring dimensions that one stride runs through.
typedef struct owi_stretch {
  int64_t size;
  int64_t stride;
} owi_stretch;

// Takes the last stretch off the first *rank dimensions of `tensor`.
owi_stretch owi_last_stretch(const ow_tensor *tensor, int *rank);

// The dimensions by falling stride. Those with stride 0 keep their places.
owi_list owi_dim_order(const ow_tensor *tensor);

#endif
