// Gives a call real memory and boxed arguments.
#ifndef OPWEAVE_HARNESS_STAGE_H
#define OPWEAVE_HARNESS_STAGE_H

#include "call.h"

// Where tensors are put.
typedef struct owt_memory {
  void *(*allocate)(size_t size);
  void (*release)(void *bytes, size_t size);
  size_t margin; // The guard bytes on each side of an output.
} owt_memory;

// Both come from malloc, so that a sanitizer sees any access beyond them.
extern const owt_memory owt_guarded_memory;
extern const owt_memory owt_exact_memory;

// The memory of an operand and its guests.
typedef struct owt_block {
  unsigned char *bytes;
  size_t size;
  size_t place; // Where it starts in an image: a copy of all the blocks, end to end.
} owt_block;

typedef struct owt_frame {
  const owt_call *call;
  const owt_memory *memory;
  size_t image_size;
  ow_value args[OWT_MAX_PARAMETERS];
  void *lists[OWT_MAX_PARAMETERS];
  // These have an item for each operand. A guest's block is empty.
  owt_block blocks[OWT_MAX_TENSORS];
  void *data[OWT_MAX_TENSORS];
  ow_tensor tensors[OWT_MAX_TENSORS];
  ow_tensor *passed[OWT_MAX_TENSORS];
} owt_frame;

// malloc that ends the process if it fails.
void *owt_allocate(size_t size);

// The bytes that an operand claims, as offsets from its `data`. A malformed one has none.
owt_span owt_claim(const owt_call *call, const owt_operand *operand);

// `call` must not change until the frame is unstaged.
void owt_stage(owt_frame *frame, const owt_call *call, const owt_memory *memory);
void owt_unstage(owt_frame *frame);

// An operand's descriptor as it is before a call.
ow_tensor owt_staged_tensor(const owt_frame *frame, size_t operand);

// Sets up the descriptors and `args` afresh. Given an image, the inputs are read from that, and
// so overlap no output.
void owt_bind(owt_frame *frame, unsigned char *image);

void owt_save(const owt_frame *frame, unsigned char *image);
void owt_restore(const owt_frame *frame, const unsigned char *image);

// Where an operand's `data` lies in an image.
size_t owt_place(const owt_frame *frame, size_t operand);

#endif
