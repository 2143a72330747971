#include "hostile.h"

#include "corrupt.h"
#include "harness/src/element.h"
#include "harness/src/layout.h"
#include "harness/src/mutate.h"
#include <stdlib.h>

// Enough that libFuzzer's own work on a script matters little.
#define CALLS_PER_SCRIPT 32

#define MOST_ELEMENTS 600
#define MOST_BYTES 32768

bool owt_open_fuzzer(owt_fuzzer *fuzzer, const owt_suite *suite) {
  const ow_registry *registry = suite->registry();
  fuzzer->bench = owt_new_bench(1, &owt_exact_memory);
  fuzzer->searches = owt_allocate(registry->count * sizeof *fuzzer->searches);
  fuzzer->op_count = 0;
  for (const owt_subject *const *subject = suite->subjects; *subject != NULL; subject++) {
    owt_search *search = &fuzzer->searches[fuzzer->op_count++];
    owt_open_search(search, *subject, ow_find_op_in(registry, (*subject)->name));
    if (!owt_explore(fuzzer->bench, search, (size_t)2 * OWT_POOL_SIZE, false)) {
      return false;
    }
    search->tally = (owt_tally){0};
  }
  fuzzer->bench->calls_made = fuzzer->bench->plans_run = 0;
  return fuzzer->op_count == registry->count ||
         owt_say(&fuzzer->bench->report, "the suite lacks some ops of the registry\n");
}

void owt_close_fuzzer(owt_fuzzer *fuzzer) {
  for (size_t k = 0; k < fuzzer->op_count; k++) {
    owt_close_search(&fuzzer->searches[k]);
  }
  free(fuzzer->searches);
  free(fuzzer->bench);
}

// A tensor that could exist must be given its memory, so its longest strides become zero.
static void shorten(ow_tensor *tensor) {
  owt_span span;
  if (!owt_find_span(tensor, &span) || span.end - span.begin <= MOST_BYTES) {
    return;
  }
  const int64_t reach = MOST_BYTES / (int64_t)ow_dtype_size(tensor->dtype) / tensor->rank;
  for (int d = 0; d < tensor->rank; d++) {
    if (tensor->sizes[d] > 1 && llabs((tensor->sizes[d] - 1) * tensor->strides[d]) >= reach) {
      tensor->strides[d] = 0;
    }
  }
}

// Outputs are bounded by their memory, but zero strides make inputs of any size. Such an input is
// let through unless it, or a tensor that is broadcast with it, could be scanned as an index or a
// mask, or reduced, which would take as long as the caller asked for.
static bool bound_work(owt_call *call) {
  bool huge = false;
  bool scanned = call->subject->computes;
  for (size_t k = 0; k < call->operand_count; k++) {
    owt_operand *operand = &call->operands[k];
    shorten(&operand->tensor);
    if (owt_is_input(call, operand)) {
      huge |= owt_numel(&operand->tensor) > MOST_ELEMENTS;
      scanned |= owt_dtype_in(operand->tensor.dtype, OWT_INDEX_DTYPES | OWT_MASK_DTYPES);
    }
  }
  return !(huge && scanned);
}

// Most calls get a little damage or none, so that they reach the kernels.
static size_t draw_damage(owt_random *random) {
  static const size_t counts[] = {0, 0, 0, 0, 0, 1, 1, 1, 2, 3};
  return OWT_PICK(random, counts);
}

static void draw_inputs(owt_search *search, owt_random *random) {
  owt_call *call = search->call;
  owt_propose(search, owt_chance(random, 10), random);
  owt_copy_call(call, search->inputs);
  if (owt_chance(random, 15)) {
    owt_grow(call, 16, random);
  }
  for (size_t left = draw_damage(random); left > 0; left--) {
    owt_corrupt_number(call, random);
  }
  owt_lay_out(call, random);
  if (owt_chance(random, 8)) {
    owt_corrupt_value(call, random);
  }
  for (size_t left = call->operand_count > 0 ? draw_damage(random) : 0; left > 0; left--) {
    owt_corrupt_operand(&call->operands[owt_below(random, call->operand_count)], random);
  }
}

static void draw_outputs(owt_bench *bench, owt_call *call) {
  owt_random *random = &bench->random;
  if (owt_measure(bench, call, MOST_ELEMENTS) < 0) {
    owt_add_blind_output(call, random);
  } else if (!call->op->in_place) {
    owt_add_outputs(call, bench->results, bench->result_count, random);
  }
  for (size_t k = 0; k < call->operand_count && !call->op->in_place; k++) {
    if (owt_is_output(call, &call->operands[k]) && owt_chance(random, 15)) {
      owt_corrupt_operand(&call->operands[k], random);
      shorten(&call->operands[k].tensor);
      call->fit = OWT_FIT_UNKNOWN;
    }
  }
  if (call->operand_count > 0 && owt_chance(random, 12)) {
    owt_share_memory(call, random);
  }
}

bool owt_fuzz(owt_fuzzer *fuzzer, const uint8_t *script, size_t length) {
  owt_bench *bench = fuzzer->bench;
  bench->random = (owt_random){0, script, length};
  for (size_t k = 0; k < length && k < sizeof(uint64_t); k++) {
    bench->random.state = bench->random.state << 8 | script[k];
  }
  for (size_t calls = 0; calls < CALLS_PER_SCRIPT; calls++) {
    owt_search *search = &fuzzer->searches[owt_below(&bench->random, fuzzer->op_count)];
    draw_inputs(search, &bench->random);
    if (bound_work(search->call)) {
      draw_outputs(bench, search->call);
      if (!owt_try_call(bench, search)) {
        return false;
      }
    }
  }
  return true;
}

bool owt_sum_up(owt_fuzzer *fuzzer) {
  owt_report *report = &fuzzer->bench->report;
  const owt_search *rarest = fuzzer->searches;
  size_t succeeded = 0;
  size_t refused = 0;
  for (size_t k = 0; k < fuzzer->op_count; k++) {
    const owt_search *search = &fuzzer->searches[k];
    succeeded += search->tally.solid + search->tally.trivial;
    refused += search->tally.refused;
    rarest = search->tally.solid < rarest->tally.solid ? search : rarest;
  }
  owt_say(report, "%zu calls of %zu ops: %zu succeeded, %zu were refused\n", succeeded + refused,
          fuzzer->op_count, succeeded, refused);
  owt_say(report, "on all instruction sets: %zu executions as calls, and %zu through plans\n",
          fuzzer->bench->calls_made, fuzzer->bench->plans_run);
  owt_say(report, "fewest successes without an empty tensor: %zu, of %s\n", rarest->tally.solid,
          rarest->op->name);
  return rarest->tally.solid > 0;
}
