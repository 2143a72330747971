#include "indexed/operands.h"

#include <stdlib.h>

#define TRIALS 3000
#define LOOKUPS (OWI_MAX_LOOKUPS < 3 ? OWI_MAX_LOOKUPS : 3)

// A lookup picks along a dimension of the source or destination that the loops do not have.
typedef struct indexed {
  trial t;
  owi_write write;
  size_t count;
  owi_lookup lookups[LOOKUPS];
  operand indices[LOOKUPS];
  dims shapes[LOOKUPS];
  ptrdiff_t sizes[LOOKUPS];
  bool displaces[2][LOOKUPS]; // The destination, and the source.
} indexed;

// Indices are random or, for long stretches, consecutive or close to it.
static void draw_indices(indexed *c, size_t k) {
  owt_random *random = &c->t.random;
  owi_lookup *lookup = &c->lookups[k];
  const ow_dtype dtype = owt_chance(random, 60) ? OW_INT64 : OW_INT32;
  *lookup = (owi_lookup){.indices.dtype = dtype, .range = {INT64_MAX, INT64_MIN}};
  lookup->wrap = owt_chance(random, 50) ? c->sizes[k] : 0;
  const bool negative = lookup->wrap != 0 && owt_chance(random, 40);
  const bool runs = owt_chance(random, 60);
  const int64_t wobble = owt_chance(random, 50) ? 0 : owt_between(random, 1, 2);
  c->indices[k] = make_operand(&c->t, &c->shapes[k], owi_width(dtype));
  lookup->indices.at = owi_absolute(c->indices[k].origin);
  memcpy(lookup->indices.strides, c->indices[k].strides,
         (size_t)c->t.loops.rank * sizeof(ptrdiff_t));

  ptrdiff_t point[MAX_DIMS] = {0};
  int64_t index = 0;
  do {
    index += owt_between(random, wobble > 0 ? 0 : 1, wobble > 0 ? wobble : 1);
    if (!runs || index >= c->sizes[k] || owt_chance(random, 1)) {
      index = owt_between(random, negative ? -c->sizes[k] : 0, c->sizes[k] - 1);
    }
    owi_cast_element(c->indices[k].origin + offset_of(&c->t.loops, point, lookup->indices.strides),
                     dtype, &index, OW_INT64);
    lookup->range.low = index < lookup->range.low ? index : lookup->range.low;
    lookup->range.high = index > lookup->range.high ? index : lookup->range.high;
  } while (next_point(&c->shapes[k], point));
}

// A loop along which a side's indices vary mostly does not move that side itself.
static operand make_side(indexed *c, int side, size_t width) {
  const int rank = c->t.loops.rank;
  const bool may_repeat = side == 1 || c->write != OWI_WRITE_ONCE;
  dims shape = broadcast_some(&c->t, c->t.loops, may_repeat ? 8 : 0);
  int last = rank;
  for (size_t k = 0; k < c->count; k++) {
    for (int d = 0; d < rank && may_repeat && c->displaces[side][k]; d++) {
      if (c->shapes[k].extents[d] > 1 && owt_chance(&c->t.random, 75)) {
        shape.extents[d] = 1;
        last = d;
      }
    }
  }

  // The picked dimensions go where the last such loop was.
  dims full = {.rank = rank + (int)c->count};
  for (int d = 0; d < rank; d++) {
    full.extents[d < last ? d : d + (int)c->count] = shape.extents[d];
  }
  for (size_t k = 0; k < c->count; k++) {
    full.extents[(size_t)last + k] = c->displaces[side][k] ? c->sizes[k] : 1;
  }
  operand made = make_operand(&c->t, &full, width);
  for (size_t k = 0; k < c->count; k++) {
    *(side == 0 ? &c->lookups[k].to : &c->lookups[k].from) = made.strides[(size_t)last + k];
  }
  memmove(&made.strides[last], &made.strides[(size_t)last + c->count],
          (size_t)(rank - last) * sizeof(ptrdiff_t));
  return made;
}

static void draw_lookups(indexed *c, bool fills) {
  owt_random *random = &c->t.random;
  c->count = owt_chance(random, 60) ? 1 : owt_below(random, LOOKUPS + 1);
  const bool scatters = fills || owt_chance(random, c->write == OWI_WRITE_ONCE ? 10 : 80);
  const bool threaded = c->t.context.parallel_for != NULL;
  const int64_t largest = threaded ? 2 : c->count == 1 && owt_chance(random, 25) ? 120 : 4;
  for (size_t k = 0; k < c->count; k++) {
    c->displaces[0][k] = scatters || owt_chance(random, 5);
    c->displaces[1][k] = !fills && (!scatters || owt_chance(random, 10));
    c->sizes[k] = (ptrdiff_t)owt_between(random, 1, largest);
    c->shapes[k] = broadcast_some(&c->t, c->t.loops, 45);
    draw_indices(c, k);
  }
}

