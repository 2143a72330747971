// Which instruction sets this build has kernels for, and how kernels are specialised.
//
// A kernel's name ends in _portable, _avx512, or _simd for the CPU family's own set, AVX2 or NEON.
#ifndef OPWEAVE_SIMD_SETS_H
#define OPWEAVE_SIMD_SETS_H

#include <opweave/config.h>
#include <stddef.h>

// OWI_BY_ISA orders the forms of a kernel as a table by ow_isa, without those that are not built.
#if OW_SIMD && defined(__x86_64__)
#define OWI_VECTORS 1
#define OWI_WIDE_VECTORS 1
#define OWI_BY_ISA(portable, simd, avx512) portable, simd, NULL, avx512
#elif OW_SIMD && defined(__aarch64__)
#define OWI_VECTORS 1
#define OWI_WIDE_VECTORS 0
#define OWI_BY_ISA(portable, simd, avx512) portable, NULL, simd, NULL
#else
#define OWI_VECTORS 0
#define OWI_WIDE_VECTORS 0
#define OWI_BY_ISA(portable, simd, avx512) portable, NULL, NULL, NULL
#endif

// A build without vectors that is optimised for size leaves out what only a cache would repay.
#if defined(__OPTIMIZE_SIZE__) && !OW_SIMD
#define OWI_LEAN 1
#else
#define OWI_LEAN 0
#endif

#define OWI_LANE ((ptrdiff_t)16)   // The bytes that a shuffle reaches across.
#define OWI_VECTOR ((ptrdiff_t)32) // Two lanes.
#define OWI_LINE ((ptrdiff_t)64)   // A cache line.

// Kernels are specialised by inlining and unrolling. Unoptimised, that would only take stack, and
// under a sanitizer, minutes to compile.
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define OWI_SANITIZED
#endif
#endif
#if !defined(__OPTIMIZE__) || defined(OWI_SANITIZED) || defined(__SANITIZE_ADDRESS__) || \
    defined(__SANITIZE_THREAD__)
#define OWI_SPECIALISED
#define OWI_UNROLL
#else
#define OWI_SPECIALISED __attribute__((always_inline))
#define OWI_UNROLL _Pragma("GCC unroll 32")
#endif

// Keeps the compiler from moving stores past each other: they are fastest in address order.
static inline void owi_keep_order(void) {
  __asm__ volatile("" ::: "memory");
}

#endif
