// A plan is a list of steps. A step is a loop nest over some operands, which at each point calls a
// routine, or runs further steps on the tile that starts there.
//
// Steps hold no address of a caller's tensor, and are never written while they run. They are proven
// in bounds before they are made, so nothing here can fail.
#ifndef OPWEAVE_RUN_STEP_H
#define OPWEAVE_RUN_STEP_H

#include "run/kernel.h"

// The deepest loop nest. Two axes are spare, for splitting others, unless the stack is short.
#define OWI_SPARE_AXES (OW_SMALL_STACK && OW_MAX_RANK >= 6 ? 0 : 2)
#define OWI_MAX_AXES (OW_MAX_RANK < 8 ? OW_MAX_RANK + OWI_SPARE_AXES : 10)

#define OWI_MAX_OPERANDS (OW_SMALL_STACK ? 12 : 40)

// Each thread takes a step's scratch from its stack, in one of a few sizes.
typedef enum owi_scratch_size {
  OWI_NO_SCRATCH,
  OWI_SMALL_SCRATCH,
  OWI_MEDIUM_SCRATCH,
  OWI_LARGE_SCRATCH,
  OWI_LARGEST_SCRATCH = OW_SMALL_STACK ? OWI_LARGE_SCRATCH : 7 // Half of a small first-level cache.
} owi_scratch_size;

#define OWI_SCRATCH_BYTES(size) ((size_t)(OW_SMALL_STACK ? 256 : 2048) * ((size_t)(size) + 1))

// Microcontrollers run every step on the calling thread, and carry no code to split one.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define OWI_THREADS 0
#else
#define OWI_THREADS 1
#endif

// Slots from 0 are the caller's tensors or, within a step, that step's operands. These are the same
// everywhere.
enum {
  OWI_ABSOLUTE = -1,  // Starts at 0: for numbers, and for the addresses of a one-shot call.
  OWI_CONSTANTS = -2, // The plan itself.
  OWI_SCRATCH = -3,
  OWI_VERDICT = -4, // A bool, which a step sets if the plan does not suit its tensors' contents.
  OWI_FIXED_SLOTS = 4
};

// Only the addresses of elements need lie in a slot, so sums are formed in wrapping arithmetic.
typedef struct owi_address {
  uintptr_t offset;
  int16_t slot;
  uint8_t phase; // Where in a cache line the slot is expected to start.
} owi_address;

// Where the slots start.
typedef struct owi_bases {
  char *const *slots;
  char *fixed[OWI_FIXED_SLOTS];
} owi_bases;

// Where a fixed slot is among them.
#define OWI_FIXED(slot) (OWI_FIXED_SLOTS + (slot))

// It is followed by the address of each operand; by each loop, outermost first, as a count and a
// stride for each operand; and by the axes that its routine covers, which only a trace reads.
typedef struct owi_step {
  owi_routine
      *routine;     // NULL if its body is steps. Those of a step with no operands keep its slots.
  const char *name; // Of the routine's kernel.
  size_t element_bytes;
  uint32_t body; // The bytes up to the routine's parameters, or to the steps,
  uint32_t size; // and up to the next step.
  uint8_t operand_count;
  uint8_t loop_count;
  uint8_t axis_count;
  uint8_t parts;   // The most threads that it repays; 0 is as 1.
  uint8_t split;   // The loop that they share. With no loops, they share the body's steps.
  uint8_t scratch; // The owi_scratch_size for it and all within it.
  bool streams;    // It writes past the caches.
  uint8_t isa;
} owi_step;

static inline owi_address *owi_operands_of(const owi_step *step) {
  return (owi_address *)(step + 1);
}

static inline ptrdiff_t *owi_loop_of(const owi_step *step, int loop) {
  return (ptrdiff_t *)(owi_operands_of(step) + step->operand_count) +
         (ptrdiff_t)loop * (1 + step->operand_count);
}

static inline owi_axis *owi_kernel_axes_of(const owi_step *step) {
  return (owi_axis *)owi_loop_of(step, step->loop_count);
}

static inline void *owi_body_of(const owi_step *step) {
  return (char *)step + step->body;
}

// One with no body only holds constants.
static inline bool owi_does_something(const owi_step *step) {
  return step->body != step->size;
}

static inline const owi_step *owi_next_step(const owi_step *step) {
  return (const owi_step *)((const char *)step + step->size);
}

#endif
