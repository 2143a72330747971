#include "graph/patch.h"

#include <string.h>

// It leaves a draft room for what composing may drop again.
#define MOST_NODES 64
#define MOST_REDUCTIONS 32

static void start(owi_draft *draft, const ptrdiff_t *extents, int rank) {
  draft->patch = (owi_patch){
      .flow = {.box = {.rank = rank, .operands = draft->operands}, .nodes = draft->nodes},
      .values = draft->values};
  memcpy(draft->patch.flow.box.extents, extents, (size_t)rank * sizeof *extents);
  draft->overflows = false;
}

owi_draft *owi_start_draft(owi_graph *graph, const ptrdiff_t *extents, int rank) {
  start(graph->drafts, extents, rank);
  return graph->drafts;
}

// ---- Constants

static owi_node constant_of(ow_dtype dtype) {
  return (owi_node){.kind = OWI_CONSTANT, .dtype = (uint8_t)dtype, .constant = {{0}}};
}

// The kernel that a run would use gives the same bits.
static owi_node fold_map(const owi_draft *draft, const owi_node *node, ow_isa isa) {
  owi_node result = constant_of(node->dtype);
  char *at[1 + OWI_MAX_ARGUMENTS] = {(char *)result.constant.bytes};
  for (int i = 0; i < node->input_count; i++) {
    at[1 + i] = (char *)draft->nodes[node->inputs[i]].constant.bytes;
  }
  union {
    ptrdiff_t room[sizeof(owi_matrix) / sizeof(ptrdiff_t) + 1 + OWI_MAX_ARGUMENTS];
    owi_matrix matrix;
  } parameters = {{0}};
  parameters.matrix.rows = parameters.matrix.columns = 1;
  owi_routine *const *kernels = node->map->variants[node->variant].kernels;
  const bool has_own = (unsigned)isa < OWI_ISA_COUNT && kernels[isa] != NULL;
  kernels[has_own ? isa : OW_ISA_PORTABLE](at, &parameters.matrix);
  return result;
}

static bool stands_still(const owi_operand *operand) {
  static const ptrdiff_t zeros[OWI_MAX_AXES] = {0};
  return memcmp(operand->strides, zeros, sizeof zeros) == 0;
}

static owi_node folded(const owi_graph *graph, const owi_draft *draft, owi_node node, owi_id id) {
  bool of_constants = true;
  for (int i = 0; i < node.input_count; i++) {
    of_constants &= draft->nodes[node.inputs[i]].kind == OWI_CONSTANT;
  }
  owi_node result = constant_of(node.dtype);
  if (node.kind == OWI_LOAD && graph->values[id].is_known && stands_still(node.memory)) {
    const char *data = graph->values[id].tensor.data;
    memcpy(&result.constant, data + (ptrdiff_t)node.memory->at.offset, owi_width(node.dtype));
  } else if (node.kind == OWI_COUNTER && stands_still(node.memory)) {
    const int64_t number = (ptrdiff_t)node.memory->at.offset;
    memcpy(&result.constant, &number, sizeof number);
  } else if (node.kind == OWI_CAST && of_constants) {
    const owi_node *input = &draft->nodes[node.inputs[0]];
    owi_cast_element(&result.constant, node.dtype, &input->constant, input->dtype);
  } else if (node.kind == OWI_MAP && of_constants) {
    result = fold_map(draft, &node, graph->call.context->isa);
  } else {
    result = node;
  }
  return result;
}

// The input that a select or a join always takes, or OWI_NO_NODE.
static uint8_t sole_choice(const owi_draft *draft, const owi_node *node) {
  if (node->kind == OWI_SELECT && node->memory == NULL) {
    const owi_node *mask = &draft->nodes[node->inputs[2]];
    return mask->kind == OWI_CONSTANT ? node->inputs[mask->constant.bytes[0] == 0] : OWI_NO_NODE;
  }
  if ((node->kind == OWI_SELECT || node->kind == OWI_JOIN) && stands_still(node->memory)) {
    const ptrdiff_t counter = (ptrdiff_t)node->memory->at.offset;
    return node->inputs[node->kind == OWI_JOIN ? counter : counter < 0];
  }
  return OWI_NO_NODE;
}

// ---- Nodes

