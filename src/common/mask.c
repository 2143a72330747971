#include "common/mask.h"

#include "common/dtype.h"
#include "common/layout.h"
#include <opweave/index.h>

enum { BLOCK = OWI_MASK_BLOCK, LEAP = 16 * BLOCK };

static int count_bits(uint64_t bits) {
  return __builtin_popcountll(bits);
}

// A mask as rows, each as long as one stride can make it.
typedef struct reader {
  const ow_tensor *mask;
  int64_t count;
  owi_stretch row;
  int outer_rank;
} reader;

static reader reader_of(const ow_tensor *mask) {
  reader rows = {.mask = mask, .count = ow_numel(mask), .outer_rank = mask->rank};
  rows.row = owi_last_stretch(mask, &rows.outer_rank);
  return rows;
}

static const unsigned char *start_of_row(const reader *rows, int64_t row) {
  const ow_tensor *mask = rows->mask;
  int64_t offset = 0;
  for (int d = rows->outer_rank - 1; d > 0; --d) {
    offset += row % mask->sizes[d] * mask->strides[d];
    row /= mask->sizes[d];
  }
  return (const unsigned char *)mask->data + (row > 0 ? offset + row * mask->strides[0] : offset);
}

// The elements from row-major position `start`, as far as there are any.
static uint64_t read_block(const reader *rows, int64_t start) {
  const owi_stretch row = rows->row;
  if (!OWI_FOR_SIZE && rows->outer_rank == 0 && row.stride == 1 && rows->count - start >= BLOCK) {
    return owi_mask_bits((const unsigned char *)rows->mask->data + start, 1, BLOCK);
  }
  const int64_t end = start + owi_min(BLOCK, rows->count - start);
  uint64_t block = 0;
  for (int64_t position = start; position < end;) {
    const int64_t column = position % row.size;
    const unsigned char *bytes = start_of_row(rows, position / row.size) + column * row.stride;
    const int count = (int)owi_min(end - position, row.size - column);
    block |= owi_mask_bits(bytes, (ptrdiff_t)row.stride, count) << (position - start);
    position += count;
  }
  return block;
}

size_t owi_count_nonzero(const unsigned char *bytes, ptrdiff_t stride, size_t count) {
  // Byte-wide sums of a fixed width let the compiler count in vectors.
  enum { WIDTH = 32, MOST_ROUNDS = UINT8_MAX };
  size_t found = 0;
  size_t i = 0;
  while (!OWI_FOR_SIZE && stride == 1 && count - i >= WIDTH) {
    unsigned char sums[WIDTH] = {0};
    for (int round = 0; round < MOST_ROUNDS && count - i >= WIDTH; round++, i += WIDTH) {
      for (size_t j = 0; j < WIDTH; j++) {
        sums[j] += bytes[i + j] != 0;
      }
    }
    uint16_t total = 0;
    for (size_t j = 0; j < WIDTH; j++) {
      total += sums[j];
    }
    found += total;
  }
  for (; i < count; i++) {
    found += bytes[(ptrdiff_t)i * stride] != 0;
  }
  return found;
}

static bool can_read(owi_call *call, const ow_tensor *mask) {
  return owi_dtype_in(mask->dtype, OWI_MASK_DTYPES)
             ? owi_may_read(call)
             : owi_fail(call, OW_ERROR_DTYPE, "a mask has dtype %t, but must be %T", mask->dtype,
                        OWI_MASK_DTYPES);
}

int64_t owi_count_true(owi_call *call, const ow_tensor *mask) {
  if (!can_read(call, mask)) {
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
  const reader rows = reader_of(&distinct);
  int64_t count = 0;
  for (int64_t row = 0; row * rows.row.size < rows.count; ++row) {
    count += (int64_t)owi_count_nonzero(start_of_row(&rows, row), (ptrdiff_t)rows.row.stride,
                                        (size_t)rows.row.size);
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

// Passes over stretches that end before the `n`-th true element, as counting is quicker than
// listing.
static void leap(owi_cursor *cursor, const reader *rows, int64_t n) {
  const bool is_flat = !OWI_FOR_SIZE && rows->outer_rank == 0 && rows->row.stride == 1;
  while (is_flat && cursor->start % LEAP == 0 && cursor->start < rows->count - LEAP) {
    const unsigned char *bytes = (const unsigned char *)rows->mask->data + cursor->start;
    const ptrdiff_t found = (ptrdiff_t)owi_count_nonzero(bytes, 1, LEAP);
    if (n < cursor->before + found) {
      return;
    }
    cursor->before += found;
    cursor->start += LEAP;
  }
}

// Makes the lowest bit of `rest` the `n`-th true element.
static OWI_NOINLINE bool seek(owi_call *call, owi_cursor *cursor, int64_t n) {
  const ow_tensor *mask = cursor->mask;
  if (!can_read(call, mask)) {
    return false;
  }
  if (n < cursor->before / 2 || n < 0) {
    rewind_cursor(cursor, mask);
  }
  const reader rows = reader_of(mask);
  cursor->rest = 0;
  while (n >= 0 && n < cursor->before) {
    cursor->start -= BLOCK;
    cursor->block = read_block(&rows, cursor->start);
    cursor->before -= count_bits(cursor->block);
  }
  while (n < 0 || n >= cursor->before + count_bits(cursor->block)) {
    if (n < 0 || cursor->start >= rows.count - BLOCK) {
      return owi_fail(call, OW_ERROR_RANGE, "a mask has no true element number %d", n);
    }
    cursor->before += count_bits(cursor->block);
    cursor->start += BLOCK;
    leap(cursor, &rows, n);
    cursor->block = read_block(&rows, cursor->start);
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

static bool counts_up(const int64_t *numbers, size_t count) {
  uint64_t differences = 0;
  for (size_t k = 0; k < count; ++k) {
    differences |= (uint64_t)numbers[k] ^ ((uint64_t)numbers[0] + k);
  }
  return differences == 0;
}

// Lists the next `count` true elements from the cursor, and returns how many there were.
static size_t list_next(owi_cursor *cursor, int64_t *restrict positions, size_t count) {
  const reader rows = reader_of(cursor->mask);
  const int64_t first = cursor->next;
  size_t k = 0;
  while (true) {
    const int64_t start = cursor->start;
    uint64_t rest = cursor->rest;
    if (rest == UINT64_MAX && count - k >= BLOCK) {
      for (size_t bit = 0; bit < BLOCK; ++bit) {
        positions[k + bit] = start + (int64_t)bit;
      }
      k += BLOCK;
      rest = 0;
    }
    for (; rest != 0 && k < count; rest &= rest - 1) {
      positions[k++] = start + __builtin_ctzll(rest);
    }
    cursor->rest = rest;
    cursor->next = (ptrdiff_t)first + (ptrdiff_t)k;
    if (k == count || start >= rows.count - BLOCK) {
      return k;
    }
    cursor->start += BLOCK;
    cursor->before = cursor->next;
    cursor->rest = cursor->block = read_block(&rows, cursor->start);
  }
}

void owi_nth_trues(owi_call *call, const ow_tensor *mask, int64_t *numbers, size_t count) {
  const bool in_order = !OWI_FOR_SIZE && counts_up(numbers, count);
  for (size_t k = 0; k < count && owi_ok(call);) {
    numbers[k] = owi_nth_true(call, mask, numbers[k]);
    ++k;
    if (in_order && owi_ok(call)) {
      k += list_next(cursor_of(call, mask), numbers + k, count - k);
    }
  }
}
