// The one layer over the instruction sets. A file gets AVX2 or NEON, unless it first defines
// OWI_FOR_PORTABLE or OWI_FOR_AVX512. Addresses need no alignment unless they say so.
//
// Numbers lie in the compiler's vector types, one register each, and take C's operators: a
// comparison gives a mask of all ones or zeros in each element, and a cast keeps the bits. Portable
// C has one element a register. Each set's header adds what C cannot say:
//
//   fma_*, sqrt_*, rounded_*    for f32 and f64
//   lesser_*, greater_*         the second operand, unless the first is strictly so
//   table_entry(table, index)   each element's entry among eight floats
//   any(mask)
//
// Those with real vectors convert floats, and add these, on the bits of a register:
//
//   read_first, write_first     its first `bytes`, a constant power of two
//   read_part, write_part       less than all of it; what is not read is zero
//   repeat(at, width)           one element, in every place
//   second_part(v, bytes)       moves that many bytes over as many before them, the first
//   widen(v, from, to, signed)  its first integers, from one width to another
//   narrow(v, from, to)         the low bytes of each integer
//
// AVX2 and NEON also `pack`, which narrows two registers, and move bytes in a `vector` of two
// lanes. AVX-512 can `compress` and `expand` by a mask, and `zip` a `vector` of four.
#ifndef OPWEAVE_SIMD_SIMD_H
#define OPWEAVE_SIMD_SIMD_H

#include "common/compiler.h"
#include "simd/sets.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define OWI_VBMI_TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi")))
#ifndef OWI_AVX512_TARGET // A file may ask for VBMI, and a test that emulates the set for nothing.
#define OWI_AVX512_TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,fma")))
#endif

#if defined(OWI_FOR_PORTABLE)
#define SET_HEADER "simd/scalar.h"
#define FOR_SET(name) name##_portable
#define REGISTER 0
#define TARGET
#elif defined(OWI_FOR_AVX512)
#define SET_HEADER "simd/avx512.h"
#define FOR_SET(name) name##_avx512
#define REGISTER 64
#define TARGET OWI_AVX512_TARGET
#elif defined(__x86_64__)
#define SET_HEADER "simd/avx2.h"
#define FOR_SET(name) name##_simd
#define REGISTER 32
#define TARGET __attribute__((target("avx2,f16c,fma")))
#else
#define SET_HEADER "simd/neon.h"
#define FOR_SET(name) name##_simd
#define REGISTER 16
#define TARGET
#endif

// Kernels start on a cache line, so that their speed does not depend on what is linked before them.
#define KERNEL static TARGET __attribute__((aligned(64)))
#define INLINE static inline TARGET OWI_SPECIALISED
#define OUT_OF_LINE static TARGET __attribute__((noinline, unused))

#define REGISTER_OF(type) type __attribute__((vector_size(REGISTER ? REGISTER : sizeof(type))))
typedef REGISTER_OF(uint8_t) vu8;
typedef REGISTER_OF(int8_t) vi8;
typedef REGISTER_OF(uint16_t) vu16;
typedef REGISTER_OF(int16_t) vi16;
typedef REGISTER_OF(uint32_t) vu32;
typedef REGISTER_OF(int32_t) vi32;
typedef REGISTER_OF(uint64_t) vu64;
typedef REGISTER_OF(int64_t) vi64;
typedef REGISTER_OF(float) vf32;
typedef REGISTER_OF(double) vf64;
typedef REGISTER_OF(long long) vbits;

// The types that kernels compute in, each with that of its masks.
typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef float f32;
typedef double f64;
#define FOR_EACH_TYPE(define)                                                      \
  define(u8, i8) define(i8, i8) define(i16, i16) define(i32, i32) define(u64, i64) \
      define(i64, i64) define(f32, i32) define(f64, i64)

// The elements in a register, for elements of `width` bytes.
#define PER_REGISTER(width) ((ptrdiff_t)(REGISTER ? REGISTER / (width) : 1))

// For masks that may be combined. On AArch64, GCC 12 makes the `&` or `|` of two comparisons of
// one-element vectors 1 instead of all ones, so those compare as scalars.
#if REGISTER
#define COMPARE(mask, a, relation, b) ((v##mask)((a)relation(b)))
#else
#define COMPARE(mask, a, relation, b) ((v##mask){(mask) - ((a)[0] relation(b)[0])})
#endif

// all_* puts one number in every element. select_* takes `a` where the mask is set, and else `b`.
#define DEFINE_BASICS(type, mask)                                       \
  INLINE v##type all_##type(type value) {                               \
    return value - (v##type){0};                                        \
  }                                                                     \
  INLINE v##type select_##type(v##mask where, v##type a, v##type b) {   \
    return (v##type)((v##mask)b ^ (((v##mask)a ^ (v##mask)b) & where)); \
  }
FOR_EACH_TYPE(DEFINE_BASICS)

// For a set that has no instruction for lesser_* and greater_* on a type.
#define ORDER_BY_SELECTING(type)                        \
  INLINE v##type lesser_##type(v##type a, v##type b) {  \
    return select_##type(a < b, a, b);                  \
  }                                                     \
  INLINE v##type greater_##type(v##type a, v##type b) { \
    return select_##type(a > b, a, b);                  \
  }

INLINE vi32 is_nan_f32(vf32 x) {
  return x != x; // NOLINT(misc-redundant-expression)
}

INLINE vi32 round_to_bfloat16(vf32 x, bool has_nans) {
  const vu32 bits = (vu32)x;
  const vi32 rounded = (vi32)(bits + 0x7FFF + (bits >> 16 & 1));
  return (vi32)((vu32)(has_nans ? select_i32(is_nan_f32(x), (vi32)bits | 0x400000, rounded)
                                : rounded) >>
                16);
}

typedef enum rounding { TO_EVEN, DOWN, UP, TO_ZERO } rounding;

#if REGISTER
// For the ends of rows that a set cannot mask.
OUT_OF_LINE vbits read_padded(const char *from, size_t bytes) {
  vbits v = {0};
  memcpy(&v, from, bytes);
  return v;
}

OUT_OF_LINE void write_padded(char *to, vbits v, size_t bytes) {
  memcpy(to, &v, bytes);
}
#endif

#include SET_HEADER

#endif