static bool is_same(const owi_patch *patch, const owi_node *old, const owi_node *node, owi_id id) {
  if (old->kind != node->kind || old->dtype != node->dtype ||
      old->input_count != node->input_count || (old->memory == NULL) != (node->memory == NULL) ||
      (node->input_count > 0 && old->inputs[0] != node->inputs[0]) ||
      memcmp(old->inputs, node->inputs, node->input_count) != 0) {
    return false;
  }
  if (node->memory != NULL &&
      (owi_value_id(patch, old) != id || old->memory->at.offset != node->memory->at.offset ||
       memcmp(old->memory->strides, node->memory->strides, sizeof old->memory->strides) != 0)) {
    return false;
  }
  switch (node->kind) {
  case OWI_CONSTANT: return memcmp(&old->constant, &node->constant, owi_width(node->dtype)) == 0;
  case OWI_MAP: return old->map == node->map && old->variant == node->variant;
  case OWI_REDUCE:
    return old->reducer == node->reducer && old->variant == node->variant &&
           old->reduced == node->reduced;
  default: return true;
  }
}

uint8_t owi_draft_node(const owi_graph *graph, owi_draft *draft, owi_node node, owi_id value) {
  owi_dataflow *flow = &draft->patch.flow;
  if (draft->overflows) {
    return 0;
  }
  owi_operand memory = {.dtype = OW_BOOL};
  if (node.memory != NULL) {
    memory.at = node.memory->at;
    memory.dtype = node.memory->dtype;
    for (int d = 0; d < flow->box.rank; d++) {
      memory.strides[d] = flow->box.extents[d] > 1 ? node.memory->strides[d] : 0;
    }
    node.memory = &memory;
  }
  const uint8_t choice = sole_choice(draft, &node);
  if (choice != OWI_NO_NODE) {
    return choice;
  }
  node = folded(graph, draft, node, value);
  for (int k = node.input_count > 0 ? node.inputs[0] : 0; k < flow->count; k++) {
    if (is_same(&draft->patch, &draft->nodes[k], &node, value)) {
      return (uint8_t)k;
    }
  }
  if (flow->count == OWI_MAX_NODES) {
    draft->overflows = true;
    return 0;
  }
  if (node.memory != NULL) {
    draft->values[flow->box.count] = value;
    node.memory = &draft->operands[flow->box.count++];
    *node.memory = memory;
  }
  node.reduced = node.kind == OWI_REDUCE ? node.reduced : 0;
  draft->nodes[flow->count] = node;
  return (uint8_t)flow->count++;
}

uint8_t owi_draft_cast(const owi_graph *graph, owi_draft *draft, uint8_t input, ow_dtype dtype) {
  const owi_node cast = {
      .kind = OWI_CAST, .dtype = (uint8_t)dtype, .input_count = 1, .inputs = {input}};
  return draft->nodes[input].dtype == dtype ? input : owi_draft_node(graph, draft, cast, OWI_NO_ID);
}

void owi_draft_patch(const owi_graph *graph, owi_draft *draft, const owi_patch *patch,
                     const owi_node_set *nodes) {
  uint8_t numbers[OWI_MAX_NODES];
  for (int k = 0; k < patch->flow.count; k++) {
    if (nodes != NULL && !nodes->has[k]) {
      continue;
    }
    owi_node node = patch->flow.nodes[k];
    for (int i = 0; i < node.input_count; i++) {
      node.inputs[i] = numbers[node.inputs[i]];
    }
    if (node.kind == OWI_STORE) {
      node.inputs[0] = owi_draft_cast(graph, draft, node.inputs[0], node.dtype);
    }
    numbers[k] = owi_draft_node(graph, draft, node, owi_value_id(patch, &node));
  }
}

void owi_add_sources(const owi_patch *patch, owi_node_set *nodes) {
  for (int k = patch->flow.count - 1; k >= 0; k--) {
    const owi_node *node = &patch->flow.nodes[k];
    for (int i = 0; nodes->has[k] && i < node->input_count; i++) {
      nodes->has[node->inputs[i]] = true;
    }
    if (nodes->has[k] && node->kind == OWI_REDUCE && node->reducer->locates) {
      nodes->has[k + 1] = true;
    }
  }
}

// ---- Whole patches

// Copies what the stores of one draft need to another. False if that is all of it.
static bool prune(const owi_graph *graph, const owi_draft *draft, owi_draft *pruned) {
  const owi_dataflow *flow = &draft->patch.flow;
  owi_node_set needed;
  for (int k = 0; k < flow->count; k++) {
    needed.has[k] = draft->nodes[k].kind == OWI_STORE;
  }
  owi_add_sources(&draft->patch, &needed);
  start(pruned, flow->box.extents, flow->box.rank);
  owi_draft_patch(graph, pruned, &draft->patch, &needed);
  return pruned->patch.flow.count < flow->count;
}

