// Finer facts about the CPU than an ow_isa gives. The compiler's runtime has them at hand, where
// asking the CPU can take microseconds. They only tune, and are false where it may be missing.
#ifndef OPWEAVE_RUN_CPU_H
#define OPWEAVE_RUN_CPU_H

#include <opweave/config.h>

#if OW_SIMD && defined(__x86_64__) && defined(__linux__)
#define OWI_CPU_IS_AMD() __builtin_cpu_is("amd")
#define OWI_CPU_HAS_VBMI() __builtin_cpu_supports("avx512vbmi")
#else
#define OWI_CPU_IS_AMD() 0
#define OWI_CPU_HAS_VBMI() 0
#endif

#endif
