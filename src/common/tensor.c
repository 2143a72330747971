#include <opweave/index.h>

ow_tensor ow_dense_tensor(void *data, ow_dtype dtype, ow_ints sizes) {
  ow_tensor tensor = {.data = data, .dtype = dtype, .rank = -1};
  if (sizes.count > OW_MAX_RANK || (sizes.count > 0 && sizes.at == NULL)) {
    tensor.rank = sizes.count > OW_MAX_RANK && sizes.count <= INT16_MAX ? (int)sizes.count : -1;
    return tensor;
  }
  tensor.rank = (int)sizes.count;
  uint64_t stride = 1; // It wraps only for shapes that calls refuse.
  for (int d = tensor.rank - 1; d >= 0; --d) {
    tensor.sizes[d] = sizes.at[d];
    tensor.strides[d] = (int64_t)stride;
    stride *= sizes.at[d] > 1 ? (uint64_t)sizes.at[d] : 1;
  }
  return tensor;
}

ow_tensor ow_resizable_tensor(void *data, ow_dtype dtype, size_t capacity) {
  return (ow_tensor){.data = data,
                     .dtype = dtype,
                     .rank = 1,
                     .strides = {1},
                     .resizable = true,
                     .capacity = capacity};
}

int64_t ow_numel(const ow_tensor *tensor) {
  return ow_leading_dims(tensor, tensor->rank);
}
