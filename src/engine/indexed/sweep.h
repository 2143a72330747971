// A loop nest over any number of operands, visited a tile at a time. Indexed moves, selects and
// scans run on it.
#ifndef OPWEAVE_ENGINE_INDEXED_SWEEP_H
#define OPWEAVE_ENGINE_INDEXED_SWEEP_H

#include "common/address.h"
#include "engine/strided/nest.h"

#define OWI_MAX_OPERANDS (2 + OWI_MAX_LOOKUPS)

// The innermost loops, which span the tiles. Tiles are one plane deep unless a job asks for more.
enum { OWI_COLUMNS, OWI_ROWS, OWI_PLANES };

typedef struct owi_loop {
  ptrdiff_t extent;
  ptrdiff_t strides[OWI_MAX_OPERANDS];
} owi_loop;

typedef struct owi_sweep {
  int operands;
  int rank;
  uintptr_t origins[OWI_MAX_OPERANDS];
  owi_loop loops[OWI_MAX_AXES]; // Innermost first.
  ptrdiff_t tile_planes;
  ptrdiff_t tile_rows;
  ptrdiff_t tile_columns;
} owi_sweep;

typedef struct owi_tile {
  uintptr_t at[OWI_MAX_OPERANDS];
  ptrdiff_t planes;
  ptrdiff_t rows;
  ptrdiff_t columns;
} owi_tile;

typedef void owi_visit(const void *job, const owi_tile *tile);

static inline size_t owi_stride_size(ptrdiff_t stride) {
  return stride < 0 ? 0 - (size_t)stride : (size_t)stride;
}

static inline void owi_include(owi_range *range, int64_t index) {
  range->low = index < range->low ? index : range->low;
  range->high = index > range->high ? index : range->high;
}

// Starts a sweep of no loops, and of whole planes as tiles.
static inline void owi_clear_sweep(owi_sweep *sweep, int operands) {
  sweep->operands = operands;
  sweep->rank = 0;
  sweep->tile_planes = 1;
  sweep->tile_rows = sweep->tile_columns = PTRDIFF_MAX;
}

// Starts a sweep over the points of `move`, with OWI_TO and OWI_FROM as its operands.
void owi_start_sweep(owi_sweep *sweep, const owi_move *move);

// Adds an operand that has `strides` along the axes of `move`.
void owi_add_operand(owi_sweep *sweep, const owi_move *move, uintptr_t origin,
                     const ptrdiff_t *strides);

// Puts the loops in the memory order of the first operand. Those along which it stands still keep
// their order, and are placed as if their stride were `still`.
void owi_sort_loops(owi_sweep *sweep, size_t still);

// Joins the neighbours that act as one loop, and leaves at least two. The order of points is kept.
void owi_merge_loops(owi_sweep *sweep);

// Whether no loop moves an operand.
bool owi_is_constant(const owi_sweep *sweep, int operand);

// Fills `bytes` of `pattern`, a whole number of elements, with the cast of the element at `from`.
void owi_repeat_element(char *pattern, size_t bytes, ow_dtype dtype, uintptr_t from,
                        ow_dtype from_dtype);

static inline void owi_advance_tile(owi_tile *tile, const owi_sweep *sweep, int loop,
                                    ptrdiff_t steps) {
  for (int k = 0; k < sweep->operands; k++) {
    tile->at[k] += (uintptr_t)steps * (uintptr_t)sweep->loops[loop].strides[k];
  }
}

// Visits every tile, in order.
void owi_visit_tiles(const owi_sweep *sweep, owi_visit *visit, const void *job);

// The same, but traced as `step`, and shared between threads if a `cost` for each point, in bytes
// copied, makes that pay. Only loops that move OWI_TO are split. A cost of 0 keeps it in order.
void owi_run_sweep(const ow_context *context, const owi_sweep *sweep, ow_step step, size_t cost,
                   owi_visit *visit, const void *job);

// One side of a tile's copy.
typedef struct owi_plane {
  uintptr_t at;
  ow_dtype dtype;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride;
} owi_plane;

static inline owi_plane owi_plane_of(const owi_sweep *sweep, const owi_tile *tile, int operand,
                                     ow_dtype dtype) {
  return (owi_plane){tile->at[operand], dtype, sweep->loops[OWI_ROWS].strides[operand],
                     sweep->loops[OWI_COLUMNS].strides[operand]};
}

// A plane that holds a tile's elements side by side in `buffer`.
static inline owi_plane owi_packed_plane(void *buffer, const owi_tile *tile, ow_dtype dtype) {
  const ptrdiff_t width = (ptrdiff_t)owi_width(dtype);
  return (owi_plane){(uintptr_t)buffer, dtype, tile->columns * width, width};
}

// Makes `move` copy one plane of a tile, between planes of one dtype.
void owi_describe_tile(owi_move *move, const owi_tile *tile, const owi_plane *to,
                       const owi_plane *from);

// Runs such a move.
void owi_move_tile(ow_isa isa, const owi_tile *tile, const owi_plane *to, const owi_plane *from);

// Casts a tile into a packed plane. The source is packed into `spare` first, unless it is there or
// is a single contiguous row. The strided engine could do both at once, but with a second buffer.
void owi_cast_tile(ow_isa isa, const owi_tile *tile, const owi_plane *to, owi_plane from,
                   char *spare);

// Shrinks the tiles to at most `rows` by `columns`.
void owi_shrink_tiles(owi_sweep *sweep, ptrdiff_t rows, ptrdiff_t columns);

// Shrinks the tiles to at most `capacity` points, keeping them as wide as it can.
void owi_limit_tiles(owi_sweep *sweep, ptrdiff_t capacity);

#endif
