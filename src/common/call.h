// The state of one call of an op.
//
// Failure is sticky: the first one is kept, and every helper stays safe to call after it, returning
// some harmless value. Generated code can thus nest helpers freely and look at the status later.
#ifndef OPWEAVE_COMMON_CALL_H
#define OPWEAVE_COMMON_CALL_H

#include "common/compiler.h"
#include <opweave/arguments.h>
#include <opweave/context.h>

// The addresses from `begin` up to `end`.
typedef struct owi_bytes {
  uintptr_t begin;
  uintptr_t end;
} owi_bytes;

// How far the search for a mask's true elements has come. See mask.c.
typedef struct owi_cursor {
  const ow_tensor *mask;
  ptrdiff_t start;  // The row-major position of `block`.
  ptrdiff_t before; // The number of true elements ahead of it.
  ptrdiff_t next;   // Which true element the lowest bit of `rest` is.
  uint64_t block;   // One bit for each of 64 elements.
  uint64_t rest;
} owi_cursor;

#define OWI_MAX_CURSORS (OW_SMALL_STACK ? 1 : 4)

typedef struct owi_call {
  ow_context *context;
  const char *op_name;
  ow_status status;

  // A formula first runs dry, to find any fault while the outputs are untouched. It runs again,
  // `writing`, if it set `replay` because it had more to do than could be kept for later.
  bool writing;
  bool replay;

  // A call that is only `preparing` a plan reads no tensor's contents. It may have failed because
  // it `needs_contents`, or because what it assumes of them leads to a fault.
  bool preparing;
  bool needs_contents;
  bool assumes_contents;

  // Encloses every input that ends above `floor`. With that at a lone output, an output that lies
  // between inputs is seen to be clear of them.
  owi_bytes inputs;
  uintptr_t floor;
  const ow_tensor *output;   // Set while the inputs are compared with it one by one.
  const ow_tensor *reserved; // Set with it: a descriptor that no input may be, or NULL.

  unsigned cursors_opened;
  owi_cursor cursors[OWI_MAX_CURSORS];
} owi_call;

static inline void owi_begin_call(owi_call *call, ow_context *context, const char *op_name) {
  context->message[0] = '\0';
  call->context = context;
  call->op_name = op_name;
  call->status = OW_OK;
  call->writing = false;
  call->replay = false;
  call->preparing = call->needs_contents = call->assumes_contents = false;
  call->inputs = (owi_bytes){UINTPTR_MAX, 0};
  call->floor = 0;
  call->output = NULL;
  call->cursors_opened = 0;
}

static inline bool owi_ok(const owi_call *call) {
  return call->status == OW_OK;
}

// Fails the call, unless it has failed already, and returns false. `format` takes:
//   %d int64_t   %f double   %b bool       %s const char *   %t ow_dtype   %m ow_memory_format
//   %D ow_ints   %F ow_floats   %n ow_scalar   %T ow_dtype_set   %% a percent sign
// %?d and the like take a pointer to the value, and print NULL as None.
OWI_COLD bool owi_fail(owi_call *call, ow_status status, const char *format, ...);

// Says more about a failure, in the same format.
OWI_COLD void owi_add_to_message(owi_call *call, const char *format, ...);

// A build without messages only names the op. The other arguments are compiled, but never run.
#if !OW_MESSAGES
OWI_COLD bool owi_fail_tersely(owi_call *call, ow_status status);
#define owi_fail(call, status, ...) \
  ((void)(false && owi_fail(call, status, __VA_ARGS__)), owi_fail_tersely(call, status))
#define owi_add_to_message(...) (false ? owi_add_to_message(__VA_ARGS__) : (void)0)
#endif

// A check of the op does not hold.
#define OWI_REFUSE(call, ...) owi_fail(call, OW_ERROR_ARGUMENT, __VA_ARGS__)

// Whatever reads elements asks this first. It fails a call that is preparing.
static inline bool owi_may_read(owi_call *call) {
  if (call->preparing && owi_ok(call)) {
    call->needs_contents = true;
    call->status = OW_ERROR_ARGUMENT;
  }
  return owi_ok(call);
}

// Forgets a failure of something that was only being tried.
static inline void owi_recover(owi_call *call) {
  call->status = OW_OK;
  call->context->message[0] = '\0';
}

#endif
