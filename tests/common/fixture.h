// What tests of the runtime share.
#ifndef OPWEAVE_TESTS_COMMON_FIXTURE_H
#define OPWEAVE_TESTS_COMMON_FIXTURE_H

#include "common/call.h"
#include <opweave/opweave.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

// A call that has not failed yet, of an op called "op". It ends the one before it.
static inline owi_call *fresh_call(void) {
  static ow_context context;
  static owi_call call;
  owi_begin_call(&call, &context, "op");
  return &call;
}

static inline ow_tensor strided_tensor(void *data, ow_dtype dtype, ow_ints sizes, ow_ints strides) {
  ow_tensor tensor = ow_dense_tensor(data, dtype, sizes);
  for (size_t d = 0; d < strides.count; ++d) {
    tensor.strides[d] = strides.at[d];
  }
  return tensor;
}

static inline void assert_ints_equal(const int64_t *actual, ow_ints expected) {
  assert_memory_equal(actual, expected.at, expected.count * sizeof(int64_t));
}

#endif
