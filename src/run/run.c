// The one loop nest that runs, and the one split between threads.
#include "run/run.h"

#include "common/address.h"
#include "common/compiler.h"
#include "run/trace.h"

// One thread's share of a step.
typedef struct share {
  const owi_step *step;
  const owi_bases *bases;
  size_t part;
  size_t parts;
} share;

static void run_share(const share *own);

static void run_body(const share *own, char *const *at) {
  const owi_step *step = own->step;
  owi_bases bases = *own->bases;
  bases.slots = step->operand_count > 0 ? at : bases.slots;
  const bool deals = OWI_THREADS && own->parts > 1 && step->loop_count == 0;
  share inner = {owi_body_of(step), &bases, 0, 1};
  for (size_t k = 0; inner.step != owi_next_step(step); inner.step = owi_next_step(inner.step)) {
    if (inner.step->body != inner.step->size && (!deals || k++ % own->parts == own->part)) {
      run_share(&inner);
    }
  }
}

static inline void run_point(const share *own, char *const *at) {
  if (own->step->routine != NULL) {
    own->step->routine(at, owi_body_of(own->step));
  } else {
    run_body(own, at);
  }
}

static inline void advance(char **at, const owi_step *step, int loop, ptrdiff_t count) {
  const ptrdiff_t *strides = owi_loop_of(step, loop) + 1;
  OWI_KEEP_LOOP for (int k = 0; k < step->operand_count; k++) {
    at[k] = owi_pointer((uintptr_t)at[k] + (uintptr_t)count * (uintptr_t)strides[k]);
  }
}

// Runs `loop` and those inside it, and leaves `at` as it was.
static void run_loop(const share *own, char **at, int loop) {
  const owi_step *step = own->step;
  ptrdiff_t count = *owi_loop_of(step, loop);
  ptrdiff_t first = 0;
  if (OWI_THREADS && own->parts > 1 && loop == step->split) {
    const ptrdiff_t part = (ptrdiff_t)own->part;
    const ptrdiff_t longer = count % (ptrdiff_t)own->parts;
    count /= (ptrdiff_t)own->parts;
    first = part * count + (part < longer ? part : longer);
    count += part < longer;
    advance(at, step, loop, first);
  }
  for (ptrdiff_t left = count; left > 0; left--, advance(at, step, loop, 1)) {
    if (loop + 1 < step->loop_count) {
      run_loop(own, at, loop + 1);
    } else {
      run_point(own, at);
    }
  }
  advance(at, step, loop, -first - count);
}

static void run_share(const share *own) {
  const owi_step *step = own->step;
  const owi_address *operands = owi_operands_of(step);
  char *at[OWI_MAX_OPERANDS];
  OWI_KEEP_LOOP for (size_t k = 0; k < step->operand_count; k++) {
    const int slot = operands[k].slot;
    const char *base = slot >= 0 ? own->bases->slots[slot] : own->bases->fixed[~slot];
    at[k] = owi_pointer((uintptr_t)base + operands[k].offset);
  }
  if (step->loop_count > 0) {
    run_loop(own, at, 0);
  } else {
    run_point(own, at);
  }
}

#define DEFINE_LENDER(name, size)                                            \
  static OWI_NOINLINE void name(owi_scratch_user *user, void *job) {         \
    _Alignas(OW_SMALL_STACK ? 8 : 64) char scratch[OWI_SCRATCH_BYTES(size)]; \
    user(scratch, job);                                                      \
  }
DEFINE_LENDER(lend_small, OWI_SMALL_SCRATCH)
DEFINE_LENDER(lend_medium, OWI_MEDIUM_SCRATCH)
DEFINE_LENDER(lend_large, OWI_LARGE_SCRATCH)

void owi_lend_scratch(owi_scratch_size size, owi_scratch_user *user, void *job) {
  (size == OWI_SMALL_SCRATCH    ? lend_small
   : size == OWI_MEDIUM_SCRATCH ? lend_medium
                                : lend_large)(user, job);
}

static void run_with_scratch(char *scratch, void *job) {
  share own = *(const share *)job;
  owi_bases bases = *own.bases;
  bases.fixed[~OWI_SCRATCH] = scratch;
  own.bases = &bases;
  run_share(&own);
}

static inline void run_on_this_thread(share *own) {
  if (own->step->scratch != OWI_NO_SCRATCH) {
    owi_lend_scratch((owi_scratch_size)own->step->scratch, run_with_scratch, own);
  } else {
    run_share(own);
  }
  if (OW_SIMD && own->step->streams) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST); // Nothing less orders streamed stores.
  }
}

static void run_part(void *job, size_t part) {
  share own = *(const share *)job;
  own.part = part;
  run_on_this_thread(&own);
}

void owi_run_steps(const ow_context *context, const owi_step *step, const void *end,
                   const owi_bases *bases) {
  for (; step != end; step = owi_next_step(step)) {
    if (step->body == step->size) {
      continue;
    }
    share all = {step, bases, 0, 1};
    if (OWI_THREADS && step->parts > 1 && context != NULL && context->parallel_for != NULL &&
        context->threads > 1) {
      all.parts = step->parts < context->threads ? step->parts : context->threads;
    }
    if (context != NULL && context->trace != NULL) {
      owi_trace_step(context, step, all.parts);
    }
    if (all.parts > 1) {
      context->parallel_for(context->pool, run_part, &all, all.parts);
    } else {
      run_on_this_thread(&all);
    }
  }
}
