// Facts about dtypes.
#ifndef OPWEAVE_COMMON_DTYPE_H
#define OPWEAVE_COMMON_DTYPE_H

#include <opweave/dtype.h>
#include <stdbool.h>

#define OWI_DTYPE_LIMIT (OW_UINT64 + 1)

#define OWI_SIGNED_DTYPES \
  (OW_DTYPE_BIT(OW_INT8) | OW_DTYPE_BIT(OW_INT16) | OW_DTYPE_BIT(OW_INT32) | OW_DTYPE_BIT(OW_INT64))
#define OWI_UNSIGNED_DTYPES                                                     \
  (OW_DTYPE_BIT(OW_UINT8) | OW_DTYPE_BIT(OW_UINT16) | OW_DTYPE_BIT(OW_UINT32) | \
   OW_DTYPE_BIT(OW_UINT64))
#define OWI_FLOAT8_DTYPES (OW_DTYPE_BIT(OW_FLOAT8_E5M2) | OW_DTYPE_BIT(OW_FLOAT8_E4M3FN))
#define OWI_FLOATING_DTYPES                                                          \
  (OW_DTYPE_BIT(OW_FLOAT16) | OW_DTYPE_BIT(OW_BFLOAT16) | OW_DTYPE_BIT(OW_FLOAT32) | \
   OW_DTYPE_BIT(OW_FLOAT64) | OWI_FLOAT8_DTYPES)
#define OWI_COMPLEX_DTYPES \
  (OW_DTYPE_BIT(OW_COMPLEX32) | OW_DTYPE_BIT(OW_COMPLEX64) | OW_DTYPE_BIT(OW_COMPLEX128))
#define OWI_INTEGRAL_DTYPES (OW_DTYPE_BIT(OW_BOOL) | OWI_SIGNED_DTYPES | OWI_UNSIGNED_DTYPES)
#define OWI_ALL_DTYPES (OWI_INTEGRAL_DTYPES | OWI_FLOATING_DTYPES | OWI_COMPLEX_DTYPES)

// The dtypes that can be cast and added. The others are only moved and filled.
#define OWI_ARITHMETIC_DTYPES (OWI_ALL_DTYPES & ~(OWI_FLOAT8_DTYPES | OW_DTYPE_BIT(OW_COMPLEX32)))

extern const uint8_t owi_dtype_sizes[OWI_DTYPE_LIMIT];

// ow_dtype_size for a dtype that is known to be valid.
static inline size_t owi_width(ow_dtype dtype) {
  return owi_dtype_sizes[dtype];
}

// Takes any value of `dtype`.
static inline bool owi_dtype_in(ow_dtype dtype, ow_dtype_set set) {
  return (unsigned)dtype < OWI_DTYPE_LIMIT && (((uint32_t)set >> (unsigned)dtype) & 1U) != 0;
}

#endif
