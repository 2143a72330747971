// What a call needs besides its arguments, and where it reports.
#ifndef OPWEAVE_CONTEXT_H
#define OPWEAVE_CONTEXT_H

#include <opweave/tensor.h>

OW_BEGIN_DECLS

typedef enum ow_status {
  OW_OK = 0,
  OW_ERROR_ARGUMENT,     // A malformed argument, or one that fails a check of the op.
  OW_ERROR_DTYPE,        // A dtype that the op, or this build, does not take.
  OW_ERROR_OUTPUT,       // An output of the wrong shape, or one that overlaps itself or an input.
  OW_ERROR_CAPACITY,     // A result that does not fit the room given for it.
  OW_ERROR_RANGE,        // An index or coordinate outside its tensor.
  OW_ERROR_OVERFLOW,     // Arithmetic on the arguments that overflows or divides by zero.
  OW_ERROR_DYNAMIC_SHAPE // A plan was asked for, but the shape of a result depends on contents.
} ow_status;

typedef enum ow_isa { OW_ISA_PORTABLE = 0, OW_ISA_AVX2, OW_ISA_NEON, OW_ISA_AVX512 } ow_isa;

// One part of a job that has been split between threads.
typedef void ow_task(void *job, size_t part);

// Calls task(job, part) once for each part below `parts`, on any threads, and waits for them all.
typedef void ow_parallel_for(void *pool, ow_task *task, void *job, size_t parts);

// One step of a call's plan: an inner kernel and the loops around it, outermost first.
typedef struct ow_step {
  const char *kernel;
  ow_isa isa;
  size_t element_bytes; // After contiguous runs are folded into wider elements.
  ow_ints extents;
  ow_ints to_strides;   // In bytes.
  ow_ints from_strides; // In bytes.
  size_t parts;         // The tasks that it is split into; 1 if it runs on the calling thread.
} ow_step;

// Is told each step of a call, on the calling thread. `step` is valid until it returns.
typedef void ow_trace(void *listener, const ow_step *step);

#define OW_MESSAGE_SIZE 256

// Start from ow_default_context(). Calls that run at the same time need a context each.
typedef struct ow_context {
  ow_isa isa; // The best that the CPU has. A lesser one that it has can be forced.

  ow_parallel_for *parallel_for; // NULL keeps every call on the calling thread.
  void *pool;
  size_t threads; // How many threads `parallel_for` runs on.

  ow_trace *trace; // Optional.
  void *listener;

  char message[OW_MESSAGE_SIZE]; // Why the last call failed; empty if it did not.
} ow_context;

// A one-thread context for this CPU. Asking the CPU can take microseconds: keep the result.
OW_API ow_context ow_default_context(void);

// "portable", "avx2", "avx512" or "neon".
OW_API const char *ow_isa_name(ow_isa isa);

OW_END_DECLS

#endif
