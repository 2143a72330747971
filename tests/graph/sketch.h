// A graph that a test builds call by call, with memory for everything.
#ifndef OPWEAVE_TESTS_GRAPH_SKETCH_H
#define OPWEAVE_TESTS_GRAPH_SKETCH_H

#include <opweave/graph.h>
#include <opweave/opweave.h>

#define TENSOR(value) ((ow_value){OW_KIND_TENSOR, {.tensor = (value)}})
#define RESULT(value) ((ow_value){OW_KIND_OUTPUT, {.output = (value)}})
#define INT(value) ((ow_value){OW_KIND_INT, {.integer = (value)}})
#define BOOL(value) ((ow_value){OW_KIND_BOOL, {.boolean = (value)}})
#define INTS(...) ((ow_value){OW_KIND_INTS, {.ints = OW_INTS(__VA_ARGS__)}})
#define NUMBER(value) ((ow_value){OW_KIND_SCALAR, {.scalar = ow_float_scalar(value)}})
#define NONE ((ow_value){OW_KIND_NONE, {0}})

typedef struct sketch {
  ow_context context;
  ow_graph graph;
  ow_node *nodes;
  size_t most_nodes;
  struct allocation *allocations;

  // Of the latest attempt to prepare it.
  ow_graph_size size;
  ow_value_report *reports;
  const ow_plan *plan;
} sketch;

// The values for its inputs and outputs are set aside. An output starts as resizable.
sketch start_sketch(size_t inputs, size_t outputs, size_t most_nodes);
void end_sketch(sketch *s);

// Zeroed memory that lasts as long as the sketch, and has nothing to spare for a sanitizer.
void *take(sketch *s, size_t bytes);

ow_tensor *add_value(sketch *s, ow_tensor value);

// Keeps a copy of the arguments, but not of their tensors.
void add_node(sketch *s, const ow_op *op, const ow_value *args);

// Adds a node with one result, which is `result` or else a new value. The arguments that are left
// out take their defaults.
ow_tensor *apply(sketch *s, const char *name, ow_tensor *result, ow_dtype dtype,
                 const ow_value *args, size_t count);

#define APPLY(s, op, result, dtype, ...)                       \
  apply(s, op, result, dtype, (const ow_value[]){__VA_ARGS__}, \
        sizeof((ow_value[]){__VA_ARGS__}) / sizeof(ow_value))

// Asks for the sizes, and prepares the graph in just that much.
ow_status prepare_sketch(sketch *s);

// Runs it on the data of its inputs and outputs. An output that has none is given some.
ow_status run_sketch(sketch *s);

// The values that take a pass or a call.
size_t count_stored(const sketch *s);

#endif
