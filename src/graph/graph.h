// A graph that is being prepared.
//
// Each node is described and then recorded: its planner's boxes become patches. Those are composed
// with the patches of the values that they read, unless such a value is stored. What is left is a
// pass for each node that has a stored result.
#ifndef OPWEAVE_GRAPH_GRAPH_H
#define OPWEAVE_GRAPH_GRAPH_H

#include "common/layout.h"
#include "lower/dataflow.h"
#include <opweave/graph.h>

// The number of a node or of a value.
typedef uint32_t owi_id;

#define OWI_NO_ID UINT32_MAX

// Patches come in sizes that are powers of two, so that their memory can be used again.
#define OWI_PATCH_SIZES 16

typedef struct owi_patch owi_patch;
typedef struct owi_draft owi_draft;

typedef struct owi_graph_value {
  ow_tensor tensor; // Only the data of a known value can be read.
  size_t below;     // The bytes of its span that lie below its first element,
  size_t bytes;     // and all of them.
  owi_id producer;
  bool is_ready;   // It has its layout.
  bool is_known;   // So are its elements: it is a constant.
  bool is_mutated; // By an op that works in place.
  bool is_wanted;  // An output depends on it, going by the nodes' arguments.

  // Set in fusing.
  const char *reason; // Why a result is stored, or NULL if its readers compute it.
  bool is_inlined;    // Some reader does.
  unsigned cost;      // Of computing an element.
  owi_id pass;        // That of its readers.
  uint64_t reads;     // Of its elements.

  // Set in placing.
  bool is_live; // A pass reads it from memory, or the caller does.
  owi_id last_user;
  owi_id host;   // The value whose memory it lies in, which may be itself,
  size_t offset; // and where. For a host, that is in the scratch or the plan.
} owi_graph_value;

typedef struct owi_use {
  owi_id value;
  bool is_written;
} owi_use;

typedef struct owi_graph_node {
  owi_use *uses; // Its tensors, in the order of its arguments.
  size_t use_count;
  const char *barrier; // Why it must run as a call of its own, or NULL.
  bool is_wanted;      // It is not folded, and an output depends on it.
  bool overwrites;     // Its patches may overlap, and so keep their order.
  bool runs;           // It has a pass or a call in the plan.
  size_t readers;      // The uses of its results that are yet to be composed.
  owi_patch *recorded;
  owi_patch *patches;
} owi_graph_node;

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name.
#define OWI_EACH_USE(use, node) \
  for (const owi_use *use = (node)->uses; use < (node)->uses + (node)->use_count; ++use)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct owi_graph {
  owi_call call;
  const ow_graph *given;
  owi_graph_node *nodes;
  owi_graph_value *values;
  owi_id node_count;
  owi_id end_count; // Of inputs and outputs.

  char *work;
  size_t work_capacity;
  size_t work_used;    // If that is more, it is what was asked for.
  ow_value *arguments; // Room for a copy of any node's.
  ow_tensor *shapes;   // And for its results.
  owi_draft *drafts;   // Two.
  owi_patch *spare[OWI_PATCH_SIZES];

  size_t folded_bytes;
  size_t scratch_bytes; // For the stored values.
} owi_graph;

static inline bool owi_is_output(const owi_graph *graph, owi_id value) {
  return value >= graph->given->input_count && value < graph->end_count;
}

// Whether the readers of a value are to compute it.
static inline bool owi_is_virtual(const owi_graph_value *value) {
  return value->producer != OWI_NO_ID && !value->is_known && value->reason == NULL;
}

static inline size_t owi_whole_lines(size_t bytes) {
  return (bytes + OWI_LINE - 1) / OWI_LINE * OWI_LINE;
}

// Work memory for `count` items. NULL, and a failure, if there is too little.
void *owi_take_work(owi_graph *graph, size_t count, size_t item_bytes);

// Takes on the status of a node's op, which has left its message. True if that is OW_OK.
bool owi_accept(owi_graph *graph, ow_status status);

// A copy of a node's arguments over its values' layouts, valid until the next. With `contents` they
// have their data. Otherwise they get addresses that are only good for telling them apart.
const ow_value *owi_stage_arguments(owi_graph *graph, owi_id node, bool contents);

#endif
