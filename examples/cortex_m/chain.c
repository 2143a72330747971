// Dequantises an int8 picture, normalises each channel and quantises it again, in one prepared
// pass. It checks every element, and reports what that cost.
#include "board.h"

#include <math.h>
#include <opweave/graph.h>
#include <opweave/opweave.h>

enum { HEIGHT = 24, WIDTH = 24, CHANNELS = 3, COUNT = HEIGHT * WIDTH * CHANNELS };
enum { IN_ZERO = -128, OUT_ZERO = -14 };
#define IN_SCALE (1 / 256.0F)
#define OUT_SCALE (1 / 64.0F)

static const float mean[CHANNELS] = {0.485F, 0.456F, 0.406F};
static const float gain[CHANNELS] = {1 / 0.229F, 1 / 0.224F, 1 / 0.225F};

// The inputs come first, then the outputs, and then the rest.
enum { PICTURE, RESULT, MEAN, GAIN, REAL, CENTRED, SCALED, VALUES };
static ow_tensor values[VALUES];

#define INPUT(value)           \
  {                            \
    OW_KIND_TENSOR, {          \
      .tensor = &values[value] \
    }                          \
  }
#define OUTPUT(value)          \
  {                            \
    OW_KIND_OUTPUT, {          \
      .output = &values[value] \
    }                          \
  }
#define INT(number)       \
  {                       \
    OW_KIND_INT, {        \
      .integer = (number) \
    }                     \
  }
#define AS_INT8(scale, zero)                                                     \
  {OW_KIND_FLOAT, {.real = (scale)}}, INT(zero), INT(INT8_MIN), INT(INT8_MAX), { \
    OW_KIND_DTYPE, {                                                             \
      .dtype = OW_INT8                                                           \
    }                                                                            \
  }
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const ow_value dequantise[] = {
    INPUT(PICTURE), AS_INT8(IN_SCALE, IN_ZERO), {.kind = OW_KIND_NONE}, OUTPUT(REAL)};
static const ow_value centre[] = {INPUT(REAL),
                                  INPUT(MEAN),
                                  {OW_KIND_SCALAR, {.scalar = {.dtype = OW_INT64, .integer = 1}}},
                                  OUTPUT(CENTRED)};
static const ow_value scale[] = {INPUT(CENTRED), INPUT(GAIN), OUTPUT(SCALED)};
static const ow_value quantise[] = {INPUT(SCALED), AS_INT8(OUT_SCALE, OUT_ZERO), OUTPUT(RESULT)};

static ow_context context;
static max_align_t plan[4096 / sizeof(max_align_t)];
static max_align_t work[32768 / sizeof(max_align_t)]; // After preparing, it serves as scratch.
static ow_value_report reports[VALUES];
static ow_graph_size size;
static int8_t picture[COUNT];
static int8_t result[COUNT];

static ow_status prepare(void) {
  values[PICTURE] = values[RESULT] =
      ow_dense_tensor(NULL, OW_INT8, OW_INTS(HEIGHT, WIDTH, CHANNELS));
  values[MEAN] = ow_dense_tensor((void *)mean, OW_FLOAT32, OW_INTS(CHANNELS));
  values[GAIN] = ow_dense_tensor((void *)gain, OW_FLOAT32, OW_INTS(CHANNELS));
  values[REAL].dtype = values[CENTRED].dtype = values[SCALED].dtype = OW_FLOAT32;
  const ow_node nodes[] = {
      {ow_find_op("quantized_decomposed::dequantize_per_tensor.out"), dequantise,
       COUNT_OF(dequantise)},
      {ow_find_op("aten::sub.out"), centre, COUNT_OF(centre)},
      {ow_find_op("aten::mul.out"), scale, COUNT_OF(scale)},
      {ow_find_op("quantized_decomposed::quantize_per_tensor.out"), quantise, COUNT_OF(quantise)},
  };
  const ow_graph graph = {.nodes = nodes,
                          .node_count = COUNT_OF(nodes),
                          .values = values,
                          .value_count = VALUES,
                          .input_count = 1,
                          .output_count = 1};
  const ow_graph_memory memory = {plan, sizeof plan, work, sizeof work, reports};
  return ow_prepare_graph(&context, &graph, &memory, &size);
}

static size_t count_wrong(void) {
  size_t wrong = 0;
  for (size_t k = 0; k < COUNT; k++) {
    const float real =
        ((float)(picture[k] - IN_ZERO) * IN_SCALE - mean[k % CHANNELS]) * gain[k % CHANNELS];
    const int level = (int)rintf(real / OUT_SCALE) + OUT_ZERO;
    wrong += result[k] != (level < INT8_MIN ? INT8_MIN : level > INT8_MAX ? INT8_MAX : level);
  }
  return wrong;
}

int main(void) {
  context = ow_default_context();
  for (size_t k = 0; k < COUNT; k++) {
    picture[k] = (int8_t)(k * 37);
  }
  paint_stack();
  ow_status status = prepare();
  const size_t stack_to_prepare = stack_used();
  paint_stack();
  if (status == OW_OK) {
    status = ow_run(&context, (const ow_plan *)plan, (void *[]){picture, result}, work);
  }
  const size_t stack_to_run = stack_used();
  if (status != OW_OK) {
    print(context.message);
    report("\nwork: ", size.work_bytes, " bytes\n");
    return 1;
  }
  size_t stored = 0;
  for (size_t value = REAL; value < VALUES; value++) {
    stored += reports[value].fate != OW_FATE_FUSED;
  }
  report("flash: ", library_flash(), " bytes\n");
  report("stack: ", stack_to_run, " bytes\n");
  report("plan: ", size.plan_bytes, " bytes\n");
  report("scratch: ", size.scratch_bytes, " bytes\n");
  report("while preparing: ", size.work_bytes, " bytes of work, ");
  report("and ", stack_to_prepare, " of stack\n");
  report("", stored, " values not fused, ");
  report("", count_wrong(), " elements wrong\n");
  return stored + count_wrong() != 0;
}
