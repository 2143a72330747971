#include "graph/weave.h"

#include "graph/compose.h"
#include "lower/joint.h"
#include "lower/stage.h"

#include <string.h>

#define MOST_JOINED 8

static const owi_node *last_store(const owi_patch *patch) {
  return &patch->flow.nodes[patch->flow.count - 1];
}

// ---- Joins

// See OWI_JOIN.
static void join_tile(owi_builder *builder, const owi_box *tile) {
  const owi_operand *result = &tile->operands[0];
  const owi_operand *counter = &tile->operands[tile->count - 1];
  const int axis = owi_densest_axis(tile, counter);
  const ptrdiff_t count = tile->extents[axis];
  owi_operand sides[2 * MOST_JOINED];
  for (ptrdiff_t k = 0; k < count; k++) {
    const size_t input = owi_displaced(counter->at, k, counter->strides[axis]).offset;
    sides[2 * k + OWI_TO] = *result;
    sides[2 * k + OWI_FROM] = tile->operands[1 + input];
    for (owi_operand *side = &sides[2 * k]; side < &sides[2 * k + 2]; side++) {
      side->at = owi_displaced(side->at, k, side->strides[axis]);
    }
  }
  owi_box box = owi_sub_box(tile, ~(1U << axis), sides, 2 * (int)count);
  owi_merge_box(&box, 1);
  const bool interleaves = OWI_MAX_MOVES >= MOST_JOINED && !owi_is_spoilt(builder) &&
                           result->strides[axis] == owi_bytes_of(result->dtype) &&
                           sides->strides[box.rank - 1] == count * result->strides[axis];
  owi_move moves[MOST_JOINED];
  for (ptrdiff_t k = 0; k < count; k++) {
    owi_set_move(&moves[k], &box, OWI_ALL_AXES, &sides[2 * k + OWI_TO], &sides[2 * k + OWI_FROM]);
    if (!interleaves) {
      owi_transfer(builder, &box, &sides[2 * k + OWI_TO], &sides[2 * k + OWI_FROM]);
    }
  }
  if (interleaves) {
    owi_lower_group(builder, &(owi_group){moves, (size_t)count, box.rank, OWI_TO});
  }
}

// After how many elements the patches all come round again, or 0. Plain moves are left to lowering.
static ptrdiff_t period_of(const owi_patch *patch, ptrdiff_t width) {
  ptrdiff_t period = 0;
  bool computes = false;
  for (; patch != NULL; patch = patch->next) {
    const owi_operand *memory = last_store(patch)->memory;
    const int densest = owi_densest_axis(&patch->flow.box, memory);
    if (densest < 0 || (period != 0 && memory->strides[densest] != period * width)) {
      return 0;
    }
    period = memory->strides[densest] / width;
    computes |= !owi_is_move(patch);
  }
  return computes ? period : 0;
}

// A patch that reads each position of the period, and writes them all back.
static void draft_join(owi_graph *graph, owi_id id, ptrdiff_t period) {
  const ow_tensor *tensor = &graph->values[id].tensor;
  const uint8_t dtype = (uint8_t)tensor->dtype;
  const ptrdiff_t width = owi_bytes_of(tensor->dtype);
  const ptrdiff_t extents[] = {(ptrdiff_t)ow_numel(tensor) / period, period};
  owi_draft *draft = owi_start_draft(graph, extents, 2);
  owi_operand counter = {.at = {.slot = OWI_ABSOLUTE}, .dtype = OW_INT64, .strides = {0, 1}};
  owi_operand memory = {.dtype = tensor->dtype, .strides = {period * width}};
  owi_node join = {.kind = OWI_JOIN, .dtype = dtype, .memory = &counter, .merge = join_tile};
  for (; join.input_count < period; memory.at.offset += (size_t)width) {
    const owi_node load = {.kind = OWI_LOAD, .dtype = dtype, .memory = &memory};
    join.inputs[join.input_count++] = owi_draft_node(graph, draft, load, id);
  }
  memory.at.offset = 0;
  memory.strides[1] = width;
  owi_node store = {.kind = OWI_STORE, .dtype = dtype, .input_count = 1, .memory = &memory};
  store.inputs[0] = owi_draft_node(graph, draft, join, OWI_NO_ID);
  owi_draft_node(graph, draft, store, id);
}

void owi_join_patches(owi_graph *graph, owi_id id) {
  owi_graph_value *value = &graph->values[id];
  owi_graph_node *node = &graph->nodes[value->producer];
  const ptrdiff_t width = owi_bytes_of(value->tensor.dtype);
  const ptrdiff_t period = period_of(node->patches, width);
  if (period < 2 || period > MOST_JOINED || ow_numel(&value->tensor) % period != 0 ||
      value->below != 0 || value->bytes != (size_t)(ow_numel(&value->tensor) * width)) {
    return;
  }
  owi_patch_list reader = {0};
  owi_patch_list joined = {0};
  draft_join(graph, id, period);
  owi_keep_draft(graph, &reader);
  const char *reason = value->reason;
  value->reason = NULL;
  if (reader.first != NULL &&
      owi_compose(graph, reader.first, OWI_MAX_PATCHES, &joined).reason == NULL) {
    owi_drop_patches(graph, node->patches);
    node->patches = joined.first;
  }
  value->reason = reason;
  owi_drop_patches(graph, reader.first);
}

// ---- Pairs

static bool take_turns(const owi_patch *a, const owi_patch *b) {
  const owi_box *box = &a->flow.box;
  const owi_node *stores[] = {last_store(a), last_store(b)};
  const size_t bytes = (size_t)box->rank * sizeof(ptrdiff_t);
  return box->rank > 1 && box->rank == b->flow.box.rank && !owi_is_move(a) && !owi_is_move(b) &&
         (a->flow.reduced | b->flow.reduced) == 0 &&
         owi_value_id(a, stores[0]) == owi_value_id(b, stores[1]) &&
         memcmp(box->extents, b->flow.box.extents, bytes) == 0 &&
         memcmp(stores[0]->memory->strides, stores[1]->memory->strides, bytes) == 0 &&
         owi_length(owi_distance(stores[0]->memory->at, stores[1]->memory->at)) <
             owi_length(stores[0]->memory->strides[box->rank - 2]);
}

void owi_pair_patches(owi_graph *graph, owi_id node) {
  owi_patch **link = &graph->nodes[node].patches;
  while (*link != NULL && (*link)->next != NULL) {
    owi_patch *first = *link;
    owi_patch *second = first->next;
    owi_patch_list pair = {0};
    if (take_turns(first, second)) {
      owi_draft *draft = owi_start_draft(graph, first->flow.box.extents, first->flow.box.rank);
      owi_draft_patch(graph, draft, first, NULL);
      owi_draft_patch(graph, draft, second, NULL);
      owi_keep_draft(graph, &pair);
    }
    if (pair.first == NULL) {
      link = &first->next;
      continue;
    }
    *link = pair.first;
    pair.first->next = second->next;
    second->next = NULL;
    owi_drop_patches(graph, first);
  }
}
