#include "trial.h"

#include "prepared.h"
#include "rounding.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

owt_bench *owt_new_bench(uint64_t seed, const owt_memory *memory) {
  owt_bench *bench = owt_allocate(sizeof *bench);
  bench->random = (owt_random){.state = seed};
  bench->memory = memory;
  bench->context = ow_default_context();
  bench->verbose = false;
  bench->calls_made = bench->plans_run = 0;
  bench->fast = (owt_outcome){.status = OW_OK};
  bench->report.length = 0;
  bench->report.text[0] = '\0';
  strcpy(bench->context.message, "left over from an earlier call");
  return bench;
}

bool owt_infer(owt_bench *bench) {
  const ow_op *op = bench->frame.call->op;
  owt_outcome *shape = &bench->shape;
  ow_shapes results = {bench->results, OWT_COUNT(bench->results), 0};
  shape->context = bench->context;
  shape->status = op->shape(&shape->context, bench->frame.args, op->parameter_count, &results);
  bench->result_count = shape->status == OW_OK ? results.count : 0;
  return shape->status == OW_OK;
}

// Any order that threads could take must give the same result.
static void run_shuffled(void *pool, ow_task *task, void *job, size_t parts) {
  int64_t *order = owt_allocate(parts * sizeof *order);
  owt_permutation(pool, order, parts);
  for (size_t k = 0; k < parts; k++) {
    task(job, (size_t)order[k]);
  }
  free(order);
}

// The first kernels that a call ran.
typedef struct kernel_log {
  const char *names[8];
  size_t count;
} kernel_log;

static void log_kernel(void *listener, const ow_step *step) {
  kernel_log *log = listener;
  if (log->count < OWT_COUNT(log->names)) {
    log->names[log->count++] = step->kernel;
  }
}

// With no `call`, it goes through a plan.
static bool run(owt_bench *bench, ow_boxed_call *call, owt_outcome *outcome) {
  const owt_frame *frame = &bench->frame;
  if (call != NULL) {
    outcome->status = call(&outcome->context, frame->args, frame->call->op->parameter_count);
  } else if (!owt_call_through_plan(bench)) {
    return false;
  }
  return owt_verify_message(bench, outcome) && owt_verify_descriptors(bench, outcome);
}

static bool shares_memory(const owt_call *call) {
  for (size_t k = 0; k < call->operand_count; k++) {
    if (call->operands[k].guest) {
      return true;
    }
  }
  return false;
}

static bool run_reference(owt_bench *bench, const owt_images *images) {
  owt_frame *frame = &bench->frame;
  owt_outcome *reference = &bench->reference;
  reference->context = bench->context;
  bool sound = run(bench, frame->call->subject->reference, reference);
  // A call that accepts shared memory must give what it gives without.
  if (sound && reference->status == OW_OK && shares_memory(frame->call)) {
    owt_restore(frame, images->before);
    owt_bind(frame, images->before);
    reference->status = frame->call->subject->reference(&reference->context, frame->args,
                                                        frame->call->op->parameter_count);
  }
  owt_save(frame, images->expected);
  sound = sound && owt_verify_status(bench) && owt_verify_footprint(bench, images);
  return sound || owt_say(&bench->report, "\n  in the reference loop");
}

static bool run_fast(owt_bench *bench, const owt_images *images, ow_isa isa) {
  owt_frame *frame = &bench->frame;
  owt_outcome *fast = &bench->fast;
  kernel_log log = {.count = 0};
  const bool prepares = frame->call->op->prepare != NULL && owt_chance(&bench->random, 40);
  ++*(prepares ? &bench->plans_run : &bench->calls_made);
  fast->context = bench->context;
  fast->context.isa = isa;
  if (owt_chance(&bench->random, 50)) {
    fast->context.parallel_for = run_shuffled;
    fast->context.pool = &bench->random;
    fast->context.threads = 2 + owt_below(&bench->random, 7);
  }
  if (owt_chance(&bench->random, 75)) {
    fast->context.trace = log_kernel;
    fast->context.listener = &log;
  }
  owt_restore(frame, images->start);
  owt_bind(frame, NULL);
  bool sound = run(bench, prepares ? NULL : frame->call->op->call, fast);
  if (sound && frame->call->subject->computes) {
    owt_allow_for_rounding(bench, images);
  }
  sound = sound && owt_verify_result(bench, images);
  fast->context.listener = NULL;
  if (!sound) {
    owt_say(&bench->report, "\n  %s on %s, threads: %zu", prepares ? "prepared" : "called",
            ow_isa_name(isa), fast->context.threads);
    for (size_t k = 0; k < log.count; k++) {
      owt_say(&bench->report, ", %s%s", k == 0 ? "kernels: " : "", log.names[k]);
    }
  }
  return sound;
}

bool owt_try(owt_bench *bench) {
  const owt_frame *frame = &bench->frame;
  if (bench->verbose) {
    owt_say_call(&bench->report, frame->call);
    (void)fputs(bench->report.text, stderr);
    bench->report.length = 0;
  }
  const size_t size = frame->image_size;
  unsigned char *room = owt_allocate(4 * size);
  const owt_images images = {room, room + size, room + 2 * size, room + 3 * size};
  owt_save(frame, images.before);
  owt_infer(bench);
  const ow_isa best = bench->context.isa;
  const bool sound = owt_verify_message(bench, &bench->shape) && run_reference(bench, &images) &&
                     run_fast(bench, &images, OW_ISA_PORTABLE) &&
                     (best != OW_ISA_AVX512 || run_fast(bench, &images, OW_ISA_AVX2)) &&
                     (best == OW_ISA_PORTABLE || run_fast(bench, &images, best));
  free(room);
  if (!sound) {
    owt_say_call(&bench->report, frame->call);
  }
  return sound;
}
