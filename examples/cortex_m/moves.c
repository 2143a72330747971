// Permutes, joins and pads int8 tensors, checks every element, and reports what that cost.
#include "board.h"

#include <opweave/opweave.h>
#include <string.h>

enum { ROOM = 1024, PAD_VALUE = -128 };

static ow_context context;
static _Alignas(8) int8_t input_memory[ROOM + 8];
static _Alignas(8) int8_t output_memory[ROOM + 8];
static size_t misalignment;
static size_t most_stack;

// Calls an op, and notes the stack that it took.
#define MEASURED(call) (paint_stack(), note_stack(call))

static ow_status note_stack(ow_status status) {
  const size_t used = stack_used();
  most_stack = used > most_stack ? used : most_stack;
  return status;
}

static ow_tensor input(ow_ints sizes) {
  return ow_dense_tensor(input_memory + misalignment, OW_INT8, sizes);
}

static ow_tensor output(void) {
  memset(output_memory, 0, sizeof output_memory);
  return ow_resizable_tensor(output_memory + misalignment * 3 % 8, OW_INT8, ROOM);
}

static int8_t element(const ow_tensor *tensor, const int64_t *coordinate) {
  ptrdiff_t index = 0;
  for (int d = 0; d < tensor->rank; d++) {
    index += (ptrdiff_t)coordinate[d] * (ptrdiff_t)tensor->strides[d];
  }
  return ((const int8_t *)tensor->data)[index];
}

// Steps to the next coordinate of `tensor`. False after the last.
static bool advance(const ow_tensor *tensor, int64_t *coordinate) {
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (++coordinate[d] < tensor->sizes[d]) {
      return true;
    }
    coordinate[d] = 0;
  }
  return false;
}

static bool permutes(ow_ints sizes, ow_ints dims) {
  const ow_tensor in = input(sizes);
  ow_tensor out = output();
  bool right = MEASURED(ow_permute_copy(&context, &in, dims, &out)) == OW_OK && out.rank == in.rank;
  int64_t at[OW_MAX_RANK] = {0};
  do {
    int64_t from[OW_MAX_RANK] = {0};
    for (int d = 0; d < in.rank; d++) {
      right = right && out.sizes[d] == in.sizes[dims.at[d]];
      from[dims.at[d]] = at[d];
    }
    right = right && element(&out, at) == element(&in, from);
  } while (right && advance(&out, at));
  return right;
}

static bool joins(ow_ints first_sizes, ow_ints second_sizes, int dim) {
  const ow_tensor first = input(first_sizes);
  ow_tensor second = input(second_sizes);
  second.data = (int8_t *)first.data + ROOM / 2;
  const ow_tensors both = {(const ow_tensor *[]){&first, &second}, 2};
  ow_tensor out = output();
  bool right = MEASURED(ow_cat(&context, both, dim, &out)) == OW_OK && out.rank == first.rank;
  int64_t at[OW_MAX_RANK] = {0};
  do {
    int64_t in_second[OW_MAX_RANK] = {0};
    for (int d = 0; d < first.rank; d++) {
      right = right && out.sizes[d] == first.sizes[d] + (d == dim ? second.sizes[d] : 0);
      in_second[d] = at[d] - (d == dim ? first.sizes[d] : 0);
    }
    right = right && element(&out, at) ==
                         (in_second[dim] < 0 ? element(&first, at) : element(&second, in_second));
  } while (right && advance(&out, at));
  return right;
}

// `pad` has a pair for every dimension, starting with the last.
static bool pads(ow_ints sizes, ow_ints pad) {
  const ow_tensor in = input(sizes);
  const ow_scalar value = ow_int_scalar(PAD_VALUE);
  ow_tensor out = output();
  bool right =
      MEASURED(ow_constant_pad_nd(&context, &in, pad, value, &out)) == OW_OK && out.rank == in.rank;
  int64_t at[OW_MAX_RANK] = {0};
  do {
    int64_t from[OW_MAX_RANK] = {0};
    bool inside = true;
    for (int d = 0; d < in.rank; d++) {
      const int64_t *pair = &pad.at[pad.count - 2 * (size_t)(d + 1)];
      right = right && out.sizes[d] == pair[0] + in.sizes[d] + pair[1];
      from[d] = at[d] - pair[0];
      inside = inside && from[d] >= 0 && from[d] < in.sizes[d];
    }
    right = right && element(&out, at) == (inside ? element(&in, from) : PAD_VALUE);
  } while (right && advance(&out, at));
  return right;
}

static bool refuses_to_pad(ow_ints pad, ow_scalar value) {
  const ow_tensor in = input(OW_INTS(2, 2));
  ow_tensor out = output();
  const bool refused = MEASURED(ow_constant_pad_nd(&context, &in, pad, value, &out)) != OW_OK;
  return refused && context.message[0] != '\0' && out.rank == output().rank;
}

static size_t passed, failed;

static void expect(const char *what, bool held) {
  if (held) {
    passed++;
    return;
  }
  failed++;
  print("FAILED: ");
  print(what);
  print("\n  ");
  print(context.message);
  print("\n");
}

static void check_ops(void) {
  expect("NCHW to NHWC", permutes(OW_INTS(1, 3, 16, 17), OW_INTS(0, 2, 3, 1)));
  expect("a transpose", permutes(OW_INTS(31, 32), OW_INTS(1, 0)));
  expect("six dimensions", permutes(OW_INTS(2, 3, 2, 5, 3, 4), OW_INTS(5, 3, 1, 4, 2, 0)));
  for (int64_t run = 1; run <= 33; run++) {
    expect("permuted runs", permutes(OW_INTS(5, 6, run), OW_INTS(1, 0, 2)));
    expect("joined channels", joins(OW_INTS(3, 4, run), OW_INTS(3, 4, 3), 2));
    expect("a border", pads(OW_INTS(2, 3, run), OW_INTS(0, 0, 1, 1, 1, 2)));
  }
  expect("six joined", joins(OW_INTS(2, 2, 3, 2, 2, 3), OW_INTS(2, 2, 4, 2, 2, 3), 2));
  expect("a crop", pads(OW_INTS(9, 20), OW_INTS(-3, 5, 2, -1)));
  expect("six padded",
         pads(OW_INTS(2, 2, 2, 2, 2, 2), OW_INTS(1, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1)));

  const ow_scalar zero = ow_int_scalar(0);
  expect("an integer beyond int8", refuses_to_pad(OW_INTS(1, 1), ow_int_scalar(300)));
  expect("a float beyond int8", refuses_to_pad(OW_INTS(1, 1), ow_float_scalar(2.5e30)));
  expect("half a pair", refuses_to_pad(OW_INTS(1, 1, 1), zero));
  expect("bytes that wrap size_t to 0", refuses_to_pad(OW_INTS(0, 65534, 0, 65534), zero));
  expect("a size that wraps to 2", refuses_to_pad(OW_INTS(0, INT64_C(1) << 32), zero));
}

int main(void) {
  context = ow_default_context();
  uint32_t random = 1;
  for (size_t i = 0; i < sizeof input_memory; i++) {
    random = random * 1103515245U + 12345U;
    input_memory[i] = (int8_t)(random >> 24);
  }
  for (misalignment = 0; misalignment < 8; misalignment++) {
    check_ops();
  }
  report("flash: ", library_flash(), " bytes\n");
  report("stack: ", most_stack, " bytes\n");
  report("", passed, " passed, ");
  report("", failed, " failed\n");
  return failed != 0;
}
