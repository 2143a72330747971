// The course of a call: check the arguments, validate, find the shapes, plan and prove the moves
// in a dry run, make them, and resize the outputs. Nothing can fail once data has moved.
#ifndef OPWEAVE_PLAN_RUN_H
#define OPWEAVE_PLAN_RUN_H

#include "common/call.h"

// An op's arguments and `let` values. Each op's source file completes the type for itself.
typedef struct owi_scope owi_scope;

typedef struct owi_definition {
  const char *name;
  const char *output_name;
  bool (*check_arguments)(owi_call *call, const owi_scope *op);
  bool (*validate)(owi_call *call, owi_scope *op);
  void (*shape)(owi_call *call, owi_scope *op); // Calls owi_yield for each output.
  void (*copy)(owi_call *call, const owi_scope *op, const ow_tensor *out); // May be NULL.
  ow_dtype_set casts; // The dtypes that an output may have besides the result's.
  bool broadcast;     // A fixed output may have any shape that the result broadcasts to.
  bool in_place;
  bool has_lookups;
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

// `batch` is room for OWI_MAX_MOVES moves or, if the op has lookups, from owi_prepare_lookups. A
// reference loop needs none.
struct owi_move;
ow_status owi_run(ow_context *context, const owi_definition *definition, owi_scope *op,
                  ow_outputs outputs, struct owi_move *batch);

ow_status owi_describe(ow_context *context, const owi_definition *definition, owi_scope *op,
                       ow_shapes *shapes);

#endif
