#include "plan/run.h"

#include "common/inputs.h"
#include "plan/walk.h"

#include <string.h>

// What owi_yield does with each result.
typedef enum stage { DESCRIBING, COPYING, RESIZING } stage;

typedef struct owi_results {
  const owi_definition *definition;
  owi_scope *op;
  const char *name; // Of the output in hand.
  size_t count;
  ow_shapes *shapes;
  ow_outputs outputs;
  const ow_tensor *only_output; // NULL unless there is just one, and a formula for it.
  stage stage;
  bool any_resized;
  ow_tensor resized; // The latest resizable output, as it will be if the call succeeds.
} owi_results;

static OWI_NOINLINE void describe(owi_call *call, ow_shapes *shapes, ow_dtype dtype, ow_ints shape,
                                  ow_ints dim_order) {
  if (shapes->count == shapes->capacity) {
    owi_fail(call, OW_ERROR_CAPACITY, "there are more than %d results", (int64_t)shapes->capacity);
    return;
  }
  ow_tensor result = {.dtype = dtype};
  owi_count(call, shape);
  if (owi_ok(call) && owi_pack(call, &result, shape, dim_order)) {
    shapes->at[shapes->count++] = result;
  }
}

OWI_BULKY bool plan_resize(owi_call *call, const ow_tensor *out, ow_ints shape, ow_ints dim_order) {
  owi_results *results = call->results;
  const int64_t count = owi_count(call, shape);
  if ((size_t)count > out->capacity / owi_width(out->dtype)) {
    return owi_fail(call, OW_ERROR_CAPACITY, "%s has room for %d bytes, too few for %t of shape %D",
                    results->name, (int64_t)out->capacity, out->dtype, shape);
  }
  results->any_resized = true;
  results->resized.data = out->data;
  results->resized.dtype = out->dtype;
  return owi_ok(call) &&
         owi_check_list(call, "dim_order", out->dim_order.at, out->dim_order.count) &&
         owi_pack(call, &results->resized, shape,
                  out->dim_order.count > 0 ? out->dim_order : dim_order);
}

static inline void resize(ow_tensor *out, const ow_tensor *resized) {
  out->rank = resized->rank;
  for (int d = 0; d < OW_MAX_RANK && d < resized->rank; ++d) {
    out->sizes[d] = resized->sizes[d];
    out->strides[d] = resized->strides[d];
  }
}

// The usual output: dense, of the result's shape, and clear of every input.
static inline bool accept_plain_output(owi_call *call, const ow_tensor *out, ow_ints shape) {
  owi_bytes span;
  const bool plain = (size_t)out->rank == shape.count && owi_measure_dense(out, shape.at, &span) &&
                     !owi_meet(span, call->inputs);
  call->plain_output = plain ? out : NULL;
  return plain;
}

// No input may be the descriptor `reserved`, unless that is NULL.
OWI_BULKY bool check_output(owi_call *call, const ow_tensor *out, ow_ints shape,
                            const ow_tensor *reserved) {
  if (OWI_SHORTCUT(reserved == NULL && accept_plain_output(call, out, shape))) {
    return true;
  }
  const owi_definition *definition = call->results->definition;
  const char *name = call->results->name;
  owi_bytes span;
  if (!owi_measure(call, name, out, &span)) {
    return false;
  }
  if (!owi_equal(owi_shape(out), shape) &&
      !(definition->broadcast && owi_broadcasts(shape, owi_shape(out)))) {
    return owi_fail(call, OW_ERROR_OUTPUT, "%s has shape %D, but the result has shape %D", name,
                    owi_shape(out), shape);
  }
  if (span.end != 0 && owi_overlaps_itself(out)) {
    return owi_fail(call, OW_ERROR_OUTPUT, "%s overlaps itself, with shape %D and strides %D", name,
                    owi_shape(out), (ow_ints){out->strides, (size_t)out->rank});
  }
  if (reserved != NULL || owi_meet(span, call->inputs) ||
      (!OWI_FOR_SIZE && span.begin < call->floor)) {
    call->output = out;
    call->reserved = reserved;
    definition->check_arguments(call, call->results->op);
    call->output = NULL;
  }
  return owi_ok(call);
}

