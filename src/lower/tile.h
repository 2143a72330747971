// Cuts a box into tiles: so that what they stage fits the scratch, so that they stay in the cache,
// or so that threads can share them. All tiles of a step have one shape, and ragged edges get steps
// of their own, so no point is visited twice.
#ifndef OPWEAVE_LOWER_TILE_H
#define OPWEAVE_LOWER_TILE_H

#include "lower/box.h"

// Adds the steps for one tile, and leaves its operands as they were. It may be called for shapes
// that are then dropped: that is how its scratch is measured.
typedef void owi_tile_body(owi_builder *builder, const owi_box *tile, void *job);

// Zero is the default for all but `body`.
typedef struct owi_tiling {
  owi_tile_body *body;
  owi_tile_body *too_large; // Takes any part of the box whose least tile needs too much scratch.
  void *job;
  owi_scratch_size scratch; // The most that it may take, unless it is within another tile.

  // Bounds on a tile's extents. Between them it grows from the innermost axis outwards.
  ptrdiff_t least[OWI_MAX_AXES];
  ptrdiff_t most[OWI_MAX_AXES];
  // Bounds on its points, along the axes that `least` does not keep whole.
  ptrdiff_t least_points;
  ptrdiff_t most_points;

  owi_axes in_order; // Points that differ only along these keep their order, on one thread.
  owi_axes fastest;  // An axis whose loop is to be the innermost.
  size_t point_work; // In bytes copied; with 0, threads do not share the tiles.
  bool fits_threads; // Tiles may be cut for the threads of the builder's context.
} owi_tiling;

// The addresses of the operands are changed meanwhile.
void owi_tile(owi_builder *builder, const owi_box *box, const owi_tiling *tiling);

#endif
