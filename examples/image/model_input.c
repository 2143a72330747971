#include "model_input.h"

#include <stdlib.h>

// The graph's input and output come first.
enum {
  PIXELS,
  RESULT,
  ROWS,
  CROPPED,
  MIRRORED,
  PLANES,
  FLOATS,
  UNIT,
  CENTRED,
  MEAN,
  SPREAD,
  VALUES
};

#define IN(value) ((ow_value){OW_KIND_TENSOR, {.tensor = &values[value]}})
#define OUT(value) ((ow_value){OW_KIND_OUTPUT, {.output = &values[value]}})
#define INT(number) ((ow_value){OW_KIND_INT, {.integer = (number)}})
#define INTS(...) ((ow_value){OW_KIND_INTS, {.ints = OW_INTS(__VA_ARGS__)}})
#define SCALAR(number) ((ow_value){OW_KIND_SCALAR, {.scalar = ow_int_scalar(number)}})
#define NO ((ow_value){OW_KIND_BOOL, {.boolean = false}})
#define NONE ((ow_value){OW_KIND_NONE, {0}})
#define NODE(name, ...)                                         \
  ((ow_node){ow_find_op(name), (const ow_value[]){__VA_ARGS__}, \
             sizeof((ow_value[]){__VA_ARGS__}) / sizeof(ow_value)})

static const char no_memory[] = "it is too large for this machine's memory";

// Gives the graph more memory until it has enough.
static const char *prepare(model_input *input, const ow_graph *graph) {
  ow_value_report reports[VALUES];
  ow_graph_memory memory = {.reports = reports};
  ow_graph_size *size = &input->size;
  for (;;) {
    const ow_status status = ow_prepare_graph(&input->context, graph, &memory, size);
    free(memory.work);
    if (status == OW_OK) {
      break;
    }
    if (size->work_bytes <= memory.work_capacity && size->plan_bytes <= memory.plan_capacity) {
      return input->context.message;
    }
    free(input->plan);
    input->plan = malloc(size->plan_bytes + 1);
    memory = (ow_graph_memory){input->plan, size->plan_bytes, malloc(size->work_bytes),
                               size->work_bytes, reports};
    if (!memory.plan || !memory.work) {
      free(memory.work);
      return no_memory;
    }
  }
  for (int k = 0; k < VALUES; k++) {
    input->pass_count += reports[k].fate == OW_FATE_STORED || reports[k].fate == OW_FATE_CALLED;
  }
  input->result = graph->values[RESULT];
  input->result.data = calloc(bytes_of(&input->result), 1);
  input->scratch = malloc(size->scratch_bytes);
  return input->result.data && input->scratch ? NULL : no_memory;
}

const char *prepare_model_input(model_input *input, const image *picture, bool fused) {
  float mean[] = {0.485F, 0.456F, 0.406F}; // ImageNet's.
  float spread[] = {0.229F, 0.224F, 0.225F};
  ow_tensor values[VALUES] = {
      [PIXELS] = picture->pixels,
      [RESULT] = ow_resizable_tensor(NULL, OW_FLOAT32, SIZE_MAX),
      [MEAN] = ow_dense_tensor(mean, OW_FLOAT32, OW_INTS(3, 1, 1)),
      [SPREAD] = ow_dense_tensor(spread, OW_FLOAT32, OW_INTS(3, 1, 1)),
  };
  for (int k = ROWS; k <= CENTRED; k++) {
    values[k].dtype = k < FLOATS ? picture->pixels.dtype : OW_FLOAT32;
  }
  const int64_t height = picture->pixels.sizes[0];
  const int64_t width = picture->pixels.sizes[1];
  const ow_node nodes[] = {
      NODE("aten::narrow_copy.out", IN(PIXELS), INT(0), INT(height / 16), INT(height - height / 8),
           OUT(ROWS)),
      NODE("aten::narrow_copy.out", IN(ROWS), INT(1), INT(width / 16), INT(width - width / 8),
           OUT(CROPPED)),
      NODE("aten::flip.out", IN(CROPPED), INTS(1), OUT(MIRRORED)),
      NODE("aten::permute_copy.out", IN(MIRRORED), INTS(2, 0, 1), OUT(PLANES)),
      NODE("aten::_to_copy.out", IN(PLANES), NO, NONE, OUT(FLOATS)),
      NODE("aten::div.Scalar_out", IN(FLOATS), SCALAR(picture->white), OUT(UNIT)),
      NODE("aten::sub.out", IN(UNIT), IN(MEAN), SCALAR(1), OUT(CENTRED)),
      NODE("aten::div.out", IN(CENTRED), IN(SPREAD), OUT(RESULT)),
  };
  const ow_graph graph = {.nodes = nodes,
                          .node_count = sizeof nodes / sizeof nodes[0],
                          .values = values,
                          .value_count = VALUES,
                          .input_count = 1,
                          .output_count = 1,
                          .unfused = !fused};
  *input = (model_input){.context = ow_default_context(),
                         .op_count = graph.node_count,
                         .pixels = picture->pixels.data};
  return prepare(input, &graph);
}

void make_model_input(void *input) {
  model_input *own = input;
  if (ow_run(&own->context, own->plan, (void *[]){own->pixels, own->result.data}, own->scratch) !=
      OW_OK) {
    abort(); // The graph has no index to be out of range, and its buffers are apart.
  }
}

void free_model_input(const model_input *input) {
  free(input->plan);
  free(input->scratch);
  free(input->result.data);
}
