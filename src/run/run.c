// The one loop nest that runs, and the one split between threads.
#include "run/run.h"

#include "common/address.h"
#include "common/compiler.h"
#include "run/trace.h"
#include "simd/sets.h"

// One of the parts that threads make of a step. NULL stands for all of it.
typedef struct share {
  size_t part;
  size_t parts;
} share;

static OWI_NOINLINE void run_body(const owi_step *step, const owi_bases *outer, const share *own,
                                  char *const *at);

static inline void run_point(const owi_step *step, const owi_bases *bases, const share *own,
                             char *const *at) {
  if (OWI_UNLIKELY(step->routine == NULL)) {
    run_body(step, bases, own, at);
  } else {
    step->routine(at, owi_body_of(step));
  }
}

static inline void advance(char **at, const owi_step *step, int loop, ptrdiff_t count) {
  const ptrdiff_t *strides = owi_loop_of(step, loop) + 1;
  OWI_KEEP_LOOP for (int k = 0; k < step->operand_count; k++) {
    at[k] = owi_pointer((uintptr_t)at[k] + (uintptr_t)count * (uintptr_t)strides[k]);
  }
}

// Runs `loop` and those inside it, and leaves `at` as it was.
static OWI_NOINLINE void run_loop(const owi_step *step, const owi_bases *bases, const share *own,
                                  char **at, int loop) {
  ptrdiff_t count = *owi_loop_of(step, loop);
  ptrdiff_t first = 0;
  if (OWI_THREADS && own != NULL && loop == step->split) {
    const ptrdiff_t part = (ptrdiff_t)own->part;
    const ptrdiff_t longer = count % (ptrdiff_t)own->parts;
    count /= (ptrdiff_t)own->parts;
    first = part * count + (part < longer ? part : longer);
    count += part < longer;
    advance(at, step, loop, first);
  }
  for (ptrdiff_t left = count; left > 0; left--, advance(at, step, loop, 1)) {
    if (loop + 1 < step->loop_count) {
      run_loop(step, bases, own, at, loop + 1);
    } else {
      run_point(step, bases, NULL, at);
    }
  }
  advance(at, step, loop, -first - count);
}

OWI_INLINE void run_step(const owi_step *step, const owi_bases *bases, const share *own) {
  const owi_address *operands = owi_operands_of(step);
  char *const *const fixed_end = bases->fixed + OWI_FIXED_SLOTS;
  char *const *const slots = bases->slots;
  const size_t count = step->operand_count;
  char *at[OWI_MAX_OPERANDS];
  OWI_KEEP_LOOP for (size_t k = 0; k < count; k++) {
    const ptrdiff_t slot = operands[k].slot;
    at[k] = owi_pointer((uintptr_t)(slot < 0 ? fixed_end : slots)[slot] + operands[k].offset);
  }
  if (OWI_UNLIKELY(step->loop_count > 0)) {
    run_loop(step, bases, own, at, 0);
  } else {
    run_point(step, bases, own, at);
  }
}

// With a share, the steps are dealt out.
static void run_body(const owi_step *step, const owi_bases *outer, const share *own,
                     char *const *at) {
  owi_bases bases = *outer;
  bases.slots = step->operand_count > 0 ? at : bases.slots;
  const owi_step *const end = owi_next_step(step);
  size_t dealt = 0;
  for (step = owi_body_of(step); step != end; step = owi_next_step(step)) {
    if (owi_does_something(step) &&
        (!OWI_THREADS || own == NULL || dealt++ % own->parts == own->part)) {
      run_step(step, &bases, NULL);
    }
  }
}

// ---- Scratch

#define DEFINE_LENDER(name, size)                                            \
  static OWI_NOINLINE void name(owi_scratch_user *user, void *job) {         \
    _Alignas(OW_SMALL_STACK ? 8 : 64) char scratch[OWI_SCRATCH_BYTES(size)]; \
    user(scratch, job);                                                      \
  }
DEFINE_LENDER(lend_small, OWI_SMALL_SCRATCH)
DEFINE_LENDER(lend_medium, OWI_MEDIUM_SCRATCH)
DEFINE_LENDER(lend_large, OWI_LARGE_SCRATCH)
DEFINE_LENDER(lend_largest, OWI_LARGEST_SCRATCH)

void owi_lend_scratch(owi_scratch_size size, owi_scratch_user *user, void *job) {
  (size == OWI_SMALL_SCRATCH                     ? lend_small
   : size == OWI_MEDIUM_SCRATCH                  ? lend_medium
   : size == OWI_LARGE_SCRATCH || OW_SMALL_STACK ? lend_large
                                                 : lend_largest)(user, job);
}

// ---- Threads

// An outermost step, on one thread.
typedef struct task {
  const owi_step *step;
  owi_bases bases;
  share share;
} task;

static void run_with_scratch(char *scratch, void *job) {
  task *own = job;
  own->bases.fixed[OWI_FIXED(OWI_SCRATCH)] = scratch;
  run_step(own->step, &own->bases, own->share.parts > 1 ? &own->share : NULL);
}

static void run_task(void *job, size_t part) {
  task own = *(const task *)job;
  own.share.part = part;
  if (own.step->scratch != OWI_NO_SCRATCH) {
    owi_lend_scratch((owi_scratch_size)own.step->scratch, run_with_scratch, &own);
  } else {
    run_with_scratch(own.bases.fixed[OWI_FIXED(OWI_SCRATCH)], &own);
  }
  if (OWI_VECTORS && own.step->streams) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST); // Nothing less orders streamed stores.
  }
}

static size_t count_parts(const ow_context *context, const owi_step *step) {
  if (!OWI_THREADS || step->parts < 2 || context == NULL || context->parallel_for == NULL ||
      context->threads < 2) {
    return 1;
  }
  return step->parts < context->threads ? step->parts : context->threads;
}

static OWI_NOINLINE void run_as_tasks(const ow_context *context, const owi_step *step,
                                      const owi_bases *bases) {
  task all = {step, *bases, {0, count_parts(context, step)}};
  if (context != NULL && context->trace != NULL) {
    owi_trace_step(context, step, all.share.parts);
  }
  if (context != NULL && all.share.parts > 1) {
    context->parallel_for(context->pool, run_task, &all, all.share.parts);
  } else {
    run_task(&all, 0);
  }
}

void owi_run_step(const ow_context *context, const owi_step *step, const owi_bases *bases) {
  if (OWI_UNLIKELY((step->parts | step->scratch | step->streams) != 0 ||
                   (context != NULL && context->trace != NULL))) {
    run_as_tasks(context, step, bases);
  } else {
    run_step(step, bases, NULL);
  }
}
