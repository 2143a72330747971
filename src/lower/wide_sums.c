#include "lower/wide_sums.h"

#include "common/address.h"
#include "common/sums.h"

#define MOST_OPERANDS (OWI_FIRST_LOOKUP + OWI_MAX_LOOKUPS)

// The points that may add to the same elements. The destination moves in positions of `step` bytes.
typedef struct additions {
  ow_dtype to_dtype;
  ow_dtype from_dtype;
  ptrdiff_t step;
  int64_t start; // No position is lower.
  int lookup_count;
  struct {
    ptrdiff_t to;
    ptrdiff_t from;
    int64_t wrap;
    bool wide;
  } lookups[OWI_MAX_LOOKUPS];
  int rank;
  struct {
    ptrdiff_t extent;
    ptrdiff_t strides[MOST_OPERANDS];
  } axes[OWI_MAX_AXES];
} additions;

// `at` has a position for the destination, and addresses for the other operands.
static void add_row(const additions *own, owi_sums *sums, const uintptr_t *at) {
  const ptrdiff_t *strides = own->axes[own->rank - 1].strides;
  for (uintptr_t k = 0; k < (uintptr_t)own->axes[own->rank - 1].extent; k++) {
    uintptr_t position = at[OWI_TO] + k * (uintptr_t)strides[OWI_TO];
    uintptr_t from = at[OWI_FROM] + k * (uintptr_t)strides[OWI_FROM];
    for (int n = 0; n < own->lookup_count; n++) {
      const uintptr_t address =
          at[OWI_FIRST_LOOKUP + n] + k * (uintptr_t)strides[OWI_FIRST_LOOKUP + n];
      int64_t index = owi_index_at(address, own->lookups[n].wide);
      index += index < 0 ? own->lookups[n].wrap : 0;
      position += (uintptr_t)index * (uintptr_t)own->lookups[n].to;
      from += (uintptr_t)index * (uintptr_t)own->lookups[n].from;
    }
    float *total = owi_total_at(sums, (ptrdiff_t)position);
    if (total != NULL) {
      owi_element cast;
      const char *term = owi_pointer(from);
      if (own->from_dtype != own->to_dtype) {
        owi_cast_element(&cast, own->to_dtype, term, own->from_dtype);
        term = (const char *)&cast;
      }
      *total += owi_half_at(term, own->to_dtype);
    }
  }
}

static void add_all(char *const *bases, const void *parameters) {
  const additions *own = parameters;
  const int count = OWI_FIRST_LOOKUP + own->lookup_count;
  owi_sums sums;
  owi_start_sums(&sums, bases[OWI_TO], own->step, own->to_dtype, own->start);
  ptrdiff_t done[OWI_MAX_AXES] = {0};
  for (bool more = true; more;) {
    uintptr_t at[MOST_OPERANDS] = {0};
    for (int k = 0; k < count; k++) {
      at[k] = k == OWI_TO ? 0 : (uintptr_t)bases[k];
      for (int d = 0; d < own->rank - 1; d++) {
        at[k] += (uintptr_t)done[d] * (uintptr_t)own->axes[d].strides[k];
      }
    }
    add_row(own, &sums, at);
    int d = own->rank - 2;
    while (d >= 0 && ++done[d] == own->axes[d].extent) {
      done[d--] = 0;
    }
    more = d >= 0 || owi_next_sums(&sums);
  }
}

static ptrdiff_t common_divisor(ptrdiff_t a, ptrdiff_t b) {
  while (b != 0) {
    const ptrdiff_t rest = a % b;
    a = b;
    b = rest;
  }
  return owi_length(a);
}

// Moves outwards the axes whose points add to different elements. Returns how many there are.
static int separate_axes(owi_indexed *move) {
  int outer = 0;
  for (int d = 0; move->apart && d < move->box.rank; d++) {
    if (move->box.operands[OWI_TO].strides[d] != 0) {
      owi_move_axis(&move->box, d, outer++);
    }
  }
  return outer;
}

void owi_lower_wide_sums(owi_builder *builder, owi_indexed *move) {
  const owi_box *box = &move->box;
  const int outer = separate_axes(move);
  const owi_operand *to = &box->operands[OWI_TO];
  additions own = {.to_dtype = to->dtype,
                   .from_dtype = box->operands[OWI_FROM].dtype,
                   .lookup_count = box->count - OWI_FIRST_LOOKUP,
                   .rank = outer < box->rank ? box->rank - outer : 1,
                   .axes = {{.extent = 1}}};
  for (int d = outer; d < box->rank; d++) {
    own.step = common_divisor(own.step, to->strides[d]);
  }
  for (int n = 0; n < own.lookup_count; n++) {
    own.step = common_divisor(own.step, move->lookups[n].to);
  }
  own.step = owi_greatest(own.step, 1);

  for (int d = outer; d < box->rank; d++) {
    own.axes[d - outer].extent = box->extents[d];
    for (int k = 0; k < box->count; k++) {
      own.axes[d - outer].strides[k] = box->operands[k].strides[d] / (k == OWI_TO ? own.step : 1);
    }
    own.start = to->strides[d] < 0 ? INT64_MIN : own.start;
  }
  for (int n = 0; n < own.lookup_count; n++) {
    const owi_lookup *lookup = &move->lookups[n];
    own.lookups[n].to = lookup->to / own.step;
    own.lookups[n].from = lookup->from;
    own.lookups[n].wrap = lookup->wrap;
    own.lookups[n].wide = lookup->indices.dtype == OW_INT64;
    own.start = lookup->to < 0 || lookup->range.low < 0 ? INT64_MIN : own.start;
  }
  owi_add_call(
      builder, box,
      &(owi_kernel_call){"wide sums", add_all, box->rank - outer, sizeof(uint16_t), &own,
                         offsetof(additions, axes) + (size_t)own.rank * sizeof own.axes[0]});
}
