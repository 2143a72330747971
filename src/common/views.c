#include "common/views.h"

#include "common/dtype.h"

// Leaves the unused sizes and strides alone: clearing them would be most of a view's cost.
static void start_view(ow_tensor *view, const ow_tensor *tensor) {
  view->data = tensor->data;
  view->dtype = tensor->dtype;
  view->rank = 1;
  view->sizes[0] = 0;
  view->strides[0] = 1;
}

ow_tensor owi_expand(owi_call *call, const char *name, const ow_tensor *tensor, ow_ints shape) {
  ow_tensor view;
  start_view(&view, tensor);
  if (!owi_broadcasts(owi_shape(tensor), shape)) {
    OWI_REFUSE(call, "%s of shape %D does not broadcast to %D", name, owi_shape(tensor), shape);
  }
  owi_count(call, shape);
  if (owi_ok(call)) {
    view.rank = (int)shape.count;
    for (int d = 0; d < view.rank; ++d) {
      const int own = d - (view.rank - tensor->rank);
      view.sizes[d] = shape.at[d];
      view.strides[d] = own >= 0 && tensor->sizes[own] != 1 ? tensor->strides[own] : 0;
    }
  }
  return view;
}

ow_tensor owi_broadcast(const ow_tensor *tensor, ow_ints shape) {
  ow_tensor view;
  start_view(&view, tensor);
  view.rank = (int)owi_max(tensor->rank, OWI_LEN(shape));
  for (int d = 0; d < view.rank; ++d) {
    const int own = d - (view.rank - tensor->rank);
    const int given = d - (view.rank - (int)shape.count);
    const bool repeats = given >= 0 && (own < 0 || tensor->sizes[own] == 1);
    view.sizes[d] = repeats ? shape.at[given] : tensor->sizes[own];
    view.strides[d] = repeats ? 0 : tensor->strides[own];
  }
  return view;
}

ow_tensor owi_bitcast(owi_call *call, const ow_tensor *tensor, ow_dtype dtype) {
  ow_tensor view;
  start_view(&view, tensor);
  const uint64_t parts = owi_width(tensor->dtype) / owi_width(dtype);
  if (parts == 0 || !owi_dtype_in(dtype, OW_BUILT_DTYPES)) {
    owi_fail(call, OW_ERROR_DTYPE, "%t cannot be read as %t", tensor->dtype, dtype);
  }
  OWI_EMPTY(owi_list, shape);
  owi_extend(call, &shape, owi_shape(tensor));
  owi_push(call, &shape, (int64_t)parts);
  owi_count(call, owi_items(&shape));
  if (owi_ok(call)) {
    view.dtype = dtype;
    view.rank = (int)shape.count;
    for (int d = 0; d < view.rank; ++d) {
      view.sizes[d] = shape.at[d];
      // Only the strides that reach no element can wrap.
      view.strides[d] = d < tensor->rank ? (int64_t)((uint64_t)tensor->strides[d] * parts) : 1;
    }
  }
  return view;
}

ow_tensor owi_memory(const ow_tensor *tensor) {
  ow_tensor view;
  start_view(&view, tensor);
  if (ow_numel(tensor) > 0) {
    view.sizes[0] = 1;
    for (int d = 0; d < tensor->rank; ++d) {
      view.sizes[0] += owi_max((tensor->sizes[d] - 1) * tensor->strides[d], 0);
    }
  }
  return view;
}

bool owi_check_reshape(owi_call *call, const char *name, const ow_tensor *tensor, ow_ints shape) {
  if (owi_count(call, shape) != ow_numel(tensor)) {
    OWI_REFUSE(call, "%s of shape %D cannot be reshaped to %D", name, owi_shape(tensor), shape);
  }
  return owi_ok(call);
}
