// A plan is the steps of a call, and what they take for granted. A run in which that does not hold
// makes the one-shot call instead, which refuses what it must and plans for the rest.
#include "call/plan.h"

#include "call/call.h"
#include "call/saved.h"
#include "common/boxed.h"
#include "common/inputs.h"
#include "run/run.h"

// Beyond these, a plan leaves all to its runs.
#define MOST_TENSORS 4096
#define MOST_STEP_BYTES ((size_t)1 << 20)
#define MORE_FOR_EACH_ELEMENT \
  12 // Of an output, which may have a table's entry and its share of steps.
#define MOST_ELEMENTS ((int64_t)1 << 22)

// The plan does not suit a run in which the distance to tensor `a`, less `low`, is below `width`.
// That is from tensor `b` or, where `mask` is 0, from NULL, which a span must keep clear of.
typedef struct owi_hazard {
  uint32_t a;
  uint32_t b;
  uintptr_t mask;
  uintptr_t low;
  uintptr_t width;
} hazard;

#define HEAD_BYTES owi_whole_words(sizeof(ow_plan))

typedef struct preparation {
  ow_preparation plan; // First, so that its builder's address leads here.
  owi_tensor_cursor tensors;
} preparation;

static OWI_NOINLINE ow_status call_afresh(ow_context *context, const ow_plan *plan,
                                          void *const *data, void *scratch) {
  owi_save_arguments(scratch, plan->args, plan->count, data);
  return plan->call(context, scratch, plan->count);
}

// ---- Preparing

// It takes any tensor, checked or not.
static bool has_elements(const ow_tensor *tensor) {
  return (unsigned)tensor->rank <= OW_MAX_RANK && !owi_contains(owi_shape(tensor), 0);
}

// Tensors that start at one address all get the slot of the first.
static owi_address find_slot(owi_builder *builder, const void *data) {
  owi_tensor_cursor cursor = ((const preparation *)builder)->tensors;
  int16_t slot = 0;
  for (const ow_tensor *tensor; (tensor = owi_next_tensor(&cursor)) != NULL; ++slot) {
    if (tensor->data == data && has_elements(tensor)) {
      break;
    }
  }
  return (owi_address){0, slot, (uint8_t)((uintptr_t)data % OWI_LINE)};
}

static bool is_written(const owi_tensor_cursor *cursor) {
  const ow_kind kind = cursor->args[cursor->argument].kind;
  return kind == OW_KIND_OUTPUT || kind == OW_KIND_OUTPUTS;
}

static bool has_span(const ow_tensor *tensor, owi_bytes *span) {
  return has_elements(tensor) && owi_find_span(tensor, span);
}

typedef struct hazard_list {
  hazard *at; // NULL if they are only counted.
  size_t count;
} hazard_list;

static void add_hazard(hazard_list *list, hazard added) {
  if (list->at != NULL) {
    list->at[list->count] = added;
  }
  ++list->count;
}

// Tensors that share memory must keep their distance, and an output must stay clear of the others.
// Outputs of one list are the caller's concern.
static size_t list_hazards(hazard *memory, owi_tensor_cursor tensors) {
  hazard_list list = {memory, 0};
  owi_tensor_cursor own = tensors;
  const ow_tensor *tensor = NULL;
  for (uint32_t a = 0; (tensor = owi_next_tensor(&own)) != NULL; ++a) {
    owi_bytes span;
    if (!has_span(tensor, &span)) {
      continue;
    }
    const uintptr_t data = (uintptr_t)tensor->data;
    const uintptr_t above = span.end - data;
    add_hazard(&list,
               (hazard){a, a, 0, 0 - above, above + (data > span.begin ? data - span.begin : 1)});
    owi_tensor_cursor earlier = tensors;
    for (uint32_t b = 0; b < a; ++b) {
      const ow_tensor *other = owi_next_tensor(&earlier);
      const bool matters =
          (is_written(&own) || is_written(&earlier)) && own.argument != earlier.argument;
      const uintptr_t distance = data - (uintptr_t)other->data;
      owi_bytes theirs;
      if ((!matters && distance != 0) || !has_span(other, &theirs)) {
        continue;
      }
      add_hazard(&list, owi_meet(span, theirs)
                            ? (hazard){a, b, UINTPTR_MAX, distance + 1, UINTPTR_MAX}
                            : (hazard){a, b, UINTPTR_MAX, distance + theirs.begin - span.end + 1,
                                       span.end - span.begin + theirs.end - theirs.begin - 1});
    }
  }
  return list.count;
}

