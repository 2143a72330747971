// Checks that the arguments of a call are well formed, before any of them is used.
#ifndef OPWEAVE_COMMON_INPUTS_H
#define OPWEAVE_COMMON_INPUTS_H

#include "common/dtype.h"
#include "common/layout.h"

typedef enum owi_input_flags {
  OWI_REQUIRED = 0,
  OWI_OPTIONAL = 1, // NULL stands for None.
  OWI_REUSABLE = 2, // The output may be this very tensor.
} owi_input_flags;

// Checks that `tensor` exists, and that its dtype is built in and among `dtypes`.
bool owi_check_dtype(owi_call *call, const char *name, const ow_tensor *tensor,
                     ow_dtype_set dtypes);

// Checks an input. While `call->output` is set, checks that the two do not overlap.
bool owi_check_tensor(owi_call *call, const char *name, const ow_tensor *tensor,
                      ow_dtype_set dtypes, unsigned flags);
bool owi_check_tensors(owi_call *call, const char *name, ow_tensors tensors, ow_dtype_set dtypes,
                       unsigned flags);

OWI_COLD bool owi_bad_list(owi_call *call, const char *name, const void *items);

static inline bool owi_check_list(owi_call *call, const char *name, const void *items,
                                  size_t count) {
  return (count <= PTRDIFF_MAX / sizeof(int64_t) && (items != NULL || count == 0)) ||
         owi_bad_list(call, name, items);
}

bool owi_check_scalar(owi_call *call, const char *name, ow_scalar scalar);
bool owi_check_memory_format(owi_call *call, const char *name, ow_memory_format format);

// Checks that an input which is not None has the one dtype that the op wants of it.
bool owi_require_dtype(owi_call *call, const char *name, const ow_tensor *tensor, ow_dtype dtype);

// What an optional argument points to. None fails the call, and gives zeros.
#define OWI_GIVEN(call, type, pointer) \
  (*((pointer) != NULL ? (pointer) : (const type *)owi_missing(call)))
OWI_COLD const void *owi_missing(owi_call *call);

// The same for a tensor; None gives an empty one.
const ow_tensor *owi_given_tensor(owi_call *call, const ow_tensor *tensor);

// An item of a list argument, which may be None.
const ow_tensor *owi_tensor_at(owi_call *call, const char *name, ow_tensors tensors,
                               int64_t position);

#endif
