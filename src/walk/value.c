#include "walk/value.h"

#include "common/layout.h"
#include "common/working.h"
#include "lower/select.h"
#include "walk/recorder.h"
#include "walk/variants.h"

#include <string.h>

#define NOTHING ((owi_value){OWI_NO_NODE})

// ---- Room

static owi_node *node_of(const owi_call *call, owi_value value) {
  return &owi_walk_of(call)->values->nodes[value.node];
}

static owi_operand *first_operand(const owi_values *values) {
  return values->operands_end - values->operand_count;
}

// What the box has not taken: for the arguments of a kernel, and then for a one-shot call's arena.
static owi_operand *spare_room(const owi_walk *walk) {
  return (owi_operand *)(walk->values->nodes + walk->node_count);
}

// Whether there is room for another node and its operand, and still for any one step.
static bool make_room(owi_walk *walk, int arguments) {
  owi_values *values = walk->values;
  if (walk->node_count == 0) {
    values->operand_count = values->reduction_count = 0;
    values->most_arguments = 4;
  }
  values->most_arguments = arguments > values->most_arguments ? arguments : values->most_arguments;
  const size_t most = (size_t)values->most_arguments;
  const size_t lookups = walk->lookups != NULL ? OWI_MAX_LOOKUPS : 0;
  const size_t wanted = sizeof(owi_node) + (1 + lookups + most) * sizeof(owi_operand) +
                        OWI_STEP_BYTES(most, (32 + most) * sizeof(ptrdiff_t));
  if (walk->node_count == OWI_MAX_NODES || most > OWI_MAX_OPERANDS ||
      (size_t)values->operand_count + lookups >= OWI_MAX_OPERANDS) {
    owi_give_up(walk, "it has too many values");
  } else if (owi_ok(&walk->call) &&
             (size_t)((char *)first_operand(values) - (char *)spare_room(walk)) < wanted) {
    values->ran_out = true;
    owi_give_up(walk, "it has too many values");
  }
  return owi_ok(&walk->call);
}

// NULL once the call has failed.
static owi_node *add_node(owi_call *call, owi_node_kind kind, ow_dtype dtype, int input_count) {
  owi_walk *walk = owi_walk_of(call);
  if (!make_room(walk, 1 + input_count)) {
    return NULL;
  }
  owi_node *node = &walk->values->nodes[walk->node_count++];
  node->kind = (uint8_t)kind;
  node->dtype = (uint8_t)dtype;
  node->input_count = (uint8_t)input_count;
  node->memory = NULL;
  return node;
}

static owi_operand *add_operand(owi_values *values, owi_operand operand) {
  ++values->operand_count;
  *first_operand(values) = operand;
  return first_operand(values);
}

static owi_value latest(const owi_call *call) {
  return owi_ok(call) ? (owi_value){(uint8_t)(owi_walk_of(call)->node_count - 1)} : NOTHING;
}

// ---- Sources

static bool is_displaced(const owi_walk *walk, const owi_place *place) {
  bool displaced = false;
  for (int k = 0; k < walk->lookup_count; ++k) {
    displaced |= place->offset.slopes[OWI_MAX_AXES + k] != 0;
  }
  return displaced;
}

// An earlier load of the same elements, so that they are staged and cast only once; or NOTHING.
static owi_value find_load(owi_walk *walk, const owi_place *place) {
  const owi_operand wanted = owi_operand_at(walk, place);
  for (uint8_t k = 0; k < walk->node_count; ++k) {
    const owi_node *node = &walk->values->nodes[k];
    if (node->kind == OWI_LOAD && node->dtype == wanted.dtype &&
        owi_same_address(node->memory->at, wanted.at) &&
        memcmp(node->memory->strides, wanted.strides, (size_t)walk->rank * sizeof(ptrdiff_t)) ==
            0) {
      return (owi_value){k};
    }
  }
  return NOTHING;
}

owi_value owi_value_at(owi_call *call, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  const bool gathers = owi_ok(call) && is_displaced(walk, place);
  const owi_value known = owi_ok(call) && !gathers ? find_load(walk, place) : NOTHING;
  if (known.node != OWI_NO_NODE) {
    return known;
  }
  owi_node *node = add_node(call, gathers ? OWI_GATHER : OWI_LOAD, place->tensor->dtype, 0);
  if (node != NULL) {
    node->memory = add_operand(walk->values, owi_operand_at(walk, place));
    for (int k = 0; gathers && k < OWI_MAX_LOOKUPS; ++k) {
      node->scales[k] = k < walk->lookup_count ? owi_byte_stride(place, OWI_MAX_AXES + k) : 0;
    }
  }
  return latest(call);
}

