// Adds to elements of float16 or bfloat16 in float32, and rounds each once. With no heap, there are
// totals for only a window of positions, so the additions are gone through once for each window
// that any of them falls in.
#ifndef OPWEAVE_COMMON_SUMS_H
#define OPWEAVE_COMMON_SUMS_H

#include "common/built.h"
#include "common/cell.h"
#include "common/number.h"

#define OWI_HALF_DTYPES (OW_DTYPE_BIT(OW_FLOAT16) | OW_DTYPE_BIT(OW_BFLOAT16))
#define OWI_SUMS_WINDOW (OW_SMALL_STACK ? 64 : 2048)

typedef struct owi_sums {
  char *origin; // The element at position 0,
  int64_t step; // and the bytes to the next.
  ow_dtype dtype;
  int64_t start; // The window's first position,
  int64_t next;  // and the first after it that has been added to.
  uint32_t begun[OWI_SUMS_WINDOW / 32];
  float totals[OWI_SUMS_WINDOW];
} owi_sums;

// No position is below `start`.
void owi_start_sums(owi_sums *sums, char *origin, int64_t step, ow_dtype dtype, int64_t start);

// Writes the window's totals, and moves on to the next window. False if there is none.
bool owi_next_sums(owi_sums *sums);

static inline float owi_half_at(const char *element, ow_dtype dtype) {
  uint16_t bits;
  memcpy(&bits, element, sizeof bits);
  return dtype == OW_FLOAT16 ? owi_float16_to_float32(bits) : owi_bfloat16_to_float32(bits);
}

// The total of a position, or NULL if that is outside the window.
static inline float *owi_total_at(owi_sums *sums, int64_t position) {
  const uint64_t slot = (uint64_t)position - (uint64_t)sums->start;
  if (slot >= OWI_SUMS_WINDOW) {
    sums->next = position > sums->start && position < sums->next ? position : sums->next;
    return NULL;
  }
  if ((sums->begun[slot / 32] >> slot % 32 & 1) == 0) {
    sums->begun[slot / 32] |= 1U << slot % 32;
    sums->totals[slot] = owi_half_at(sums->origin + position * sums->step, sums->dtype);
  }
  return &sums->totals[slot];
}

// For reference loops: these are owi_store_cell and owi_store_scalar, for the other dtypes too.
void owi_start_sums_of(owi_sums *sums, const ow_tensor *out);
void owi_add_cell(owi_call *call, owi_sums *sums, owi_cell to, owi_cell from);
void owi_add_scalar(owi_call *call, owi_sums *sums, owi_cell to, ow_scalar value);

#endif
