// Makes one small call, for bench/count-instructions to count. With no argument, lists the calls.
// Usage: opweave_small_calls [NUMBER [resizable | prepared]]
#include <opweave/opweave.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RANK 4

typedef enum op { FLIP, PERMUTE, SLICE } op;

typedef struct call {
  op op;
  size_t count;
  int64_t numbers[RANK]; // The dims, or else a slice's dim, start, end and step.
} call;

static const char *const op_names[] = {"flip", "permute", "slice"};
static const int64_t shapes[][RANK] = {{2, 2, 4, 4}, {1, 4, 4, 4}, {4, 4, 2, 2}, {2, 2, 2, 8}};
static const call calls[] = {
    {FLIP, 1, {3}},
    {FLIP, 1, {1}},
    {FLIP, 2, {1, 3}},
    {PERMUTE, 4, {0, 2, 3, 1}},
    {PERMUTE, 4, {0, 2, 1, 3}},
    {PERMUTE, 4, {3, 2, 1, 0}},
    {SLICE, 4, {2, 1, 4, 1}},
    {SLICE, 4, {3, 0, 8, 2}},
};

#define CALLS (sizeof calls / sizeof *calls)
#define CASES (CALLS * (sizeof shapes / sizeof *shapes))

static void print_list(const int64_t *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    printf("%s%d%s", i == 0 ? " [" : "", (int)numbers[i], i + 1 < count ? ", " : "]");
  }
}

static ow_status run_prepared(ow_context *context, const call *c, const ow_tensor *input,
                              ow_tensor *output) {
  static const char *const names[] = {"aten::flip.out", "aten::permute_copy.out",
                                      "aten::slice_copy.Tensor_out"};
  static max_align_t plan[256];
  static max_align_t scratch[256];
  ow_value args[2 + RANK] = {{OW_KIND_TENSOR, {.tensor = input}},
                             {OW_KIND_INTS, {.ints = {c->numbers, c->count}}}};
  size_t count = c->op == SLICE ? 1 : 2;
  for (size_t k = 0; c->op == SLICE && k < c->count; k++) {
    args[count++] = (ow_value){OW_KIND_INT, {.integer = c->numbers[k]}};
  }
  args[count++] = (ow_value){OW_KIND_OUTPUT, {.output = output}};
  ow_plan_size size;
  const ow_status status =
      ow_prepare(context, ow_find_op(names[c->op]), args, count, plan, sizeof plan, &size);
  void *const data[] = {input->data, output->data};
  return status != OW_OK ? status : ow_run(context, (const ow_plan *)plan, data, scratch);
}

// The input has 64 floats. The output has the result's shape already, unless it is resizable.
static int make_call(const int64_t *shape, const call *c, const char *way) {
  const bool resizable = strcmp(way, "resizable") == 0;
  static float from[64];
  static float to[64];
  ow_context context = ow_default_context();
  const ow_tensor input = ow_dense_tensor(from, OW_FLOAT32, (ow_ints){shape, RANK});
  const int64_t *n = c->numbers;
  const ow_ints dims = {n, c->count};
  ow_tensor output = input;
  if (c->op == PERMUTE) {
    ow_permute_copy_shape(&context, &input, dims, &output);
  } else if (c->op == SLICE) {
    ow_slice_copy_shape(&context, &input, n[0], &n[1], &n[2], n[3], &output);
  }
  output = resizable ? ow_resizable_tensor(to, OW_FLOAT32, sizeof to)
                     : ow_dense_tensor(to, OW_FLOAT32, (ow_ints){output.sizes, RANK});
  const ow_status status = strcmp(way, "prepared") == 0 ? run_prepared(&context, c, &input, &output)
                           : c->op == FLIP              ? ow_flip(&context, &input, dims, &output)
                           : c->op == PERMUTE
                               ? ow_permute_copy(&context, &input, dims, &output)
                               : ow_slice_copy(&context, &input, n[0], &n[1], &n[2], n[3], &output);
  if (status != OW_OK) {
    (void)fprintf(stderr, "%s\n", context.message);
  }
  return status == OW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    const size_t n = strtoul(argv[1], NULL, 10) % CASES;
    return make_call(shapes[n / CALLS], &calls[n % CALLS], argc > 2 ? argv[2] : "");
  }
  for (size_t n = 0; n < CASES; n++) {
    printf("%zu %-7s", n, op_names[calls[n % CALLS].op]);
    print_list(shapes[n / CALLS], RANK);
    print_list(calls[n % CALLS].numbers, calls[n % CALLS].count);
    printf("\n");
  }
  return EXIT_SUCCESS;
}
