#include "graph/compose.h"

#include "walk/value.h"

#include <string.h>

// See lower/hoist.h.
#define HOISTED_REUSE 8

// Where the box lies in a patch.
typedef struct position {
  const owi_patch *patch;
  owi_sum coordinate[OWI_MAX_AXES];
  owi_axes axes[OWI_MAX_AXES]; // For each axis that is reduced, those of the box that run over it.
  uint8_t numbers[OWI_MAX_NODES]; // Of its nodes, in the draft.
} position;

typedef struct composer {
  owi_walk walk;
  owi_graph *graph;
  owi_draft *draft;
  int own_rank; // The axes after these were opened for the reductions of producers.
  owi_obstacle obstacle;
} composer;

// ---- Stores

// The axes of a store, by falling stride. Returns how many there are.
static int order_digits(const owi_patch *patch, const owi_node *store, int *digits) {
  const ptrdiff_t *strides = store->memory->strides;
  int count = 0;
  for (int d = 0; d < patch->flow.box.rank; d++) {
    if (strides[d] != 0) {
      int place = count++;
      for (; place > 0 && strides[digits[place - 1]] < strides[d]; place--) {
        digits[place] = digits[place - 1];
      }
      digits[place] = d;
    }
  }
  return count;
}

// Whether each stride clears all that are below it, so that division finds a coordinate.
static bool has_digits(const owi_patch *patch, const owi_node *store) {
  int digits[OWI_MAX_AXES];
  ptrdiff_t below = 0;
  for (int k = order_digits(patch, store, digits) - 1; k >= 0; k--) {
    const ptrdiff_t stride = store->memory->strides[digits[k]];
    if (stride <= below) {
      return false;
    }
    below += stride * (patch->flow.box.extents[digits[k]] - 1);
  }
  return true;
}

static bool writes_at(const owi_patch *patch, const owi_node *store, owi_address element) {
  int digits[OWI_MAX_AXES];
  const int count = order_digits(patch, store, digits);
  ptrdiff_t rest = owi_distance(store->memory->at, element);
  for (int k = 0; k < count && rest > 0; k++) {
    const ptrdiff_t stride = store->memory->strides[digits[k]];
    if (rest / stride >= patch->flow.box.extents[digits[k]]) {
      return false;
    }
    rest %= stride;
  }
  return rest == 0;
}

static const owi_node *find_store(const owi_graph *graph, owi_id value, owi_address element,
                                  const owi_patch **found) {
  for (*found = graph->nodes[graph->values[value].producer].patches; *found != NULL;
       *found = (*found)->next) {
    OWI_EACH_NODE(node, *found) {
      if (node->kind == OWI_STORE && owi_value_id(*found, node) == value &&
          writes_at(*found, node, element)) {
        return node;
      }
    }
  }
  return NULL;
}

static owi_node_set sources_of(const owi_patch *patch, const owi_node *store) {
  owi_node_set sources = {{false}};
  sources.has[store->inputs[0]] = true;
  owi_add_sources(patch, &sources);
  return sources;
}

// Roughly, the bytes that kernels go through for each element.
static unsigned cost_of(const owi_patch *patch, const owi_node_set *nodes) {
  size_t cost = 0;
  OWI_EACH_NODE(node, patch) {
    if (nodes->has[node - patch->flow.nodes] && node->input_count > 0) {
      const size_t width = owi_width(patch->flow.nodes[node->inputs[0]].dtype);
      cost += node->kind == OWI_CAST ? 1 : width + (node->kind == OWI_REDUCE ? OWI_CHEAP : 0);
    }
  }
  return (unsigned)cost;
}

const char *owi_appraise(owi_graph *graph, owi_id id) {
  owi_graph_value *value = &graph->values[id];
  uint64_t written = 0;
  size_t stores = 0;
  bool is_regular = true;
  value->cost = 0;
  for (const owi_patch *patch = graph->nodes[value->producer].patches; patch != NULL;
       patch = patch->next) {
    OWI_EACH_NODE(node, patch) {
      if (node->kind == OWI_STORE && owi_value_id(patch, node) == id) {
        const owi_node_set sources = sources_of(patch, node);
        const unsigned cost = cost_of(patch, &sources);
        value->cost = cost > value->cost ? cost : value->cost;
        written +=
            (uint64_t)owi_volume(&patch->flow.box, owi_axes_along(&patch->flow.box, node->memory));
        is_regular &= node->dtype == value->tensor.dtype && has_digits(patch, node);
        stores++;
      }
    }
  }
  if (written != (uint64_t)ow_numel(&value->tensor)) {
    return "its op does not write each element once";
  }
  if (stores > OWI_MAX_PATCHES) {
    return "it has too many pieces";
  }
  return is_regular ? NULL : "its op writes it in no regular order";
}

