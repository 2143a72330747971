// The course of preparing a graph.
#include "graph/check.h"
#include "graph/emit.h"
#include "graph/fuse.h"
#include "graph/patch.h"
#include "graph/place.h"
#include "graph/record.h"

// Of all the results that are computed while preparing.
#define MOST_FOLDED_BYTES ((size_t)64 << 20)

// A larger fill or broadcast is quicker to repeat in each run than to read.
#define MOST_REPEATED_BYTES 4096

// A guess at the work memory that a node takes.
#define BYTES_PER_NODE 2048

// ---- Constants

static bool is_worth_folding(const owi_graph *graph, owi_id id) {
  const owi_graph_node *node = &graph->nodes[id];
  const size_t spare = MOST_FOLDED_BYTES - graph->folded_bytes;
  size_t written = 0;
  uint64_t elements[2] = {0, 0}; // Read and written.
  OWI_EACH_USE(use, node) {
    const owi_graph_value *value = &graph->values[use->value];
    elements[use->is_written] += (uint64_t)ow_numel(&value->tensor);
    written += use->is_written ? value->bytes : 0;
    if (written > spare || (use->is_written && use->value < graph->end_count) ||
        value->is_mutated) {
      return false;
    }
  }
  bool repeats = node->barrier == NULL && elements[true] > elements[false];
  for (const owi_patch *patch = node->recorded; patch != NULL; patch = patch->next) {
    repeats &= owi_is_move(patch);
  }
  return !repeats || written <= MOST_REPEATED_BYTES;
}

static bool fold(owi_graph *graph, owi_id id) {
  OWI_EACH_USE(use, &graph->nodes[id]) {
    owi_graph_value *value = &graph->values[use->value];
    if (use->is_written) {
      value->tensor.data = owi_take_work(graph, value->bytes, 1);
      value->is_known = true;
      graph->folded_bytes += value->bytes;
    }
  }
  if (!owi_ok(&graph->call)) {
    return false;
  }
  const ow_op *op = graph->given->nodes[id].op;
  ow_context *context = graph->call.context;
  ow_trace *const trace = context->trace;
  context->trace = NULL;
  owi_accept(graph, op->call(context, owi_stage_arguments(graph, id, true), op->parameter_count));
  context->trace = trace;
  return owi_ok(&graph->call);
}

static bool take_in_node(owi_graph *graph, owi_id id) {
  if (!owi_describe_node(graph, id)) {
    return false;
  }
  const bool is_constant = owi_reads_constants(graph, id);
  if (!owi_record_node(graph, id)) {
    if (!is_constant || graph->call.status != OW_ERROR_DYNAMIC_SHAPE ||
        !is_worth_folding(graph, id)) {
      return false;
    }
    owi_recover(&graph->call);
    return fold(graph, id);
  }
  return !is_constant || !is_worth_folding(graph, id) || fold(graph, id);
}

// ---- Reports

static ow_value_report count_traffic(const owi_graph *graph, const owi_graph_node *node) {
  size_t bytes[2] = {0, 0}; // Read and written.
  for (size_t k = 0; node->barrier != NULL && k < node->use_count; k++) {
    const ow_tensor *tensor = &graph->values[node->uses[k].value].tensor;
    bytes[node->uses[k].is_written] += (size_t)ow_numel(tensor) * owi_width(tensor->dtype);
  }
  for (const owi_patch *patch = node->patches; patch != NULL; patch = patch->next) {
    OWI_EACH_NODE(own, patch) {
      if (own->kind == OWI_LOAD || own->kind == OWI_STORE) {
        bytes[own->kind == OWI_STORE] += (size_t)owi_points_of(patch, own) * owi_width(own->dtype);
      }
    }
  }
  return (ow_value_report){node->barrier != NULL ? OW_FATE_CALLED : OW_FATE_STORED, node->barrier,
                           bytes[false], bytes[true]};
}

