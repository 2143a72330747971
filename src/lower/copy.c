#include "lower/copy.h"

#include "common/compiler.h"

#include <string.h>

// The kernel's table follows.
typedef struct parameters {
  owi_kernel *kernel;
  owi_block block;
} parameters;

_Static_assert(OWI_STEP_BYTES(2, sizeof(parameters)) <= OWI_LEAST_ARENA_BYTES,
               "no room for a copy");

static void run_copy(char *const *at, const void *given) {
  const parameters *own = given;
  own->kernel(at[OWI_TO], at[OWI_FROM], &own->block);
}

OWI_INLINE owi_step *open_copy(owi_builder *builder, const owi_copy *copy,
                               const owi_address *addresses, int count, size_t parameter_bytes) {
  const owi_nest *nest = &copy->nest;
  const int rank = owi_lists_axes(builder) ? nest->rank : copy->outer_rank;
  owi_step *step =
      owi_open_step(builder, count, copy->outer_rank, rank - copy->outer_rank, parameter_bytes);
  if (step == NULL) {
    return NULL;
  }
  step->name = copy->name;
  step->element_bytes = (size_t)nest->width;
  OWI_KEEP_LOOP for (int k = 0; k < count; k++) {
    owi_operands_of(step)[k] = addresses[k];
  }
  ptrdiff_t *next = owi_loop_of(step, 0); // The kernel's axes follow, as loops of two operands.
  OWI_KEEP_LOOP for (int d = 0; d < rank; d++) {
    *next++ = nest->axes[d].extent;
    const int listed = d < copy->outer_rank ? count : 2;
    OWI_KEEP_LOOP for (int k = 0; k < listed; k += 2) {
      *next++ = nest->axes[d].to;
      *next++ = nest->axes[d].from;
    }
  }
  return step;
}

owi_step *owi_open_copy(owi_builder *builder, const owi_copy *copy, const owi_address *addresses,
                        int count, size_t parameter_bytes) {
  return open_copy(builder, copy, addresses, count, parameter_bytes);
}

OWI_INLINE owi_step *write_copy(owi_builder *builder, const owi_copy *copy, owi_address to,
                                owi_address from) {
  const owi_address addresses[] = {to, from};
  owi_step *step = open_copy(builder, copy, addresses, 2, sizeof(parameters) + copy->table_bytes);
  if (step != NULL) {
    parameters *own = owi_body_of(step);
    step->routine = run_copy;
    own->kernel = copy->kernel;
    own->block = copy->block;
    if (OWI_HAS_TABLES && copy->table_bytes > 0) {
      memcpy(own + 1, copy->tables, copy->table_bytes);
    }
  }
  builder->streams |= copy->streams;
  return step;
}

void owi_add_copy(owi_builder *builder, const owi_copy *copy, owi_address to, owi_address from) {
  owi_close_step(builder, write_copy(builder, copy, to, from));
}

// Whether a step with any table is sure to fit, if it is an outermost one.
static bool has_room_for_tables(const owi_builder *builder) {
  return owi_keeps_steps(builder) ||
         builder->capacity >= OWI_STEP_BYTES(2, sizeof(parameters) + sizeof(owi_tables));
}

static OWI_NOINLINE owi_step *write_with_tables(owi_builder *builder, owi_copy copy,
                                                const owi_move *move, unsigned options) {
  owi_tables tables;
  copy.tables = &tables;
  if (!owi_choose_tables(&copy, (options & OWI_BUFFERS) != 0)) {
    owi_choose_kernel(&copy, (options & OWI_STREAMS) != 0);
  }
  return write_copy(builder, &copy, move->to, owi_source_of(builder, move));
}

// Its frame is gone by the time that a one-shot call runs the step.
static OWI_NOINLINE owi_step *choose_and_write(owi_builder *builder, owi_move *move,
                                               unsigned options) {
  owi_copy copy;
  owi_start_copy(&copy, builder->isa, owi_nest_of(move, 0));
  owi_fold_run(&copy.nest);
  // An unrolled tile is lowered above its scratch.
  if ((options & OWI_TABLES) != 0 && owi_may_repay_tables(&copy) && builder->scratch == NULL &&
      has_room_for_tables(builder)) {
    return write_with_tables(builder, copy, move, options);
  }
  owi_choose_kernel(&copy, (options & OWI_STREAMS) != 0);
  return write_copy(builder, &copy, move->to, owi_source_of(builder, move));
}

void owi_lower_copy(owi_builder *builder, owi_move *move, unsigned options) {
  owi_close_step(builder, choose_and_write(builder, move, options));
}
