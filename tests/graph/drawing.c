#include "drawing.h"

#include "harness/src/element.h"

#include <math.h>
#include <string.h>

enum { MOST_RANK = 6, MOST_ELEMENTS = 60000, MOST_ITEMS = 4, MOST_ARGUMENTS = 12 };

typedef enum nature {
  SMOOTH,  // It moves, or does not magnify errors.
  ABRUPT,  // It takes only exact values.
  SUMS,    // Its result is inexact.
  SCALES,  // The same, and it divides by a spread, so it takes only exact values.
  RETYPES, // As abrupt, and its result may have any dtype.
} nature;

// `arguments` has a letter for each of the first parameters, which draw_argument explains.
typedef struct recipe {
  const char *op;
  const char *arguments;
  nature nature;
} recipe;

static const recipe moving[] = {
    {"aten::permute_copy.out", "xp", SMOOTH},
    {"aten::transpose_copy.int_out", "xdd", SMOOTH},
    {"aten::view_copy.out", "xv", SMOOTH},
    {"aten::view_copy.out", "xv", SMOOTH},
    {"aten::clone.out", "x", SMOOTH},
    {"aten::flip.out", "xD", SMOOTH},
    {"aten::slice_copy.Tensor_out", "xdaes", SMOOTH},
    {"aten::select_copy.int_out", "xda", SMOOTH},
    {"aten::unsqueeze_copy.out", "xd", SMOOTH},
    {"aten::expand_copy.out", "xE", SMOOTH},
    {"aten::repeat.out", "xR", SMOOTH},
    {"aten::roll.out", "xLl", SMOOTH},
    {"aten::constant_pad_nd.out", "xPn", SMOOTH},
    {"aten::reflection_pad1d.out", "x2", SMOOTH},
    {"aten::replication_pad1d.out", "x2", SMOOTH},
    {"aten::cat.out", "Xd", SMOOTH},
    {"aten::stack.out", "Xd", SMOOTH},
    {"aten::stack.out", "X-", SMOOTH},
    {"aten::split_copy.Tensor_out", "xhd", SMOOTH},
    {"aten::unbind_copy.int_out", "xd", SMOOTH},
    {"aten::unfold_copy.out", "xdss", SMOOTH},
    {"aten::diagonal_copy.out", "x0dd", SMOOTH},
    {"aten::pixel_shuffle.out", "xs", SMOOTH},
    {"aten::tril.out", "xa", SMOOTH},
    {"aten::where.self_out", "mxy", SMOOTH},
    {"aten::masked_fill.Scalar_out", "xmn", SMOOTH},
    {"aten::index_select.out", "xdi", SMOOTH},
    {"aten::select_scatter.out", "xOd0", SMOOTH},
    {"aten::full_like.out", "xn", SMOOTH},
    {"aten::_to_copy.out", "x", RETYPES},
};

static const recipe computing[] = {
    {"aten::add.out", "xy", SMOOTH},
    {"aten::sub.out", "yx", SMOOTH},
    {"aten::mul.out", "xy", ABRUPT},
    {"aten::div.out", "xy", ABRUPT},
    {"aten::maximum.out", "xy", SMOOTH},
    {"aten::floor_divide.out", "xy", ABRUPT},
    {"aten::mul.Scalar_out", "xn", SMOOTH},
    {"aten::add.Scalar_out", "xn", SMOOTH},
    {"aten::lt.Tensor_out", "xy", ABRUPT},
    {"aten::bitwise_and.Tensor_out", "xy", ABRUPT},
    {"aten::neg.out", "x", SMOOTH},
    {"aten::relu.out", "x", SMOOTH},
    {"aten::sigmoid.out", "x", SMOOTH},
    {"aten::gelu.out", "x", SMOOTH},
    {"aten::round.out", "x", ABRUPT},
    {"aten::clamp.out", "xnn", SMOOTH},
    {"aten::glu.out", "xd", ABRUPT},
    {"aten::arange.out", "N", RETYPES},
    {"aten::amax.out", "xDk", SMOOTH},
    {"aten::argmax.out", "xdk", ABRUPT},
    {"aten::max.dim_max", "xdk", ABRUPT},
    {"aten::any.out", "xdk", ABRUPT},
    {"aten::max_pool2d_with_indices.out", "x2", ABRUPT},
    {"aten::sum.IntList_out", "xDk", SUMS},
    {"aten::mean.out", "xDk", SUMS},
    {"aten::_softmax.out", "xdf", SUMS},
    {"aten::avg_pool2d.out", "x2", SUMS},
    {"aten::var_mean.correction_out", "xD", SCALES},
    {"aten::native_layer_norm.out", "xT..1", SCALES},
};

