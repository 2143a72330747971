// The course of a call: check the arguments, validate, find the shapes, prove the formula in a
// dry run, lower it to steps, and resize the outputs. Nothing can fail once a step has run.
#ifndef OPWEAVE_CALL_CALL_H
#define OPWEAVE_CALL_CALL_H

#include "walk/workspace.h"
#include <opweave/registry.h>

// A plan that is being prepared.
struct ow_preparation {
  owi_builder builder;
  size_t checks_end; // The steps up to here check what the others assume of the tensors' contents.
  bool defers;       // It cannot be made in advance: each run is to make the one-shot call.
  ow_shapes *shapes; // If set, the call only describes its results there.
};

// An op's arguments and `let` values. Each op's source file completes the type for itself.
typedef struct owi_scope owi_scope;

typedef void owi_formula(owi_call *call, const owi_scope *op, const ow_tensor *out);

typedef struct owi_definition {
  const char *name;
  const char *output_name;
  bool (*check_arguments)(owi_call *call, const owi_scope *op);
  bool (*validate)(owi_call *call, owi_scope *op);
  void (*shape)(owi_call *call, owi_scope *op); // Calls owi_yield for each output.
  owi_formula *formula;                         // May be NULL.
  owi_workspace *workspace;                     // NULL for a reference loop.
  owi_formula *fallback; // The reference loop, if a plan may turn out to be irregular.
  ow_dtype_set casts;    // The dtypes that an output may have besides the result's.
  bool broadcast;        // A fixed output may have any shape that the result broadcasts to.
  bool in_place;
  bool shape_reads_contents; // For some arguments, at least.
} owi_definition;

// Describes the next result. An empty `dim_order` is row-major.
void owi_yield(owi_call *call, ow_dtype dtype, ow_ints shape, ow_ints dim_order);

// The same for an op with several output arguments, and `targets` has room for a tensor for each.
// Its formula runs once, after the last result, with `targets` for its `out`.
void owi_yield_named(owi_call *call, const char *name, ow_tensor *targets, ow_dtype dtype,
                     ow_ints shape, ow_ints dim_order);

#define OWI_OUTPUTS(...) \
  ((ow_outputs){(ow_tensor *const[]){__VA_ARGS__}, OWI_COUNT(((ow_tensor *[]){__VA_ARGS__}))})
#define OWI_ONE_OUTPUT(out) ((ow_outputs){&(out), 1})
#define OWI_ONE_SHAPE(result) (&(ow_shapes){result, 1, 0})

// With a `plan`, the call only prepares that, and reads and writes no element.
ow_status owi_run(ow_context *context, const owi_definition *definition, owi_scope *op,
                  ow_outputs outputs, ow_preparation *plan);

ow_status owi_describe(ow_context *context, const owi_definition *definition, owi_scope *op,
                       ow_shapes *shapes);

#endif
