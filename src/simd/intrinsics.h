// The intrinsics of every x86 set that a kernel may be compiled for.
#ifndef OPWEAVE_SIMD_INTRINSICS_H
#define OPWEAVE_SIMD_INTRINSICS_H

#include <immintrin.h>

// For the MSVC target, Clang's header may leave out the sets that the command line does not name.
// clang-format off
#if defined(__clang__) && defined(_MSC_VER)
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmi2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#include <avx512vbmiintrin.h>
#endif
// clang-format on

#endif
