#include "search.h"

#include "draw.h"
#include "element.h"
#include "examples.h"
#include "layout.h"
#include "mutate.h"
#include <stdlib.h>

// Limits on the elements in a call.
#define TINY 100
#define SMALL 400
#define MEDIUM 3000
#define LARGE 20000
#define LARGEST 200000

// Twice the widest dtype.
#define MOST_BYTES_PER_ELEMENT 32

// Enough for the engine to split a call between threads.
#define THREADED_BYTES 300000

// How long the search goes on without finding a solid call.
#define PATIENCE 200000

static void keep(owt_search *search, const owt_call *call, size_t place) {
  if (search->pool_count < OWT_POOL_SIZE) {
    place = search->pool_count++;
    search->pool[place] = owt_allocate(sizeof *call);
  }
  owt_copy_call(search->pool[place], call);
}

void owt_open_search(owt_search *search, const owt_subject *subject, const ow_op *op) {
  *search = (owt_search){.subject = subject, .op = op};
  search->inputs = owt_allocate(sizeof(owt_call));
  search->call = owt_allocate(sizeof(owt_call));
  for (size_t k = 0; k < subject->example_count; k++) {
    const owt_example *example = &subject->examples[k];
    owt_start_call(search->inputs, subject, op);
    if (example->refusal == NULL && owt_is_built(example) &&
        owt_take_example(search->inputs, example)) {
      keep(search, search->inputs, k % OWT_POOL_SIZE);
    }
  }
}

void owt_close_search(owt_search *search) {
  for (size_t k = 0; k < search->pool_count; k++) {
    free(search->pool[k]);
  }
  free(search->inputs);
  free(search->call);
}

void owt_propose(owt_search *search, bool fresh, owt_random *random) {
  owt_call *call = search->inputs;
  if (fresh || search->pool_count == 0) {
    owt_start_call(call, search->subject, search->op);
    owt_draw_call(call, random);
  } else {
    owt_copy_call(call, search->pool[owt_below(random, search->pool_count)]);
    for (size_t changes = 1 + owt_below(random, 3); changes > 0; changes--) {
      owt_mutate(call, random);
    }
  }
  for (size_t k = 0; k < call->operand_count; k++) {
    owt_set_row_major(&call->operands[k].tensor);
  }
}

// Stays above `limit` once it gets there.
static int64_t add_elements(int64_t total, const ow_tensor *tensor, int64_t limit) {
  const int64_t numel = owt_numel(tensor);
  return numel < 0 || numel > limit - total ? limit + 1 : total + numel;
}

static int64_t count_inputs(const owt_call *call, int64_t limit) {
  int64_t total = 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    total = add_elements(total, &call->operands[k].tensor, limit);
  }
  return total;
}

int64_t owt_measure(owt_bench *bench, const owt_call *call, int64_t limit) {
  owt_stage(&bench->frame, call, &owt_exact_memory);
  const bool valid = owt_infer(bench);
  owt_unstage(&bench->frame);
  int64_t total = 0;
  for (size_t k = 0; k < bench->result_count; k++) {
    total = add_elements(total, &bench->results[k], limit);
  }
  const bool fits = total <= limit && call->operand_count + bench->result_count <= OWT_MAX_TENSORS;
  return valid && fits ? total : -1;
}

// The elements in a call's inputs or results, whichever are more, or -1 as for owt_measure.
static int64_t weigh(owt_bench *bench, const owt_call *call, int64_t limit) {
  const int64_t inputs = count_inputs(call, limit);
  const int64_t results = inputs <= limit ? owt_measure(bench, call, limit) : -1;
  return results < 0 || results > inputs ? results : inputs;
}

// Of several output arguments, only the first counts: the others may always be empty.
static bool has_empty_tensor(const owt_frame *frame) {
  const owt_call *call = frame->call;
  for (size_t k = 0; k < call->operand_count; k++) {
    const owt_operand *operand = &call->operands[k];
    const bool counts =
        owt_is_input(call, operand) || operand->parameter == owt_output_parameter(call->op, 0);
    if (counts && frame->passed[k] != NULL && owt_numel(frame->passed[k]) == 0) {
      return true;
    }
  }
  return false;
}

bool owt_try_call(owt_bench *bench, owt_search *search) {
  owt_stage(&bench->frame, search->call, bench->memory);
  const bool sound = owt_try(bench);
  if (!sound) {
    search->tally.faulty++;
  } else if (bench->fast.status != OW_OK) {
    search->tally.refused++;
  } else if (bench->result_count == 0 || has_empty_tensor(&bench->frame)) {
    search->tally.trivial++;
  } else {
    search->tally.solid++;
  }
  owt_unstage(&bench->frame);
  return sound;
}

static void add_bytes(void *listener, const ow_step *step) {
  uint64_t bytes = step->element_bytes;
  for (size_t k = 0; k < step->extents.count; k++) {
    bytes *= (uint64_t)step->extents.at[k];
  }
  *(uint64_t *)listener += bytes;
}

