#include "sweep_cases.h"

#include <stdio.h>

#define DESCRIBE(c, ...) (void)snprintf((c)->text, sizeof(c)->text, __VA_ARGS__)

static int64_t choose(sweep_case *c, int64_t limit) {
  const int64_t chosen = c->choice % limit;
  c->choice /= limit;
  return chosen;
}

// The least odd number, or power of two, that is at least `least`.
static int64_t long_stride(const sweep_case *c, int64_t least) {
  int64_t power = 1;
  while (power < least) {
    power *= 2;
  }
  return c->power_of_two ? power : least | 1;
}

static int64_t how_many(const sweep_case *c, int64_t elements_each) {
  return (c->elements + elements_each - 1) / elements_each;
}

static void set_shapes(sweep_case *c, ow_ints input, ow_ints output) {
  c->input = ow_dense_tensor(c->from, c->dtype, input);
  c->output = ow_dense_tensor(c->to, c->dtype, output);
}

static void prepare_transpose(sweep_case *c) {
  const int64_t longest = how_many(c, 2 * c->extent);
  const int64_t wanted = (int64_t)24 << choose(c, 8);
  const int64_t other = long_stride(c, wanted < longest ? wanted : longest);
  c->inverse = choose(c, 2);
  c->planes = how_many(c, other * c->extent);
  c->rows = c->inverse ? c->extent : other;
  const int64_t columns = c->inverse ? other : c->extent;
  set_shapes(c, OW_INTS(c->planes, c->rows, columns), OW_INTS(c->planes, columns, c->rows));
  DESCRIBE(c, "[%d, %d, %d]", (int)c->planes, (int)c->rows, (int)columns);
}

static ow_status call_transpose(ow_context *context, sweep_case *c) {
  return ow_permute_copy(context, &c->input, OW_INTS(0, 2, 1), &c->output);
}

static int64_t transpose_source(const sweep_case *c, int64_t index) {
  const int64_t within = index % c->input.strides[0];
  return index - within + within % c->rows * c->input.sizes[2] + within / c->rows;
}

// Reverses the inner axis, or the order of the short rows along it.
static void prepare_reversal(sweep_case *c) {
  c->inverse = choose(c, 2);
  c->rows = long_stride(c, 24 << choose(c, 4));
  c->planes = how_many(c, c->rows * c->extent);
  set_shapes(c, OW_INTS(c->planes, c->rows, c->extent), OW_INTS(c->planes, c->rows, c->extent));
  DESCRIBE(c, "[%d, %d, %d] along %d", (int)c->planes, (int)c->rows, (int)c->extent,
           c->inverse ? 1 : 2);
}

static ow_status call_reversal(ow_context *context, sweep_case *c) {
  return ow_flip(context, &c->input, OW_INTS(c->inverse ? 1 : 2), &c->output);
}

static int64_t reversal_source(const sweep_case *c, int64_t index) {
  return c->inverse ? index + (c->rows - 1 - 2 * (index / c->extent % c->rows)) * c->extent
                    : index + c->extent - 1 - 2 * (index % c->extent);
}

// Joins separate tensors along their inner axis, or takes them apart again: either `extent` of them
// with one element each, or two to four with `extent` elements.
static void prepare_interleave(sweep_case *c) {
  c->inverse = choose(c, 2);
  c->step = choose(c, 2) ? 1 : c->extent;
  c->planes = c->step == 1 ? c->extent : 2 + choose(c, 3);
  c->rows = long_stride(c, how_many(c, c->planes * c->step));
  set_shapes(c, OW_INTS(c->rows, c->planes * c->step), OW_INTS(c->rows, c->planes * c->step));
  const int64_t bytes = c->rows * c->step * (int64_t)ow_dtype_size(c->dtype);
  for (int64_t p = 0; p < c->planes; p++) {
    char *data = (c->inverse ? c->to : c->from) + p * bytes;
    c->pieces[p] = ow_dense_tensor(data, c->dtype, OW_INTS(c->rows, c->step));
    c->piece_list[p] = &c->pieces[p];
  }
  DESCRIBE(c, "%s %d of [%d, %d]", c->inverse ? "split" : "cat", (int)c->planes, (int)c->rows,
           (int)c->step);
}

