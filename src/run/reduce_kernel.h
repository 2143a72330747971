// The reducers' kernels, for any operation and type. kernel.h says what their operands are.
#ifndef OPWEAVE_RUN_REDUCE_KERNEL_H
#define OPWEAVE_RUN_REDUCE_KERNEL_H

#include "run/kernel.h"
#include "simd/arithmetic.h"
#include "simd/memory.h"

#define REDUCE_KERNEL(name) TARGET void FOR_SET(name)(char *const *at, const void *parameters)

// Across rows, this many are read together for each visit to the accumulators. The CPU prefetches
// only so many streams.
#define ROWS_AT_ONCE 8

// Along a row, a search keeps the extreme of each block, and looks again only at the one that won.
#define SEARCH_BLOCK 1024

INLINE ptrdiff_t at_most(ptrdiff_t count, ptrdiff_t limit) {
  return count < limit ? count : limit;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#if REGISTER
// Leaves the total of `all` in its first element.
#define FOLD_REGISTER(all, combine, type)                                           \
  OWI_UNROLL for (size_t bytes = REGISTER / 2; bytes >= sizeof(type); bytes /= 2) { \
    all = combine(all, (v##type)second_part((vbits)all, bytes));                    \
  }
#define FIRST(mask, count) ((v##mask)first_bytes((size_t)(count) * sizeof(mask)))
#else
#define FOLD_REGISTER(all, combine, type)
#define FIRST(mask, count) all_##mask(-1)
#endif

// `read` gives a register of `type` from memory that holds `stored`. Four totals hide the latency.
#define DEFINE_FOLD(name, combine, identity, stored, read, type, mask)                             \
  INLINE v##type name##_of_row(const char *from, ptrdiff_t left) {                                 \
    const ptrdiff_t step = PER_REGISTER(sizeof(type));                                             \
    const ptrdiff_t bytes_a_step = step * (ptrdiff_t)sizeof(stored);                               \
    v##type total = all_##type(identity);                                                          \
    if (REGISTER && left >= 4 * step) {                                                            \
      v##type second = total, third = total, fourth = total;                                       \
      for (; left >= 4 * step; left -= 4 * step, from += 4 * bytes_a_step) {                       \
        OWI_UNROLL for (ptrdiff_t line = 0; line < 4 * bytes_a_step; line += OWI_LINE) {           \
          fetch_ahead(from + line);                                                                \
        }                                                                                          \
        total = combine(total, read(from, WHOLE));                                                 \
        second = combine(second, read(from + bytes_a_step, WHOLE));                                \
        third = combine(third, read(from + 2 * bytes_a_step, WHOLE));                              \
        fourth = combine(fourth, read(from + 3 * bytes_a_step, WHOLE));                            \
      }                                                                                            \
      total = combine(combine(total, second), combine(third, fourth));                             \
    }                                                                                              \
    OWI_KEEP_LOOP for (; left >= step; left -= step, from += bytes_a_step) {                       \
      total = combine(total, read(from, WHOLE));                                                   \
    }                                                                                              \
    if (REGISTER && left > 0) {                                                                    \
      total = select_##type(FIRST(mask, left), combine(total, read(from, (size_t)left)), total);   \
    }                                                                                              \
    FOLD_REGISTER(total, combine, type)                                                            \
    return total;                                                                                  \
  }                                                                                                \
                                                                                                   \
  REDUCE_KERNEL(owi_##name##_along) {                                                              \
    const owi_reduction r = *(const owi_reduction *)parameters;                                    \
    for (ptrdiff_t row = 0; row < r.rows; row++) {                                                 \
      char *to = at[0] + row * (ptrdiff_t)sizeof(type);                                            \
      const v##type total = name##_of_row(at[1] + row * r.row_stride, r.columns);                  \
      memcpy(to, &(type){combine(uniform_##type(to), total)[0]}, sizeof(type));                    \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  REDUCE_KERNEL(owi_##name##_across) {                                                             \
    const owi_reduction r = *(const owi_reduction *)parameters;                                    \
    for (ptrdiff_t top = 0; top < r.rows; top += ROWS_AT_ONCE) {                                   \
      const ptrdiff_t rows = at_most(r.rows - top, ROWS_AT_ONCE);                                  \
      const char *from = at[1] + top * r.row_stride;                                               \
      char *to = at[0];                                                                            \
      EACH_REGISTER(type, r.columns, {                                                             \
        v##type total = read_##type(to + column * sizeof(type), part);                             \
        OWI_KEEP_LOOP for (ptrdiff_t row = 0; row < rows; row++) {                                 \
          total = combine(total, read(from + row * r.row_stride + column * sizeof(stored), part)); \
        }                                                                                          \
        write_##type(to + column * sizeof(type), total, part);                                     \
      });                                                                                          \
    }                                                                                              \
  }

// Positions are int64, so a register of narrower elements has them in two halves.
INLINE vi64 half_of_i64(vi64 v, bool half) {
  (void)half;
  return v;
}

INLINE vi64 half_of_i32(vi32 v, bool half) {
#if REGISTER
  return (vi64)widen(half ? second_half((vbits)v) : (vbits)v, 4, 8, true);
#else
  return half_of_i64((vi64){v[0]}, half);
#endif
}

// Replaces `count` positions, or a register of them, where the element won, or tied from lower
// down.
INLINE void keep_positions(char *kept, ptrdiff_t count, vi64 found, vi64 lost, vi64 won) {
  const size_t part = count < PER_REGISTER(8) ? (size_t)count : WHOLE;
  const vi64 old = read_i64(kept, part);
  write_i64(kept, select_i64(won | (~lost & lt_i64(found, old)), found, old), part);
}

INLINE int64_t position_of(char *const *at, const owi_reduction *r, ptrdiff_t row,
                           ptrdiff_t column) {
  return r->origin + (intptr_t)at[3] + row * r->row_step + column * r->column_step;
}

INLINE vi32 counting_i32(void) {
  static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return read_i32((const char *)numbers, WHOLE);
}

INLINE vi64 counting_i64(void) {
  static const int64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return read_i64((const char *)numbers, WHOLE);
}

// Finds an extreme and its position, with the fold of the same name. NaN beats every number.
#define DEFINE_SEARCH(name, order, type, mask)                                                    \
  INLINE v##mask name##_beats(v##type a, v##type b) {                                             \
    return order##_##type(a, b) | (ne_##type(a, a) & eq_##type(b, b));                            \
  }                                                                                               \
                                                                                                  \
  /* The first element that `best` does not beat. There is one. */                                \
  INLINE ptrdiff_t name##_first(const char *from, ptrdiff_t count, v##type best) {                \
    v##mask first = all_##mask(SEARCH_BLOCK);                                                     \
    EACH_REGISTER(type, count, {                                                                  \
      const v##mask beaten = name##_beats(best, read_##type(from + column * sizeof(type), part)); \
      first = min_##mask(first, (counting_##mask() + (mask)column) | (beaten & SEARCH_BLOCK));    \
    });                                                                                           \
    FOLD_REGISTER(first, min_##mask, mask)                                                        \
    return (ptrdiff_t)first[0];                                                                   \
  }                                                                                               \
                                                                                                  \
  REDUCE_KERNEL(owi_find_##name##_along) {                                                        \
    const owi_reduction r = *(const owi_reduction *)parameters;                                   \
    for (ptrdiff_t row = 0; row < r.rows && r.columns > 0; row++) {                               \
      const char *from = at[1] + row * r.row_stride;                                              \
      v##type best = uniform_##type(from);                                                        \
      ptrdiff_t column = 0;                                                                       \
      for (ptrdiff_t start = 0; start < r.columns; start += SEARCH_BLOCK) {                       \
        const ptrdiff_t count = at_most(r.columns - start, SEARCH_BLOCK);                         \
        const v##type block = all_##type(name##_of_row(from + start * sizeof(type), count)[0]);   \
        column = name##_beats(block, best)[0] ? start : column;                                   \
        best = select_##type(name##_beats(block, best), block, best);                             \
      }                                                                                           \
      char *kept = at[0] + row * sizeof(type);                                                    \
      char *kept_position = at[2] + row * sizeof(int64_t);                                        \
      if (name##_beats(uniform_##type(kept), best)[0]) {                                          \
        continue;                                                                                 \
      }                                                                                           \
      column += name##_first(from + column * sizeof(type),                                        \
                             at_most(r.columns - column, SEARCH_BLOCK), best);                    \
      const int64_t position = position_of(at, &r, row, column);                                  \
      if (name##_beats(best, uniform_##type(kept))[0] || position < element_i64(kept_position)) { \
        memcpy(kept, from + column * sizeof(type), sizeof(type));                                 \
        memcpy(kept_position, &position, sizeof position);                                        \
      }                                                                                           \
    }                                                                                             \
  }                                                                                               \
                                                                                                  \
  REDUCE_KERNEL(owi_find_##name##_across) {                                                       \
    const owi_reduction r = *(const owi_reduction *)parameters;                                   \
    const ptrdiff_t per_half = PER_REGISTER(sizeof(int64_t));                                     \
    const vi64 offsets = mul_i64(counting_i64(), all_i64(r.column_step));                         \
    for (ptrdiff_t top = 0; top < r.rows; top += ROWS_AT_ONCE) {                                  \
      const ptrdiff_t rows = at_most(r.rows - top, ROWS_AT_ONCE);                                 \
      EACH_REGISTER(type, r.columns, {                                                            \
        const char *from = at[1] + top * r.row_stride + column * sizeof(type);                    \
        v##type best = read_##type(from, part);                                                   \
        v##mask best_row = {0};                                                                   \
        OWI_KEEP_LOOP for (ptrdiff_t row = 1; row < rows; row++) {                                \
          const v##type x = read_##type(from + row * r.row_stride, part);                         \
          best_row = select_##mask(name##_beats(x, best), all_##mask((mask)row), best_row);       \
          best = select_##type(name##_beats(x, best), x, best);                                   \
        }                                                                                         \
        const v##type kept = read_##type(at[0] + column * sizeof(type), part);                    \
        const v##mask won = name##_beats(best, kept);                                             \
        const v##mask lost = name##_beats(kept, best);                                            \
        write_##type(at[0] + column * sizeof(type), select_##type(won, best, kept), part);        \
        const ptrdiff_t count = part ? (ptrdiff_t)part : PER_REGISTER(sizeof(type));              \
        for (ptrdiff_t done = 0; done < count; done += per_half) {                                \
          const vi64 first = add_i64(offsets, all_i64(position_of(at, &r, top, column + done)));  \
          keep_positions(at[2] + (column + done) * sizeof(int64_t), count - done,                 \
                         fma_i64(half_of_##mask(best_row, done), all_i64(r.row_step), first),     \
                         half_of_##mask(lost, done), half_of_##mask(won, done));                  \
        }                                                                                         \
      });                                                                                         \
    }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
