#include "indexed/operands.h"

#include <stdlib.h>
#include <string.h>

static void run_in_reverse(void *pool, ow_task *task, void *job, size_t parts) {
  (void)pool;
  while (parts > 0) {
    task(job, --parts);
  }
}

static void record(void *listener, const ow_step *step) {
  coverage *seen = listener;
  seen->split += step->parts > 1;
  for (size_t k = 0; k < seen->count; k++) {
    seen->steps[k] += strcmp(step->kernel, seen->kernels[k]) == 0;
  }
}

void assert_covered(const coverage *seen) {
  for (size_t k = 0; k < seen->count; k++) {
    if (seen->steps[k] < 3) {
      fail_msg("'%s' ran %zu times", seen->kernels[k], seen->steps[k]);
    }
  }
  assert_true(seen->split > 0);
}

owi_builder start_either_way(trial *t) {
  return start_lowering(&t->context, owt_chance(&t->random, 50), OWI_INDEXED_ARENA_BYTES);
}

void use_threads(trial *t) {
  t->context.parallel_for = run_in_reverse;
  t->context.threads = 2 + owt_below(&t->random, 3);
}

trial start_trial(uint64_t seed, coverage *seen) {
  static ow_context best;
  if (best.threads == 0) {
    best = ow_default_context();
  }
  trial t = {.random = {.state = seed}, .context = best, .byte_mask = 0xFF};
  owt_random *random = &t.random;
  t.context.isa = owt_chance(random, 30) ? OW_ISA_PORTABLE : best.isa;
  if (t.context.isa == OW_ISA_AVX512 && seed % 2 == 0) {
    t.context.isa = OW_ISA_AVX2;
  }
  t.context.trace = seen != NULL ? record : NULL;
  t.context.listener = seen;
  t.plain = owt_chance(random, 50);

  ptrdiff_t room = 2500;
  t.loops.rank = (int)owt_below(random, 5);
  if (owt_chance(random, 1)) {
    use_threads(&t);
    room = 150000;
  }
  int64_t order[MAX_DIMS];
  owt_permutation(random, order, (size_t)t.loops.rank);
  for (int d = 0; d < t.loops.rank; d++) {
    static const ptrdiff_t limits[] = {4, 9, 40, 200, 3000};
    const bool fills_room = t.context.parallel_for != NULL && d == t.loops.rank - 1;
    const ptrdiff_t limit = fills_room ? room : OWT_PICK(random, limits);
    const ptrdiff_t extent = (ptrdiff_t)owt_between(random, 1, limit < room ? limit : room);
    t.loops.extents[order[d]] = extent;
    room /= extent;
  }
  return t;
}

operand make_operand(trial *t, const dims *shape, size_t width) {
  owt_random *random = &t->random;
  const bool plain = t->plain || owt_chance(random, 40);
  int64_t order[MAX_DIMS];
  owt_permutation(random, order, (size_t)shape->rank);
  operand made = {.bytes = width};
  ptrdiff_t stride = (ptrdiff_t)width;
  ptrdiff_t origin = 0;
  for (int k = shape->rank - 1; k >= 0; k--) {
    const int64_t d = plain ? k : order[k];
    stride += !plain && owt_chance(random, 15) ? (ptrdiff_t)width : 0;
    const ptrdiff_t reach = stride * (shape->extents[d] - 1);
    const bool backwards = !plain && owt_chance(random, 15);
    made.strides[d] = reach == 0 ? 0 : backwards ? -stride : stride;
    origin += backwards ? reach : 0;
    made.bytes += (size_t)reach;
    stride += reach;
  }
  const size_t misalignment = owt_chance(random, 50) ? 0 : owt_below(random, 16);
  made.bytes += misalignment;
  made.memory = malloc(made.bytes);
  made.origin = made.memory + misalignment + origin;
  // Repeating a long stretch, of prime length, is much quicker under an emulator.
  const size_t period = 4099;
  for (size_t at = 0; at < made.bytes && at < period; at++) {
    made.memory[at] = (char)(owt_bits(random) & t->byte_mask);
  }
  for (size_t at = period; at < made.bytes; at += period) {
    memcpy(made.memory + at, made.memory, made.bytes - at < period ? made.bytes - at : period);
  }
  return made;
}

dims broadcast_some(trial *t, dims shape, size_t percent) {
  for (int d = 0; d < shape.rank; d++) {
    shape.extents[d] = owt_chance(&t->random, percent) ? 1 : shape.extents[d];
  }
  return shape;
}

bool next_point(const dims *loops, ptrdiff_t *point) {
  for (int d = loops->rank - 1; d >= 0; d--) {
    if (++point[d] < loops->extents[d]) {
      return true;
    }
    point[d] = 0;
  }
  return false;
}

ptrdiff_t offset_of(const dims *loops, const ptrdiff_t *point, const ptrdiff_t *strides) {
  ptrdiff_t offset = 0;
  for (int d = 0; d < loops->rank; d++) {
    offset += point[d] * strides[d];
  }
  return offset;
}

owi_move make_move(trial *t, const operand *to, ow_dtype to_dtype, const operand *from,
                   ow_dtype from_dtype) {
  owi_move move = {.to = owi_absolute(to->origin),
                   .from = from != NULL ? owi_absolute(from->origin) : OWI_FILL,
                   .to_dtype = to_dtype,
                   .from_dtype = from_dtype,
                   .rank = t->loops.rank};
  for (int d = 0; d < move.rank; d++) {
    move.axes[d] = (owi_axis){t->loops.extents[d], to->strides[d], from ? from->strides[d] : 0};
  }
  for (size_t i = 0; i < sizeof move.value.bytes; i++) {
    move.value.bytes[i] = (unsigned char)(owt_bits(&t->random) & t->byte_mask);
  }
  return move;
}

const char *source_at(const owi_move *move, const ptrdiff_t *point) {
  const char *source =
      !owi_fills(move) ? owi_pointer(move->from.offset) : (const char *)move->value.bytes;
  for (int d = 0; d < move->rank; d++) {
    source += point[d] * move->axes[d].from;
  }
  return source;
}

ow_dtype draw_source_dtype(trial *t, ow_dtype to) {
  const bool casts = owi_dtype_in(to, OWI_ARITHMETIC_DTYPES) && owt_chance(&t->random, 20);
  return casts ? owt_member(&t->random, OWI_ARITHMETIC_DTYPES) : to;
}

operand copy_of(const operand *original) {
  operand copy = *original;
  copy.memory = memcpy(malloc(copy.bytes), original->memory, copy.bytes);
  copy.origin = copy.memory + (original->origin - original->memory);
  return copy;
}

void assert_same_bytes(const operand *actual, const operand *expected, uint64_t seed) {
  if (memcmp(actual->memory, expected->memory, actual->bytes) != 0) {
    fail_msg("the output of seed %llu is wrong", (unsigned long long)seed);
  }
}
