// A batch of moves with the memory that they use, checked against a naive loop.
#ifndef OPWEAVE_TESTS_ENGINE_SCENE_H
#define OPWEAVE_TESTS_ENGINE_SCENE_H

#include "lower/moves.h"

#define SCENE_MOVES 16
#define SCENE_BUFFERS (2 * SCENE_MOVES + 1)
#define SCENE_RANK 6

typedef struct buffer {
  char *data;
  size_t bytes;
  char *block; // What was mapped or allocated.
  size_t mapped;
} buffer;

typedef struct scene {
  uint64_t random;
  owi_move moves[SCENE_MOVES];
  size_t count;
  buffer buffers[SCENE_BUFFERS];
  size_t buffer_count;
} scene;

// A number from 0 up to `limit`.
ptrdiff_t draw(scene *s, ptrdiff_t limit);

// Random bytes that cover exactly the span of a tensor, and lie against an unreadable page or at
// an odd address. Returns the address of its element 0.
char *add_tensor(scene *s, const ptrdiff_t *extents, const ptrdiff_t *strides, int rank,
                 ow_dtype dtype);

// Runs the moves, at once or as a plan over slots, and frees the memory. Returns whether every byte
// is as the naive loop leaves it.
bool run_and_compare(scene *s, const ow_context *context);

// Scenes of about `elements` elements at most.
void draw_single_move(scene *s, ptrdiff_t elements);
void draw_pieces(scene *s, ptrdiff_t elements);        // A tensor joined from, or cut into, pieces.
void draw_borders(scene *s, ptrdiff_t elements);       // A matrix per plane, in nine boxes.
void draw_runs(scene *s, ptrdiff_t elements);          // Contiguous pieces, which may overlap.
void draw_transposition(scene *s, ptrdiff_t elements); // With rows of one or two axes.

#endif
