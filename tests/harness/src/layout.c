#include "layout.h"

#include "element.h"
#include "shapes.h"
#include "stage.h"
#include <string.h>

// The product wraps only for shapes that are never given memory.
static int64_t times(int64_t stride, int64_t size) {
  return (int64_t)((uint64_t)stride * (uint64_t)(size > 0 ? size : 1));
}

void owt_set_row_major(ow_tensor *tensor) {
  int64_t stride = 1;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    tensor->strides[d] = stride;
    stride = times(stride, tensor->sizes[d]);
  }
}

static void draw_dim_order(int64_t *order, size_t rank, owt_random *random) {
  const size_t style = owt_below(random, 4);
  if (style == 0) {
    owt_permutation(random, order, rank);
    return;
  }
  const bool channels_last = style == 1 && rank > 2;
  for (size_t k = 0; k < rank; k++) {
    order[k] = (int64_t)(channels_last && k > 0 ? k % (rank - 1) + 1 : k);
  }
}

// Elements stay apart unless `may_overlap`.
static void draw_strides(ow_tensor *tensor, bool may_overlap, owt_random *random) {
  int64_t order[OW_MAX_RANK] = {0};
  draw_dim_order(order, (size_t)tensor->rank, random);
  const size_t oddities = 40 * owt_below(random, 2);
  int gaps = 0;
  int64_t stride = 1;
  for (int k = tensor->rank - 1; k >= 0; k--) {
    const int64_t size = tensor->sizes[order[k]];
    int64_t *own = &tensor->strides[order[k]];
    const size_t oddity = owt_chance(random, oddities) ? 1 + owt_below(random, 6) : 0;
    if (oddity > 0 && oddity <= 2 && gaps++ < 2) {
      stride = oddity == 1 ? times(stride, owt_between(random, 2, 3))
                           : (int64_t)((uint64_t)stride + 1 + owt_below(random, 3));
    }
    *own = oddity == 3 ? (int64_t)(0 - (uint64_t)stride) : stride;
    if (oddity > 3 && (may_overlap || size == 1)) {
      *own = oddity == 4 ? owt_between(random, -3, 3) : 0;
    } else {
      stride = times(stride, size);
    }
  }
}

// The tensors of a list mostly lie alike, as the kernels for interleaved pieces ask.
typedef struct arrangement {
  bool plain;
  bool alike;
  uint64_t seed;
} arrangement;

static arrangement draw_arrangement(owt_random *random) {
  arrangement drawn = {.seed = owt_bits(random)};
  drawn.plain = owt_chance(random, 40);
  drawn.alike = owt_chance(random, 50);
  return drawn;
}

static void arrange(owt_operand *operand, arrangement how, bool may_overlap, owt_random *random) {
  owt_random shared = {.state = how.seed};
  if (how.plain) {
    owt_set_row_major(&operand->tensor);
  } else {
    draw_strides(&operand->tensor, may_overlap, how.alike ? &shared : random);
  }
  const size_t unit = owt_chance(random, 50) ? ow_dtype_size(operand->tensor.dtype) : 1;
  operand->misalignment = owt_chance(random, 50) ? unit * owt_below(random, 32) % 64 : 0;
}

void owt_lay_out(owt_call *call, owt_random *random) {
  const arrangement how = draw_arrangement(random);
  for (size_t k = 0; k < call->operand_count; k++) {
    owt_operand *operand = &call->operands[k];
    arrange(operand, how, !owt_is_output(call, operand), random);
  }
}

static void make_resizable(owt_operand *output, owt_random *random) {
  ow_tensor *tensor = &output->tensor;
  tensor->resizable = true;
  tensor->capacity = (size_t)owt_numel(tensor) * ow_dtype_size(tensor->dtype);
  tensor->capacity += owt_chance(random, 30) ? owt_below(random, 40) : 0;
  if (owt_chance(random, 30)) {
    tensor->dim_order.count = (size_t)tensor->rank;
    draw_dim_order(output->dim_order, (size_t)tensor->rank, random);
  }
  tensor->rank = owt_chance(random, 50) ? tensor->rank : 0;
  memset(tensor->sizes, 0, sizeof tensor->sizes);
}

static void broadcast_further(ow_tensor *tensor, owt_random *random) {
  owt_list shape = owt_shape_of(tensor);
  if (owt_chance(random, 50)) {
    owt_insert(&shape, 0, 1);
  }
  const size_t axis = owt_below(random, shape.count);
  shape.at[axis] = shape.at[axis] == 1 ? owt_between(random, 0, 3) : shape.at[axis];
  if (shape.count <= OW_MAX_RANK) {
    owt_set_shape(tensor, &shape);
  }
}

