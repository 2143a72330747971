// Variables that are looked up in an array: an index tensor, or a table that the formula fills
// with a function that is not affine.
#ifndef OPWEAVE_PLAN_LOOKUP_H
#define OPWEAVE_PLAN_LOOKUP_H

#include "common/cell.h"
#include "plan/confine.h"

#define OWI_MAX_ENTRIES (OW_SIMD ? 512 : 32)

// A lookup's element at the first corner of the box.
typedef struct owi_origin {
  int64_t value;    // Once wrapped.
  const char *name; // NULL if it comes from no tensor.
  owi_list position;
} owi_origin;

typedef struct owi_lookups {
  owi_move batch[OWI_MOVES_BESIDE_LOOKUPS]; // First, so that its address leads back here.

  // Reached through a pointer, so that ops without lookups link none of this.
  owi_travel (*travel)(owi_call *call, int lookup);

  owi_lookup at[OWI_MAX_LOOKUPS];
  owi_origin origins[OWI_MAX_LOOKUPS];
  size_t entries_end[OWI_MAX_LOOKUPS]; // The entries that are in use up to each lookup.
  int64_t entries[OWI_MAX_ENTRIES + 1];

  // The move that is waiting.
  size_t used;
  owi_write write;
} owi_lookups;

// Returns the batch, for owi_run.
owi_move *owi_prepare_lookups(owi_lookups *lookups);

// The values of bool or integer elements.
owi_form owi_load(owi_call *call, const owi_place *place);

// The same, as indices into `size` items, which count from the end if they are negative.
owi_form owi_load_wrapped(owi_call *call, const owi_place *place, int64_t size);

// The values that a form takes in the box, which shrinks until they fit. The caller replaces each
// by some function of it, and owi_look_up then gives that function as a form.
typedef struct owi_table {
  int64_t *at;
  size_t count;
} owi_table;

owi_table owi_tabulate(owi_call *call, owi_form form);
owi_form owi_look_up(owi_call *call, owi_table table);

// owi_write_to for formulas with lookups or `+=`.
void owi_store_indexed(owi_call *call, owi_store store, const owi_place *place);

static inline bool owi_varies_along(const owi_walk *walk, int variable, int axis) {
  return walk->extents[axis] > 1 &&
         (variable < OWI_MAX_AXES ? variable == axis
                                  : walk->lookups->at[variable - OWI_MAX_AXES].strides[axis] != 0);
}

// The origin of a lookup that `form` depends on, or NULL if there is none.
static inline const owi_origin *owi_origin_of(const owi_walk *walk, owi_form form) {
  for (int term = form.first; term < form.first + form.count; ++term) {
    if (walk->variables[term] >= OWI_MAX_AXES) {
      return &walk->lookups->origins[walk->variables[term] - OWI_MAX_AXES];
    }
  }
  return NULL;
}

// Adds `form` times `factor` to `sum`.
static inline void owi_add_form(const owi_walk *walk, owi_sum *sum, owi_form form, int64_t factor) {
  sum->value += (uint64_t)form.value * (uint64_t)factor;
  for (int term = form.first; term < form.first + form.count; ++term) {
    sum->slopes[walk->variables[term]] += (uint64_t)walk->slopes[term] * (uint64_t)factor;
  }
}

#endif
