// Guesses at the shapes, dtypes and contents of input tensors.
#include "draw.h"

#include "element.h"

// What an op may take a tensor for.
typedef enum role { DATA, INDEX, MASK } role;

ow_dtype_set owt_allowed_dtypes(const owt_call *call, size_t parameter) {
  const ow_dtype_set listed = call->subject->dtypes[parameter];
  return (listed != 0 ? listed : ~(ow_dtype_set)0) & OW_BUILT_DTYPES;
}

static owt_contents draw_mask(owt_random *random) {
  static const int64_t percentages[] = {0, 3, 20, 50, 50, 50, 80, 97, 100};
  owt_contents contents = {.filling = OWT_FILL_MASK, .seed = owt_bits(random)};
  contents.low = owt_chance(random, 20) ? -1 : 0;
  contents.high = OWT_PICK(random, percentages);
  return contents;
}

static owt_contents draw_indices(int64_t size, owt_random *random) {
  owt_contents contents = {.filling = OWT_FILL_RANGE, .high = size, .seed = owt_bits(random)};
  contents.low = owt_chance(random, 20) ? -size : 0;
  return contents;
}

owt_contents owt_draw_data(ow_dtype dtype, owt_random *random) {
  static const int64_t bounds[] = {4, 300, 70000, (int64_t)1 << 33};
  if (dtype == OW_BOOL && owt_chance(random, 80)) {
    return draw_mask(random);
  }
  owt_contents contents = {.filling = OWT_FILL_BITS, .seed = owt_bits(random)};
  if (owt_chance(random, 25)) {
    contents.filling = OWT_FILL_RANGE;
    contents.high = OWT_PICK(random, bounds);
    contents.low = -contents.high;
  }
  return contents;
}

// Most patterns of bits are numbers that arithmetic overflows on.
static owt_contents draw_moderate_numbers(owt_random *random) {
  static const int64_t bounds[] = {1, 2, 5, 5, 100};
  owt_contents contents = {.filling = OWT_FILL_RANGE, .seed = owt_bits(random)};
  contents.high = OWT_PICK(random, bounds);
  contents.low = contents.high > 1 && owt_chance(random, 30) ? 1 : -contents.high;
  return contents;
}

// The dtype of the first tensor that could have had any of `allowed`, if there is one.
static bool find_peer(const owt_call *call, const owt_operand *operand, ow_dtype_set allowed,
                      ow_dtype *dtype) {
  for (size_t k = 0; k < call->operand_count; k++) {
    const owt_operand *other = &call->operands[k];
    if (other != operand && !other->none && owt_dtype_in(other->tensor.dtype, allowed) &&
        (allowed & ~owt_allowed_dtypes(call, other->parameter)) == 0) {
      *dtype = other->tensor.dtype;
      return true;
    }
  }
  return false;
}

static role draw_role(const owt_call *call, ow_dtype_set allowed, owt_random *random) {
  const bool may_index = (allowed & OWT_INDEX_DTYPES) != 0;
  const bool may_mask = (allowed & OWT_MASK_DTYPES) != 0;
  const bool may_be_data = (allowed & ~(OWT_INDEX_DTYPES | OWT_MASK_DTYPES)) != 0;
  if (may_be_data && owt_chance(random, call->operand_count > 1 ? 65 : 95)) {
    return DATA;
  }
  if (may_index && (!may_mask || owt_chance(random, 75))) {
    return INDEX;
  }
  return may_mask ? MASK : DATA;
}

// `size` bounds the values if they turn out to be indices.
static role draw_elements(const owt_call *call, owt_operand *operand, int64_t size,
                          owt_random *random) {
  const ow_dtype_set allowed = owt_allowed_dtypes(call, operand->parameter);
  const role drawn = draw_role(call, allowed, random);
  ow_dtype *dtype = &operand->tensor.dtype;
  if (drawn == INDEX) {
    *dtype = owt_member(random, allowed & OWT_INDEX_DTYPES);
    operand->contents = draw_indices(size, random);
  } else if (drawn == MASK) {
    *dtype = owt_member(random, allowed & OWT_MASK_DTYPES);
    operand->contents = draw_mask(random);
  } else {
    if (owt_chance(random, 25) || !find_peer(call, operand, allowed, dtype)) {
      *dtype = owt_member(random, allowed != 0 ? allowed : OW_BUILT_DTYPES);
    }
    operand->contents = owt_is_integral(*dtype) && owt_chance(random, 20)
                            ? draw_indices(size, random)
                            : owt_draw_data(*dtype, random);
    if (call->subject->computes && *dtype != OW_BOOL && owt_chance(random, 60)) {
      operand->contents = draw_moderate_numbers(random);
    }
  }
  return drawn;
}