void owt_add_outputs(owt_call *call, const ow_tensor *results, size_t count, owt_random *random) {
  const size_t parameter = owt_output_parameter(call->op, 0);
  call->fit = OWT_FIT_GOOD;
  if (call->op->in_place) {
    return;
  }
  const ow_dtype_set casts = call->subject->dtypes[parameter] & OW_BUILT_DTYPES;
  const bool casting = casts != 0 && owt_chance(random, 40);
  const size_t resizable = 50 * (owt_below(random, 7) / 3);
  const arrangement how = draw_arrangement(random);
  ow_dtype cast = casting ? owt_member(random, casts) : OW_FLOAT32;
  call->arguments[parameter].value.kind = call->op->parameters[parameter].kind;
  for (size_t k = 0; k < count; k++) {
    owt_operand *output = owt_add_operand(call, owt_output_parameter(call->op, k));
    const owt_list shape = owt_shape_of(&results[k]);
    const bool fixed = !owt_chance(random, resizable);
    cast = casting && !how.alike ? owt_member(random, casts) : cast;
    output->tensor.dtype = casting ? cast : results[k].dtype;
    output->contents.seed = owt_bits(random);
    owt_set_shape(&output->tensor, &shape);
    if (fixed && call->subject->broadcasts && owt_chance(random, 15)) {
      broadcast_further(&output->tensor, random);
    }
    arrange(output, how, false, random);
    if (!fixed) {
      make_resizable(output, random);
    }
  }
}

void owt_add_blind_output(owt_call *call, owt_random *random) {
  for (size_t k = 0; k < call->op->parameter_count && !call->op->in_place; k++) {
    owt_operand *output =
        owt_is_written(&call->op->parameters[k]) ? owt_add_operand(call, k) : NULL;
    if (output != NULL) {
      const ow_dtype dtype = call->operands[0].tensor.dtype;
      output->tensor = ow_resizable_tensor(NULL, dtype, owt_below(random, 256));
      output->contents.seed = owt_bits(random);
    }
  }
}

// Returns NULL if there is no output.
static owt_operand *pick_output(owt_call *call, owt_random *random) {
  owt_operand *picked = NULL;
  for (size_t k = 0, seen = 0; k < call->operand_count; k++) {
    if (owt_is_output(call, &call->operands[k]) && owt_below(random, ++seen) == 0) {
      picked = &call->operands[k];
    }
  }
  return picked;
}

void owt_spoil_output(owt_call *call, const ow_tensor *results, owt_random *random) {
  owt_operand *output = pick_output(call, random);
  if (output == NULL) {
    return;
  }
  for (const owt_operand *before = call->operands; before < output; before++) {
    results += owt_is_output(call, before);
  }
  ow_tensor *tensor = &output->tensor;
  const size_t axis = owt_below(random, (size_t)tensor->rank);
  if (tensor->resizable && owt_numel(results) > 0) {
    tensor->capacity = (size_t)owt_numel(results) * ow_dtype_size(tensor->dtype) - 1;
  } else if (tensor->rank > 0 && tensor->sizes[axis] > 1 && owt_numel(tensor) > 0) {
    const bool may_reshape = !call->op->in_place && !call->subject->broadcasts;
    if (may_reshape && owt_chance(random, 50)) {
      tensor->sizes[axis]--;
    } else {
      tensor->strides[axis] = 0;
    }
  } else {
    return;
  }
  call->fit = OWT_FIT_BAD;
}

// Unless `room` is negative, the tensor may become resizable within that many bytes.
static void make_same_tensor(owt_operand *guest, owt_operand *host, int64_t room,
                             owt_random *random) {
  if (room >= 0 && !host->tensor.resizable && owt_chance(random, 40)) {
    owt_span span;
    owt_find_span(&host->tensor, &span);
    host->tensor.resizable = true;
    host->tensor.capacity = (size_t)(span.end > room ? span.end : room);
  }
  guest->tensor = host->tensor;
  guest->contents = host->contents;
  memcpy(guest->dim_order, host->dim_order, sizeof guest->dim_order);
  guest->identical = owt_chance(random, 50);
}

void owt_share_memory(owt_call *call, owt_random *random) {
  owt_operand *output = pick_output(call, random);
  owt_operand *other = &call->operands[owt_below(random, call->operand_count)];
  if (output == NULL || other == output || other->none || other->no_data || output->no_data) {
    return;
  }
  owt_operand *guest = call->op->in_place ? other : output;
  owt_operand *host = call->op->in_place ? output : other;
  const owt_span own = owt_claim(call, guest);
  const owt_span hosts = owt_claim(call, host);
  const bool both_outputs = owt_is_output(call, other);
  guest->guest = true;
  guest->host = (size_t)(host - call->operands);
  switch (owt_below(random, 6)) {
  case 0: guest->shift = hosts.end - own.begin; return;
  case 1: guest->shift = hosts.begin - own.end; return;
  case 2:
    guest->shift = owt_between(random, hosts.begin - own.end + 1, hosts.end - own.begin - 1);
    break;
  default:
    if (!both_outputs) {
      make_same_tensor(guest, host, call->op->in_place ? -1 : own.end - own.begin, random);
    }
  }
  call->fit = OWT_FIT_UNKNOWN;
}
