#include "lower/kernels.h"

#if OWI_VECTORS
#define KERNELS(lines, casts, packs, byte_permutes, groups)                                    \
  {                                                                                            \
    .rows = &owi_rows_simd, .transposes = owi_transposes_simd, .line_transposes = &(lines),    \
    .triple_transposes = owi_triple_transposes_simd, .shuffles = owi_shuffles_simd,            \
    .stitches = &owi_stitches_simd, .find_cast = (casts), .find_select = owi_find_select_simd, \
    .find_adders = owi_find_adders_simd,                                                       \
    .pick_runs = {owi_scatter_runs_simd, owi_gather_runs_simd},                                \
    .gather_locally = owi_gather_locally_simd, .gather_words = owi_gather_words_simd,          \
    .scan = owi_scan_simd, .pack = &(packs), .permutes = (byte_permutes),                      \
    .gather_groups = (groups),                                                                 \
  }
static const owi_vector_kernels simd =
    KERNELS(owi_line_transposes_simd, owi_find_cast_simd, owi_pack_kernels_portable, NULL, NULL);
#endif
#if OWI_WIDE_VECTORS
static const owi_vector_kernels avx512 =
    KERNELS(owi_line_transposes_avx512, owi_find_cast_avx512, owi_pack_kernels_avx512,
            owi_permutes_avx512, owi_gather_groups_avx512);
#endif

// AVX-512 runs the kernels of AVX2, but for some transpositions, casts, masks and shuffles.
const owi_vector_kernels *const owi_vector_kernel_tables[] = {OWI_BY_ISA(NULL, &simd, &avx512)};
