#include "common/sums.h"

#include "common/access.h"

static void open_window(owi_sums *sums, int64_t start) {
  sums->start = start;
  sums->next = INT64_MAX;
  memset(sums->begun, 0, sizeof sums->begun);
}

void owi_start_sums(owi_sums *sums, char *origin, int64_t step, ow_dtype dtype, int64_t start) {
  sums->origin = origin;
  sums->step = step;
  sums->dtype = dtype;
  open_window(sums, start);
}

bool owi_next_sums(owi_sums *sums) {
  for (int word = 0; word < OWI_SUMS_WINDOW / 32; ++word) {
    for (uint32_t left = sums->begun[word]; left != 0; left &= left - 1) {
      const int slot = word * 32 + __builtin_ctzl(left);
      const uint16_t bits = sums->dtype == OW_FLOAT16 ? owi_float32_to_float16(sums->totals[slot])
                                                      : owi_float32_to_bfloat16(sums->totals[slot]);
      memcpy(sums->origin + (sums->start + slot) * sums->step, &bits, sizeof bits);
    }
  }
  open_window(sums, sums->next);
  return sums->start != INT64_MAX;
}

void owi_start_sums_of(owi_sums *sums, const ow_tensor *out) {
  owi_start_sums(sums, out->data, sizeof(uint16_t), out->dtype, INT64_MIN);
}

void owi_add_cell(owi_call *call, owi_sums *sums, owi_cell to, owi_cell from) {
  if (!call->writing || !OWI_BUILT_IN(to.dtype, OWI_HALF_DTYPES)) {
    owi_store_cell(call, OWI_ACCUMULATE, to, from);
    return;
  }
  float *total = owi_total_at(sums, (to.data - sums->origin) / sums->step);
  if (total != NULL) {
    owi_element term;
    owi_cast_element(&term, to.dtype, from.data, from.dtype);
    *total += owi_half_at((const char *)&term, to.dtype);
  }
}

void owi_add_scalar(owi_call *call, owi_sums *sums, owi_cell to, ow_scalar value) {
  owi_element element;
  if (owi_convert(call, "the value", &value, to.dtype, &element)) {
    owi_add_cell(call, sums, to, (owi_cell){(char *)element.bytes, to.dtype});
  }
}
