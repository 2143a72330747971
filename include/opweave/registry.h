// Ops by name, with boxed arguments: what a runtime or a language binding needs.
#ifndef OPWEAVE_REGISTRY_H
#define OPWEAVE_REGISTRY_H

#include <opweave/arguments.h>
#include <opweave/context.h>

OW_BEGIN_DECLS

// Says which member of an ow_value is set.
typedef enum ow_kind {
  OW_KIND_NONE = 0,
  OW_KIND_BOOL,
  OW_KIND_INT,
  OW_KIND_FLOAT,
  OW_KIND_SCALAR,
  OW_KIND_MEMORY_FORMAT,
  OW_KIND_INTS,
  OW_KIND_FLOATS,
  OW_KIND_TENSOR,
  OW_KIND_TENSORS,
  OW_KIND_OUTPUT,
  OW_KIND_OUTPUTS,
  OW_KIND_STRING,
  OW_KIND_DTYPE
} ow_kind;

typedef struct ow_value {
  ow_kind kind;
  union {
    bool boolean;
    int64_t integer;
    double real;
    ow_scalar scalar;
    ow_memory_format memory_format;
    ow_ints ints;
    ow_floats floats;
    const ow_tensor *tensor;
    ow_tensors tensors;
    ow_tensor *output;
    ow_outputs outputs;
    const char *string;
    ow_dtype dtype;
  } as;
} ow_value;

// One argument in an op's schema. An op has one OW_KIND_OUTPUTS, or else an OW_KIND_OUTPUT for each
// of its results.
typedef struct ow_parameter {
  const char *name;
  ow_kind kind;
  bool optional; // It may be None; for OW_KIND_TENSORS, its items may.
  bool keyword_only;
  uint8_t length;                // The 2 of `int[2]`, or 0.
  const ow_value *default_value; // NULL if there is none.
} ow_parameter;

// Runs an op. `args` has a value for every parameter, in the schema's order.
typedef ow_status ow_boxed_call(ow_context *context, const ow_value *args, size_t count);

// Describes an op's results: default dtype, sizes and dense strides, with no data. It takes the
// same `args` as the call, but ignores the outputs' values unless the op is in-place.
typedef ow_status ow_boxed_shape(ow_context *context, const ow_value *args, size_t count,
                                 ow_shapes *results);

// What ow_prepare has an op do. See <opweave/plan.h>.
typedef struct ow_preparation ow_preparation;
typedef ow_status ow_boxed_prepare(ow_context *context, const ow_value *args, size_t count,
                                   ow_preparation *plan);

typedef struct ow_op {
  const char *name;       // "aten::flip.out"
  const char *short_name; // "flip"
  const char *schema;
  const ow_parameter *parameters;
  size_t parameter_count;
  bool in_place; // Its output is also an input, and keeps its shape.
  ow_boxed_call *call;
  ow_boxed_shape *shape;
  ow_boxed_prepare *prepare; // From revision 1. With NULL, each run of a plan makes the call.
} ow_op;

// The ops of one schema file, sorted by name.
typedef struct ow_registry {
  const ow_op *const *ops;
  size_t count;
  int max_rank; // The OW_MAX_RANK that they were built with, which decides an ow_tensor's layout.
  int revision; // 1, or 0 in a library from opweave 0.1, which has no later member.
  const char *const *docs; // Each op's `doc`. NULL for the built-in ops, and without OW_MESSAGES.
} ow_registry;

// The ops that are built into opweave.
OW_API const ow_registry *ow_op_registry(void);

// The built-in op called `name`, such as "aten::flip.out", or NULL.
OW_API const ow_op *ow_find_op(const char *name);

// The op called `name` in `registry`, or NULL.
OW_API const ow_op *ow_find_op_in(const ow_registry *registry, const char *name);

OW_END_DECLS

#endif
