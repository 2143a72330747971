// Reaches the kernels that move and cast on vectors. AVX-512 runs those of AVX2.
#ifndef OPWEAVE_ENGINE_ISA_H
#define OPWEAVE_ENGINE_ISA_H

#include "simd/sets.h"

#include <opweave/context.h>

// Calls the vector form of `function`, or gives `otherwise` if `isa` is portable C.
#if OWI_VECTORS
#define OWI_ON_VECTORS(isa, otherwise, function, ...) \
  ((isa) != OW_ISA_PORTABLE ? function##_simd(__VA_ARGS__) : (otherwise))
#else
#define OWI_ON_VECTORS(isa, otherwise, function, ...) ((void)(isa), (otherwise))
#endif

#endif
