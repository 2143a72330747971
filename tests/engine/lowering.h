// Runs what is lowered in either way: as a one-shot call does, or as a plan that is kept.
#ifndef OPWEAVE_TESTS_ENGINE_LOWERING_H
#define OPWEAVE_TESTS_ENGINE_LOWERING_H

#include "run/builder.h"
#include "run/run.h"

#include <stdlib.h>

#define KEPT_BYTES ((size_t)1 << 20)

static inline owi_address no_slot(owi_builder *builder, const void *data) {
  (void)builder;
  return owi_absolute(data);
}

// A one-shot call gets an arena of exactly `bytes`.
static inline owi_builder start_lowering(const ow_context *context, bool keeps, size_t bytes) {
  bytes = keeps ? KEPT_BYTES : bytes;
  owi_builder builder = owi_new_builder(context, context->isa, malloc(bytes), bytes);
  builder.find_slot = keeps ? no_slot : NULL;
  return builder;
}

static inline void finish_lowering(const owi_builder *builder, char *const *slots) {
  if (builder->used > builder->capacity || builder->depth != 0) {
    abort();
  }
  const owi_bases bases = {slots, {[OWI_FIXED(OWI_CONSTANTS)] = builder->arena}};
  owi_run_steps(builder->context, (const owi_step *)builder->arena, builder->arena + builder->used,
                &bases);
  free(builder->arena);
}

#endif
