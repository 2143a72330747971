#include "call/call.h"

#include "common/inputs.h"

// What owi_yield does with each result.
typedef enum stage { DESCRIBING, COPYING, RESIZING } stage;

typedef struct owi_results {
  owi_walk walk; // First, so that the call's address leads here.
  ow_preparation *plan;
  owi_formula *formula;
  const owi_definition *definition;
  owi_scope *op;
  const char *name; // Of the output in hand.
  size_t count;
  ow_shapes *shapes;
  ow_outputs outputs;
  stage stage;
  bool any_resized;
  ow_tensor resized; // The latest resizable output, as it will be if the call succeeds.
} owi_results;

static owi_results *results_of(owi_call *call) {
  return (owi_results *)call;
}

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
  owi_results *results = results_of(call);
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

// No input may be the descriptor `reserved`, unless that is NULL.
OWI_BULKY bool check_output(owi_call *call, const ow_tensor *out, ow_ints shape,
                            const ow_tensor *reserved) {
  const owi_definition *definition = results_of(call)->definition;
  const char *name = results_of(call)->name;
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
    definition->check_arguments(call, results_of(call)->op);
    call->output = NULL;
  }
  return owi_ok(call);
}

// The tensor for the formula to write, or NULL if there is none at this stage or it is refused.
static const ow_tensor *take_output(owi_call *call, ow_tensor *out, ow_dtype dtype, ow_ints shape,
                                    ow_ints dim_order) {
  owi_results *results = results_of(call);
  const owi_definition *definition = results->definition;
  if (!owi_check_dtype(call, results->name, out, OW_DTYPE_BIT(dtype) | definition->casts)) {
    return NULL;
  }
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

static void run_formula(owi_call *call, const ow_tensor *out) {
  owi_results *results = results_of(call);
  if (out != NULL && results->formula != NULL) {
    results->formula(call, results->op, out);
  }
}

static OWI_NOINLINE void run_formula_for_item(owi_call *call, const ow_tensor *out) {
  run_formula(call, out);
  if (!owi_ok(call)) {
    owi_add_to_message(call, " (item %d)", (int64_t)results_of(call)->count - 1);
  }
}

void owi_yield(owi_call *call, ow_dtype dtype, ow_ints shape, ow_ints dim_order) {
  owi_results *results = results_of(call);
  if (!owi_ok(call)) {
    return;
  }
  if (results->stage == DESCRIBING) {
    describe(call, results->shapes, dtype, shape, dim_order);
  } else if (results->count == results->outputs.count) {
    owi_fail(call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are more results",
             results->definition->output_name, (int64_t)results->count);
  } else {
    const ow_tensor *out =
        take_output(call, results->outputs.at[results->count++], dtype, shape, dim_order);
    (results->outputs.count == 1 ? run_formula : run_formula_for_item)(call, out);
  }
}

static bool check_apart_from_earlier(owi_call *call, const ow_tensor *targets, size_t last) {
  const owi_results *results = results_of(call);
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
  owi_results *results = results_of(call);
  if (!owi_ok(call) || results->stage == DESCRIBING) {
    owi_yield(call, dtype, shape, dim_order);
    return;
  }
  results->name = name;
  const size_t k = results->count++;
  const ow_tensor *target = take_output(call, results->outputs.at[k], dtype, shape, dim_order);
  if (target == NULL) {
    return;
  }
  targets[k] = *target;
  if (check_apart_from_earlier(call, targets, k) && results->count == results->outputs.count) {
    run_formula(call, targets);
  }
}

static void go_through_results(owi_results *results, stage next) {
  results->stage = next;
  results->count = 0;
  results->definition->shape(&results->walk.call, results->op);
}

static void begin(owi_results *results, ow_context *context, const owi_definition *definition,
                  owi_scope *op) {
  owi_begin_call(&results->walk.call, context, definition->name);
  results->definition = definition;
  results->op = op;
  results->name = definition->output_name;
  results->count = 0;
  results->any_resized = false;
}

static bool validate(owi_results *results) {
  owi_call *call = &results->walk.call;
  return results->definition->check_arguments(call, results->op) &&
         results->definition->validate(call, results->op);
}

// Runs the formula dry, and then lowers it.
static void follow_formula(owi_walk *walk) {
  owi_call *call = &walk->call;
  owi_results *results = results_of(call);
  owi_forget_boxes(walk);
  go_through_results(results, COPYING);
  if (results->count != results->outputs.count) {
    owi_fail(call, OW_ERROR_OUTPUT, "%s has %d tensors, but there are %d results",
             results->definition->output_name, (int64_t)results->outputs.count,
             (int64_t)results->count);
  }
  if (results->plan != NULL) {
    results->plan->checks_end = results->plan->builder.used;
  }
  if (owi_ok(call) && call->replay) {
    call->writing = true;
    owi_forget_boxes(walk);
    go_through_results(results, COPYING);
  }
  if (owi_ok(call)) {
    owi_flush(walk);
  }
  // Only a fault in the lowering could drop steps, and that must not pass for success.
  if (owi_ok(call) && walk->builder != NULL && owi_is_spoilt(walk->builder)) {
    owi_fail(call, OW_ERROR_OVERFLOW, "a pass needs more scratch than a tile has");
  }
}

// What a plan cannot know in advance is left to each run, unless that is the shape of a result.
static OWI_NOINLINE void finish_preparing(owi_results *results) {
  owi_call *call = &results->walk.call;
  if (call->needs_contents && results->count == 0 && results->definition->shape_reads_contents) {
    owi_recover(call);
    owi_fail(call, OW_ERROR_DYNAMIC_SHAPE,
             "it cannot be prepared, as the shape of its result depends on a tensor's contents");
  } else if (call->needs_contents || (!owi_ok(call) && call->assumes_contents)) {
    owi_recover(call);
    results->plan->defers = true;
  }
}

static void describe_results(owi_results *results, ow_shapes *shapes) {
  shapes->count = 0;
  results->shapes = shapes;
  go_through_results(results, DESCRIBING);
}

ow_status owi_run(ow_context *context, const owi_definition *definition, owi_scope *op,
                  ow_outputs outputs, ow_preparation *plan) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_results results;
  owi_walk *walk = &results.walk;
  owi_call *call = &walk->call;
  begin(&results, context, definition, op);
  call->preparing = plan != NULL;
  if (!OWI_FOR_SIZE && outputs.count == 1 && outputs.at != NULL && outputs.at[0] != NULL) {
    call->floor = (uintptr_t)outputs.at[0]->data;
  }
  results.plan = plan;
  results.formula = definition->formula;
  results.outputs = outputs;
  walk->builder = plan != NULL ? &plan->builder : NULL;
  walk->moves = NULL;
  walk->lookups = NULL;
  walk->irregular = false;
  const bool is_valid = validate(&results);
  if (is_valid && results.plan != NULL && results.plan->shapes != NULL) {
    describe_results(&results, results.plan->shapes);
  } else if (is_valid && owi_check_list(call, definition->output_name, (const void *)outputs.at,
                                        outputs.count)) {
    if (definition->workspace != NULL) {
      definition->workspace(walk, follow_formula);
    }
    if (walk->irregular && definition->fallback != NULL) {
      owi_recover(call);
      results.formula = definition->fallback;
    }
    if (definition->workspace == NULL || results.formula != definition->formula) {
      follow_formula(walk);
    }
  }
  if (results.plan != NULL) {
    finish_preparing(&results);
  } else if (owi_ok(call) && results.any_resized && outputs.count == 1) {
    resize(results.outputs.at[0], &results.resized);
  } else if (owi_ok(call) && results.any_resized) {
    go_through_results(&results, RESIZING);
  }
  return call->status;
}

ow_status owi_describe(ow_context *context, const owi_definition *definition, owi_scope *op,
                       ow_shapes *shapes) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_results results;
  owi_call *call = &results.walk.call;
  begin(&results, context, definition, op);
  if (!validate(&results)) {
    return call->status;
  }
  if (shapes == NULL || (shapes->at == NULL && shapes->capacity > 0)) {
    OWI_REFUSE(call, "the room for the results is NULL");
    return call->status;
  }
  describe_results(&results, shapes);
  return call->status;
}
