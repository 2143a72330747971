#include "common/inputs.h"

static OWI_COLD bool wrong_dtype(owi_call *call, const char *name, ow_dtype dtype,
                                 ow_dtype_set dtypes) {
  if (!owi_dtype_in(dtype, OW_BUILT_DTYPES)) {
    return owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, which is not in this build", name,
                    dtype);
  }
  return owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, but must be %T", name, dtype, dtypes);
}

bool owi_check_dtype(owi_call *call, const char *name, const ow_tensor *tensor,
                     ow_dtype_set dtypes) {
  if (tensor == NULL) {
    return OWI_REFUSE(call, "%s is NULL", name);
  }
  return owi_dtype_in(tensor->dtype, dtypes & OW_BUILT_DTYPES) ||
         wrong_dtype(call, name, tensor->dtype, dtypes);
}

static bool check_apart(owi_call *call, const char *name, const ow_tensor *tensor, owi_bytes span,
                        unsigned flags) {
  owi_bytes output;
  if (!owi_measure(call, "the output", call->output, &output)) {
    return false;
  }
  const bool allowed = !owi_meet(span, output) ||
                       ((flags & OWI_REUSABLE) != 0 && owi_same_tensor(tensor, call->output)) ||
                       !owi_share_elements(tensor, call->output);
  return (allowed && tensor != call->reserved) ||
         owi_fail(call, OW_ERROR_OUTPUT, "the output overlaps %s in memory", name);
}

static inline void enclose(owi_call *call, owi_bytes span) {
  owi_bytes *all = &call->inputs;
  if (OWI_FOR_SIZE || span.end > call->floor) {
    all->begin = span.begin < all->begin ? span.begin : all->begin;
    all->end = span.end > all->end ? span.end : all->end;
  }
}

bool owi_check_tensor(owi_call *call, const char *name, const ow_tensor *tensor,
                      ow_dtype_set dtypes, unsigned flags) {
  if (tensor == NULL && (flags & OWI_OPTIONAL) != 0) {
    return true;
  }
  owi_bytes span;
  if (!owi_check_dtype(call, name, tensor, dtypes) || !owi_measure(call, name, tensor, &span)) {
    return false;
  }
  enclose(call, span);
  return call->output == NULL || check_apart(call, name, tensor, span, flags);
}

bool owi_check_tensors(owi_call *call, const char *name, ow_tensors tensors, ow_dtype_set dtypes,
                       unsigned flags) {
  bool valid = owi_check_list(call, name, (const void *)tensors.at, tensors.count);
  for (size_t k = 0; valid && k < tensors.count; ++k) {
    valid = owi_check_tensor(call, name, tensors.at[k], dtypes, flags);
    if (!valid) {
      owi_add_to_message(call, " (item %d)", (int64_t)k);
    }
  }
  return valid;
}

bool owi_bad_list(owi_call *call, const char *name, const void *items) {
  return OWI_REFUSE(call,
                    items == NULL ? "%s has items, but they are NULL"
                                  : "%s has more items than fit in memory",
                    name);
}

bool owi_check_scalar(owi_call *call, const char *name, ow_scalar scalar) {
  const ow_dtype_set kinds = OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_INT64) |
                             OW_DTYPE_BIT(OW_UINT64) | OW_DTYPE_BIT(OW_FLOAT64) |
                             OW_DTYPE_BIT(OW_COMPLEX128);
  return owi_dtype_in(scalar.dtype, kinds) ||
         owi_fail(call, OW_ERROR_DTYPE, "%s has dtype %t, but must be %T", name, scalar.dtype,
                  kinds);
}

bool owi_check_memory_format(owi_call *call, const char *name, ow_memory_format format) {
  return (unsigned)format <= OW_CHANNELS_LAST_3D ||
         OWI_REFUSE(call, "%s is %d, which is not a memory format", name, (int64_t)format);
}

bool owi_require_dtype(owi_call *call, const char *name, const ow_tensor *tensor, ow_dtype dtype) {
  return tensor == NULL || tensor->dtype == dtype ||
         wrong_dtype(call, name, tensor->dtype, OW_DTYPE_BIT(dtype));
}

const void *owi_missing(owi_call *call) {
  static const ow_scalar zeros; // The largest type that can be optional.
  OWI_REFUSE(call, "an argument is None where a value is needed");
  return &zeros;
}

static const ow_tensor empty_tensor = {.rank = 1};

const ow_tensor *owi_given_tensor(owi_call *call, const ow_tensor *tensor) {
  if (tensor != NULL) {
    return tensor;
  }
  OWI_REFUSE(call, "an argument is None where a tensor is needed");
  return &empty_tensor;
}

const ow_tensor *owi_tensor_at(owi_call *call, const char *name, ow_tensors tensors,
                               int64_t position) {
  return owi_has_item(call, name, tensors.count, &position) ? tensors.at[position] : &empty_tensor;
}