// The tensor for the formula to write, or NULL if there is none at this stage or it is refused.
static inline const ow_tensor *take_output(owi_call *call, ow_tensor *out, ow_dtype dtype,
                                           ow_ints shape, ow_ints dim_order) {
  owi_results *results = call->results;
  const owi_definition *definition = results->definition;
  if (!owi_check_dtype(call, results->name, out, OW_DTYPE_BIT(dtype) | definition->casts)) {
    return NULL;
  }
  call->plain_output = NULL;
  const bool resizable = out->resizable && !definition->in_place;
  if (resizable && !plan_resize(call, out, shape, dim_order)) {
    return NULL;
  }
  const ow_tensor *target = resizable ? &results->resized : out;
  // The outputs of a list are resized one by one, while their shapes are read from the inputs.
  const ow_tensor *reserved = resizable && results->outputs.count > 1 ? out : NULL;
  if (results->stage == RESIZING) {
    if (resizable) {
      resize(out, target);
    }
    return NULL;
  }
  return call->writing || check_output(call, target, shape, reserved) ? target : NULL;
}

static void produce(owi_call *call, ow_tensor *out, ow_dtype dtype, ow_ints shape,
                    ow_ints dim_order) {
  const owi_results *results = call->results;
  const ow_tensor *target = take_output(call, out, dtype, shape, dim_order);
  if (target != NULL && results->definition->copy != NULL) {
    results->definition->copy(call, results->op, target);
  }
}

static OWI_NOINLINE void take_result(owi_call *call, ow_dtype dtype, ow_ints shape,
                                     ow_ints dim_order) {
  owi_results *results = call->results;
  if (!owi_ok(call)) {
    return;
  }
  if (results->stage == DESCRIBING) {
    describe(call, results->shapes, dtype, shape, dim_order);
  } else if (results->count == results->outputs.count) {
    owi_fail(call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are more results",
             results->definition->output_name, (int64_t)results->count);
  } else if (results->outputs.count == 1) { // A tail call: the formula runs a frame higher.
    produce(call, results->outputs.at[results->count++], dtype, shape, dim_order);
  } else {
    produce(call, results->outputs.at[results->count++], dtype, shape, dim_order);
    if (!owi_ok(call)) {
      owi_add_to_message(call, " (item %d)", (int64_t)results->count - 1);
    }
  }
}

// The same for a resizable output, if the result is row-major.
static inline bool accept_plain_resize(owi_call *call, const ow_tensor *out, ow_ints shape) {
  ow_tensor *resized = &call->results->resized;
  ptrdiff_t count = 1;
  if (out->dim_order.count != 0 || shape.count > OW_MAX_RANK) {
    return false;
  }
  for (size_t d = shape.count; d > 0; --d) {
    resized->sizes[d - 1] = shape.at[d - 1];
    resized->strides[d - 1] = count;
    if (OWI_UNLIKELY(!owi_grow_count(&count, shape.at[d - 1]))) {
      return false;
    }
  }
  resized->data = out->data;
  resized->dtype = out->dtype;
  resized->rank = (int)shape.count;
  owi_bytes span;
  if (!owi_dense_span(out, count, &span) || span.end - span.begin > out->capacity ||
      owi_meet(span, call->inputs)) {
    return false;
  }
  call->results->any_resized = true;
  call->plain_output = resized;
  return true;
}

void owi_yield(owi_call *call, ow_dtype dtype, ow_ints shape, ow_ints dim_order) {
  owi_results *results = call->results;
  const ow_tensor *out = results->only_output;
  if (OWI_SHORTCUT(out != NULL && owi_ok(call) && results->count == 0 && out->dtype == dtype &&
                   owi_dtype_in(dtype, OW_BUILT_DTYPES) &&
                   (!out->resizable ? accept_plain_output(call, out, shape)
                                    : dim_order.count == 0 && !results->definition->in_place &&
                                          accept_plain_resize(call, out, shape)))) {
    results->count = 1;
    results->definition->copy(call, results->op, call->plain_output);
  } else {
    take_result(call, dtype, shape, dim_order);
  }
}