static const ow_dtype dtypes[] = {OW_FLOAT32, OW_FLOAT32, OW_FLOAT32, OW_FLOAT32, OW_FLOAT64,
                                  OW_FLOAT16, OW_UINT8,   OW_INT32,   OW_INT64,   OW_BOOL};

// A call that is being drawn.
typedef struct attempt {
  ow_tensor *subject;
  int64_t dim;
  ow_value args[MOST_ARGUMENTS];
  int64_t lists[MOST_ARGUMENTS][OW_MAX_RANK];
  const ow_tensor *items[MOST_ITEMS];
  bool reads_inexact;
} attempt;

// ---- Tensors

static ow_ints shape_of(const ow_tensor *tensor) {
  return (ow_ints){tensor->sizes, (size_t)tensor->rank};
}

void *element_at(const ow_tensor *tensor, int64_t position) {
  int64_t offset = 0;
  for (int d = tensor->rank - 1; d >= 0; position /= tensor->sizes[d--]) {
    offset += position % tensor->sizes[d] * tensor->strides[d];
  }
  return (char *)tensor->data + offset * (int64_t)ow_dtype_size(tensor->dtype);
}

ow_tensor draw_tensor(sketch *s, owt_random *random, ow_dtype dtype, ow_ints shape) {
  ow_tensor tensor = ow_dense_tensor(NULL, dtype, shape);
  const bool is_odd = owt_chance(random, 20);
  int64_t order[OW_MAX_RANK];
  owt_permutation(random, order, shape.count);
  int64_t span = 1;
  int64_t first = 0;
  for (int k = tensor.rank - 1; k >= 0; k--) {
    const int64_t d = is_odd ? order[k] : k;
    const bool is_reversed = is_odd && owt_chance(random, 15) && shape.at[d] > 0;
    span += is_odd && owt_chance(random, 15);
    tensor.strides[d] = is_reversed ? -span : span;
    first += is_reversed ? span * (shape.at[d] - 1) : 0;
    span *= shape.at[d] > 0 ? shape.at[d] : 1;
  }
  const size_t width = ow_dtype_size(dtype);
  tensor.data = (char *)take(s, (size_t)span * width) + (size_t)first * width;
  for (int64_t k = 0, count = ow_numel(&tensor); k < count; k++) {
    const int64_t number = (int64_t)(owt_bits(random) % 4001) - 2000;
    owt_store(element_at(&tensor, k), dtype,
              dtype == OW_BOOL         ? ow_bool_scalar(number > 0)
              : owt_is_integral(dtype) ? ow_int_scalar(number / 20 | 1)
                                       : ow_float_scalar((double)number / 700));
  }
  return tensor;
}

static size_t number_of(const drawing *d, const ow_tensor *value) {
  return (size_t)(value - d->sketch.graph.values);
}

// An input, while there are any left, or a constant.
static ow_tensor *add_source(drawing *d, ow_dtype dtype, ow_ints shape) {
  const ow_tensor tensor = draw_tensor(&d->sketch, d->random, dtype, shape);
  if (d->inputs_used == DRAWN_INPUTS || (d->inputs_used > 0 && owt_chance(d->random, 30))) {
    return add_value(&d->sketch, tensor);
  }
  d->sketch.graph.values[d->inputs_used] = tensor;
  return &d->sketch.graph.values[d->inputs_used++];
}

