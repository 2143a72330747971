// Makes lookups, of index tensors and of tables.
//
// A plan that is being prepared cannot read an index tensor. It assumes that its first element is
// 0, narrows an assumed range wherever it would have cut the box, and checks that range in each
// run.
#ifndef OPWEAVE_WALK_LOOKUP_H
#define OPWEAVE_WALK_LOOKUP_H

#include "common/cell.h"
#include "lower/pack.h"
#include "walk/place.h"

void owi_start_lookups(owi_lookups *lookups, int64_t *entries, size_t count);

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

// For a function of several forms. The values of each follow those of the one before.
owi_table owi_tabulate_all(owi_call *call, owi_forms keys);

// owi_form_div, but by a table where that would cut the box into slivers.
owi_form owi_form_fraction(owi_call *call, owi_form a, int64_t divisor);

// owi_nth_true, for a box that ends in owi_store_indexed. If a kernel can go by the
// mask itself, the positions are never listed.
owi_form owi_form_nth_true(owi_call *call, const ow_tensor *mask, owi_form n);

// Whether a lookup can have another value than at the first corner. If so, its range is then known.
bool owi_lookup_varies(owi_call *call, int lookup);

// Whether a kernel is to go by a mask itself. Only the first lookup can be so.
static inline bool owi_has_unlisted(const owi_walk *walk) {
  return !OWI_LEAN && walk->lookup_count > 0 && owi_is_unlisted(walk->lookups->at);
}

// For when the true elements of a mask turn out to need a table after all.
static inline void owi_list_trues_instead(owi_walk *walk) {
  walk->cautious = true;
  owi_abandon_box(walk);
}

// It is empty if the lookup reads a tensor.
static inline owi_table owi_table_of_lookup(const owi_lookups *lookups, int lookup) {
  const size_t first = lookup > 0 ? lookups->entries_end[lookup - 1] : 0;
  return (owi_table){lookups->entries + first, lookups->entries_end[lookup] - first};
}

#endif
