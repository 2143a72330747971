#include "common/dtype.h"

const uint8_t owi_dtype_sizes[OWI_DTYPE_LIMIT] = {
    [OW_BOOL] = 1,          [OW_UINT8] = 1,       [OW_INT8] = 1,  [OW_FLOAT8_E5M2] = 1,
    [OW_FLOAT8_E4M3FN] = 1, [OW_UINT16] = 2,      [OW_INT16] = 2, [OW_FLOAT16] = 2,
    [OW_BFLOAT16] = 2,      [OW_UINT32] = 4,      [OW_INT32] = 4, [OW_FLOAT32] = 4,
    [OW_COMPLEX32] = 4,     [OW_UINT64] = 8,      [OW_INT64] = 8, [OW_FLOAT64] = 8,
    [OW_COMPLEX64] = 8,     [OW_COMPLEX128] = 16,
};

size_t ow_dtype_size(ow_dtype dtype) {
  return owi_dtype_in(dtype, OWI_ALL_DTYPES) ? owi_width(dtype) : 0;
}

const char *ow_dtype_name(ow_dtype dtype) {
  switch (dtype) {
  case OW_BOOL: return "bool";
  case OW_UINT8: return "uint8";
  case OW_UINT16: return "uint16";
  case OW_UINT32: return "uint32";
  case OW_UINT64: return "uint64";
  case OW_INT8: return "int8";
  case OW_INT16: return "int16";
  case OW_INT32: return "int32";
  case OW_INT64: return "int64";
  case OW_FLOAT8_E5M2: return "float8_e5m2";
  case OW_FLOAT8_E4M3FN: return "float8_e4m3fn";
  case OW_FLOAT16: return "float16";
  case OW_BFLOAT16: return "bfloat16";
  case OW_FLOAT32: return "float32";
  case OW_FLOAT64: return "float64";
  case OW_COMPLEX32: return "complex32";
  case OW_COMPLEX64: return "complex64";
  case OW_COMPLEX128: return "complex128";
  }
  return NULL;
}
