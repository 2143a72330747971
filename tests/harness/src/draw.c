#include "draw.h"

#include <math.h>

// Sizes in a model stay below this, so that arithmetic on them cannot overflow.
#define MODEL_SIZE_LIMIT (1 << 20)

static owt_list ints_of(const owt_argument *argument) {
  owt_list list = {.count = argument->value.as.ints.count};
  for (size_t k = 0; k < list.count; k++) {
    list.at[k] = argument->items.ints[k];
  }
  return list;
}

static owt_list find_model(const owt_call *call, size_t parameter, owt_random *random) {
  const ow_tensor *tensor = NULL;
  for (size_t k = 0, seen = 0; k < call->operand_count; k++) {
    const owt_operand *operand = &call->operands[k];
    if (!operand->none && operand->parameter != parameter &&
        owt_below(random, 2 * seen++ + 1) == 0) {
      tensor = &operand->tensor;
    }
  }
  if (tensor != NULL) {
    return owt_shape_of(tensor);
  }
  for (size_t other = 0; other < call->op->parameter_count; other++) {
    if (other != parameter && call->arguments[other].value.kind == OW_KIND_INTS) {
      return ints_of(&call->arguments[other]);
    }
  }
  return owt_fresh_shape(random);
}

owt_list owt_draw_model(const owt_call *call, size_t parameter, owt_random *random) {
  owt_list model = find_model(call, parameter, random);
  model.count = model.count < OW_MAX_RANK ? model.count : OW_MAX_RANK;
  for (size_t d = 0; d < model.count; d++) {
    model.at[d] = model.at[d] >= 0 && model.at[d] < MODEL_SIZE_LIMIT ? model.at[d] : 1;
  }
  return model;
}

size_t owt_draw_axis(const owt_call *call, const owt_list *model, owt_random *random) {
  const int64_t rank = (int64_t)model->count;
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    const ow_value *value = &call->arguments[parameter].value;
    if (value->kind == OW_KIND_INT && value->as.integer >= -rank && value->as.integer < rank &&
        owt_chance(random, 75)) {
      return (size_t)((value->as.integer + rank) % rank);
    }
  }
  return owt_below(random, model->count);
}

int64_t owt_draw_int(const owt_list *model, owt_random *random) {
  const int64_t rank = (int64_t)model->count;
  const int64_t size = owt_size_at(model, owt_below(random, model->count));
  if (owt_chance(random, 4)) {
    return owt_chance(random, 50) ? owt_extreme(random) : owt_large_size(random, 100);
  }
  switch (owt_below(random, 8)) {
  case 0: return owt_between(random, 0, rank - 1);
  case 1: return owt_between(random, -rank - 1, rank);
  case 2: return owt_between(random, -1, 3);
  case 3: return owt_between(random, 1, 4);
  case 4: return owt_divisor(random, size);
  case 5: return owt_between(random, 1, size);
  case 6: return owt_between(random, -size - 1, size + 1);
  default: return owt_chance(random, 50) ? size : rank - 1;
  }
}

double owt_draw_float(owt_random *random) {
  static const double usual[] = {0.25, 0.5, 1, 1.5, 2, 2, 3, 4};
  static const double rare[] = {0,     -0.0,   -1,    65520,    0x1p31,    0x1p63, -0x1p63,
                                1e300, 1e-300, 1e-40, INFINITY, -INFINITY, NAN};
  if (owt_chance(random, 8)) {
    return OWT_PICK(random, rare);
  }
  return owt_chance(random, 60) ? OWT_PICK(random, usual)
                                : (double)owt_between(random, -10, 110) / 30;
}

static ow_scalar draw_scalar(owt_random *random) {
  const double real = owt_draw_float(random);
  switch (owt_below(random, 10)) {
  case 0: return ow_bool_scalar(owt_chance(random, 50));
  case 1: return ow_int_scalar(owt_between(random, -300, 300));
  case 2:
    return (ow_scalar){owt_chance(random, 70) ? OW_INT64 : OW_UINT64, owt_extreme(random), 0, 0};
  case 3: return ow_complex_scalar(real, owt_chance(random, 50) ? owt_draw_float(random) : 0);
  case 4:
  case 5:
  case 6: return ow_float_scalar(real);
  default: return ow_int_scalar(owt_between(random, 0, 100));
  }
}

static ow_dtype draw_dtype(const owt_call *call, owt_random *random) {
  return call->operand_count > 0 && owt_chance(random, 40)
             ? call->operands[owt_below(random, call->operand_count)].tensor.dtype
             : owt_member(random, OW_BUILT_DTYPES);
}

static size_t draw_length(const owt_call *call, size_t parameter, size_t rank, owt_random *random) {
  const size_t declared = call->op->parameters[parameter].length;
  if (declared > 0 && declared <= OWT_MAX_ITEMS && owt_chance(random, declared > 1 ? 90 : 40)) {
    return declared;
  }
  for (size_t other = 0; other < call->op->parameter_count; other++) {
    const ow_value *value = &call->arguments[other].value;
    if (other != parameter && value->kind == OW_KIND_INTS && owt_chance(random, 70)) {
      return value->as.ints.count;
    }
  }
  switch (owt_below(random, 5)) {
  case 0: return owt_below(random, rank + 1);
  case 1: return 2 * owt_below(random, rank + 1);
  case 2: return owt_chance(random, 50) ? 2 : rank + owt_below(random, 3);
  default: return rank;
  }
}