static owi_value constant_at(owi_call *call, const void *element, ow_dtype from, ow_dtype to) {
  owi_node *node = add_node(call, OWI_CONSTANT, to, 0);
  if (node != NULL) {
    owi_cast_element(&node->constant, to, element, from);
  }
  return latest(call);
}

owi_value owi_value_of(owi_call *call, ow_scalar scalar, ow_dtype dtype) {
  owi_element element;
  return owi_cast_scalar(call, &element, dtype, scalar) ? constant_at(call, &element, dtype, dtype)
                                                        : NOTHING;
}

// A form of the box's axes, as an address that counts.
static owi_operand *add_counter(owi_call *call, owi_form form) {
  owi_walk *walk = owi_walk_of(call);
  owi_operand counter = {.at = {(uintptr_t)form.value, OWI_ABSOLUTE, 0}, .dtype = OW_INT64};
  if (owi_origin_of(walk, form) != NULL || form.value != (ptrdiff_t)form.value ||
      !owi_stays_within(call, form, owi_margins_of(form.value, PTRDIFF_MIN, PTRDIFF_MAX))) {
    owi_give_up(walk, "an index that it uses as a number is not affine");
    return NULL;
  }
  for (int term = form.first; term < form.first + form.count; ++term) {
    counter.strides[walk->variables[term]] = (ptrdiff_t)walk->slopes[term];
  }
  return add_operand(walk->values, counter);
}

owi_value owi_value_of_form(owi_call *call, owi_form form) {
  if (form.count == 0) {
    return constant_at(call, &form.value, OW_INT64, OW_INT64);
  }
  owi_node *node = add_node(call, OWI_COUNTER, OW_INT64, 0);
  if (node != NULL) {
    node->memory = add_counter(call, form);
  }
  return latest(call);
}

// ---- Casts and maps

ow_dtype owi_dtype_of(const owi_call *call, owi_value value) {
  return owi_ok(call) ? (ow_dtype)node_of(call, value)->dtype : OW_BOOL;
}

owi_value owi_cast_value(owi_call *call, owi_value value, ow_dtype dtype) {
  const owi_walk *walk = owi_walk_of(call);
  const ow_dtype own = owi_dtype_of(call, value);
  if (!owi_ok(call) || own == dtype) {
    return value;
  }
  if (node_of(call, value)->kind == OWI_CONSTANT) {
    return owi_check_cast(call, dtype, own)
               ? constant_at(call, &node_of(call, value)->constant, own, dtype)
               : NOTHING;
  }
  for (owi_value known = value; known.node < walk->node_count; ++known.node) {
    const owi_node *node = node_of(call, known);
    if (node->kind == OWI_CAST && node->inputs[0] == value.node && node->dtype == dtype) {
      return known;
    }
  }
  owi_node *node =
      owi_check_kernel_cast(call, dtype, own) ? add_node(call, OWI_CAST, dtype, 1) : NULL;
  if (node != NULL) {
    node->inputs[0] = value.node;
  }
  return latest(call);
}

owi_value owi_apply(owi_call *call, const owi_map *map, ow_dtype dtype,
                    const owi_value *arguments) {
  const owi_map_variant *variant = owi_map_variant_for(call, map, dtype);
  if (variant == NULL) {
    return NOTHING;
  }
  const uint8_t *dtypes = variant->dtypes;
  uint8_t inputs[OWI_MAX_ARGUMENTS] = {0};
  for (int i = 0; i < map->input_count && i < OWI_MAX_ARGUMENTS; ++i) {
    inputs[i] = owi_cast_value(call, arguments[i], (ow_dtype)dtypes[1 + i]).node;
  }
  owi_node *node = add_node(call, OWI_MAP, (ow_dtype)dtypes[0], map->input_count);
  if (node != NULL) {
    node->map = map;
    node->variant = (uint8_t)(variant - map->variants);
    memcpy(node->inputs, inputs, sizeof inputs);
  }
  return latest(call);
}

// ---- Selects

owi_value owi_select_value(owi_call *call, owi_form lead, owi_value then, owi_value otherwise) {
  owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call)) {
    walk->irregular = true;
    return NOTHING;
  }
  const bool holds = lead.value >= 0;
  const owi_margins same_answer =
      holds ? owi_margins_of(lead.value, 0, INT64_MAX) : owi_margins_of(lead.value, INT64_MIN, -1);
  if (owi_stays_within(call, lead, same_answer)) {
    return holds ? then : otherwise;
  }
  // Dtypes that count as the same can be cast to that, with no change to what is made of them.
  const ow_dtype first = owi_dtype_of(call, then);
  const ow_dtype second = owi_dtype_of(call, otherwise);
  const ow_dtype dtype = first == second ? first : owi_widened(OW_DTYPE_BIT(first));
  if (first != second &&
      (dtype != owi_widened(OW_DTYPE_BIT(second)) || first == OW_UINT64 || second == OW_UINT64)) {
    owi_give_up(walk, "the sides of a condition differ in their dtypes");
  } else if (!owi_stays_within(call, lead, (owi_margins){INT32_MAX / 4, INT32_MAX / 4})) {
    owi_give_up(walk, "a condition is too steep");
  }
  then = owi_cast_value(call, then, dtype);
  otherwise = owi_cast_value(call, otherwise, dtype);
  owi_node *node = add_node(call, OWI_SELECT, dtype, 2);
  if (node != NULL) {
    node->inputs[0] = then.node;
    node->inputs[1] = otherwise.node;
    node->merge = owi_select_by_sign;
    node->memory = add_counter(call, lead);
  }
  return latest(call);
}