static ow_status call_interleave(ow_context *context, sweep_case *c) {
  const size_t count = (size_t)c->planes;
  if (c->inverse) {
    return ow_split_copy(context, &c->input, c->step, 1, (ow_outputs){c->piece_list, count});
  }
  const ow_tensors pieces = {(const ow_tensor *const *)c->piece_list, count};
  return ow_cat(context, pieces, 1, &c->output);
}

static int64_t interleave_source(const sweep_case *c, int64_t index) {
  const int64_t run = index / c->step;
  const int64_t source = c->inverse ? run % c->rows * c->planes + run / c->rows
                                    : run % c->planes * c->rows + run / c->planes;
  return source * c->step + index % c->step;
}

static void prepare_slice(sweep_case *c) {
  c->step = 1 + choose(c, 3);
  c->rows = how_many(c, c->extent);
  const int64_t length = long_stride(c, c->extent * c->step);
  set_shapes(c, OW_INTS(c->rows, length), OW_INTS(c->rows, c->extent));
  DESCRIBE(c, "[%d, %d][:, :%d:%d]", (int)c->rows, (int)length, (int)(c->extent * c->step),
           (int)c->step);
}

static ow_status call_slice(ow_context *context, sweep_case *c) {
  const int64_t end = c->extent * c->step;
  return ow_slice_copy(context, &c->input, 1, NULL, &end, c->step, &c->output);
}

static int64_t slice_source(const sweep_case *c, int64_t index) {
  return index / c->extent * c->input.sizes[1] + index % c->extent * c->step;
}

static void prepare_window(sweep_case *c) {
  c->step = 1 + choose(c, c->extent);
  const int64_t length = long_stride(c, 100 << choose(c, 4));
  c->rows = (length - c->extent) / c->step + 1;
  c->planes = how_many(c, c->rows * c->extent);
  set_shapes(c, OW_INTS(c->planes, length), OW_INTS(c->planes, c->rows, c->extent));
  DESCRIBE(c, "[%d, %d] size %d step %d", (int)c->planes, (int)length, (int)c->extent,
           (int)c->step);
}

static ow_status call_window(ow_context *context, sweep_case *c) {
  return ow_unfold_copy(context, &c->input, 1, c->extent, c->step, &c->output);
}

static int64_t window_source(const sweep_case *c, int64_t index) {
  const int64_t row = index / c->extent;
  return row / c->rows * c->input.sizes[1] + row % c->rows * c->step + index % c->extent;
}

// A border of `step` on all four sides, of zeros or of the nearest element.
static void prepare_pad(sweep_case *c) {
  c->inverse = choose(c, 2);
  c->step = 1 + choose(c, 3);
  c->rows = long_stride(c, 12 << choose(c, 6));
  const int64_t height = c->rows + 2 * c->step;
  const int64_t width = c->extent + 2 * c->step;
  c->planes = how_many(c, height * width);
  set_shapes(c, OW_INTS(c->planes, c->rows, c->extent), OW_INTS(c->planes, height, width));
  DESCRIBE(c, "[%d, %d, %d] by %d, %s", (int)c->planes, (int)c->rows, (int)c->extent, (int)c->step,
           c->inverse ? "edges" : "zeros");
}

static ow_status call_pad(ow_context *context, sweep_case *c) {
  const ow_ints pad = OW_INTS(c->step, c->step, c->step, c->step);
  return c->inverse ? ow_replication_pad2d(context, &c->input, pad, &c->output)
                    : ow_constant_pad_nd(context, &c->input, pad, ow_int_scalar(0), &c->output);
}

static int64_t pad_source(const sweep_case *c, int64_t index) {
  int64_t at[3];
  ow_index_to_coordinate(&c->output, index, at);
  for (int d = 1; d < 3; d++) {
    const int64_t wanted = at[d] - c->step;
    at[d] = wanted < 0 ? 0 : wanted < c->input.sizes[d] ? wanted : c->input.sizes[d] - 1;
    if (at[d] != wanted && !c->inverse) {
      return -1;
    }
  }
  return ow_coordinate_to_index(&c->input, at);
}

const sweep_family sweep_families[SWEEP_FAMILIES] = {
    {"transpose", prepare_transpose, call_transpose, transpose_source},
    {"reversal", prepare_reversal, call_reversal, reversal_source},
    {"interleave", prepare_interleave, call_interleave, interleave_source},
    {"slice", prepare_slice, call_slice, slice_source},
    {"window", prepare_window, call_window, window_source},
    {"pad", prepare_pad, call_pad, pad_source},
};