// A shape that `model` can be reshaped or broadcast to, with the -1 that stands for a known size.
static owt_list draw_target(const owt_list *model, owt_random *random) {
  owt_list shape = *model;
  if (owt_chance(random, 50)) {
    shape = owt_regrouped(random, model);
  } else {
    for (size_t d = 0; d < shape.count; d++) {
      shape.at[d] = shape.at[d] == 1 ? owt_small_size(random) : shape.at[d];
    }
    for (size_t added = owt_below(random, 3); added > 0; added--) {
      owt_insert(&shape, 0, owt_small_size(random));
    }
  }
  if (owt_chance(random, 25)) {
    shape.at[owt_below(random, shape.count)] = -1;
  }
  return shape;
}

static owt_list draw_ints(const owt_call *call, size_t parameter, owt_random *random) {
  const owt_list model = owt_draw_model(call, parameter, random);
  const size_t count = draw_length(call, parameter, model.count, random);
  const size_t style = owt_below(random, 9);
  switch (style) {
  case 0: return owt_distinct_dims(random, model.count, count);
  case 1: return draw_target(&model, random);
  case 2: return owt_partition(random, owt_size_at(&model, owt_draw_axis(call, &model, random)));
  case 3: return owt_paddings(random, &model, count);
  case 4: return owt_fresh_shape(random);
  default: break;
  }
  owt_list list = {.count = count < OWT_MAX_ITEMS ? count : OWT_MAX_ITEMS};
  for (size_t k = 0; k < list.count; k++) {
    switch (style) {
    case 5: list.at[k] = owt_between(random, 0, 2); break;
    case 6: list.at[k] = owt_between(random, 1, 3); break;
    case 7:
      list.at[k] = owt_size_at(&model, model.count - count + k) << owt_below(random, 2);
      break;
    default: list.at[k] = owt_draw_int(&model, random);
    }
  }
  return list;
}

static void draw_value(owt_call *call, size_t parameter, owt_random *random) {
  const owt_list model = owt_draw_model(call, parameter, random);
  ow_value value = {.kind = call->op->parameters[parameter].kind};
  owt_list ints;
  double floats[OWT_MAX_ITEMS];
  switch (value.kind) {
  case OW_KIND_BOOL: value.as.boolean = owt_chance(random, 50); break;
  case OW_KIND_INT: value.as.integer = owt_draw_int(&model, random); break;
  case OW_KIND_FLOAT: value.as.real = owt_draw_float(random); break;
  case OW_KIND_SCALAR: value.as.scalar = draw_scalar(random); break;
  case OW_KIND_MEMORY_FORMAT:
    value.as.memory_format = (ow_memory_format)owt_below(random, 4);
    break;
  case OW_KIND_DTYPE: value.as.dtype = draw_dtype(call, random); break;
  case OW_KIND_STRING:
    value.as.string = call->subject->choices.at[owt_below(random, call->subject->choices.count)];
    break;
  case OW_KIND_INTS:
    ints = draw_ints(call, parameter, random);
    value.as.ints = (ow_ints){ints.at, ints.count};
    break;
  default:
    value.as.floats = (ow_floats){floats, draw_length(call, parameter, model.count, random)};
    for (size_t k = 0; k < OWT_MAX_ITEMS && k < value.as.floats.count; k++) {
      floats[k] = owt_draw_float(random);
    }
  }
  owt_set_argument(call, parameter, &value);
}

void owt_draw_argument(owt_call *call, size_t parameter, owt_random *random) {
  const ow_parameter *declared = &call->op->parameters[parameter];
  if (owt_is_written(declared) && !call->op->in_place) {
    return;
  }
  owt_remove_operands(call, parameter);
  call->arguments[parameter].value.kind = OW_KIND_NONE;
  if (declared->optional && declared->kind != OW_KIND_TENSORS && owt_chance(random, 30)) {
    return;
  }
  if (owt_takes_tensors(declared)) {
    owt_draw_tensors(call, parameter, random);
  } else if (declared->default_value == NULL || owt_chance(random, 80) ||
             !owt_set_argument(call, parameter, declared->default_value)) {
    draw_value(call, parameter, random);
  }
}

// Numbers are drawn to suit the first tensor, and the other tensors to suit both.
void owt_draw_call(owt_call *call, owt_random *random) {
  const ow_op *op = call->op;
  size_t first = 0;
  while (!owt_takes_tensors(&op->parameters[first])) {
    first++;
  }
  owt_draw_argument(call, first, random);
  for (size_t parameter = 0; parameter < op->parameter_count; parameter++) {
    if (!owt_takes_tensors(&op->parameters[parameter])) {
      owt_draw_argument(call, parameter, random);
    }
  }
  for (size_t parameter = first + 1; parameter < op->parameter_count; parameter++) {
    if (owt_takes_tensors(&op->parameters[parameter])) {
      owt_draw_argument(call, parameter, random);
    }
  }
}