static ow_tensor *add_first_source(drawing *d) {
  static const int64_t sizes[] = {1, 2, 2, 3, 4, 4, 5, 6, 8, 12, 16, 33, 64, 100, 4500};
  int64_t shape[4];
  const size_t rank = (size_t)owt_between(d->random, 1, 4);
  int64_t room = owt_chance(d->random, 15) ? MOST_ELEMENTS / 2 : 1500;
  for (size_t k = rank; k-- > 0; room /= shape[k]) {
    shape[k] = OWT_PICK(d->random, sizes);
    shape[k] = shape[k] <= room ? shape[k] : 1;
  }
  shape[0] = owt_chance(d->random, 1) ? 0 : shape[0];
  return add_source(d, OWT_PICK(d->random, dtypes), (ow_ints){shape, rank});
}

static bool broadcasts(const ow_tensor *from, const ow_tensor *to, bool exactly) {
  bool suits = exactly ? from->rank == to->rank : from->rank <= to->rank;
  for (int k = 1; suits && k <= from->rank; k++) {
    const int64_t size = from->sizes[from->rank - k];
    suits = size == to->sizes[to->rank - k] || (size == 1 && !exactly);
  }
  return suits;
}

// A value that goes with the subject: more often an earlier one than a new one.
static const ow_tensor *draw_partner(drawing *d, attempt *a, bool is_mask, bool exactly) {
  for (int tries = 0; tries < 6; tries++) {
    const ow_tensor *other = d->usable[owt_below(d->random, d->usable_count)];
    if ((broadcasts(other, a->subject, exactly) || broadcasts(a->subject, other, exactly)) &&
        (!is_mask || other->dtype == OW_BOOL)) {
      a->reads_inexact |= d->is_inexact[number_of(d, other)];
      return other;
    }
  }
  ow_tensor model = *a->subject;
  for (int k = 0; k < model.rank && !exactly; k++) {
    model.sizes[k] = owt_chance(d->random, 35) ? 1 : model.sizes[k];
  }
  return add_source(d, is_mask ? OW_BOOL : model.dtype, shape_of(&model));
}

static const ow_tensor *draw_index(drawing *d, int64_t size) {
  const ow_tensor *index = add_source(d, OW_INT64, OW_INTS(owt_between(d->random, 1, 24)));
  const int64_t step = owt_between(d->random, 0, 3);
  for (int64_t k = 0; k < index->sizes[0] && size > 0; k++) {
    const int64_t value = step < 3 ? (k * step + 1) % size : owt_between(d->random, 0, size - 1);
    owt_store(element_at(index, k), OW_INT64, ow_int_scalar(value));
  }
  return index;
}

// ---- Arguments

static size_t draw_reshape(owt_random *random, const ow_tensor *subject, int64_t *shape) {
  size_t rank = 0;
  int64_t left = ow_numel(subject);
  for (int tries = 0; tries < 8 && rank < MOST_RANK - 2; tries++) {
    const int64_t size = owt_chance(random, 50) && (int)rank < subject->rank
                             ? subject->sizes[rank]
                             : owt_between(random, 2, 8);
    if (size > 0 && left % size == 0 && owt_chance(random, 60)) {
      shape[rank++] = size;
      left /= size;
    }
  }
  const size_t place = owt_chance(random, 70) ? rank : owt_below(random, rank + 1);
  shape[rank] = shape[place];
  shape[place] = left;
  return rank + 1;
}

