// Conversions between coordinates and row-major indices. They take valid tensors and coordinates
// that lie inside them, and check neither.
#ifndef OPWEAVE_INDEX_H
#define OPWEAVE_INDEX_H

#include <opweave/tensor.h>

OW_BEGIN_DECLS

// The offset, in elements from `tensor->data`, of the element at `coordinate`. It follows strides.
OW_API int64_t ow_coordinate_to_index(const ow_tensor *tensor, const int64_t *coordinate);

// The coordinate of the element that comes `index`-th in row-major order.
OW_API void ow_index_to_coordinate(const ow_tensor *tensor, int64_t index, int64_t *coordinate);

// The same for a bare shape.
OW_API void ow_delinearize(int64_t index, ow_ints shape, int64_t *coordinate);

// The offset of the element that lies at `coordinate` once `tensor` is broadcast to that rank.
OW_API int64_t ow_linearize_broadcast(const ow_tensor *tensor, ow_ints coordinate);

// The product of the sizes before dimension `dim`.
OW_API int64_t ow_leading_dims(const ow_tensor *tensor, int dim);

// The product of the sizes after dimension `dim`.
OW_API int64_t ow_trailing_dims(const ow_tensor *tensor, int dim);

OW_END_DECLS

#endif