// ---- Coordinates

static bool refuse(composer *c, const char *reason) {
  c->obstacle.reason = c->obstacle.reason != NULL ? c->obstacle.reason : reason;
  return false;
}

static bool goes_on(composer *c) {
  if (!owi_ok(&c->walk.call)) {
    refuse(c, "its pieces cut across a reduction");
  }
  return c->obstacle.reason == NULL && !c->walk.again;
}

static owi_form form_of(owi_walk *walk, const owi_sum *sum) {
  walk->term_count = walk->rank; // Only sums are kept from one form to the next.
  owi_form form =
      owi_start_form(walk, (int64_t)sum->value, (owi_margins){OWI_UNBOUNDED, OWI_UNBOUNDED});
  for (int axis = 0; axis < walk->rank; axis++) {
    owi_add_term(walk, &form, axis, walk->extents[axis] > 1 ? (int64_t)sum->slopes[axis] : 0);
  }
  return form;
}

static owi_axes axes_of(const owi_walk *walk, const owi_sum *sum) {
  owi_axes axes = 0;
  for (int axis = 0; axis < walk->rank; axis++) {
    axes |= (owi_axes)(walk->extents[axis] > 1 && sum->slopes[axis] != 0) << axis;
  }
  return axes;
}

// Shrinks the box to what `store` writes of `load`, and finds the coordinate along its axes.
static bool locate(composer *c, const owi_operand *load, const owi_node *store, position *at) {
  owi_walk *walk = &c->walk;
  owi_sum rest = {.value = (uint64_t)owi_distance(store->memory->at, load->at)};
  for (int axis = 0; axis < walk->rank; axis++) {
    rest.slopes[axis] = (uint64_t)load->strides[axis];
  }
  int digits[OWI_MAX_AXES];
  const int count = order_digits(at->patch, store, digits);
  for (int k = 0; k < count && goes_on(c); k++) {
    const ptrdiff_t stride = store->memory->strides[digits[k]];
    const ptrdiff_t extent = at->patch->flow.box.extents[digits[k]];
    const owi_form digit = owi_form_div(&walk->call, form_of(walk, &rest), stride);
    owi_shrink_to(&walk->call, &digit, owi_margins_of(digit.value, 0, extent - 1));
    owi_add_form(walk, &at->coordinate[digits[k]], digit, 1);
    owi_add_form(walk, &rest, digit, -stride);
  }
  if (goes_on(c)) {
    owi_pin(walk, form_of(walk, &rest));
  }
  return goes_on(c);
}

// ---- Reductions

// For a reduced axis that the result varies along too. The box must run over it once, in order.
static bool follow_axis(composer *c, position *at, int reduced) {
  const owi_walk *walk = &c->walk;
  const owi_box *box = &at->patch->flow.box;
  const owi_sum *coordinate = &at->coordinate[reduced];
  const owi_axes axes = axes_of(walk, coordinate);
  owi_axes left = axes;
  ptrdiff_t covered = 1;
  for (int axis = walk->rank - 1; axis >= 0; axis--) {
    if (owi_has_axis(left, axis) && coordinate->slopes[axis] == (uint64_t)covered) {
      covered *= walk->extents[axis];
      left &= ~(1U << axis);
      axis = walk->rank;
    }
  }
  for (int other = 0; other < box->rank; other++) {
    left |= other != reduced ? axes & axes_of(walk, &at->coordinate[other]) : 0;
  }
  at->axes[reduced] = axes;
  return (left == 0 && covered == box->extents[reduced]) ||
         refuse(c, "its reader does not follow the rows that it reduces");
}