// ---- Reductions

owi_axes owi_axes_of(owi_call *call, ow_ints dims) {
  owi_walk *walk = owi_walk_of(call);
  owi_axes axes = 0;
  for (size_t k = 0; k < dims.count && walk->shape.count > 0; ++k) {
    int64_t dim = dims.at[k];
    if (!owi_has_item(call, "i", walk->shape.count, &dim)) {
      return 0;
    }
    const owi_form form = walk->coordinate.at[dim];
    int64_t size = 1;
    for (int axis = form.first; axis < form.first + form.count; ++axis) {
      axes |= 1U << axis;
      size *= walk->extents[axis];
    }
    if (size != walk->shape.at[dim] && !walk->again) {
      owi_give_up(walk, "it is not affine along a reduced dimension");
    }
  }
  walk->whole |= (uint16_t)axes;
  return axes;
}

owi_axes owi_open_axes(owi_call *call, ow_ints shape, owi_form_list *coordinate) {
  owi_walk *walk = owi_walk_of(call);
  owi_axes axes = 0;
  coordinate->count = 0;
  if (owi_count(call, shape) == 0) {
    owi_give_up(walk, "it reduces nothing");
  }
  for (size_t d = 0; d < shape.count; ++d) {
    owi_form form = owi_start_form(walk, 0, (owi_margins){0, (uint64_t)shape.at[d] - 1});
    if (shape.at[d] > 1 && walk->rank == OWI_MAX_AXES) {
      owi_give_up(walk, "it has too many dimensions");
    } else if (shape.at[d] > 1 && owi_ok(call) && !walk->again) {
      const int axis = walk->rank++;
      walk->extents[axis] = (ptrdiff_t)shape.at[d];
      axes |= 1U << axis;
      walk->whole |= (uint16_t)axes;
      owi_add_term(walk, &form, axis, 1);
    }
    owi_form_push(call, coordinate, form);
  }
  return axes;
}

static owi_node *add_reduction(owi_call *call, const owi_reducer *reducer, ow_dtype dtype,
                               owi_value value, owi_axes axes) {
  owi_walk *walk = owi_walk_of(call);
  const owi_reducer_variant *variant = owi_reducer_variant_for(call, reducer, dtype);
  if (variant == NULL) {
    return NULL;
  }
  value = owi_cast_value(call, value, (ow_dtype)variant->element);
  owi_node *node = add_node(call, OWI_REDUCE, (ow_dtype)variant->accumulator, 1);
  if (node != NULL) {
    node->reducer = reducer;
    node->variant = (uint8_t)(variant - reducer->variants);
    node->inputs[0] = value.node;
    node->reduced = (uint16_t)axes;
    if (++walk->values->reduction_count > 32) {
      owi_give_up(walk, "it has too many values");
    }
  }
  return node;
}

owi_value owi_reduce(owi_call *call, const owi_reducer *reducer, ow_dtype dtype, owi_value value,
                     owi_axes axes) {
  add_reduction(call, reducer, dtype, value, axes);
  return latest(call);
}

owi_value owi_locate_extreme(owi_call *call, const owi_reducer *reducer, ow_dtype dtype,
                             owi_value value, owi_axes axes, owi_form position, owi_value *found) {
  owi_node *node = add_reduction(call, reducer, dtype, value, axes);
  if (node != NULL) {
    node->memory = add_counter(call, position);
  }
  const owi_value extreme = latest(call);
  node = add_node(call, OWI_POSITION, OW_INT64, 1);
  if (node != NULL) {
    node->inputs[0] = extreme.node;
  }
  *found = latest(call);
  return extreme;
}

// ---- Stores

