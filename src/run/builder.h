// Writes steps into an arena. A prepared plan keeps them all; a one-shot call runs each outermost
// step as soon as it is whole, and writes the next in its place.
#ifndef OPWEAVE_RUN_BUILDER_H
#define OPWEAVE_RUN_BUILDER_H

#include "run/step.h"

// Arenas are arrays of this, for its alignment.
typedef uint64_t owi_word;

#define OWI_WORDS(bytes) (((bytes) + sizeof(owi_word) - 1) / sizeof(owi_word))

// The most that a step takes. A one-shot call's arena must hold any one step that calls a routine;
// a tile whose steps do not fit together is unrolled.
#define OWI_STEP_BYTES(operands, parameter_bytes)                                \
  (sizeof(owi_step) + (operands) * sizeof(owi_address) +                         \
   ((OWI_MAX_AXES - 2) * (1 + (size_t)(operands)) + 2 * 3) * sizeof(ptrdiff_t) + \
   (parameter_bytes) + 2 * (sizeof(owi_word) - sizeof(ptrdiff_t)))

// Enough for a copy with no table, a cast or a select.
#define OWI_LEAST_ARENA_BYTES OWI_STEP_BYTES(4, 15 * sizeof(ptrdiff_t))

typedef struct owi_builder {
  const ow_context *context; // NULL keeps a one-shot call's steps on this thread, and untraced.
  ow_isa isa;
  bool streams; // Something in the open steps writes past the caches.
  int depth;    // How many steps are open.
  char *arena;
  size_t capacity;
  size_t used; // It goes on counting past `capacity`, though nothing more is written.

  // Finds the slot of the tensor at `data`. NULL in a one-shot call, whose addresses are absolute.
  owi_address (*find_slot)(struct owi_builder *builder, const void *data);
  const struct owi_recorder *recorder; // Takes the boxes of a graph's node. See walk/recorder.h.

  size_t scratch_limit; // That of the outermost open step, or 0.
  size_t scratch_used;
  size_t scratch_peak;
  char *scratch; // For one-shot steps that share it; otherwise each takes its own.
} owi_builder;

static inline owi_builder owi_new_builder(const ow_context *context, ow_isa isa, owi_word *arena,
                                          size_t bytes) {
  return (owi_builder){.context = context,
                       .isa = (unsigned)isa < OWI_ISA_COUNT ? isa : OW_ISA_PORTABLE,
                       .arena = (char *)arena,
                       .capacity = bytes};
}

static inline bool owi_keeps_steps(const owi_builder *builder) {
  return builder->find_slot != NULL;
}

// Only a trace reads the axes of a kernel, and any run of a plan may have one.
static inline bool owi_lists_axes(const owi_builder *builder) {
  return owi_keeps_steps(builder) || (builder->context != NULL && builder->context->trace != NULL);
}

static inline owi_address owi_absolute(const void *data) {
  return (owi_address){.offset = (uintptr_t)data, .slot = OWI_ABSOLUTE};
}

static inline owi_address owi_displaced(owi_address address, ptrdiff_t count, ptrdiff_t stride) {
  address.offset += (uintptr_t)count * (uintptr_t)stride;
  return address;
}

static inline size_t owi_whole_words(size_t bytes) {
  return OWI_WORDS(bytes) * sizeof(owi_word);
}

// What comes before the body of a step.
static inline size_t owi_head_bytes(size_t operands, size_t loops, size_t axes) {
  return owi_whole_words(sizeof(owi_step) + operands * sizeof(owi_address) +
                         loops * (1 + operands) * sizeof(ptrdiff_t) + axes * sizeof(owi_axis));
}

// Starts a step at `used`, for the caller to complete. NULL if the arena has no room for it.
static inline owi_step *owi_open_step(owi_builder *builder, int operands, int loops, int axes,
                                      size_t parameter_bytes) {
  const size_t start = builder->used;
  const size_t head = owi_head_bytes((size_t)operands, (size_t)loops, (size_t)axes);
  builder->used += head + owi_whole_words(parameter_bytes);
  builder->depth++;
  if (builder->used > builder->capacity) {
    return NULL;
  }
  owi_step *step = (owi_step *)(builder->arena + start);
  *step = (owi_step){.body = (uint32_t)head,
                     .operand_count = (uint8_t)operands,
                     .loop_count = (uint8_t)loops,
                     .axis_count = (uint8_t)axes,
                     .isa = (uint8_t)builder->isa};
  return step;
}

// Ends the step that owi_open_step gave, after any steps within it.
void owi_close_step(owi_builder *builder, owi_step *step);

// Keeps bytes for later steps. `data` must last as long as the function that adds those.
owi_address owi_add_constant(owi_builder *builder, const void *data, size_t bytes);

// Scratch is given back by resetting `scratch_used`. Taking too much spoils the open steps.
owi_address owi_take_scratch(owi_builder *builder, size_t bytes);

static inline bool owi_is_spoilt(const owi_builder *builder) {
  return builder->scratch_peak > builder->scratch_limit;
}

// The threads that work repays, which is counted in bytes copied.
static inline size_t owi_parts_for(size_t work) {
  const size_t parts = OWI_THREADS ? work / ((size_t)128 * 1024) : 1;
  return parts < 1 ? 1 : parts < UINT8_MAX ? parts : UINT8_MAX;
}

// The same, but no more than the context has.
static inline size_t owi_count_parts(const owi_builder *builder, size_t work) {
  const ow_context *context = builder->context;
  const size_t parts = owi_parts_for(work);
  if (parts == 1 || context == NULL || context->parallel_for == NULL || context->threads < 2) {
    return 1;
  }
  return parts < context->threads ? parts : context->threads;
}

#endif
