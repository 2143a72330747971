// The vector kernels that work from tables: transpositions, byte shuffles and stitches.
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
  bool is_even;     // Its rows on the other side are a stride of `axis` apart.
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
  owi_stitch stitch;
};

// How well a nest suits the tile kernels.
typedef struct owi_tile_fit {
  ptrdiff_t cycles;      // About what they would take; PTRDIFF_MAX if they cannot run it.
  bool is_full;          // Its rows are long enough to fill them.
  ptrdiff_t shorter_row; // In bytes.
} owi_tile_fit;

owi_tile_fit owi_fit_tiles(const owi_nest *nest);

// One of the moves that a shuffle or a stitch serves.
typedef struct owi_piece {
  ptrdiff_t to; // Its offsets from the pointers that the plan is run with.
  ptrdiff_t from;
  const char *fill; // If it is a fill: its source, where a lane can be read.
  owi_axis rows;    // The two loops that all pieces share...
  owi_axis columns;
  owi_nest pattern; // ...and its own, inside them.
} owi_piece;

// A nest as a piece, with one of its axes as the columns.
static inline owi_piece owi_piece_at(const owi_nest *nest, int columns) {
  return (owi_piece){
      .rows = columns > 0 ? nest->axes[columns - 1] : (owi_axis){1, 0, 0},
      .columns = nest->axes[columns],
      .pattern = {nest->axes + columns + 1, nest->rank - columns - 1, nest->width},
  };
}

// A move as a piece of a plan that is run with the pointers of `lead`. The two share `depth` axes.
static inline owi_piece owi_piece_of(owi_move *move, const owi_move *lead, int depth) {
  const owi_nest nest = owi_nest_of(move, 0);
  owi_piece piece = owi_piece_at(&nest, depth - 1);
  piece.to = owi_distance(lead->to, move->to);
  piece.from = owi_distance(owi_source(lead), owi_source(move));
  piece.fill = move->from == NULL ? owi_source(move) : NULL;
  owi_fold_run(&piece.pattern);
  return piece;
}

// Roughly the cycles that a piece adds to a pass if it has a kernel of its own.
static inline ptrdiff_t owi_cycles_apart(const owi_piece *piece) {
  const ptrdiff_t bytes = owi_nest_bytes(&piece->pattern);
  const bool is_one_store = piece->pattern.rank == 0 && (bytes & (bytes - 1)) == 0;
  return ((is_one_store ? 2 : 3) + bytes / OWI_VECTOR) * piece->rows.extent * piece->columns.extent;
}

// Has a plan for owi_piece_at(&plan->nest, columns) run over the rest of its nest.
static inline void owi_repeat_piece(owi_plan *plan, int columns) {
  plan->outer_rank = columns > 2 ? columns - 2 : 0;
  if (columns >= 2) {
    plan->block.planes = plan->nest.axes[columns - 2];
  }
}

// Pieces that are single elements, equal but for their pointers, and follow one another in memory
// on one side. They make the innermost axis of a nest, which on the other side needs a table.
typedef struct owi_stack {
  const owi_piece *pieces;
  size_t count;
  owi_side side;
  owi_nest nest;
  owi_axis axes[3];
} owi_stack;

// Returns false if the pieces, two or more, are no stack.
bool owi_find_stack(owi_stack *stack, const owi_piece *pieces, size_t count);

// Plans one kernel for all the pieces, if that beats taking turns. `tables` and `stack` are room
// that outlives the plan.
bool owi_choose_joint_kernel(owi_plan *plan, owi_tables *tables, owi_stack *stack,
                             const owi_piece *pieces, size_t count);

// Plans a nest that tiles can run, with a kernel that has a buffer only if `may_buffer`. `stack`
// may be NULL.
void owi_plan_tiles(owi_plan *plan, owi_tiling *tiling, const owi_stack *stack, bool may_buffer);

// These plan a stitch, if there is one that takes fewer than `budget` cycles, and return its cycles
// or else `budget`. Working it out must pay within `runs` runs of the plan.
ptrdiff_t owi_plan_stitch(owi_plan *plan, owi_stitch *stitch, ptrdiff_t budget, ptrdiff_t runs);
ptrdiff_t owi_plan_joint_stitch(owi_plan *plan, owi_stitch *stitch, const owi_piece *pieces,
                                size_t count, ptrdiff_t budget, ptrdiff_t runs);

// These plan a byte shuffle, if there is one that takes fewer than `budget` cycles.
bool owi_plan_shuffle(owi_plan *plan, owi_shuffle *shuffle, ptrdiff_t budget);
bool owi_plan_joint_shuffle(owi_plan *plan, owi_shuffle *shuffle, const owi_piece *pieces,
                            size_t count, ptrdiff_t budget);

#endif