// Gives the gathers their indices. One whose lookups have all come to be constant is a load.
static void resolve_gathers(owi_walk *walk, owi_dataflow *flow) {
  owi_lookups *lookups = walk->lookups;
  flow->lower_gather = lookups->lower_gather;
  flow->lookups = lookups->at;
  for (int k = 0; k < walk->lookup_count; ++k) {
    const owi_margins margins = lookups->margins(&walk->call, k);
    for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; ++node) {
      if (node->kind != OWI_GATHER || node->scales[k] == 0) {
        continue;
      }
      if ((margins.down | margins.up) == 0) {
        node->scales[k] = 0;
        continue;
      }
      if (flow->indices[k] == NULL) {
        lookups->keep_table(&walk->call, k);
        flow->indices[k] = add_operand(walk->values, lookups->at[k].indices);
      }
      node->memory->at = owi_before_index(walk, node->memory->at, k, node->scales[k]);
    }
  }
  static const ptrdiff_t no_scales[OWI_MAX_LOOKUPS] = {0};
  for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; ++node) {
    if (node->kind == OWI_GATHER && memcmp(node->scales, no_scales, sizeof no_scales) == 0) {
      node->kind = OWI_LOAD;
    }
  }
}

static void lower_values(owi_walk *walk) {
  if (walk->again) {
    return;
  }
  const owi_values *values = walk->values;
  owi_dataflow flow = {
      .nodes = values->nodes, .count = walk->node_count, .arguments = spare_room(walk)};
  if (walk->lookups != NULL) {
    resolve_gathers(walk, &flow);
  }
  flow.box.rank = walk->rank;
  flow.box.count = values->operand_count;
  flow.box.operands = first_operand(values);
  memcpy(flow.box.extents, walk->extents, sizeof flow.box.extents);

  owi_builder own = *walk->builder;
  own.arena = (char *)(flow.arguments + values->most_arguments);
  own.capacity = (size_t)((char *)flow.box.operands - own.arena);
  (own.recorder != NULL ? own.recorder->dataflow
                        : owi_lower_dataflow)(owi_keeps_steps(&own) ? walk->builder : &own, &flow);
}

// Which of the axes that reductions run along a value varies on. Gives up if that is so of the
// result of a reduction, as the scratch would have to hold all of it.
static owi_axes whole_axes_of(owi_walk *walk, owi_value value) {
  owi_node *nodes = walk->values->nodes;
  for (owi_node *node = nodes; node <= &nodes[value.node]; ++node) {
    owi_axes axes = 0;
    for (int axis = 0; axis < walk->rank; ++axis) {
      bool varies = node->memory != NULL && node->memory->strides[axis] != 0;
      for (int k = 0; node->kind == OWI_GATHER && k < walk->lookup_count; ++k) {
        varies |= node->scales[k] != 0 && owi_varies_along(walk, OWI_MAX_AXES + k, axis);
      }
      axes |= (owi_axes)(varies && walk->extents[axis] > 1) << axis;
    }
    for (int i = 0; i < node->input_count; ++i) {
      axes |= nodes[node->inputs[i]].axes;
    }
    node->axes = (uint16_t)(axes & walk->whole & ~(node->kind == OWI_REDUCE ? node->reduced : 0U));
    if (node->kind == OWI_REDUCE && node->axes != 0) {
      owi_give_up(walk, "one reduction is within another");
    }
  }
  return nodes[value.node].axes;
}

// Cuts the box until no two of its points store different values in one element.
static void separate_stores(owi_walk *walk, const owi_place *to, owi_axes varies) {
  owi_move *move = walk->move;
  move->rank = walk->rank;
  for (int axis = 0; axis < walk->rank; ++axis) {
    const ptrdiff_t stride = owi_byte_stride(to, axis);
    const bool is_consumed = stride == 0 && owi_has_axis(walk->whole & ~varies, axis);
    move->axes[axis] = is_consumed || walk->extents[axis] == 1
                           ? (owi_axis){1, 0, 0}
                           : (owi_axis){walk->extents[axis], stride, 0};
    if (stride == 0 && owi_has_axis(varies, axis)) {
      owi_give_up(walk, "its stores collide");
    }
  }
  owi_cut_collisions(walk, move);
}

void owi_store_value(owi_call *call, const owi_place *to, owi_value value) {
  owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call) || !owi_check_kernel_cast(call, to->tensor->dtype, owi_dtype_of(call, value))) {
    return;
  }
  if (is_displaced(walk, to)) {
    owi_give_up(walk, "it scatters what it computes");
  }
  if (walk->whole != 0 || walk->order == OWI_IN_ORDER) {
    separate_stores(walk, to, walk->whole != 0 ? whole_axes_of(walk, value) : 0);
  }
  owi_node *node = add_node(call, OWI_STORE, to->tensor->dtype, 1);
  if (node != NULL) {
    node->inputs[0] = value.node;
    node->memory = add_operand(walk->values, owi_operand_at(walk, to));
    walk->finish = lower_values;
  }
}