static owt_relation draw_relation(owt_random *random) {
  if (owt_chance(random, 35)) {
    return owt_chance(random, 50) ? OWT_EQUAL : OWT_OTHER_ALONG_AXIS;
  }
  return (owt_relation)owt_below(random, OWT_RELATION_COUNT);
}

static void draw_single(owt_call *call, size_t parameter, owt_random *random) {
  owt_list model = owt_draw_model(call, parameter, random);
  const size_t axis = owt_draw_axis(call, &model, random);
  const int64_t size = owt_size_at(&model, axis);
  const owt_relation relation = call->operand_count > 0 ? draw_relation(random) : OWT_UNRELATED;
  model = owt_related_shape(random, &model, relation, axis);
  owt_operand *operand = owt_add_operand(call, parameter);
  if (operand != NULL) {
    owt_set_shape(&operand->tensor, &model);
    draw_elements(call, operand, size, random);
  }
}

// Pieces whose shapes all follow one model in the same way.
static void draw_pieces(owt_call *call, size_t parameter, owt_random *random) {
  const owt_list model = owt_draw_model(call, parameter, random);
  const size_t axis = owt_draw_axis(call, &model, random);
  const owt_relation relation = draw_relation(random);
  const bool alike = owt_chance(random, 70);
  const size_t count = owt_chance(random, 90) ? 1 + owt_below(random, 4) : owt_below(random, 40);
  const owt_operand *first = NULL;
  for (size_t k = 0; k < count; k++) {
    owt_operand *operand = owt_add_operand(call, parameter);
    if (operand == NULL) {
      return;
    }
    const owt_list shape = owt_chance(random, 2)
                               ? (owt_list){1, {0}}
                               : owt_related_shape(random, &model, relation, axis);
    if (alike && first != NULL) {
      *operand = *first;
      operand->contents.seed = owt_bits(random);
    } else {
      draw_elements(call, operand, owt_size_at(&model, k), random);
      first = operand;
    }
    owt_set_shape(&operand->tensor, &shape);
  }
}

// An index tensor, a mask or None for each of the first dimensions of another tensor.
static void draw_subscripts(owt_call *call, size_t parameter, owt_random *random) {
  const owt_list model = owt_draw_model(call, parameter, random);
  const owt_list block =
      owt_related_shape(random, &model, owt_chance(random, 70) ? OWT_VECTOR : OWT_UNRELATED, 0);
  const size_t end = 1 + owt_below(random, model.count);
  for (size_t axis = 0; axis < end;) {
    owt_operand *operand = owt_add_operand(call, parameter);
    if (operand == NULL) {
      return;
    }
    operand->none = call->op->parameters[parameter].optional && owt_chance(random, 30);
    const bool masks =
        !operand->none && draw_elements(call, operand, owt_size_at(&model, axis), random) == MASK;
    const owt_relation relation = owt_chance(random, 70) ? OWT_EQUAL : OWT_BROADCASTS_TO;
    const owt_list shape = masks ? owt_related_shape(random, &model, OWT_FROM_AXIS, axis)
                                 : owt_related_shape(random, &block, relation, 0);
    owt_set_shape(&operand->tensor, &shape);
    operand->tensor.rank = operand->none ? 0 : operand->tensor.rank;
    axis += masks && shape.count > 1 ? shape.count : 1;
  }
}

void owt_draw_tensors(owt_call *call, size_t parameter, owt_random *random) {
  const ow_parameter *declared = &call->op->parameters[parameter];
  call->arguments[parameter].value.kind = declared->kind;
  if (declared->kind == OW_KIND_TENSOR || declared->kind == OW_KIND_OUTPUT) {
    draw_single(call, parameter, random);
  } else if (call->operand_count > 0 && owt_chance(random, declared->optional ? 90 : 30)) {
    draw_subscripts(call, parameter, random);
  } else {
    draw_pieces(call, parameter, random);
  }
}
