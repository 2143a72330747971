#include "walk/lookup_moves.h"

#include "lower/scan.h"
#include "walk/recorder.h"

// The entries of a table that displaces only the source; or none.
static owi_table gathering_table(const owi_lookups *lookups, int lookup) {
  const owi_lookup *array = &lookups->at[lookup];
  const bool gathers = array->from != 0 && array->to == 0 && array->wrap == 0;
  return gathers ? owi_table_of_lookup(lookups, lookup) : (owi_table){NULL, 0};
}

// The fastest gathers take a table that counts the source's elements.
static void count_elements(owi_walk *walk, int lookup) {
  owi_lookup *array = &walk->lookups->at[lookup];
  const owi_table table = gathering_table(walk->lookups, lookup);
  const ptrdiff_t width = owi_bytes_of(walk->move->from_dtype);
  if (table.count > 0 && array->from != width) {
    const uint64_t scale = (uint64_t)(array->from / width);
    for (size_t k = 0; k < table.count; ++k) {
      table.at[k] = (int64_t)((uint64_t)table.at[k] * scale);
    }
    array->range =
        owi_scan_indices(NULL, walk->builder->isa, &array->indices, walk->extents, walk->rank);
    array->from = width;
  }
}

// Tables that run along the same axes become one.
static void join_tables(owi_walk *walk, int first, int second) {
  owi_lookup *a = &walk->lookups->at[first];
  owi_lookup *b = &walk->lookups->at[second];
  const owi_table sums = gathering_table(walk->lookups, first);
  const owi_table terms = gathering_table(walk->lookups, second);
  bool alike = terms.count > 0 && terms.count <= sums.count;
  for (int axis = 0; axis < walk->rank; ++axis) {
    alike &= walk->extents[axis] == 1 || a->indices.strides[axis] == b->indices.strides[axis];
  }
  if (alike) {
    count_elements(walk, first);
    count_elements(walk, second);
    for (size_t k = 0; k < terms.count; ++k) {
      sums.at[k] = (int64_t)((uint64_t)sums.at[k] + (uint64_t)terms.at[k]);
    }
    a->range = owi_scan_indices(NULL, walk->builder->isa, &a->indices, walk->extents, walk->rank);
    b->from = 0;
  }
}

static void lower_waiting_move(owi_walk *walk) {
  owi_lookups *lookups = walk->lookups;
  for (int second = 1; !OWI_LEAN && second < walk->lookup_count; ++second) {
    for (int first = 0; first < second; ++first) {
      join_tables(walk, first, second);
    }
  }
  for (int k = 0; !OWI_LEAN && walk->rank > 0 && k < walk->lookup_count; ++k) {
    if (owi_varies_along(walk, OWI_MAX_AXES + k, walk->rank - 1)) {
      count_elements(walk, k);
    }
  }
  const owi_recorder *recorder = walk->builder->recorder;
  if (recorder != NULL) {
    recorder->indexed(walk->builder, walk->move, lookups->at, walk->lookup_count, lookups->write);
    return;
  }
  if (owi_has_unlisted(walk)) {
    owi_lower_packing(walk->builder, walk->move, lookups->at);
    return;
  }
  for (int k = 0; k < walk->lookup_count; ++k) {
    if (lookups->at[k].to != 0 || lookups->at[k].from != 0) {
      lookups->keep_table(&walk->call, k);
    }
  }
  owi_lower_indexed(walk->builder, walk->move, lookups->at, walk->lookup_count, lookups->write);
}

void owi_store_indexed(owi_call *call, owi_store store, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  owi_lookups *lookups = walk->lookups;
  owi_move *move = walk->move;
  if (!owi_set_destination(call, move, place) ||
      (store != OWI_ASSIGN && !owi_check_addable(call, move->to_dtype))) {
    return;
  }
  bool may_collide = walk->order == OWI_IN_ORDER && !owi_writes_once(move);
  bool is_displaced = false;
  for (int k = 0; k < walk->lookup_count; ++k) {
    owi_lookup *array = &lookups->at[k];
    array->to = owi_byte_stride(place, OWI_MAX_AXES + k);
    if ((array->to == 0 && array->from == 0) || !owi_lookup_varies(call, k)) {
      array->to = array->from = 0;
      continue;
    }
    is_displaced = true;
    may_collide |= walk->order == OWI_IN_ORDER && array->to != 0;
    move->to = owi_before_index(walk, move->to, k, array->to);
    move->from = owi_before_index(walk, move->from, k, array->from);
  }
  if (owi_has_unlisted(walk) && (walk->again || store != OWI_ASSIGN || walk->lookup_count > 1 ||
                                 !owi_can_pack(move, lookups->at))) {
    owi_list_trues_instead(walk);
    return;
  }
  if (!is_displaced && store == OWI_ASSIGN && !may_collide) {
    owi_write_to(call, place);
    return;
  }
  lookups->write = store == OWI_ACCUMULATE_WIDE ? OWI_ADD_WIDE
                   : store == OWI_ACCUMULATE    ? OWI_ADD_IN_ORDER
                   : may_collide                ? OWI_WRITE_IN_ORDER
                                                : OWI_WRITE_ONCE;
  walk->finish = lower_waiting_move;
}
