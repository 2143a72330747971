#include "graph/graph.h"

#include "call/saved.h"
#include "common/address.h"

// Where made-up addresses start.
#define FIRST_ADDRESS ((uintptr_t)4096)

void *owi_take_work(owi_graph *graph, size_t count, size_t item_bytes) {
  if (!owi_ok(&graph->call)) {
    return NULL;
  }
  const size_t start = graph->work_used;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > PTRDIFF_MAX / 2 - start) {
    owi_fail(&graph->call, OW_ERROR_OVERFLOW, "it is too large to prepare");
    return NULL;
  }
  graph->work_used += owi_whole_words(bytes);
  if (graph->work_used > graph->work_capacity) {
    owi_fail(&graph->call, OW_ERROR_CAPACITY, "%d bytes are too few to work in",
             (int64_t)graph->work_capacity);
    return NULL;
  }
  return graph->work + start;
}

bool owi_accept(owi_graph *graph, ow_status status) {
  graph->call.status = status;
  return status == OW_OK;
}

const ow_value *owi_stage_arguments(owi_graph *graph, owi_id node, bool contents) {
  const ow_node *given = &graph->given->nodes[node];
  owi_save_arguments(graph->arguments, given->args, given->count, NULL);
  owi_tensor_cursor cursor = {graph->arguments, given->count, 0, 0};
  uintptr_t next = FIRST_ADDRESS; // If it wraps around, the op finds that its tensors overlap.
  OWI_EACH_USE(use, &graph->nodes[node]) {
    const owi_graph_value *value = &graph->values[use->value];
    ow_tensor *copy = (ow_tensor *)owi_next_tensor(&cursor);
    *copy = value->tensor;
    if (!contents) {
      next += owi_whole_lines(value->below);
      copy->data = owi_pointer(next + (uintptr_t)value->tensor.data % OWI_LINE);
      next += owi_whole_lines(value->bytes - value->below) + OWI_LINE;
    }
  }
  return graph->arguments;
}
