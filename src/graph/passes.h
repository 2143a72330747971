// The plan of a graph: its head, the span of each input and output, its constants and its passes.
//
// Its slots are the inputs and outputs, and then the stored values. A run's scratch has the table
// of slots, room for a call or for sorting the spans, and then those values.
#ifndef OPWEAVE_GRAPH_PASSES_H
#define OPWEAVE_GRAPH_PASSES_H

#include "call/plan.h"
#include "run/builder.h"

typedef struct owi_end_span {
  size_t below; // As in an owi_graph_value.
  size_t bytes;
  bool is_written;
} owi_end_span;

typedef struct owi_graph_plan {
  ow_plan head;
  size_t passes; // These count from the start of the plan,
  size_t passes_end;
  size_t values; // and this from that of the scratch. The next cache line is where they start.
  size_t end_count;
  owi_end_span ends[];
} owi_graph_plan;

// Steps follow or, for a call, the address of each of its tensors and then its own plan.
typedef struct owi_pass {
  uint64_t bytes; // Up to the next.
  uint32_t node;
  uint32_t is_call;
  uint64_t tensor_count;
} owi_pass;

// A span as a run finds it.
typedef struct owi_end_bytes {
  owi_bytes bytes;
  size_t end;
} owi_end_bytes;

static inline size_t owi_table_bytes(size_t addresses) {
  return owi_whole_words(addresses * sizeof(void *));
}

owi_plan_runner owi_run_passes;

#endif