// For one that the result does not. It takes `spare` axes, along which the result is broadcast, if
// they make up its extent, and else a new axis.
static bool consume_axis(composer *c, position *at, int reduced, owi_axes *spare) {
  owi_walk *walk = &c->walk;
  const int64_t extent = at->patch->flow.box.extents[reduced];
  owi_sum *coordinate = &at->coordinate[reduced];
  owi_axes axes = 0;
  int64_t covered = 1;
  for (int axis = walk->rank - 1; axis >= 0 && covered < extent; axis--) {
    const ptrdiff_t wanted = (ptrdiff_t)(extent / covered);
    if (!owi_has_axis(*spare, axis)) {
      continue;
    }
    if (wanted % walk->extents[axis] == 0) {
      coordinate->slopes[axis] = (uint64_t)covered;
      covered *= walk->extents[axis];
      axes |= 1U << axis;
    } else if (walk->extents[axis] % wanted == 0 && owi_split_axis(walk, axis, wanted)) {
      return false;
    }
  }
  if (covered < extent) {
    owi_form_list opened;
    axes = owi_open_axes(&walk->call, (ow_ints){&extent, 1}, &opened);
    *coordinate = (owi_sum){0};
    coordinate->slopes[walk->rank - 1] = 1;
    c->draft->patch.flow.box.rank = walk->rank;
    c->draft->patch.flow.box.extents[walk->rank - 1] = (ptrdiff_t)extent;
  }
  at->axes[reduced] = axes;
  *spare &= ~axes;
  return goes_on(c);
}

// Whether each tile along `spare` axes would do the same work again. Lowering hoists what more of
// them share.
static bool repeats_work(const owi_walk *walk, int rank, owi_axes spare) {
  ptrdiff_t reuse = 1;
  for (int axis = 0; axis < rank; axis++) {
    reuse *= owi_has_axis(spare, axis) ? owi_least(walk->extents[axis], HOISTED_REUSE) : 1;
  }
  while (rank > 0 && (owi_has_axis(spare, rank - 1) || walk->extents[rank - 1] == 1)) {
    rank--;
  }
  return reuse < HOISTED_REUSE && spare % (1U << rank) != 0;
}

// Finds the axes of the box for those that the producer's `nodes` reduce.
static bool place_reductions(composer *c, const owi_operand *load, const owi_node *store,
                             const owi_node_set *nodes, position *at) {
  owi_walk *walk = &c->walk;
  owi_axes reduced = 0;
  OWI_EACH_NODE(node, at->patch) {
    reduced |= nodes->has[node - at->patch->flow.nodes] ? node->reduced : 0;
  }
  owi_axes spare = 0;
  for (int axis = 0; axis < walk->rank; axis++) {
    spare |= (owi_axes)(walk->extents[axis] > 1 && load->strides[axis] == 0) << axis;
  }
  for (int d = at->patch->flow.box.rank - 1; d >= 0; d--) {
    if (!owi_has_axis(reduced, d)) {
      continue;
    }
    if (!(store->memory->strides[d] != 0 ? follow_axis(c, at, d)
                                         : consume_axis(c, at, d, &spare))) {
      return false;
    }
    walk->whole |= (uint16_t)at->axes[d];
  }
  spare &= ~(owi_axes)walk->whole;
  return !(reduced != 0
               ? spare != 0
               : cost_of(at->patch, nodes) > OWI_CHEAP && repeats_work(walk, c->own_rank, spare)) ||
         refuse(c, "it is broadcast, and would be computed many times");
}

// ---- Nodes

// A node of a patch, in the terms of the box and the draft. Its memory goes in `memory`.
static owi_node translate(const composer *c, const position *at, const owi_node *original,
                          owi_operand *memory) {
  owi_node node = *original;
  for (int i = 0; i < node.input_count; i++) {
    node.inputs[i] = at->numbers[node.inputs[i]];
  }
  node.reduced = 0;
  if (node.memory != NULL) {
    *memory = (owi_operand){.at = node.memory->at, .dtype = node.memory->dtype};
    node.memory = memory;
  }
  for (int d = 0; d < at->patch->flow.box.rank; d++) {
    node.reduced |= (uint16_t)(owi_has_axis(original->reduced, d) ? at->axes[d] : 0);
    if (node.memory == NULL) {
      continue;
    }
    const size_t stride = (size_t)original->memory->strides[d];
    memory->at.offset += (size_t)at->coordinate[d].value * stride;
    for (int axis = 0; axis < c->walk.rank; axis++) {
      memory->strides[axis] = (ptrdiff_t)((size_t)memory->strides[axis] +
                                          (size_t)at->coordinate[d].slopes[axis] * stride);
    }
  }
  return node;
}

static void start_position(position *at, const owi_patch *patch) {
  at->patch = patch;
  memset(at->coordinate, 0, (size_t)patch->flow.box.rank * sizeof *at->coordinate);
  memset(at->axes, 0, sizeof at->axes);
}

