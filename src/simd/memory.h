// Reads and writes a register of numbers, or of conditions, which memory holds as bools.
//
// `part` is WHOLE, or the count of elements at the end of a row, which do not fill a register.
// uniform_* puts one element in all of a register.
#ifndef OPWEAVE_SIMD_MEMORY_H
#define OPWEAVE_SIMD_MEMORY_H

#include "common/number.h"
#include "simd/simd.h"

#define WHOLE 0

// Runs a block for each register of `type` in a row, with its first `column` and its `part`.
#define EACH_REGISTER(type, columns, ...)                                \
  do {                                                                   \
    ptrdiff_t column = 0;                                                \
    OWI_KEEP_LOOP for (; column <= (columns)-PER_REGISTER(sizeof(type)); \
                       column += PER_REGISTER(sizeof(type))) {           \
      const size_t part = WHOLE;                                         \
      __VA_ARGS__                                                        \
    }                                                                    \
    const size_t part = (size_t)(columns) % PER_REGISTER(sizeof(type));  \
    if (part != WHOLE) {                                                 \
      __VA_ARGS__                                                        \
    }                                                                    \
  } while (0)

// Asks for the line that a pass through memory will soon reach. Beyond the second-level cache the
// CPU's own guesses fall short, and they stop while other kernels work on the same tile.
INLINE void fetch_ahead(const char *at) {
  if (REGISTER) {
    __builtin_prefetch((const void *)((uintptr_t)at + 2048)); // NOLINT(performance-no-int-to-ptr)
  }
}

// Integers of `stored` bytes in memory, and of `width` in the register.
#if REGISTER
INLINE vbits read_bits(const char *from, size_t part, size_t stored, size_t width) {
  const vbits bits =
      part ? read_part(from, part, stored) : read_first(from, REGISTER / width * stored);
  return widen(bits, stored, width, false);
}

INLINE void write_bits(char *to, vbits v, size_t part, size_t stored, size_t width) {
  if (part) {
    write_part(to, narrow(v, width, stored), part, stored);
  } else {
    write_first(to, narrow(v, width, stored), REGISTER / width * stored);
  }
}

// A mask of the first `count` bytes.
INLINE vbits first_bytes(size_t count) {
  static const int64_t edge[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return read_first((const char *)edge + 64 - count, REGISTER);
}

#define READ(type, from, part) ((v##type)read_bits(from, part, sizeof(type), sizeof(type)))
#define WRITE(type, to, v, part) write_bits(to, (vbits)(v), part, sizeof(type), sizeof(type))
#define READ_BYTES(mask, from, part) ((v##mask)read_bits(from, part, 1, sizeof(mask)))
#define WRITE_BYTES(mask, to, v, part) write_bits(to, (vbits)(v), part, 1, sizeof(mask))
#else
#define READ(type, from, part) ((void)(part), (v##type){element_##type(from)})
#define WRITE(type, to, v, part) ((void)(part), memcpy(to, &(type){(v)[0]}, sizeof(type)))
#define READ_BYTES(mask, from, part) ((void)(part), (v##mask){*(const int8_t *)(from)})
#define WRITE_BYTES(mask, to, v, part) ((void)(part), *(to) = (char)(v)[0])
#endif

#define DEFINE_ACCESS(type, mask)                                          \
  INLINE type element_##type(const char *at) {                             \
    type element;                                                          \
    memcpy(&element, at, sizeof element);                                  \
    return element;                                                        \
  }                                                                        \
  INLINE v##type uniform_##type(const char *at) {                          \
    return all_##type(element_##type(at));                                 \
  }                                                                        \
  INLINE v##mask uniform_truth_##type(const char *at) {                    \
    return all_##mask(*at ? -1 : 0);                                       \
  }                                                                        \
  INLINE v##type read_##type(const char *from, size_t part) {              \
    return READ(type, from, part);                                         \
  }                                                                        \
  INLINE void write_##type(char *to, v##type v, size_t part) {             \
    WRITE(type, to, v, part);                                              \
  }                                                                        \
  INLINE v##mask read_truth_##type(const char *from, size_t part) {        \
    return COMPARE(mask, READ_BYTES(mask, from, part), !=, all_##mask(0)); \
  }                                                                        \
  INLINE void write_truth_##type(char *to, v##mask where, size_t part) {   \
    WRITE_BYTES(mask, to, where & 1, part);                                \
  }
FOR_EACH_TYPE(DEFINE_ACCESS)

// Bools as the numbers 0 and 1.
INLINE vu8 uniform_bool(const char *at) {
  return all_u8(*at != 0);
}

INLINE vu8 read_bool(const char *from, size_t part) {
  return lesser_u8(read_u8(from, part), all_u8(1));
}

INLINE void write_bool(char *to, vu8 v, size_t part) {
  write_truth_u8(to, (vi8)(v != 0), part);
}

// float32 as float64, and float16 and bfloat16 as float32.
#if REGISTER
INLINE vf64 read_f32_as_f64(const char *from, size_t part) {
  return f32_to_f64(part ? read_part(from, part, 4) : read_first(from, REGISTER / 2));
}

INLINE vf32 read_f16(const char *from, size_t part) {
  return f16_to_f32(part ? read_part(from, part, 2) : read_first(from, REGISTER / 2));
}

INLINE void write_f16(char *to, vf32 v, size_t part) {
  if (part) {
    write_part(to, f32_to_f16(v), part, 2);
  } else {
    write_first(to, f32_to_f16(v), REGISTER / 2);
  }
}

INLINE vf32 read_bf16(const char *from, size_t part) {
  return (vf32)((vu32)read_bits(from, part, 2, 4) << 16);
}

INLINE void write_bf16(char *to, vf32 v, size_t part) {
  write_bits(to, (vbits)round_to_bfloat16(v, true), part, 2, 4);
}
#else
INLINE vf64 read_f32_as_f64(const char *from, size_t part) {
  return (vf64){read_f32(from, part)[0]};
}

#define DEFINE_HALF_ACCESS(name, dtype)                     \
  INLINE vf32 read_##name(const char *from, size_t part) {  \
    uint16_t half;                                          \
    (void)part;                                             \
    memcpy(&half, from, sizeof half);                       \
    return (vf32){owi_##dtype##_to_float32(half)};          \
  }                                                         \
  INLINE void write_##name(char *to, vf32 v, size_t part) { \
    const uint16_t half = owi_float32_to_##dtype(v[0]);     \
    (void)part;                                             \
    memcpy(to, &half, sizeof half);                         \
  }
DEFINE_HALF_ACCESS(f16, float16)
DEFINE_HALF_ACCESS(bf16, bfloat16)
#endif

#endif
