// Which casts and kernels a value can go through, in a box or in a batch.
#ifndef OPWEAVE_WALK_VARIANTS_H
#define OPWEAVE_WALK_VARIANTS_H

#include "common/access.h"
#include "common/element.h"
#include "kernels/cast/kernels.h"
#include "run/kernel.h"

static inline bool owi_check_kernel_cast(owi_call *call, ow_dtype to, ow_dtype from) {
  return owi_check_cast(call, to, from) &&
         (to == from || (OWI_CAST_VISITS(to) && OWI_CAST_VISITS(from)) ||
          owi_fail(call, OW_ERROR_DTYPE, "this build cannot cast %t to %t", from, to));
}

// Converts as a cast does, so that any number fits.
static inline bool owi_cast_scalar(owi_call *call, void *element, ow_dtype to, ow_scalar scalar) {
  const double parts[] = {scalar.real, scalar.imaginary};
  const int64_t integer = scalar.dtype == OW_BOOL ? scalar.integer != 0 : scalar.integer;
  if (!owi_check_cast(call, to, scalar.dtype)) {
    return false;
  }
  const bool is_float = scalar.dtype == OW_FLOAT64 || scalar.dtype == OW_COMPLEX128;
  owi_cast_element(element, to, is_float ? (const void *)parts : &integer,
                   is_float || scalar.dtype == OW_UINT64 ? scalar.dtype : OW_INT64);
  return true;
}

static inline void owi_lacks_kernel(owi_call *call, ow_dtype dtype) {
  owi_fail(call, OW_ERROR_DTYPE, "this build cannot compute it in %t", dtype);
}

// These give the first variant that computes `dtype`, or fail the call and give NULL.
static inline const owi_map_variant *owi_map_variant_for(owi_call *call, const owi_map *map,
                                                         ow_dtype dtype) {
  for (int k = 0; k < map->variant_count; ++k) {
    if (owi_dtype_in(dtype, map->variants[k].computes)) {
      return &map->variants[k];
    }
  }
  owi_lacks_kernel(call, dtype);
  return NULL;
}

static inline const owi_reducer_variant *
owi_reducer_variant_for(owi_call *call, const owi_reducer *reducer, ow_dtype dtype) {
  for (int k = 0; k < reducer->variant_count; ++k) {
    if (owi_dtype_in(dtype, reducer->variants[k].computes)) {
      return &reducer->variants[k];
    }
  }
  owi_lacks_kernel(call, dtype);
  return NULL;
}

#endif
