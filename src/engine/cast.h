// Casts of contiguous rows. Every instruction set gives the bits that owi_cast_element gives.
#ifndef OPWEAVE_ENGINE_CAST_H
#define OPWEAVE_ENGINE_CAST_H

#include "kernels/cast/kernels.h"
#include <opweave/context.h>

// Rows of a few times this many elements repay a call of a kernel.
#define OWI_CAST_LANES 8

// The kernels that lead from one dtype to another. Common pairs need only one.
typedef struct owi_cast {
  owi_cast_kernel *links[3];
  uint8_t length;
  uint8_t to_width;
  uint8_t from_width;
} owi_cast;

// The dtypes differ, and both are among OWI_ARITHMETIC_DTYPES and OW_BUILT_DTYPES.
owi_cast owi_plan_cast(ow_isa isa, ow_dtype to, ow_dtype from);

// owi_cast_row for a cast of several links.
void owi_cast_in_blocks(const owi_cast *cast, char *to, const char *from, size_t count);

// Casts a row, as an owi_cast_kernel does.
static inline void owi_cast_row(const owi_cast *cast, char *to, const char *from, size_t count) {
  if (cast->length == 1) {
    cast->links[0](to, from, count);
  } else {
    owi_cast_in_blocks(cast, to, from, count);
  }
}

#endif
