// Prepares a call once, and runs it many times on other buffers of the same layouts.
#ifndef OPWEAVE_PLAN_H
#define OPWEAVE_PLAN_H

#include <opweave/registry.h>

OW_BEGIN_DECLS

// It lives at the start of the memory that it was prepared in, which must not move. It is never
// written again, so any number of threads may run it at once.
typedef struct ow_plan ow_plan;

typedef struct ow_plan_size {
  size_t plan_bytes;
  size_t scratch_bytes; // For each run.
} ow_plan_size;

// Checks a call as `op->call` would, and writes its plan into `memory`, aligned as by malloc.
// If `capacity` is too little, it gives OW_ERROR_CAPACITY; `size` is set then too.
//
// No element is read or written: the tensors' addresses only tell which of them share memory.
// Outputs must have their shapes, and not be resizable. The plan keeps a copy of the arguments, and
// is made for the context's instruction set and threads.
OW_API ow_status ow_prepare(ow_context *context, const ow_op *op, const ow_value *args,
                            size_t count, void *memory, size_t capacity, ow_plan_size *size);

// Makes the call, with the results and refusals of `op->call`. `data` has the address of each
// tensor that is not None, inputs and outputs alike, in the order of the arguments. `scratch` is
// aligned as by malloc, and is for one run at a time.
OW_API ow_status ow_run(ow_context *context, const ow_plan *plan, void *const *data, void *scratch);

OW_END_DECLS

#endif
