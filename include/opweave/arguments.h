// The types of op arguments other than tensors and integers.
#ifndef OPWEAVE_ARGUMENTS_H
#define OPWEAVE_ARGUMENTS_H

#include <opweave/tensor.h>

OW_BEGIN_DECLS

// A borrowed list of floats.
typedef struct ow_floats {
  const double *at;
  size_t count;
} ow_floats;

// A borrowed list of inputs. In a `Tensor?[]`, NULL stands for None.
typedef struct ow_tensors {
  const ow_tensor *const *at;
  size_t count;
} ow_tensors;

// A borrowed list of outputs. Keeping them apart from each other is the caller's duty.
typedef struct ow_outputs {
  ow_tensor *const *at;
  size_t count;
} ow_outputs;

// Room for the descriptions of an op's results. A shape function sets `count`, or fails with
// OW_ERROR_CAPACITY if there are more than `capacity`.
typedef struct ow_shapes {
  ow_tensor *at;
  size_t capacity;
  size_t count;
} ow_shapes;

// Numbered as in ATen.
typedef enum ow_memory_format {
  OW_CONTIGUOUS_FORMAT = 0,
  OW_PRESERVE_FORMAT = 1,
  OW_CHANNELS_LAST = 2,
  OW_CHANNELS_LAST_3D = 3
} ow_memory_format;

// A number that keeps its type. `dtype` says which members hold it: OW_BOOL and OW_INT64 use
// `integer`, as does OW_UINT64 for its bits; OW_FLOAT64 uses `real`; OW_COMPLEX128 adds
// `imaginary`.
typedef struct ow_scalar {
  ow_dtype dtype;
  int64_t integer;
  double real;
  double imaginary;
} ow_scalar;

static inline ow_scalar ow_bool_scalar(bool value) {
  const ow_scalar scalar = {OW_BOOL, value, 0, 0};
  return scalar;
}

static inline ow_scalar ow_int_scalar(int64_t value) {
  const ow_scalar scalar = {OW_INT64, value, 0, 0};
  return scalar;
}

static inline ow_scalar ow_float_scalar(double value) {
  const ow_scalar scalar = {OW_FLOAT64, 0, value, 0};
  return scalar;
}

static inline ow_scalar ow_complex_scalar(double real, double imaginary) {
  const ow_scalar scalar = {OW_COMPLEX128, 0, real, imaginary};
  return scalar;
}

// A number in the place of an input tensor: 0-d, and over the memory of `number`. As in PyTorch, it
// decides a result's dtype only if it is of a higher category (bool, integer, floating) than the
// other inputs, and then gives that category's default.
OW_API ow_tensor ow_number_tensor(const ow_scalar *number);

OW_END_DECLS

#endif