static size_t draw_list(owt_random *random, const attempt *a, char letter, int64_t *list) {
  const ow_tensor *subject = a->subject;
  const size_t rank = (size_t)subject->rank;
  size_t count = 0;
  switch (letter) {
  case 'p': owt_permutation(random, list, rank); return rank;
  case 'D': owt_permutation(random, list, rank); return rank > 1 ? 1 + owt_below(random, 2) : rank;
  case 'v': return draw_reshape(random, subject, list);
  case 'l': list[0] = a->dim; return 1;
  case 'L': list[0] = owt_between(random, -5, 5); return 1;
  case 'T': list[0] = rank > 0 ? subject->sizes[rank - 1] : 1; return 1;
  case '2': list[0] = owt_between(random, 1, 3), list[1] = owt_between(random, 1, 3); return 2;
  case 'P':
    for (const size_t end = 2 * (1 + owt_below(random, rank)); count < end; count++) {
      list[count] = owt_chance(random, 40) ? 0 : owt_between(random, -1, 3);
    }
    return count;
  default: // 'E' expands, and 'R' repeats.
    if (owt_chance(random, 40)) {
      list[count++] = owt_between(random, 1, 9);
    }
    for (size_t k = 0; k < rank; k++) {
      const int64_t size = letter == 'E' ? subject->sizes[k] : 1;
      list[count++] = size == 1 && owt_chance(random, 40) ? owt_between(random, 2, 4) : size;
    }
    return count;
  }
}

static ow_value draw_argument(drawing *d, attempt *a, char letter, int64_t *list) {
  owt_random *random = d->random;
  const ow_tensor *subject = a->subject;
  const int64_t size = subject->rank > 0 ? subject->sizes[a->dim] : 1;
  switch (letter) {
  case 'x': return TENSOR(subject);
  case 'y': return TENSOR(draw_partner(d, a, false, false));
  case 'm': return TENSOR(draw_partner(d, a, true, false));
  case 'i': return TENSOR(draw_index(d, size));
  case 'O': // One slice.
    a->dim = 0;
    return TENSOR(add_source(
        d, subject->dtype,
        (ow_ints){subject->sizes + 1, subject->rank > 0 ? (size_t)subject->rank - 1 : 0}));
  case 'X': {
    const size_t count = (size_t)owt_between(random, 2, MOST_ITEMS);
    for (size_t k = 0; k < count; k++) {
      a->items[k] = k == 1 ? subject : draw_partner(d, a, false, true);
    }
    return (ow_value){OW_KIND_TENSORS, {.tensors = {a->items, count}}};
  }
  case 'd': {
    const int64_t dim = a->dim;
    a->dim = owt_chance(random, 25) ? (int64_t)owt_below(random, (size_t)subject->rank) : dim;
    return INT(dim);
  }
  case 'a': return INT(owt_between(random, 0, size / 2));
  case 'e': return INT(owt_between(random, size / 2 + 1, size));
  case 'h': return INT((size + 1) / 2);
  case 's': return INT(owt_between(random, 1, 3));
  case '0': return INT(0);
  case '-': return INT(-1);
  case '1': return (ow_value){OW_KIND_FLOAT, {.real = 1}};
  case 'k': return BOOL(owt_chance(random, 75));
  case 'f': return BOOL(false);
  case 'n': return (ow_value){OW_KIND_SCALAR, {.scalar = ow_int_scalar(owt_between(random, 0, 2))}};
  case 'N': return (ow_value){OW_KIND_SCALAR, {.scalar = ow_int_scalar(size)}};
  case '.': return NONE;
  default: return (ow_value){OW_KIND_INTS, {.ints = {list, draw_list(random, a, letter, list)}}};
  }
}

// ---- Nodes

// Returns false if a result is too large, or too coarse or wild for a tolerance.
static bool suits(const ow_tensor *result, bool is_inexact) {
  return result->rank <= MOST_RANK && ow_numel(result) <= MOST_ELEMENTS &&
         (!is_inexact || result->dtype == OW_FLOAT32 || result->dtype == OW_FLOAT64);
}

static bool note_magnitude(drawing *d, const ow_tensor *tensor) {
  double most = d->magnitude;
  for (int64_t k = 0, count = ow_numel(tensor); k < count; k++) {
    const double size = fabs(owt_load(element_at(tensor, k), tensor->dtype).real);
    if (!(size < 1000)) {
      return false;
    }
    most = fmax(most, size);
  }
  d->magnitude = most;
  return true;
}

