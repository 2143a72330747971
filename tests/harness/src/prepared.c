#include "prepared.h"

#include <opweave/plan.h>
#include <stdlib.h>
#include <string.h>

// No memory is here, so preparing crashes if it reads an element.
#define NOWHERE ((uintptr_t)1 << (sizeof(uintptr_t) == 8 ? 61 : 31))

// Tensors that share memory keep their distance, unless all are set `apart`.
static void move_tensors(owt_frame *frame, bool apart) {
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    const uintptr_t moved = NOWHERE + owt_place(frame, k) + (apart ? k * frame->image_size : 0);
    if (frame->tensors[k].data != NULL) {
      frame->tensors[k].data = (void *)moved; // NOLINT(performance-no-int-to-ptr)
    }
  }
}

static bool is_resizable(const owt_frame *frame) {
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (frame->passed[k] != NULL && frame->passed[k]->resizable) {
      return true;
    }
  }
  return false;
}

static ow_status run_plan(owt_bench *bench, const ow_plan *plan, size_t scratch_bytes) {
  const owt_frame *frame = &bench->frame;
  void *data[OWT_MAX_TENSORS];
  size_t count = 0;
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (frame->passed[k] != NULL) {
      data[count++] = frame->passed[k]->data;
    }
  }
  void *scratch = owt_allocate(scratch_bytes);
  strcpy(bench->fast.context.message, "left over from an earlier call");
  const ow_status status = ow_run(&bench->fast.context, plan, data, scratch);
  free(scratch);
  return status;
}

bool owt_call_through_plan(owt_bench *bench) {
  owt_frame *frame = &bench->frame;
  const ow_op *op = frame->call->op;
  owt_outcome *fast = &bench->fast;
  ow_plan_size size = {0, 0};
  void *memory = NULL;
  move_tensors(frame, owt_chance(&bench->random, 25));
  ow_status status =
      ow_prepare(&fast->context, op, frame->args, op->parameter_count, NULL, 0, &size);
  const bool wants_memory = size.plan_bytes > 0;
  if (wants_memory) {
    memory = owt_allocate(size.plan_bytes);
    status = ow_prepare(&fast->context, op, frame->args, op->parameter_count, memory,
                        size.plan_bytes, &size);
  }
  owt_bind(frame, NULL);
  const bool may_refuse =
      !wants_memory &&
      (status == OW_ERROR_DYNAMIC_SHAPE || is_resizable(frame) || bench->reference.status != OW_OK);
  const bool sound = status == OW_OK ? wants_memory : may_refuse;
  if (!sound) {
    owt_say(&bench->report, "preparing gave status %d: %s", status, fast->context.message);
  } else if (status == OW_OK) {
    fast->status = run_plan(bench, memory, size.scratch_bytes);
  } else {
    fast->status = op->call(&fast->context, frame->args, op->parameter_count);
  }
  free(memory);
  return sound;
}
