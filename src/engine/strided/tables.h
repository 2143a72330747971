// The vector kernels that work from tables: transpositions and byte shuffles.
#ifndef OPWEAVE_ENGINE_STRIDED_TABLES_H
#define OPWEAVE_ENGINE_STRIDED_TABLES_H

#include "engine/strided/plan.h"

#define OWI_MAX_TILE_ROWS 128

// The axes along which one side of a transposition is contiguous. The outermost is cut in blocks.
typedef struct owi_tile_edge {
  owi_axis axis;    // The outermost.
  ptrdiff_t unit;   // The elements in one of its steps.
  ptrdiff_t block;  // The most steps in a block.
  ptrdiff_t fewest; // The fewest that the kernel takes.
  bool aligns;      // Blocks start at cache lines.
  // Where each element of a block has its row on the other side.
  ptrdiff_t rows[OWI_MAX_TILE_ROWS];
} owi_tile_edge;

typedef struct owi_tiling {
  owi_tile_kernel *kernel;
  owi_tile_edge to;
  owi_tile_edge from;
  ptrdiff_t to_offset; // Of the first block.
  ptrdiff_t from_offset;
} owi_tiling;

union owi_tables {
  owi_tiling tiling;
  owi_shuffle shuffle;
};

// How well a nest suits the tile kernels.
typedef struct owi_tile_fit {
  ptrdiff_t cycles; // About what they would take; PTRDIFF_MAX if they cannot run it.
  bool is_full;     // Its rows are long enough to fill them.
} owi_tile_fit;

owi_tile_fit owi_fit_tiles(const owi_nest *nest);

// Plans a nest that they can run, with a kernel that has a buffer only if `may_buffer`.
void owi_plan_tiles(owi_plan *plan, owi_tiling *tiling, bool may_buffer);

// One of the moves that a shuffle serves.
typedef struct owi_piece {
  ptrdiff_t to; // Its offsets from the pointers that the plan is run with.
  ptrdiff_t from;
  bool is_fill;  // A lane can be read at its source.
  owi_axis rows; // The two loops that all pieces share...
  owi_axis columns;
  owi_nest pattern; // ...and its own, inside them.
} owi_piece;

// These plan a byte shuffle, if there is one that takes fewer than `budget` cycles.
bool owi_plan_shuffle(owi_plan *plan, owi_shuffle *shuffle, ptrdiff_t budget);
bool owi_plan_joint_shuffle(owi_plan *plan, owi_shuffle *shuffle, const owi_piece *pieces,
                            size_t count, ptrdiff_t budget);

#endif
