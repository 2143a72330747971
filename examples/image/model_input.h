// Turns a picture into a model's input, with a graph: cropped, mirrored, in planes and normalised.
#ifndef IMAGE_MODEL_INPUT_H
#define IMAGE_MODEL_INPUT_H

#include "ppm.h"

#include <opweave/graph.h>

typedef struct model_input {
  ow_context context;
  size_t op_count;
  size_t pass_count;
  ow_graph_size size;
  void *plan;
  void *scratch;
  void *pixels;
  ow_tensor result; // float32 [3, height, width]
} model_input;

// Returns what went wrong, or NULL. Either way, `input` is to be freed.
const char *prepare_model_input(model_input *input, const image *picture, bool fused);

// For race_memcpy.
void make_model_input(void *input);

void free_model_input(const model_input *input);

#endif