static void try_node(drawing *d, const recipe *r) {
  sketch *s = &d->sketch;
  const ow_op *op = ow_find_op(r->op);
  const size_t back = owt_chance(d->random, 75) ? 0 : owt_below(d->random, d->usable_count);
  attempt a = {.subject = d->usable[d->usable_count - 1 - back]};
  a.dim = owt_chance(d->random, 40) && a.subject->rank > 0
              ? a.subject->rank - 1
              : (int64_t)owt_below(d->random, (size_t)a.subject->rank);
  a.reads_inexact = d->is_inexact[number_of(d, a.subject)];
  for (size_t k = 0; k < op->parameter_count; k++) {
    const ow_value *usual = op->parameters[k].default_value;
    a.args[k] = k < strlen(r->arguments) ? draw_argument(d, &a, r->arguments[k], a.lists[k])
                : usual != NULL          ? *usual
                                         : NONE;
  }
  ow_tensor *results = &s->graph.values[s->graph.value_count];
  ow_tensor *listed[MOST_ITEMS];
  ow_shapes shapes = {results, MOST_ITEMS, 0};
  if ((a.reads_inexact && r->nature != SMOOTH && r->nature != SUMS) ||
      op->shape(&s->context, a.args, op->parameter_count, &shapes) != OW_OK) {
    return;
  }
  const bool sums = r->nature == SUMS || r->nature == SCALES;
  const bool is_inexact = a.reads_inexact || (sums && !owt_is_integral(results->dtype));
  for (size_t k = 0; k < shapes.count; k++) {
    listed[k] = &results[k];
    results[k].dtype = r->nature == RETYPES ? OWT_PICK(d->random, dtypes) : results[k].dtype;
    if (!suits(&results[k], is_inexact)) {
      return;
    }
    results[k].data = take(s, (size_t)ow_numel(&results[k]) * ow_dtype_size(results[k].dtype));
  }
  for (size_t k = 0, next = 0; k < op->parameter_count; k++) {
    if (op->parameters[k].kind == OW_KIND_OUTPUT) {
      a.args[k] = RESULT(&results[next++]);
    } else if (op->parameters[k].kind == OW_KIND_OUTPUTS) {
      a.args[k] = (ow_value){OW_KIND_OUTPUTS, {.outputs = {listed, shapes.count}}};
    }
  }
  bool works = op->call(&s->context, a.args, op->parameter_count) == OW_OK &&
               (!is_inexact || note_magnitude(d, a.subject));
  for (size_t k = 0; k < shapes.count; k++) {
    works = works && (!is_inexact || note_magnitude(d, &results[k]));
  }
  if (!works) {
    return;
  }
  add_node(s, op, a.args);
  for (size_t k = shapes.count; k-- > 0;) {
    d->is_inexact[number_of(d, &results[k])] = is_inexact;
    d->usable[d->usable_count++] = &results[k];
  }
  s->graph.value_count += shapes.count;
}

void draw_graph(drawing *d, owt_random *random) {
  *d = (drawing){.sketch = start_sketch(DRAWN_INPUTS, 0, MOST_DRAWN_VALUES), .random = random};
  for (size_t k = 0; k < DRAWN_INPUTS; k++) {
    d->sketch.graph.values[k] = ow_dense_tensor(NULL, OW_FLOAT32, OW_INTS(0));
  }
  d->usable[d->usable_count++] = add_first_source(d);
  const ow_graph *graph = &d->sketch.graph;
  const size_t nodes = 2 + owt_below(random, owt_chance(random, 80) ? 8 : MOST_DRAWN_NODES - 1);
  const size_t percent_moving = 20 + 30 * owt_below(random, 3);
  for (size_t tries = 0; graph->node_count < nodes && tries < 4 * nodes &&
                         graph->value_count < MOST_DRAWN_VALUES - 3 * MOST_ITEMS;
       tries++) {
    try_node(d, owt_chance(random, percent_moving) ? &OWT_PICK(random, moving)
                                                   : &OWT_PICK(random, computing));
  }
}