// What a plan needs of the tensors, beyond the op's own checks, which may have stopped early.
static bool check_tensors(owi_call *call, const ow_op *op, owi_tensor_cursor cursor,
                          size_t *count) {
  for (const ow_tensor *tensor; (tensor = owi_next_tensor(&cursor)) != NULL; ++*count) {
    if (is_written(&cursor) && tensor->resizable && !op->in_place) {
      return owi_fail(call, OW_ERROR_OUTPUT, "%s is resizable, but a plan needs its shape",
                      op->parameters[cursor.argument].name);
    }
  }
  return true;
}

bool owi_check_lists(owi_call *call, const ow_op *op, const ow_value *args) {
  for (size_t k = 0; k < op->parameter_count && owi_ok(call); ++k) {
    const ow_value *value = &args[k];
    const char *name = op->parameters[k].name;
    switch (value->kind) {
    case OW_KIND_INTS: owi_check_list(call, name, value->as.ints.at, value->as.ints.count); break;
    case OW_KIND_FLOATS:
      owi_check_list(call, name, value->as.floats.at, value->as.floats.count);
      break;
    case OW_KIND_TENSORS:
      owi_check_list(call, name, (const void *)value->as.tensors.at, value->as.tensors.count);
      break;
    case OW_KIND_OUTPUTS:
      owi_check_list(call, name, (const void *)value->as.outputs.at, value->as.outputs.count);
      break;
    default: break;
    }
  }
  return owi_ok(call);
}

static size_t most_step_bytes(owi_tensor_cursor cursor) {
  int64_t elements = 0;
  for (const ow_tensor *tensor; (tensor = owi_next_tensor(&cursor)) != NULL;) {
    elements = is_written(&cursor) ? owi_max(elements, ow_numel(tensor)) : elements;
  }
  return MOST_STEP_BYTES + MORE_FOR_EACH_ELEMENT * (size_t)owi_min(elements, MOST_ELEMENTS);
}

static ow_status write_plan(owi_call *call, const ow_op *op, const preparation *made, char *memory,
                            size_t capacity, ow_plan_size *size) {
  const owi_tensor_cursor tensors = made->tensors;
  const bool defers = made->plan.defers || made->plan.builder.used > most_step_bytes(tensors);
  const size_t steps_end = HEAD_BYTES + (defers ? 0 : made->plan.builder.used);
  const size_t hazard_count = defers ? 0 : list_hazards(NULL, tensors);
  const size_t hazards_end = steps_end + owi_whole_words(hazard_count * sizeof(hazard));
  size->scratch_bytes = owi_save_arguments(NULL, tensors.args, tensors.count, NULL);
  size->plan_bytes = hazards_end + size->scratch_bytes;
  if (capacity < size->plan_bytes) {
    owi_fail(call, OW_ERROR_CAPACITY, "its plan takes %d bytes, but there is room for %d",
             (int64_t)size->plan_bytes, (int64_t)capacity);
    return call->status;
  }
  hazard *hazards = (hazard *)(memory + steps_end);
  *(ow_plan *)memory = (ow_plan){
      .checks_end = defers ? NULL : (const owi_step *)(memory + HEAD_BYTES + made->plan.checks_end),
      .steps_end = (const owi_step *)(memory + steps_end),
      .hazards = hazards,
      .hazards_end = hazards + (defers ? 0 : list_hazards(hazards, tensors)),
      .run_otherwise = call_afresh,
      .call = op->call,
      .args = (const ow_value *)(memory + hazards_end),
      .count = tensors.count};
  owi_save_arguments(memory + hazards_end, tensors.args, tensors.count, NULL);
  return OW_OK;
}

