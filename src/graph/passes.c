#include "graph/passes.h"

#include "common/address.h"
#include "run/run.h"
#include "simd/sets.h"

static void sort_by_address(owi_end_bytes *spans, size_t count) {
  for (size_t gap = count; gap > 1;) {
    gap = gap / 3 + 1;
    for (size_t k = gap; k < count; k++) {
      const owi_end_bytes own = spans[k];
      size_t place = k;
      for (; place >= gap && spans[place - gap].bytes.begin > own.bytes.begin; place -= gap) {
        spans[place] = spans[place - gap];
      }
      spans[place] = own;
    }
  }
}

static bool check_ends(owi_call *call, const owi_graph_plan *plan, void *const *data,
                       owi_end_bytes *spans) {
  size_t count = 0;
  for (size_t k = 0; k < plan->end_count; k++) {
    const owi_end_span *end = &plan->ends[k];
    const uintptr_t begin = (uintptr_t)data[k] - end->below;
    if (end->bytes == 0) {
      continue;
    }
    if (data[k] == NULL || begin > (uintptr_t)data[k] || begin + end->bytes < begin) {
      return OWI_REFUSE(call, "value %d has elements, but its data is NULL or has no room for them",
                        (int64_t)k);
    }
    spans[count++] = (owi_end_bytes){{begin, begin + end->bytes}, k};
  }
  sort_by_address(spans, count);
  const owi_end_bytes *furthest = spans; // Of those so far. Any that is written is the furthest.
  for (const owi_end_bytes *span = spans + 1; span < spans + count; span++) {
    if (span->bytes.begin < furthest->bytes.end &&
        (plan->ends[span->end].is_written || plan->ends[furthest->end].is_written)) {
      return owi_fail(call, OW_ERROR_OUTPUT,
                      "values %d and %d overlap in memory, and one is written",
                      (int64_t)furthest->end, (int64_t)span->end);
    }
    furthest = span->bytes.end > furthest->bytes.end ? span : furthest;
  }
  return true;
}

static ow_status run_call(ow_context *context, const owi_pass *pass, const owi_bases *bases,
                          char *room) {
  const owi_address *tensors = (const owi_address *)(pass + 1);
  const size_t count = (size_t)pass->tensor_count;
  void **data = (void **)room;
  for (size_t k = 0; k < count; k++) {
    const int slot = tensors[k].slot;
    const char *base = slot < 0 ? bases->fixed[OWI_FIXED(slot)] : bases->slots[slot];
    data[k] = owi_pointer((uintptr_t)base + tensors[k].offset);
  }
  const char *plan = (const char *)tensors + owi_whole_words(count * sizeof *tensors);
  return ow_run(context, (const ow_plan *)plan, data, room + owi_table_bytes(count));
}

ow_status owi_run_passes(ow_context *context, const ow_plan *head, void *const *data,
                         void *scratch) {
  const owi_graph_plan *plan = (const owi_graph_plan *)head;
  char *const room = (char *)scratch + owi_table_bytes(plan->end_count + 1);
  owi_call call;
  owi_begin_call(&call, context, "graph");
  if (!check_ends(&call, plan, data, (owi_end_bytes *)room)) {
    return call.status;
  }
  char **slots = scratch;
  for (size_t k = 0; k < plan->end_count; k++) {
    slots[k] = data[k];
  }
  char *const values = (char *)scratch + plan->values;
  slots[plan->end_count] = values + (0 - (uintptr_t)values) % OWI_LINE;

  char *const start = (char *)plan;
  const owi_bases bases = {slots, {[OWI_FIXED(OWI_CONSTANTS)] = start}};
  for (const char *next = start + plan->passes; next < start + plan->passes_end;) {
    const owi_pass *pass = (const owi_pass *)next;
    next += pass->bytes;
    if (!pass->is_call) {
      owi_run_steps(context, (const owi_step *)(pass + 1), next, &bases);
      continue;
    }
    const ow_status status = run_call(context, pass, &bases, room);
    if (status != OW_OK) {
      owi_add_to_message(&call, " (node %d)", (int64_t)pass->node);
      return status;
    }
  }
  return OW_OK;
}