static void run_plainly(const indexed *c, const owi_move *move, const operand *to) {
  const dims *loops = &c->t.loops;
  ptrdiff_t point[MAX_DIMS] = {0};
  do {
    char *target = to->origin + offset_of(loops, point, to->strides);
    const char *source = source_at(move, point);
    for (const owi_lookup *lookup = c->lookups; lookup < c->lookups + c->count; lookup++) {
      const char *at =
          owi_pointer(lookup->indices.at.offset) + offset_of(loops, point, lookup->indices.strides);
      int64_t index = owi_index_at((uintptr_t)at, lookup->indices.dtype == OW_INT64);
      index += index < 0 ? lookup->wrap : 0;
      target += index * lookup->to;
      source += index * lookup->from;
    }
    owi_element term;
    owi_cast_element(term.bytes, move->to_dtype, source, move->from_dtype);
    if (c->write == OWI_ADD_IN_ORDER) {
      owi_add_element(target, term.bytes, move->to_dtype);
    } else {
      memcpy(target, term.bytes, owi_width(move->to_dtype));
    }
  } while (next_point(loops, point));
}

static void check(indexed c, ow_dtype to_dtype, ow_dtype from_dtype, bool fills, uint64_t seed) {
  // Without this bit no float is a NaN. Which payload a sum of two keeps is not defined.
  c.t.byte_mask = c.write == OWI_ADD_IN_ORDER ? 0xBF : 0xFF;
  operand to = make_side(&c, 0, owi_width(to_dtype));
  const operand from = make_side(&c, 1, owi_width(from_dtype));
  owi_move move = make_move(&c.t, &to, to_dtype, fills ? NULL : &from, from_dtype);
  if (c.write == OWI_WRITE_IN_ORDER && move.rank > 1 && owt_chance(&c.t.random, 25)) {
    // Windows that overlap.
    const size_t d = owt_below(&c.t.random, (size_t)move.rank - 1);
    const bool fits = to.strides[d + 1] > 0 && to.strides[d] > to.strides[d + 1];
    to.strides[d] = move.axes[d].to = fits ? to.strides[d + 1] : to.strides[d];
  }

  const operand expected = copy_of(&to);
  run_plainly(&c, &move, &expected);
  owi_builder builder = start_either_way(&c.t);
  owi_lower_indexed(&builder, &move, c.lookups, c.count, c.write);
  finish_lowering(&builder, NULL);
  assert_same_bytes(&to, &expected, seed);
  for (size_t k = 0; k < c.count; k++) {
    free(c.indices[k].memory);
  }
  free(to.memory);
  free(from.memory);
  free(expected.memory);
}

void indexed_moves_match_a_plain_loop(void **state) {
  (void)state;
  static const char *const kernels[] = {
      "gather",      "gather short rows",  "gather rows",      "offsets",
      "scatter",     "scatter short rows", "scatter rows",     "cast",
      "scatter-add", "scatter-add rows",   "displaced blocks",
  };
  coverage seen = {.kernels = kernels, .count = OWT_COUNT(kernels)};
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    indexed c = {.t = start_trial(seed, &seen)};
    owt_random *random = &c.t.random;
    c.write = (owi_write)owt_below(random, 3);
    const bool fills = owt_chance(random, 10);
    const ow_dtype dtype =
        owt_member(random, c.write == OWI_ADD_IN_ORDER ? OWI_ARITHMETIC_DTYPES : OWI_ALL_DTYPES);
    draw_lookups(&c, fills);
    check(c, dtype, fills ? dtype : draw_source_dtype(&c.t, dtype), fills, seed);
  }
  assert_covered(&seen);
}

// The shape of most real calls: planes, rows, indexed columns, and a contiguous item in each. A
// second lookup may pick the rows.
void moves_along_one_axis_match_a_plain_loop(void **state) {
  (void)state;
  static const char *const kernels[] = {"gather short rows", "gather columns",
                                        "interleaved columns"};
  static const ow_dtype dtypes[] = {OW_UINT8, OW_UINT8, OW_FLOAT16, OW_FLOAT32, OW_INT64};
  coverage seen = {.kernels = kernels, .count = !OW_SMALL_STACK ? OWT_COUNT(kernels) : 1};
  for (uint64_t seed = 0; seed < TRIALS / 3; seed++) {
    indexed c = {.t = start_trial(seed, &seen)};
    owt_random *random = &c.t.random;
    const ptrdiff_t item = owt_chance(random, 60) ? 1 : (ptrdiff_t)owt_between(random, 2, 9);
    const ptrdiff_t columns = (ptrdiff_t)owt_between(random, 1, 6 << owt_below(random, 8));
    const ptrdiff_t rows = (ptrdiff_t)owt_between(random, 1, 20 + 3000 / columns / item);
    c.t.loops = (dims){4, {(ptrdiff_t)owt_between(random, 1, 3), rows, columns, item}};
    c.t.plain = owt_chance(random, 90);
    if (seed % 100 == 0) {
      use_threads(&c.t);
      c.t.loops.extents[0] = 1 + 40000 / rows / columns;
    }
    const bool scatters = owt_chance(random, 20);
    c.write = scatters || owt_chance(random, 30) ? OWI_WRITE_IN_ORDER : OWI_WRITE_ONCE;
    c.count = owt_chance(random, 70) ? 1 : 2;
    for (size_t k = 0; k < c.count; k++) {
      const bool of_columns = k + 1 == c.count;
      c.displaces[scatters ? 0 : 1][k] = true;
      c.sizes[k] = (ptrdiff_t)owt_between(random, 1, of_columns ? 2 * columns : 3);
      c.shapes[k] = (dims){4, {1, of_columns ? 1 : rows, of_columns ? columns : 1, 1}};
      draw_indices(&c, k);
    }
    const ow_dtype dtype = OWT_PICK(random, dtypes);
    check(c, dtype, dtype, false, seed);
  }
  assert_covered(&seen);
}
