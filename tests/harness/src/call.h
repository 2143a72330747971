// A call as a plain value, which can be copied and altered. It has no memory until it is staged.
#ifndef OPWEAVE_HARNESS_CALL_H
#define OPWEAVE_HARNESS_CALL_H

#include <opweave/testing.h>

#define OWT_MAX_PARAMETERS 64 // As many as a schema may declare.
#define OWT_MAX_ITEMS 64
#define OWT_MAX_TENSORS 128

typedef enum owt_filling {
  OWT_FILL_BITS,    // Any bits.
  OWT_FILL_RANGE,   // Numbers from `low` up to, but not including, `high`.
  OWT_FILL_MASK,    // True in `high` of 100 elements; as any byte but 0 if `low` is negative.
  OWT_FILL_LITERAL, // The values of an example.
} owt_filling;

// What a tensor's memory holds, in its gaps too.
typedef struct owt_contents {
  owt_filling filling;
  int64_t low;
  int64_t high;
  const owt_literal *literal;
  uint64_t seed;
} owt_contents;

typedef struct owt_operand {
  size_t parameter;
  ow_tensor tensor; // Staging sets `data` and `dim_order.at`.
  int64_t dim_order[OW_MAX_RANK + 1];
  owt_contents contents;
  size_t misalignment;
  bool none;    // A null pointer stands for it.
  bool no_data; // Its `data` is NULL.

  bool guest;     // It lies in the memory of operand `host`, `shift` bytes after that one's `data`.
  bool identical; // The host's very descriptor is passed in its place.
  size_t host;
  int64_t shift;
} owt_operand;

// A list's `count` is in `value`, and its items are here.
typedef struct owt_argument {
  ow_value value;
  union {
    int64_t ints[OWT_MAX_ITEMS];
    double floats[OWT_MAX_ITEMS];
  } items;
} owt_argument;

// What is known of a call's outputs.
typedef enum owt_fit { OWT_FIT_UNKNOWN, OWT_FIT_GOOD, OWT_FIT_BAD } owt_fit;

typedef struct owt_call {
  const owt_subject *subject;
  const ow_op *op;
  owt_fit fit;
  size_t operand_count;
  owt_argument arguments[OWT_MAX_PARAMETERS];
  owt_operand operands[OWT_MAX_TENSORS]; // In the order of their parameters.
} owt_call;

// A call whose arguments are all None.
void owt_start_call(owt_call *call, const owt_subject *subject, const ow_op *op);

// Copies only the parts that are in use.
void owt_copy_call(owt_call *to, const owt_call *from);

// Gives a parameter one more tensor, a dense 0-d float32, or returns NULL if the call is full.
owt_operand *owt_add_operand(owt_call *call, size_t parameter);

void owt_remove_operands(owt_call *call, size_t parameter);

// Sets an argument other than a tensor. Returns false if its list is too long.
bool owt_set_argument(owt_call *call, size_t parameter, const ow_value *value);

// The parameter that takes the op's k-th result.
size_t owt_output_parameter(const ow_op *op, size_t k);
bool owt_is_written(const ow_parameter *parameter);
bool owt_takes_tensors(const ow_parameter *parameter);

// The output of an in-place op is both.
bool owt_is_output(const owt_call *call, const owt_operand *operand);
bool owt_is_input(const owt_call *call, const owt_operand *operand);

// The number of elements, or -1 if the shape is malformed or the number overflows.
int64_t owt_numel(const ow_tensor *tensor);

// The offsets from `data` at which a tensor's bytes begin and end.
typedef struct owt_span {
  int64_t begin;
  int64_t end;
} owt_span;

// Returns false if the tensor is malformed, or larger than any memory.
bool owt_find_span(const ow_tensor *tensor, owt_span *span);

// Steps through a valid tensor's elements in row-major order. It starts as all zeros.
typedef struct owt_cursor {
  int64_t coordinate[OW_MAX_RANK];
  int64_t offset; // In elements.
} owt_cursor;

void owt_advance(owt_cursor *cursor, const ow_tensor *tensor);

#endif