// Adds the nodes that compute what `load` would read, and returns the last.
static uint8_t compute(composer *c, owi_id value, const owi_operand *load) {
  const owi_patch *patch = NULL;
  const owi_node *store = find_store(c->graph, value, load->at, &patch);
  c->obstacle.value = value;
  if (store == NULL || store->dtype != load->dtype) {
    return refuse(c, "it is read as another dtype");
  }
  position at;
  start_position(&at, patch);
  const owi_node_set sources = sources_of(patch, store);
  if (!locate(c, load, store, &at) || !place_reductions(c, load, store, &sources, &at)) {
    return 0;
  }
  OWI_EACH_NODE(node, patch) {
    const ptrdiff_t k = node - patch->flow.nodes;
    owi_operand memory;
    if (sources.has[k]) {
      at.numbers[k] = owi_draft_node(c->graph, c->draft, translate(c, &at, node, &memory),
                                     owi_value_id(patch, node));
    }
  }
  return at.numbers[store->inputs[0]];
}

static void compose_box(composer *c, const owi_patch *patch) {
  owi_walk *walk = &c->walk;
  position at;
  start_position(&at, patch);
  for (int d = 0; d < patch->flow.box.rank; d++) {
    owi_add_form(walk, &at.coordinate[d], walk->coordinate.at[d], 1);
    at.axes[d] = axes_of(walk, &at.coordinate[d]);
    walk->whole |= (uint16_t)(owi_has_axis(patch->flow.reduced, d) ? at.axes[d] : 0);
  }
  c->own_rank = walk->rank;
  c->draft = owi_start_draft(c->graph, walk->extents, walk->rank);
  for (int k = 0; k < patch->flow.count && goes_on(c); k++) {
    owi_operand memory;
    const owi_node node = translate(c, &at, &patch->flow.nodes[k], &memory);
    const owi_id value = owi_value_id(patch, &patch->flow.nodes[k]);
    at.numbers[k] = node.kind == OWI_LOAD && owi_is_virtual(&c->graph->values[value])
                        ? compute(c, value, &memory)
                        : owi_draft_node(c->graph, c->draft, node, value);
  }
  memcpy(c->draft->patch.flow.box.extents, walk->extents, (size_t)walk->rank * sizeof(ptrdiff_t));
}

static bool loads_virtual(const owi_graph *graph, const owi_patch *patch) {
  bool loads = false;
  OWI_EACH_NODE(node, patch) {
    loads |= node->kind == OWI_LOAD && owi_is_virtual(&graph->values[owi_value_id(patch, node)]);
  }
  return loads;
}

owi_obstacle owi_compose(owi_graph *graph, const owi_patch *patch, size_t most,
                         owi_patch_list *list) {
  const owi_box *box = &patch->flow.box;
  if (!loads_virtual(graph, patch)) {
    owi_draft_patch(graph, owi_start_draft(graph, box->extents, box->rank), patch, NULL);
    return (owi_obstacle){owi_keep_draft(graph, list), OWI_NO_ID};
  }
  int64_t shape[OWI_MAX_AXES];
  for (int d = 0; d < box->rank; d++) {
    shape[d] = box->extents[d];
  }
  ow_context context; // For the message of a walk that gives up.
  owi_move none;
  composer c = {.walk = {.moves_end = &none}, .graph = graph};
  owi_call *call = &c.walk.call;
  owi_begin_call(call, &context, "");
  owi_patch_list composed = {0};
  OWI_FOR_EACH_BOX(call, ((ow_ints){shape, (size_t)box->rank}), OWI_ANY_ORDER) {
    compose_box(&c, patch);
    if (goes_on(&c)) {
      c.obstacle = (owi_obstacle){composed.count < most ? owi_keep_draft(graph, &composed)
                                                        : "its reader would have too many pieces",
                                  OWI_NO_ID};
    }
    if (c.obstacle.reason != NULL || !owi_ok(&graph->call)) {
      break;
    }
  }
  if (c.obstacle.reason == NULL && !owi_ok(call)) {
    c.obstacle = (owi_obstacle){"its reader has too many dimensions", OWI_NO_ID};
  }
  if (c.obstacle.reason != NULL) {
    owi_drop_patches(graph, composed.first);
  } else {
    owi_append_patches(list, composed);
  }
  return c.obstacle;
}
