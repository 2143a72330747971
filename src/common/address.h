// Addresses as integers, for sums whose terms may each point outside a tensor.
#ifndef OPWEAVE_COMMON_ADDRESS_H
#define OPWEAVE_COMMON_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline char *owi_pointer(uintptr_t sum) {
  return (char *)sum; // NOLINT(performance-no-int-to-ptr)
}

// The int64 (if `wide`) or int32 at an address.
static inline int64_t owi_index_at(uintptr_t at, bool wide) {
  if (wide) {
    int64_t index;
    memcpy(&index, owi_pointer(at), sizeof index);
    return index;
  }
  int32_t index;
  memcpy(&index, owi_pointer(at), sizeof index);
  return index;
}

#endif
