// Draws a graph at random, and makes each of its calls on the way, for the results to expect.
#ifndef OPWEAVE_TESTS_GRAPH_DRAWING_H
#define OPWEAVE_TESTS_GRAPH_DRAWING_H

#include "harness/src/random.h"
#include "sketch.h"

enum { DRAWN_INPUTS = 6, MOST_DRAWN_NODES = 24, MOST_DRAWN_VALUES = 256 };

// Every value of its sketch has its data. It has no outputs yet.
typedef struct drawing {
  sketch sketch;
  owt_random *random;
  size_t inputs_used;
  size_t usable_count;
  ow_tensor *usable[MOST_DRAWN_VALUES]; // In the order in which they came to be.

  // A value that depends on the order of a sum. Only well-conditioned ops read it, and `magnitude`
  // bounds all that they read and write.
  bool is_inexact[MOST_DRAWN_VALUES];
  double magnitude;
} drawing;

void draw_graph(drawing *d, owt_random *random);

// A tensor of random elements, in any order and sometimes with gaps or reversed.
ow_tensor draw_tensor(sketch *s, owt_random *random, ow_dtype dtype, ow_ints shape);

void *element_at(const ow_tensor *tensor, int64_t position);

#endif
