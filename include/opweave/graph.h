// Prepares a list of calls as one plan, in which chains of ops share a pass over memory.
#ifndef OPWEAVE_GRAPH_H
#define OPWEAVE_GRAPH_H

#include <opweave/plan.h>

OW_BEGIN_DECLS

#define OW_MAX_GRAPH_NODES 1000000
#define OW_MAX_GRAPH_VALUES 4000000
#define OW_MAX_GRAPH_ENDS 30000 // Inputs and outputs together.

// A call, as `op->call` takes it. Each tensor in `args` is one of the graph's `values`.
typedef struct ow_node {
  const ow_op *op;
  const ow_value *args;
  size_t count;
} ow_node;

// It means its calls, made in order. A value is the result of at most one of them.
typedef struct ow_graph {
  const ow_node *nodes;
  size_t node_count;

  // The inputs come first, then the outputs, and neither need any data yet. An output has its
  // shape, or is resizable. Each of the rest is a result, of which only the dtype and any
  // `dim_order` count, or else a constant, whose elements the plan copies.
  ow_tensor *values;
  size_t value_count;
  size_t input_count;
  size_t output_count;

  bool unfused; // Runs each node as a call of its own.
} ow_graph;

typedef enum ow_fate {
  OW_FATE_UNUSED = 0,
  OW_FATE_INPUT,
  OW_FATE_CONSTANT, // It was given, or was computed while preparing.
  OW_FATE_FUSED,    // The passes that read it compute it, a tile at a time.
  OW_FATE_STORED,   // A pass writes it to memory.
  OW_FATE_CALLED,   // Its op writes it to memory, in a call of its own.
  OW_FATE_SHARED    // It lies in the memory of another value, and takes no pass.
} ow_fate;

// What a plan does with a value.
typedef struct ow_value_report {
  ow_fate fate;
  const char *reason; // Why it is in memory, if it is a result. Otherwise NULL.
  size_t bytes_read;  // By the pass or the call that writes it,
  size_t bytes_written;
} ow_value_report;

typedef struct ow_graph_memory {
  void *plan; // Both are aligned as by malloc.
  size_t plan_capacity;
  void *work; // It is used only while preparing.
  size_t work_capacity;
  ow_value_report *reports; // Optional: one for each value.
} ow_graph_memory;

typedef struct ow_graph_size {
  size_t plan_bytes;
  size_t scratch_bytes; // For each run.
  size_t work_bytes;
} ow_graph_size;

// Checks each node as its call would, and writes an ow_plan for ow_run, whose `data` is then the
// inputs and the outputs. On success, the results among `values` are given their shapes.
//
// Too little memory gives OW_ERROR_CAPACITY, and a `size` that is more than its capacity. For the
// plan that is exact. For the work it is what to try next, and the other sizes are not yet known.
OW_API ow_status ow_prepare_graph(ow_context *context, const ow_graph *graph,
                                  const ow_graph_memory *memory, ow_graph_size *size);

// What `op->shape` gives, for tensors that have no contents yet. They need not be a graph's.
// `work` is as above: `*work_bytes` is its capacity, and is raised if that is too little.
OW_API ow_status ow_node_shapes(ow_context *context, const ow_node *node, ow_shapes *results,
                                void *work, size_t *work_bytes);

OW_END_DECLS

#endif
