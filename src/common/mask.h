// The true elements of a mask: a tensor of bool, uint8 or int8.
#ifndef OPWEAVE_COMMON_MASK_H
#define OPWEAVE_COMMON_MASK_H

#include "common/call.h"
#include "common/compiler.h"

#include <string.h>

#define OWI_MASK_DTYPES (OW_DTYPE_BIT(OW_BOOL) | OW_DTYPE_BIT(OW_UINT8) | OW_DTYPE_BIT(OW_INT8))

#define OWI_MASK_BLOCK 64

// One bit for each of `count` bytes, at most a block.
OWI_INLINE uint64_t owi_mask_bits(const unsigned char *bytes, ptrdiff_t stride, int count) {
  const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
  if (stride == 0) {
    return bytes[0] != 0 ? UINT64_MAX >> (OWI_MASK_BLOCK - count) : 0;
  }
  uint64_t bits = 0;
  int k = 0;
  for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && stride == 1 && k + 8 <= count; k += 8) {
    uint64_t eight = 0;
    memcpy(&eight, bytes + k, sizeof eight);
    // Set each byte's top bit if any of its bits is set; the product then gathers the top bits.
    const uint64_t tops = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
    bits |= (tops * UINT64_C(0x0002040810204081)) >> 56 << k;
  }
  for (; k < count; ++k) {
    bits |= (uint64_t)(bytes[k * stride] != 0) << k;
  }
  return bits;
}

// How many of `count` bytes, `stride` apart, are not zero.
size_t owi_count_nonzero(const unsigned char *bytes, ptrdiff_t stride, size_t count);

int64_t owi_count_true(owi_call *call, const ow_tensor *mask);

// The row-major position of the `n`-th true element. There is nowhere to store positions, so the
// call keeps a cursor into `mask`, which makes going through them in order cheap.
int64_t owi_nth_true(owi_call *call, const ow_tensor *mask, int64_t n);

// Replaces each of `numbers` by its owi_nth_true, much faster where they count up by one.
void owi_nth_trues(owi_call *call, const ow_tensor *mask, int64_t *numbers, size_t count);

#endif