static void report(const owi_graph *graph, ow_value_report *reports) {
  for (owi_id id = 0; id < graph->given->value_count; id++) {
    const owi_graph_value *value = &graph->values[id];
    reports[id] = (ow_value_report){.fate = !value->is_wanted                ? OW_FATE_UNUSED
                                            : value->is_known                ? OW_FATE_CONSTANT
                                            : id < graph->given->input_count ? OW_FATE_INPUT
                                            : value->is_live                 ? OW_FATE_SHARED
                                                                             : OW_FATE_FUSED};
  }
  for (owi_id id = 0; id < graph->node_count; id++) {
    const owi_graph_node *node = &graph->nodes[id];
    if (!node->runs) {
      continue;
    }
    const ow_value_report traffic = count_traffic(graph, node);
    OWI_EACH_USE(use, node) {
      const owi_graph_value *value = &graph->values[use->value];
      if (value->producer == id && value->is_live) {
        reports[use->value] = traffic;
        reports[use->value].reason = node->barrier != NULL ? node->barrier : value->reason;
      }
    }
  }
}

// ---- The whole

static void give_shapes(const owi_graph *graph) {
  for (owi_id id = 0; id < graph->given->value_count; id++) {
    const ow_tensor *layout = &graph->values[id].tensor;
    ow_tensor *result = &graph->given->values[id];
    if (graph->values[id].producer == OWI_NO_ID) {
      continue;
    }
    result->rank = layout->rank;
    for (int d = 0; d < layout->rank; d++) {
      result->sizes[d] = layout->sizes[d];
      result->strides[d] = layout->strides[d];
    }
  }
}

static void prepare(owi_graph *graph, const ow_graph_memory *memory, ow_graph_size *size) {
  if (!owi_check_graph(graph)) {
    return;
  }
  graph->drafts = owi_take_work(graph, 2, sizeof *graph->drafts);
  for (owi_id id = 0; id < graph->node_count && owi_ok(&graph->call); id++) {
    if (!take_in_node(graph, id) && graph->work_used <= graph->work_capacity) {
      owi_add_to_message(&graph->call, " (node %d)", (int64_t)id);
    }
  }
  if (owi_ok(&graph->call)) {
    owi_fuse(graph);
  }
  if (owi_ok(&graph->call)) {
    owi_place_values(graph);
  }
  if (owi_ok(&graph->call)) {
    owi_emit_plan(graph, memory->plan, memory->plan_capacity, size);
  }
  if (owi_ok(&graph->call)) {
    give_shapes(graph);
  }
  if (owi_ok(&graph->call) && memory->reports != NULL) {
    report(graph, memory->reports);
  }
}

static bool is_memory(const void *memory, size_t capacity) {
  return (memory != NULL || capacity == 0) && (uintptr_t)memory % sizeof(owi_word) == 0;
}

ow_status ow_prepare_graph(ow_context *context, const ow_graph *graph,
                           const ow_graph_memory *memory, ow_graph_size *size) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_graph own = {.given = graph};
  owi_begin_call(&own.call, context, "graph");
  if (graph == NULL || memory == NULL || size == NULL ||
      !is_memory(memory->plan, memory->plan_capacity) ||
      !is_memory(memory->work, memory->work_capacity)) {
    OWI_REFUSE(&own.call, "the graph, its memory or the size is NULL or misaligned");
    return own.call.status;
  }
  *size = (ow_graph_size){0, 0, 0};
  own.work = memory->work;
  own.work_capacity = memory->work_capacity;
  prepare(&own, memory, size);
  size->work_bytes = own.work_used;
  if (own.work_used > own.work_capacity) {
    const size_t guess = 4 * sizeof(owi_draft) + graph->node_count * BYTES_PER_NODE +
                         graph->value_count * sizeof(owi_graph_value);
    size->work_bytes = guess > 2 * own.work_used ? guess : 2 * own.work_used;
  }
  return own.call.status;
}
