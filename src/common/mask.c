#include "common/mask.h"

#include "common/dtype.h"
#include "common/layout.h"
#include <opweave/index.h>

#include <string.h>

enum { BLOCK = 64 };

static int count_bits(uint64_t bits) {
  return __builtin_popcountll(bits);
}

// One bit for each of `count` bytes.
static uint64_t run_bits(const unsigned char *bytes, ptrdiff_t stride, int count) {
  const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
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

// The elements from row-major position `start`, as far as there are any.
static uint64_t read_block(const ow_tensor *mask, int64_t start) {
  int outer = mask->rank;
  const owi_stretch row = owi_last_stretch(mask, &outer);
  const int64_t end = start + owi_min(BLOCK, ow_numel(mask) - start);
  uint64_t block = 0;
  for (int64_t position = start; position < end;) {
    const int64_t column = outer > 0 ? position % row.size : position;
    int64_t offset = column * row.stride;
    int64_t rest = outer > 0 ? position / row.size : 0;
    for (int d = outer - 1; d >= 0; --d) {
      offset += rest % mask->sizes[d] * mask->strides[d];
      rest /= mask->sizes[d];
    }
    const int count = (int)owi_min(end - position, row.size - column);
    block |= run_bits((const unsigned char *)mask->data + offset, (ptrdiff_t)row.stride, count)
             << (position - start);
    position += count;
  }
  return block;
}

static bool is_mask(owi_call *call, const ow_tensor *mask) {
  return owi_dtype_in(mask->dtype, OWI_MASK_DTYPES) ||
         owi_fail(call, OW_ERROR_DTYPE, "a mask has dtype %t, but must be %T", mask->dtype,
                  OWI_MASK_DTYPES);
}

int64_t owi_count_true(owi_call *call, const ow_tensor *mask) {
  if (!is_mask(call, mask)) {
    return 0;
  }
  // Broadcast dimensions only multiply the count, so that a huge one costs nothing.
  ow_tensor distinct = *mask;
  int64_t copies = 1;
  for (int d = 0; d < mask->rank; ++d) {
    if (mask->strides[d] == 0) {
      copies *= mask->sizes[d];
      distinct.sizes[d] = owi_min(mask->sizes[d], 1);
    }
  }
  int64_t count = 0;
  for (int64_t left = ow_numel(&distinct), start = 0; left > 0; left -= BLOCK, start += BLOCK) {
    count += count_bits(read_block(&distinct, start));
  }
  return count * copies;
}

static void rewind_cursor(owi_cursor *cursor, const ow_tensor *mask) {
  *cursor = (owi_cursor){.mask = mask, .start = -BLOCK};
}

static owi_cursor *cursor_of(owi_call *call, const ow_tensor *mask) {
  for (unsigned k = 0; k < call->cursors_opened && k < OWI_MAX_CURSORS; ++k) {
    if (call->cursors[k].mask == mask) {
      return &call->cursors[k];
    }
  }
  owi_cursor *cursor = &call->cursors[call->cursors_opened++ % OWI_MAX_CURSORS];
  rewind_cursor(cursor, mask);
  return cursor;
}

// Makes the lowest bit of `rest` the `n`-th true element.
static OWI_NOINLINE bool seek(owi_call *call, owi_cursor *cursor, int64_t n) {
  const ow_tensor *mask = cursor->mask;
  if (!is_mask(call, mask)) {
    return false;
  }
  if (n < cursor->before / 2 || n < 0) {
    rewind_cursor(cursor, mask);
  }
  cursor->rest = 0;
  while (n >= 0 && n < cursor->before) {
    cursor->start -= BLOCK;
    cursor->block = read_block(mask, cursor->start);
    cursor->before -= count_bits(cursor->block);
  }
  while (n < 0 || n >= cursor->before + count_bits(cursor->block)) {
    if (n < 0 || cursor->start >= ow_numel(mask) - BLOCK) {
      return owi_fail(call, OW_ERROR_RANGE, "a mask has no true element number %d", n);
    }
    cursor->before += count_bits(cursor->block);
    cursor->start += BLOCK;
    cursor->block = read_block(mask, cursor->start);
  }
  cursor->rest = cursor->block;
  for (cursor->next = cursor->before; cursor->next < n; ++cursor->next) {
    cursor->rest &= cursor->rest - 1;
  }
  return true;
}

int64_t owi_nth_true(owi_call *call, const ow_tensor *mask, int64_t n) {
  owi_cursor *cursor = cursor_of(call, mask);
  if ((n != cursor->next || cursor->rest == 0) && !seek(call, cursor, n)) {
    return 0;
  }
  const int64_t position = cursor->start + __builtin_ctzll(cursor->rest);
  cursor->rest &= cursor->rest - 1;
  ++cursor->next;
  return position;
}