static bool check_apart_from_earlier(owi_call *call, const ow_tensor *targets, size_t last) {
  const owi_results *results = call->results;
  owi_bytes span;
  owi_bytes earlier;
  for (size_t k = 0; k < last; ++k) {
    if (!owi_measure(call, results->name, &targets[last], &span) ||
        !owi_measure(call, results->name, &targets[k], &earlier) || owi_meet(span, earlier) ||
        results->outputs.at[k] == results->outputs.at[last]) {
      return owi_fail(call, OW_ERROR_OUTPUT, "%s overlaps another output", results->name);
    }
  }
  return true;
}

void owi_yield_named(owi_call *call, const char *name, ow_tensor *targets, ow_dtype dtype,
                     ow_ints shape, ow_ints dim_order) {
  owi_results *results = call->results;
  if (!owi_ok(call) || results->stage == DESCRIBING) {
    take_result(call, dtype, shape, dim_order);
    return;
  }
  results->name = name;
  const size_t k = results->count++;
  const ow_tensor *target = take_output(call, results->outputs.at[k], dtype, shape, dim_order);
  if (target == NULL) {
    return;
  }
  targets[k] = *target;
  call->plain_output = NULL;
  if (check_apart_from_earlier(call, targets, k) && results->count == results->outputs.count &&
      results->definition->copy != NULL) {
    results->definition->copy(call, results->op, targets);
  }
}

static inline void go_through_results(owi_call *call, owi_results *results, stage next) {
  results->stage = next;
  results->count = 0;
  results->definition->shape(call, results->op);
}

static inline bool begin(owi_call *call, ow_context *context, owi_results *results,
                         const owi_definition *definition, owi_scope *op,
                         const ow_tensor *only_output) {
  owi_begin_call(call, context, definition->name);
  if (OWI_SHORTCUT(only_output != NULL)) {
    call->floor = (uintptr_t)only_output->data;
  }
  call->results = results;
  results->definition = definition;
  results->op = op;
  results->name = definition->output_name;
  results->only_output = only_output;
  results->any_resized = false;
  return definition->check_arguments(call, op) && definition->validate(call, op);
}

static inline const ow_tensor *only_output_of(const owi_definition *definition,
                                              ow_outputs outputs) {
  return outputs.count == 1 && outputs.at != NULL && definition->copy != NULL ? outputs.at[0]
                                                                              : NULL;
}

ow_status owi_run(ow_context *context, const owi_definition *definition, owi_scope *op,
                  ow_outputs outputs, owi_move *batch) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_results results;
  owi_walk walk;
  results.outputs = outputs;
  walk.moves = batch;
  walk.lookups = definition->has_lookups ? (struct owi_lookups *)batch : NULL;
  owi_forget_moves(&walk);
  call.walk = &walk;
  if (!begin(&call, context, &results, definition, op, only_output_of(definition, outputs)) ||
      !owi_check_list(&call, definition->output_name, (const void *)outputs.at, outputs.count)) {
    return call.status;
  }

  go_through_results(&call, &results, COPYING);
  if (results.count != outputs.count) {
    owi_fail(&call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are %d results",
             definition->output_name, (int64_t)outputs.count, (int64_t)results.count);
  }
  if (!owi_ok(&call)) {
    return call.status;
  }
  if (call.replay) {
    call.writing = true;
    owi_forget_moves(&walk);
    go_through_results(&call, &results, COPYING);
  }
  owi_flush(&call);
  if (results.any_resized && outputs.count == 1) {
    resize(results.outputs.at[0], &results.resized);
  } else if (results.any_resized) {
    go_through_results(&call, &results, RESIZING);
  }
  return call.status;
}

ow_status owi_describe(ow_context *context, const owi_definition *definition, owi_scope *op,
                       ow_shapes *shapes) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_results results;
  if (!begin(&call, context, &results, definition, op, NULL)) {
    return call.status;
  }
  if (shapes == NULL || (shapes->at == NULL && shapes->capacity > 0)) {
    OWI_REFUSE(&call, "the room for the results is NULL");
    return call.status;
  }
  shapes->count = 0;
  results.shapes = shapes;
  go_through_results(&call, &results, DESCRIBING);
  return call.status;
}
