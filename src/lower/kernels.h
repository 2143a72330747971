// The vector kernels that move and cast, in one table for each instruction set. Portable C has no
// table: its kernels are called by name, so that a small program links only those that it can
// reach.
#ifndef OPWEAVE_LOWER_KERNELS_H
#define OPWEAVE_LOWER_KERNELS_H

#include "kernels/indexed/pack.h"
#include "kernels/indexed/pick.h"
#include "kernels/indexed/scan.h"
#include "kernels/indexed/select.h"
#include "kernels/strided/kernels.h"
#include "run/cpu.h"

typedef struct owi_vector_kernels {
  const owi_row_kernels *rows;
  const owi_transpose_kernels *transposes; // By the logarithm of the width.
  owi_line_transposes *line_transposes;
  owi_kernel *const *triple_transposes; // By the logarithm of a third of the width.
  const owi_shuffle_kernel (*shuffles)[OWI_MAX_WINDOWS][OWI_MAX_WINDOWS];
  const owi_stitch_kernels *stitches;
  owi_cast_kernel *(*find_cast)(ow_dtype to, ow_dtype from);
  owi_select_kernel *(*find_select)(owi_select_kind kind, size_t width);
  owi_adders (*find_adders)(ow_dtype dtype);
  owi_pick_kernel *pick_runs[2]; // Scatters, then gathers.
  owi_local_kernel *gather_locally;
  owi_word_kernel *gather_words;
  owi_scan_kernel *scan;
  const owi_pack_kernels *pack;

  // These may be used only if owi_permutes_bytes says so.
  const owi_shuffle_kernel (*permutes)[OWI_PERMUTED_STORES];
  owi_group_kernel *gather_groups;
} owi_vector_kernels;

extern const owi_vector_kernels *const owi_vector_kernel_tables[OWI_ISA_COUNT];

// NULL for portable C.
static inline const owi_vector_kernels *owi_vectors_of(ow_isa isa) {
  return OWI_VECTORS ? owi_vector_kernel_tables[isa] : NULL;
}

static inline bool owi_permutes_bytes(const owi_vector_kernels *vectors) {
  return OWI_CPU_HAS_VBMI() && vectors != NULL && vectors->permutes != NULL;
}

#endif
