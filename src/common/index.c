#include <opweave/index.h>

int64_t ow_coordinate_to_index(const ow_tensor *tensor, const int64_t *coordinate) {
  int64_t index = 0;
  for (int d = 0; d < tensor->rank; ++d) {
    index += coordinate[d] * tensor->strides[d];
  }
  return index;
}

void ow_index_to_coordinate(const ow_tensor *tensor, int64_t index, int64_t *coordinate) {
  ow_delinearize(index, (ow_ints){tensor->sizes, (size_t)tensor->rank}, coordinate);
}

void ow_delinearize(int64_t index, ow_ints shape, int64_t *coordinate) {
  for (size_t d = shape.count; d-- > 0;) {
    coordinate[d] = index % shape.at[d];
    index /= shape.at[d];
  }
}

int64_t ow_linearize_broadcast(const ow_tensor *tensor, ow_ints coordinate) {
  const size_t added = coordinate.count - (size_t)tensor->rank;
  int64_t index = 0;
  for (int d = 0; d < tensor->rank; ++d) {
    if (tensor->sizes[d] != 1) {
      index += coordinate.at[added + (size_t)d] * tensor->strides[d];
    }
  }
  return index;
}

static int64_t product_of_sizes(const ow_tensor *tensor, int first, int end) {
  int64_t product = 1;
  for (int d = first; d < end; ++d) {
    product *= tensor->sizes[d];
  }
  return product;
}

int64_t ow_leading_dims(const ow_tensor *tensor, int dim) {
  return product_of_sizes(tensor, 0, dim);
}

int64_t ow_trailing_dims(const ow_tensor *tensor, int dim) {
  return product_of_sizes(tensor, dim + 1, tensor->rank);
}
