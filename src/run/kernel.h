// What a step calls on each tile. Kernels know widths, dtypes and expressions, never ops.
#ifndef OPWEAVE_RUN_KERNEL_H
#define OPWEAVE_RUN_KERNEL_H

#include <opweave/context.h>

// `at` has the address of each operand's first element, those that are written first. They need no
// alignment. `parameters` were worked out when the plan was made.
typedef void owi_routine(char *const *at, const void *parameters);

// Tables of kernels are indexed by ow_isa.
#define OWI_ISA_COUNT 4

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
  const uint8_t *dtypes;               // Of its operands, each an ow_dtype.
  owi_routine *kernels[OWI_ISA_COUNT]; // NULL where the portable one serves.
} owi_map_variant;

// An expression of elements.
typedef struct owi_map {
  const char *name;
  uint8_t input_count;
  uint8_t variant_count;
  const owi_map_variant *variants;
} owi_map;

#endif
