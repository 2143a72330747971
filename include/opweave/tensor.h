// A description of the caller's memory as a tensor.
#ifndef OPWEAVE_TENSOR_H
#define OPWEAVE_TENSOR_H

#include <opweave/dtype.h>
#include <stdbool.h>

OW_BEGIN_DECLS

// A borrowed list of integers.
typedef struct ow_ints {
  const int64_t *at;
  size_t count;
} ow_ints;

// An ow_ints of the arguments, valid until the end of the enclosing block. C only.
#define OW_INTS(...) \
  ((ow_ints){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

// An input may have any strides. An output is fixed in shape, with any strides that keep its
// elements apart, unless it is `resizable`: a successful call then sets its rank, sizes and
// strides.
typedef struct ow_tensor {
  void *data; // The element at coordinate 0. It needs no alignment.
  ow_dtype dtype;
  int rank;
  int64_t sizes[OW_MAX_RANK];
  int64_t strides[OW_MAX_RANK]; // In elements.

  bool resizable;
  size_t capacity;   // The bytes at `data` that a resizable output may use.
  ow_ints dim_order; // Its memory order, outermost first. Empty leaves the choice to the op.
} ow_tensor;

// A row-major tensor over `data`. Calls refuse it if `sizes` is not a valid shape.
OW_API ow_tensor ow_dense_tensor(void *data, ow_dtype dtype, ow_ints sizes);

// An output that takes the shape of the result, if that fits in `capacity` bytes.
OW_API ow_tensor ow_resizable_tensor(void *data, ow_dtype dtype, size_t capacity);

// The number of elements in a valid tensor.
OW_API int64_t ow_numel(const ow_tensor *tensor);

OW_END_DECLS

#endif
