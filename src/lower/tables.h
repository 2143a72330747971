// A copy whose kernel is being chosen, and the vector kernels that work from tables:
// transpositions, byte shuffles and stitches.
#ifndef OPWEAVE_LOWER_TABLES_H
#define OPWEAVE_LOWER_TABLES_H

#include "lower/kernels.h"
#include "lower/nest.h"

// From these sizes the C library knows best. Its copies gain only once they leave the core's
// caches.
#define OWI_HUGE_COPY ((ptrdiff_t)128 * 1024)
#define OWI_HUGE_FILL 16384

// A kernel, the block that it runs, and the loops left around it.
typedef struct owi_copy {
  const owi_vector_kernels *vectors; // NULL for portable C.
  const char *name;
  owi_kernel *kernel;
  owi_block block;
  owi_nest nest;  // All the loops, in the order in which they run.
  int outer_rank; // How many of them are outside the kernel.
  bool streams;
  void *tables;       // Room for what the kernels that are tried need worked out in advance,
  size_t table_bytes; // and how much of it the chosen one uses.
} owi_copy;

static inline void owi_start_copy(owi_copy *copy, ow_isa isa, owi_nest nest) {
  copy->vectors = owi_vectors_of(isa);
  copy->nest = nest;
  copy->streams = false;
  copy->table_bytes = 0;
}

#define OWI_MAX_EDGE_ROWS 128

// The axes along which one side of a transposition is contiguous. The outermost is cut in blocks.
typedef struct owi_edge {
  owi_axis axis;    // The outermost.
  ptrdiff_t unit;   // The elements in one of its steps.
  ptrdiff_t block;  // The most steps in a block.
  ptrdiff_t fewest; // The fewest that the kernel takes.
  bool is_even;     // Its rows on the other side are a stride of `axis` apart.
  bool aligns;      // Blocks start at cache lines.
  int first_row;    // Where its rows are listed.
} owi_edge;

typedef struct owi_transposition {
  owi_transpose_kernel *kernel;
  owi_edge to;
  owi_edge from;
  ptrdiff_t to_offset; // Of the first block.
  ptrdiff_t from_offset;
  bool prefetches;
  // For each edge, where each element of a block has its row on the other side.
  ptrdiff_t rows[2 * OWI_MAX_EDGE_ROWS];
} owi_transposition;

static inline ptrdiff_t owi_listed_rows(const owi_edge *edge) {
  return owi_least(edge->axis.extent, OWI_MAX_EDGE_ROWS / edge->unit) * edge->unit;
}

// Room for any of them.
typedef union owi_tables {
  owi_transposition transposition;
  owi_shuffle shuffle;
  owi_stitch stitch;
} owi_tables;

// Other builds do without them.
#define OWI_HAS_TABLES (OWI_VECTORS && !OW_SMALL_STACK)
#define OWI_TABLE_BYTES (OWI_HAS_TABLES ? sizeof(owi_tables) : sizeof(ptrdiff_t))

// How well a nest suits the tile kernels.
typedef struct owi_transpose_fit {
  ptrdiff_t cycles;      // About what they would take; PTRDIFF_MAX if they cannot run it.
  bool is_full;          // Its rows are long enough to fill them.
  ptrdiff_t shorter_row; // In bytes.
} owi_transpose_fit;

owi_transpose_fit owi_fit_transpose(const owi_nest *nest);

// One of the moves that a shuffle or a stitch serves.
typedef struct owi_piece {
  uint8_t anchors[2]; // On each side, the first piece that is in its slot and keeps step with it.
  ptrdiff_t to;       // Its offsets from those.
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

// Makes a piece of move `index`, which shares `depth` axes with those before it.
const owi_piece *owi_add_piece(owi_piece *pieces, owi_move *moves, size_t index, int depth);

// Roughly the cycles that a piece adds to a pass if it has a kernel of its own.
static inline ptrdiff_t owi_cycles_apart(const owi_piece *piece) {
  const ptrdiff_t bytes = owi_nest_bytes(&piece->pattern);
  const bool is_one_store = piece->pattern.rank == 0 && (bytes & (bytes - 1)) == 0;
  return ((is_one_store ? 2 : 3) + bytes / OWI_VECTOR) * piece->rows.extent * piece->columns.extent;
}

// Has a kernel for owi_piece_at(&copy->nest, columns) run over the rest of its nest.
static inline void owi_repeat_piece(owi_copy *copy, int columns) {
  copy->outer_rank = columns > 2 ? columns - 2 : 0;
  if (columns >= 2) {
    copy->block.planes = copy->nest.axes[columns - 2];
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

// Chooses the kernel for a nest that is a transposition, one with a buffer only if `may_buffer`.
// `stack` may be NULL.
void owi_use_transpose(owi_copy *copy, const owi_stack *stack, bool may_buffer);

// These choose a stitch, if there is one that takes fewer than `budget` cycles, and return its
// cycles or else `budget`. Working it out must pay within `runs` runs of the copy.
ptrdiff_t owi_try_stitch(owi_copy *copy, ptrdiff_t budget, ptrdiff_t runs);
ptrdiff_t owi_try_joint_stitch(owi_copy *copy, const owi_piece *pieces, size_t count,
                               ptrdiff_t budget, ptrdiff_t runs);

// These choose a byte shuffle, if there is one that takes fewer than `budget` cycles.
bool owi_try_shuffle(owi_copy *copy, ptrdiff_t budget);
bool owi_try_joint_shuffle(owi_copy *copy, const owi_piece *pieces, size_t count, ptrdiff_t budget);

#endif
