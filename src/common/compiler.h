// Hints to the compiler. None of them changes what the code means.
#ifndef OPWEAVE_COMMON_COMPILER_H
#define OPWEAVE_COMMON_COMPILER_H

#define OWI_COLD __attribute__((cold))
#define OWI_NOINLINE __attribute__((noinline))
#define OWI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// OWI_INLINE is for bodies that must be specialised by their callers' constants, unless size comes
// first. OWI_BULKY is for those that are larger than the compiler thinks, as 64-bit arithmetic is.
#ifdef __OPTIMIZE_SIZE__
#define OWI_FOR_SIZE 1
#define OWI_INLINE static inline
#define OWI_BULKY static OWI_NOINLINE
#else
#define OWI_FOR_SIZE 0
#define OWI_INLINE static inline __attribute__((always_inline))
#define OWI_BULKY static inline
#endif

// For a short loop that is better not unrolled, as when it is to be vectorised.
#define OWI_KEEP_LOOP _Pragma("GCC unroll 1")

#define OWI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