ow_status ow_prepare(ow_context *context, const ow_op *op, const ow_value *args, size_t count,
                     void *memory, size_t capacity, ow_plan_size *size) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_begin_call(&call, context, op != NULL ? op->short_name : "ow_prepare");
  if (op == NULL || size == NULL || (memory == NULL && capacity > 0) ||
      (uintptr_t)memory % sizeof(owi_word) != 0) {
    OWI_REFUSE(&call, "the op, the size or the memory for the plan is NULL or misaligned");
    return call.status;
  }
  *size = (ow_plan_size){0, 0};
  if (!owi_check_boxed(context, op, args, count, true)) {
    return OW_ERROR_ARGUMENT;
  }
  preparation made = {.tensors = {args, count, 0, 0}};
  size_t tensor_count = 0;
  if (!owi_check_lists(&call, op, args) || !check_tensors(&call, op, made.tensors, &tensor_count)) {
    return call.status;
  }
  const bool has_room = capacity > HEAD_BYTES;
  made.plan.builder = owi_new_builder(context, context->isa,
                                      has_room ? (owi_word *)((char *)memory + HEAD_BYTES) : NULL,
                                      has_room ? capacity - HEAD_BYTES : 0);
  made.plan.builder.find_slot = find_slot;
  made.plan.defers = op->prepare == NULL || tensor_count > MOST_TENSORS;
  const ow_status status = made.plan.defers ? OW_OK : op->prepare(context, args, count, &made.plan);
  return status != OW_OK ? status : write_plan(&call, op, &made, memory, capacity, size);
}

// ---- Running

static inline owi_bases bases_of(const ow_plan *plan, void *const *data, bool *unsuited) {
  return (owi_bases){(char *const *)data,
                     {[OWI_FIXED(OWI_CONSTANTS)] = (char *)plan + HEAD_BYTES,
                      [OWI_FIXED(OWI_VERDICT)] = (char *)unsuited}};
}

static inline ow_status run_unchecked(ow_context *context, const ow_plan *plan, void *const *data) {
  const owi_bases bases = bases_of(plan, data, NULL);
  context->message[0] = '\0';
  owi_run_steps(context, plan->checks_end, plan->steps_end, &bases);
  return OW_OK;
}

static OWI_NOINLINE ow_status run_after_checks(ow_context *context, const ow_plan *plan,
                                               void *const *data, void *scratch) {
  bool unsuited = plan->checks_end == NULL;
  if (!unsuited) {
    const owi_bases bases = bases_of(plan, data, &unsuited);
    owi_run_steps(context, (const owi_step *)((const char *)plan + HEAD_BYTES), plan->checks_end,
                  &bases);
  }
  return unsuited ? plan->run_otherwise(context, plan, data, scratch)
                  : run_unchecked(context, plan, data);
}

static OWI_COLD OWI_NOINLINE ow_status refuse_run(ow_context *context) {
  if (context != NULL) {
    owi_call call;
    owi_begin_call(&call, context, "ow_run");
    OWI_REFUSE(&call, "the plan, its data or its scratch is NULL or misaligned");
  }
  return OW_ERROR_ARGUMENT;
}

ow_status ow_run(ow_context *context, const ow_plan *plan, void *const *data, void *scratch) {
  if (context == NULL || plan == NULL || data == NULL || scratch == NULL ||
      (uintptr_t)scratch % sizeof(owi_word) != 0) {
    return refuse_run(context);
  }
  for (const hazard *h = plan->hazards; h < plan->hazards_end; ++h) {
    if (OWI_UNLIKELY((uintptr_t)data[h->a] - ((uintptr_t)data[h->b] & h->mask) - h->low <
                     h->width)) {
      return call_afresh(context, plan, data, scratch);
    }
  }
  char *const steps = (char *)plan + HEAD_BYTES;
  if (OWI_UNLIKELY((char *)plan->checks_end != steps)) {
    return run_after_checks(context, plan, data, scratch);
  }
  return run_unchecked(context, plan, data);
}
