// What a step calls on each tile. Kernels know widths, dtypes and expressions, never ops.
#ifndef OPWEAVE_RUN_KERNEL_H
#define OPWEAVE_RUN_KERNEL_H

#include <opweave/context.h>

// `at` has the address of each operand's first element, those that are written first. They need no
// alignment. `parameters` were worked out when the plan was made.
typedef void owi_routine(char *const *at, const void *parameters);

// One loop of a copy. Strides are in bytes, and may be negative or zero.
typedef struct owi_axis {
  ptrdiff_t extent; // At least 1.
  ptrdiff_t to;
  ptrdiff_t from;
} owi_axis;

// Tables of kernels are indexed by ow_isa.
#define OWI_ISA_COUNT 4

// A table has NULL where the portable kernel serves.
static inline owi_routine *owi_kernel_for(owi_routine *const *kernels, ow_isa isa) {
  return kernels[isa] != NULL ? kernels[isa] : kernels[OW_ISA_PORTABLE];
}

// The most operands of a kernel.
#define OWI_MAX_ARGUMENTS 32

// The parameters of a map's or a reducer's kernel: a matrix of elements in each operand.
typedef struct owi_matrix {
  ptrdiff_t rows;
  ptrdiff_t columns;
  uint32_t constant; // A bit for each input that has one element a row. The others are contiguous.
  ptrdiff_t row_strides[]; // In bytes, for each operand. They may be 0.
} owi_matrix;

// A map's kernel writes operand 0, which may be the very same memory as an input of its width. It
// touches no byte outside the rows, and writes none twice.
typedef struct owi_map_variant {
  ow_dtype_set computes;
  const uint8_t *dtypes; // Of its operands, each an ow_dtype.
  owi_routine *kernels[OWI_ISA_COUNT];
} owi_map_variant;

// An expression of elements.
typedef struct owi_map {
  const char *name;
  uint8_t input_count;
  uint8_t variant_count;
  const owi_map_variant *variants;
} owi_map;

// The parameters of a reducer's kernel. Its operands are: 0, contiguous accumulators, which it
// updates; 1, rows of contiguous elements; and if it `locates`, 2, an int64 position beside each
// accumulator, and 3, no address but a ptrdiff_t that is added to `origin`.
typedef struct owi_reduction {
  ptrdiff_t rows;
  ptrdiff_t columns;
  ptrdiff_t row_stride; // In bytes.
  // An element's position is origin + row * row_step + column * column_step. It does not fall
  // along the axis that is reduced. Between calls, which come in any order, the lower one wins
  // ties.
  int64_t origin;
  int64_t row_step;
  int64_t column_step;
} owi_reduction;

typedef struct owi_reducer_variant {
  ow_dtype_set computes;
  uint8_t element;                    // The ow_dtype that it reads,
  uint8_t accumulator;                // and the one that it gives, which may be wider.
  const void *identity;               // What accumulators start as. Positions start as INT64_MAX.
  owi_routine *along[OWI_ISA_COUNT];  // Has an accumulator for each row.
  owi_routine *across[OWI_ISA_COUNT]; // Has one for each column.
} owi_reducer_variant;

typedef struct owi_reducer {
  const char *name;
  bool locates; // It also finds the position of an extreme.
  uint8_t variant_count;
  const owi_reducer_variant *variants;
} owi_reducer;

// Among the `constant` bits of an owi_matrix: earlier kernels have left its operands in the cache.
#define OWI_CACHED (UINT32_C(1) << (OWI_MAX_ARGUMENTS - 1))

#endif