// A scatter can write a small tensor over and over, which would take the reference loop minutes.
static bool moves_too_much(owt_bench *bench, const owt_call *call, int64_t limit) {
  uint64_t bytes = 0;
  ow_context context = bench->context;
  context.trace = add_bytes;
  context.listener = &bytes;
  owt_stage(&bench->frame, call, bench->memory);
  call->op->call(&context, bench->frame.args, call->op->parameter_count);
  owt_unstage(&bench->frame);
  return bytes > (uint64_t)limit * MOST_BYTES_PER_ELEMENT;
}

// Lays out `inputs`, gives them outputs and tries them.
static bool try_inputs(owt_bench *bench, owt_search *search, int64_t limit) {
  owt_random *random = &bench->random;
  owt_call *call = search->call;
  owt_copy_call(call, search->inputs);
  owt_lay_out(call, random);
  if (owt_measure(bench, call, limit) < 0) {
    owt_add_blind_output(call, random);
  } else {
    owt_add_outputs(call, bench->results, bench->result_count, random);
    if (owt_chance(random, 5)) {
      owt_spoil_output(call, bench->results, random);
    } else if (owt_chance(random, 12)) {
      owt_share_memory(call, random);
    }
  }
  return (limit >= LARGE && moves_too_much(bench, call, limit)) || owt_try_call(bench, search);
}

// Makes valid `inputs` of `weight` elements larger, step by step, and keeps them valid.
static void grow_inputs(owt_bench *bench, owt_search *search, int64_t weight, int64_t limit) {
  for (int tries = 0; tries < 24 && weight > 0 && weight < limit / 2; tries++) {
    owt_call *larger = search->call;
    owt_copy_call(larger, search->inputs);
    owt_grow(larger, limit / weight, &bench->random);
    for (size_t k = 0; k < larger->operand_count; k++) {
      owt_set_row_major(&larger->operands[k].tensor);
    }
    const int64_t grown = weigh(bench, larger, limit);
    if (grown >= weight) {
      weight = grown;
      search->call = search->inputs;
      search->inputs = larger;
    }
  }
}

// A few calls are large enough for blocked kernels, and fewer for threads: they take the time.
static int64_t growth_limit(const owt_search *search, size_t round) {
  if (round % 64 == 40 && search->inputs->operand_count > 0) {
    const size_t width = ow_dtype_size(search->inputs->operands[0].tensor.dtype);
    return 2 * THREADED_BYTES / (int64_t)(width > 4 ? width : 4);
  }
  if (round % 16 == 15) {
    return LARGE;
  }
  return round % 3 == 1 ? MEDIUM : SMALL;
}

// Proposes calls until the shape function takes one, and returns its weight, or -1.
static int64_t find_inputs(owt_bench *bench, owt_search *search, int64_t limit, size_t *misses) {
  const bool fresh = owt_chance(&bench->random, 40);
  const size_t attempts = owt_chance(&bench->random, 90) ? 100 : 1;
  int64_t weight = -1;
  for (size_t attempt = 0; weight < 0 && attempt < attempts; attempt++) {
    owt_propose(search, fresh, &bench->random);
    weight = weigh(bench, search->inputs, limit);
    ++*misses;
  }
  return weight;
}

bool owt_explore(owt_bench *bench, owt_search *search, size_t calls, bool grow) {
  owt_tally *tally = &search->tally;
  size_t misses = 0;
  size_t round = 0;
  int64_t limit = grow ? SMALL : TINY;
  while (tally->solid < calls && misses < PATIENCE) {
    // Some ops have no small calls.
    if (misses > PATIENCE / 10 && limit < LARGEST) {
      limit *= 8;
      misses = 0;
    }
    const int64_t weight = find_inputs(bench, search, limit, &misses);
    if (count_inputs(search->inputs, limit) > limit) {
      continue;
    }
    const size_t solid = tally->solid;
    if (!try_inputs(bench, search, limit)) {
      return false;
    }
    if (tally->solid == solid) {
      misses += 20;
      continue;
    }
    misses = 0;
    keep(search, search->inputs, owt_below(&bench->random, OWT_POOL_SIZE));
    if (grow) {
      const int64_t larger = growth_limit(search, round++);
      grow_inputs(bench, search, weight, larger);
      if (!try_inputs(bench, search, larger > limit ? larger : limit)) {
        return false;
      }
    }
  }
  return true;
}

bool owt_test_randomly(owt_bench *bench, const owt_subject *subject, const ow_op *op, size_t calls,
                       owt_tally *tally) {
  owt_search search;
  owt_open_search(&search, subject, op);
  const bool sound = owt_explore(bench, &search, calls, true);
  *tally = search.tally;
  owt_close_search(&search);
  if (sound && tally->solid < calls) {
    return owt_say(&bench->report,
                   "too few valid calls: %zu of the %zu needed, besides %zu with an empty tensor. "
                   "If the op has valid calls, give its entry an example of one.\n",
                   tally->solid, calls, tally->trivial);
  }
  return sound;
}
