// Stands in for the compiler's header, so that any CPU runs the AVX-512 kernels: SIMDe, and then
// what its release 0.7.4 lacks. Its fmadd rounds twice, and its scalef cannot reach the largest
// floats.
#ifndef OPWEAVE_TESTS_KERNELS_IMMINTRIN_H
#define OPWEAVE_TESTS_KERNELS_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <math.h>
#include <simde/x86/avx512.h>
#include <string.h>

#include "common/number.h"

#define VECTOR(type, count) type __attribute__((vector_size((count) * sizeof(type))))

// A vector of `count` of `type`, as a `result`, whose element i is `element`.
#define EACH(result, type, count, element) \
  __extension__({                          \
    VECTOR(type, count) each;              \
    for (int i = 0; i < (count); i++) {    \
      each[i] = (type)(element);           \
    }                                      \
    (result) each;                         \
  })
#define AT(type, v) ((VECTOR(type, sizeof(v) / sizeof(type)))(v))[i]

#undef _mm512_fmadd_ps
#undef _mm512_fmadd_pd
#undef _mm512_scalef_ps
#define _mm512_fmadd_ps(a, b, c) EACH(__m512, float, 16, fmaf((a)[i], (b)[i], (c)[i]))
#define _mm512_fmadd_pd(a, b, c) EACH(__m512d, double, 8, fma((a)[i], (b)[i], (c)[i]))
#define _mm512_scalef_ps(a, b) EACH(__m512, float, 16, (a)[i] * exp2(floor((b)[i])))

#define _mm512_cvtepi8_epi32(v) EACH(__m512i, int32_t, 16, AT(int8_t, v))
#define _mm512_cvtepu8_epi32(v) EACH(__m512i, int32_t, 16, AT(uint8_t, v))
#define _mm512_cvtepi8_epi64(v) EACH(__m512i, int64_t, 8, AT(int8_t, v))
#define _mm512_cvtepu8_epi64(v) EACH(__m512i, int64_t, 8, AT(uint8_t, v))
#define _mm512_cvtepi16_epi32(v) EACH(__m512i, int32_t, 16, AT(int16_t, v))
#define _mm512_cvtepu16_epi32(v) EACH(__m512i, int32_t, 16, AT(uint16_t, v))
#define _mm512_cvtepi32_epi64(v) EACH(__m512i, int64_t, 8, AT(int32_t, v))
#define _mm512_cvtepu32_epi64(v) EACH(__m512i, int64_t, 8, AT(uint32_t, v))
#define _mm512_cvtepi32_epi8(v) EACH(__m128i, int8_t, 16, AT(int32_t, v))
#define _mm512_cvtepi32_epi16(v) EACH(__m256i, int16_t, 16, AT(int32_t, v))
#define _mm512_cvtepi64_epi8(v) EACH(__m128i, int8_t, 16, i < 8 ? AT(int64_t, v) : 0)
#define _mm512_cvtepu8_epi16(v) EACH(__m512i, int16_t, 32, AT(uint8_t, v))
#define _mm512_cvtepi32_pd(v) EACH(__m512d, double, 8, AT(int32_t, v))
#define _mm512_cvttpd_epi32(v) EACH(__m256i, int32_t, 8, owi_float64_to_int32((v)[i]))
#define _mm512_cvtps_pd(v) EACH(__m512d, double, 8, (v)[i])
#define _mm512_cvtpd_ps(v) EACH(__m256, float, 8, (v)[i])
#define _mm512_cvtph_ps(v) EACH(__m512, float, 16, owi_float16_to_float32(AT(uint16_t, v)))
#define _mm512_cvtps_ph(v, to_even) EACH(__m256i, uint16_t, 16, owi_float32_to_float16((v)[i]))

typedef uint8_t __mmask8;
typedef uint16_t __mmask16;

#define EXPAND(type, count, old, mask, v)                                                         \
  EACH(__m512i, type, count,                                                                      \
       (mask) >> i & 1 ? ((VECTOR(type, count))(v))[__builtin_popcount((mask) & ((1U << i) - 1))] \
                       : AT(type, old))
#define _mm512_mask_expand_epi32(...) EXPAND(int32_t, 16, __VA_ARGS__)
#define _mm512_mask_expand_epi64(...) EXPAND(int64_t, 8, __VA_ARGS__)

// Byte i of `bytes` belongs to element i / width.
#define LOAD(result, bytes, width, mask, from) \
  EACH(result, char, bytes, (mask) >> i / (width)&1 ? (from)[i] : 0)
#define STORE(bytes, width, to, mask, v) \
  (void)EACH(__typeof__(v), char, bytes, (mask) >> i / (width)&1 ? (to)[i] = AT(char, v) : 0)
#define _mm512_maskz_loadu_epi8(...) LOAD(__m512i, 64, 1, __VA_ARGS__)
#define _mm_maskz_loadu_epi8(...) LOAD(__m128i, 16, 1, __VA_ARGS__)
#define _mm256_maskz_loadu_epi16(...) LOAD(__m256i, 32, 2, __VA_ARGS__)
#define _mm512_maskz_loadu_epi32(...) LOAD(__m512i, 64, 4, __VA_ARGS__)
#define _mm512_maskz_loadu_epi64(...) LOAD(__m512i, 64, 8, __VA_ARGS__)
#define _mm512_mask_storeu_epi8(...) STORE(64, 1, __VA_ARGS__)
#define _mm_mask_storeu_epi8(...) STORE(16, 1, __VA_ARGS__)
#define _mm256_mask_storeu_epi16(...) STORE(32, 2, __VA_ARGS__)
#define _mm512_mask_storeu_epi32(...) STORE(64, 4, __VA_ARGS__)
#define _mm512_mask_storeu_epi64(...) STORE(64, 8, __VA_ARGS__)

#endif