// An axis may have served only nodes that are gone.
static void drop_idle_axes(owi_patch *patch) {
  owi_box *box = &patch->flow.box;
  owi_axes busy = 0;
  OWI_EACH_NODE(node, patch) {
    busy |= node->reduced | (node->memory != NULL ? owi_axes_along(box, node->memory) : 0);
  }
  for (int d = 0; d < box->rank; d++) {
    box->extents[d] = owi_has_axis(busy, d) ? box->extents[d] : 1;
  }
}

// See owi_lower_dataflow.
static const char *find_fault(const owi_patch *patch) {
  int reductions = 0;
  OWI_EACH_NODE(node, patch) {
    if (node->kind == OWI_REDUCE && (node->axes & patch->flow.reduced) != 0) {
      return "it is reduced along other axes than its reader";
    }
    const owi_axes joined =
        node->kind == OWI_JOIN ? owi_axes_along(&patch->flow.box, node->memory) : 0;
    if ((joined & (joined - 1)) != 0) {
      return "its reader splits what it interleaves";
    }
    reductions += node->kind == OWI_REDUCE;
  }
  const bool is_too_long = patch->flow.count > MOST_NODES || reductions > MOST_REDUCTIONS ||
                           patch->flow.box.count > OWI_MAX_OPERANDS;
  return is_too_long ? "the chain is too long for one pass" : NULL;
}

static owi_patch *copy_patch(owi_graph *graph, const owi_patch *original) {
  const size_t node_bytes = (size_t)original->flow.count * sizeof(owi_node);
  const size_t operands = (size_t)original->flow.box.count;
  const size_t bytes =
      sizeof(owi_patch) + node_bytes + operands * (sizeof(owi_operand) + sizeof(owi_id));
  int size = 0;
  while ((size_t)1 << size < bytes) {
    size++;
  }
  owi_patch *patch = graph->spare[size];
  if (patch != NULL) {
    graph->spare[size] = patch->next;
  } else if ((patch = owi_take_work(graph, (size_t)1 << size, 1)) == NULL) {
    return NULL;
  }
  *patch = (owi_patch){.flow = original->flow, .size = size};
  owi_dataflow *flow = &patch->flow;
  flow->nodes = memcpy(patch + 1, original->flow.nodes, node_bytes);
  flow->box.operands = memcpy(flow->nodes + flow->count, original->flow.box.operands,
                              operands * sizeof(owi_operand));
  patch->values =
      memcpy(flow->box.operands + operands, original->values, operands * sizeof(owi_id));
  for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    if (node->memory != NULL) {
      node->memory = flow->box.operands + (node->memory - original->flow.box.operands);
    }
  }
  return patch;
}

_Static_assert(sizeof(owi_draft) <= (size_t)1 << (OWI_PATCH_SIZES - 1), "too few sizes");

const char *owi_keep_draft(owi_graph *graph, owi_patch_list *list) {
  owi_draft *drafts = graph->drafts;
  if (drafts->overflows) {
    return "the chain is too long for one pass";
  }
  // Where the box has shrunk, nodes fold, and leave others unused.
  int latest = 0;
  while (prune(graph, &drafts[latest], &drafts[!latest])) {
    latest = !latest;
  }
  owi_patch *pruned = &drafts[!latest].patch;
  if (pruned->flow.count == 0) {
    return NULL;
  }
  drop_idle_axes(pruned);
  owi_simplify_dataflow(&pruned->flow);
  const char *fault = find_fault(pruned);
  owi_patch *patch = fault == NULL ? copy_patch(graph, pruned) : NULL;
  if (patch != NULL) {
    owi_append_patches(list, (owi_patch_list){patch, patch, 1});
  }
  return fault;
}

void owi_append_patches(owi_patch_list *list, owi_patch_list more) {
  if (more.count > 0) {
    *(list->count > 0 ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
    list->count += more.count;
  }
}

void owi_drop_patches(owi_graph *graph, owi_patch *first) {
  while (first != NULL) {
    owi_patch *patch = first;
    first = patch->next;
    patch->next = graph->spare[patch->size];
    graph->spare[patch->size] = patch;
  }
}

bool owi_is_move(const owi_patch *patch) {
  const owi_node *nodes = patch->flow.nodes;
  return (nodes[0].kind == OWI_LOAD || nodes[0].kind == OWI_CONSTANT) &&
         (patch->flow.count == 2 || (patch->flow.count == 3 && nodes[1].kind == OWI_CAST));
}
