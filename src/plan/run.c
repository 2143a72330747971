#include "plan/run.h"

#include "common/inputs.h"
#include "plan/walk.h"

#include <string.h>

// What owi_yield does with each result.
typedef enum stage { DESCRIBING, COPYING, RESIZING } stage;

typedef struct owi_results {
  const owi_definition *definition;
  owi_scope *op;
  stage stage;
  size_t count;
  ow_shapes *shapes;
  ow_outputs outputs;
  bool any_resized;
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

// Lays `resized` out as a resizable output will be once the call has succeeded.
OWI_BULKY bool resize(owi_call *call, const ow_tensor *out, ow_ints shape, ow_ints dim_order,
                   ow_tensor *resized) {
  const char *name = call->results->definition->output_name;
  const int64_t count = owi_count(call, shape);
  if ((size_t)count > out->capacity / owi_width(out->dtype)) {
    return owi_fail(call, OW_ERROR_CAPACITY, "%s has room for %d bytes, too few for %t of shape %D",
                    name, (int64_t)out->capacity, out->dtype, shape);
  }
  resized->data = out->data;
  resized->dtype = out->dtype;
  return owi_ok(call) &&
         owi_check_list(call, "dim_order", out->dim_order.at, out->dim_order.count) &&
         owi_pack(call, resized, shape, out->dim_order.count > 0 ? out->dim_order : dim_order);
}

OWI_BULKY bool check_output(owi_call *call, const ow_tensor *out, ow_ints shape) {
  const owi_definition *definition = call->results->definition;
  const char *name = definition->output_name;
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
  if (owi_meet(span, call->inputs)) {
    call->output = out;
    definition->check_arguments(call, call->results->op);
    call->output = NULL;
  }
  return owi_ok(call);
}

static void produce(owi_call *call, ow_tensor *out, ow_dtype dtype, ow_ints shape,
                    ow_ints dim_order) {
  owi_results *results = call->results;
  const owi_definition *definition = results->definition;
  if (!owi_check_dtype(call, definition->output_name, out,
                       OW_DTYPE_BIT(dtype) | definition->casts)) {
    return;
  }
  ow_tensor resized;
  const ow_tensor *target = out;
  if (out->resizable && !definition->in_place) {
    if (!resize(call, out, shape, dim_order, &resized)) {
      return;
    }
    target = &resized;
    results->any_resized = true;
    if (results->stage == RESIZING) {
      out->rank = resized.rank;
      memcpy(out->sizes, resized.sizes, (size_t)resized.rank * sizeof(int64_t));
      memcpy(out->strides, resized.strides, (size_t)resized.rank * sizeof(int64_t));
    }
  }
  if (results->stage == COPYING && (call->writing || check_output(call, target, shape)) &&
      definition->copy != NULL) {
    definition->copy(call, results->op, target);
  }
}

void owi_yield(owi_call *call, ow_dtype dtype, ow_ints shape, ow_ints dim_order) {
  owi_results *results = call->results;
  if (!owi_ok(call)) {
    return;
  }
  if (results->stage == DESCRIBING) {
    describe(call, results->shapes, dtype, shape, dim_order);
  } else if (results->count == results->outputs.count) {
    owi_fail(call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are more results",
             results->definition->output_name, (int64_t)results->count);
  } else {
    produce(call, results->outputs.at[results->count++], dtype, shape, dim_order);
    if (!owi_ok(call) && results->outputs.count > 1) {
      owi_add_to_message(call, " (item %d)", (int64_t)results->count - 1);
    }
  }
}

static void go_through_results(owi_call *call, stage next) {
  call->results->stage = next;
  call->results->count = 0;
  call->results->definition->shape(call, call->results->op);
}

static bool begin(owi_call *call, ow_context *context, owi_results *results) {
  const owi_definition *definition = results->definition;
  owi_begin_call(call, context, definition->name);
  call->results = results;
  return definition->check_arguments(call, results->op) && definition->validate(call, results->op);
}

ow_status owi_run(ow_context *context, const owi_definition *definition, owi_scope *op,
                  ow_outputs outputs, struct owi_lookups *lookups) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_results results = {.definition = definition, .op = op, .outputs = outputs};
  if (!begin(&call, context, &results) ||
      !owi_check_list(&call, definition->output_name, (const void *)outputs.at, outputs.count)) {
    return call.status;
  }
  owi_walk walk;
  walk.lookups = lookups;
  walk.move_count = 0;
  walk.finish = NULL;
  call.walk = &walk;

  go_through_results(&call, COPYING);
  if (results.count != outputs.count) {
    owi_fail(&call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are %d results",
             definition->output_name, (int64_t)outputs.count, (int64_t)results.count);
  }
  if (!owi_ok(&call)) {
    return call.status;
  }
  if (call.replay) {
    call.writing = true;
    walk.move_count = 0;
    walk.finish = NULL;
    go_through_results(&call, COPYING);
  }
  owi_flush(&call);
  if (results.any_resized) {
    go_through_results(&call, RESIZING);
  }
  return call.status;
}

ow_status owi_describe(ow_context *context, const owi_definition *definition, owi_scope *op,
                       ow_shapes *shapes) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_results results = {.definition = definition, .op = op, .shapes = shapes};
  if (!begin(&call, context, &results)) {
    return call.status;
  }
  if (shapes == NULL || (shapes->at == NULL && shapes->capacity > 0)) {
    OWI_REFUSE(&call, "the room for the results is NULL");
    return call.status;
  }
  shapes->count = 0;
  go_through_results(&call, DESCRIBING);
  return call.status;
}
