// Element types.
#ifndef OPWEAVE_DTYPE_H
#define OPWEAVE_DTYPE_H

#include <opweave/api.h>
#include <stddef.h>
#include <stdint.h>

OW_BEGIN_DECLS

// Numbered as in ATen and ExecuTorch.
typedef enum ow_dtype {
  OW_UINT8 = 0,
  OW_INT8 = 1,
  OW_INT16 = 2,
  OW_INT32 = 3,
  OW_INT64 = 4,
  OW_FLOAT16 = 5,
  OW_FLOAT32 = 6,
  OW_FLOAT64 = 7,
  OW_COMPLEX32 = 8,
  OW_COMPLEX64 = 9,
  OW_COMPLEX128 = 10,
  OW_BOOL = 11,
  OW_BFLOAT16 = 15,
  OW_FLOAT8_E5M2 = 23,
  OW_FLOAT8_E4M3FN = 24,
  OW_UINT16 = 27,
  OW_UINT32 = 28,
  OW_UINT64 = 29
} ow_dtype;

// A set of dtypes, one bit each.
typedef uint64_t ow_dtype_set;
#define OW_DTYPE_BIT(dtype) ((ow_dtype_set)1 << (dtype))

// The bytes in one element, or 0 if `dtype` is not a dtype.
OW_API size_t ow_dtype_size(ow_dtype dtype);

// PyTorch's name, such as "float32", or NULL if `dtype` is not a dtype.
OW_API const char *ow_dtype_name(ow_dtype dtype);

OW_END_DECLS

#endif
