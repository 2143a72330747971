// The boxed arguments of a call, as a plan keeps them.
#ifndef OPWEAVE_CALL_SAVED_H
#define OPWEAVE_CALL_SAVED_H

#include <opweave/registry.h>

// Goes through the tensors of some arguments that are not None, in order. It starts with only
// `args` and `count` set.
typedef struct owi_tensor_cursor {
  const ow_value *args;
  size_t count;
  size_t argument; // That of the latest tensor.
  size_t next;     // Its next item.
} owi_tensor_cursor;

// NULL after the last.
const ow_tensor *owi_next_tensor(owi_tensor_cursor *cursor);

// Copies the arguments and all that they point to, but for elements, and returns the bytes that
// this takes. With no `memory`, it only counts. With `data`, the tensors get those addresses.
size_t owi_save_arguments(void *memory, const ow_value *args, size_t count, void *const *data);

#endif
