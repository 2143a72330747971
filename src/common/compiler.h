// Hints to the compiler. None of them changes what the code means.
#ifndef OPWEAVE_COMMON_COMPILER_H
#define OPWEAVE_COMMON_COMPILER_H

#define OWI_COLD __attribute__((cold))
#define OWI_NOINLINE __attribute__((noinline))
#define OWI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// For bodies that must be specialised by their callers' constants, unless size comes first.
#ifdef __OPTIMIZE_SIZE__
#define OWI_INLINE static inline
#else
#define OWI_INLINE static inline __attribute__((always_inline))
#endif

#define OWI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
