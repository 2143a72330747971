// Reaches the kernels of the one vector instruction set that a build can have.
#ifndef OPWEAVE_ENGINE_ISA_H
#define OPWEAVE_ENGINE_ISA_H

#include <opweave/context.h>

// Calls `function` with the suffix of `isa`, or gives `otherwise` if that has no vector kernels.
#if OW_SIMD && defined(__x86_64__)
#define OWI_ON_VECTORS(isa, otherwise, function, ...) \
  ((isa) == OW_ISA_AVX2 ? function##_avx2(__VA_ARGS__) : (otherwise))
#elif OW_SIMD && defined(__aarch64__)
#define OWI_ON_VECTORS(isa, otherwise, function, ...) \
  ((isa) == OW_ISA_NEON ? function##_neon(__VA_ARGS__) : (otherwise))
#else
#define OWI_ON_VECTORS(isa, otherwise, function, ...) ((void)(isa), (otherwise))
#endif

#endif
