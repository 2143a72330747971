#include "run/builder.h"

#include "run/run.h"

#include <string.h>

void owi_close_step(owi_builder *builder, owi_step *step) {
  const bool is_outermost = --builder->depth == 0;
  if (builder->used > builder->capacity) {
    return;
  }
  step->size = (uint32_t)(builder->arena + builder->used - (char *)step);
  if (!is_outermost) {
    return;
  }
  step->streams = builder->streams;
  builder->streams = false;
  if (!owi_keeps_steps(builder)) {
    const owi_bases bases = {.fixed = {[OWI_FIXED(OWI_CONSTANTS)] = builder->arena,
                                       [OWI_FIXED(OWI_SCRATCH)] = builder->scratch}};
    builder->used = 0;
    owi_run_step(builder->context, step, &bases);
  }
}

// A constant lies in the head of a step that does nothing.
owi_address owi_add_constant(owi_builder *builder, const void *data, size_t bytes) {
  if (builder->depth == 0 && !owi_keeps_steps(builder)) {
    return owi_absolute(data);
  }
  const owi_address address = {.offset = builder->used + owi_head_bytes(0, 0, 0),
                               .slot = OWI_CONSTANTS};
  owi_step *step = owi_open_step(builder, 0, 0, 0, bytes);
  if (step != NULL) {
    memcpy(owi_body_of(step), data, bytes);
    step->size = step->body += (uint32_t)owi_whole_words(bytes);
  }
  builder->depth--;
  return address;
}

owi_address owi_take_scratch(owi_builder *builder, size_t bytes) {
  const size_t alignment = !OW_SMALL_STACK && bytes >= 64 ? 64 : sizeof(owi_word);
  const size_t start = (builder->scratch_used + alignment - 1) & (0 - alignment);
  const size_t far_too_much = SIZE_MAX / 2;
  builder->scratch_used =
      bytes < far_too_much && start < far_too_much - bytes ? start + bytes : far_too_much;
  if (builder->scratch_used > builder->scratch_peak) {
    builder->scratch_peak = builder->scratch_used;
  }
  return (owi_address){.offset = start, .slot = OWI_SCRATCH};
}
