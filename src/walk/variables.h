// The variables of a form are the box's axes, then its lookups: the elements of an index tensor, or
// of a table that the formula fills with a function that is not affine.
#ifndef OPWEAVE_WALK_VARIABLES_H
#define OPWEAVE_WALK_VARIABLES_H

#include "common/list.h"
#include "lower/indexed.h"

#define OWI_MAX_VARIABLES (OWI_MAX_AXES + OWI_MAX_LOOKUPS)

// The most integers that a table is a function of.
#define OWI_MAX_KEYS 4

// How far below and above its value a variable or a form goes, or may go.
typedef struct owi_margins {
  uint64_t down;
  uint64_t up;
} owi_margins;

#define OWI_UNBOUNDED UINT64_MAX

// Those of `value` from `low` to `high`, between which it lies.
static inline owi_margins owi_margins_of(int64_t value, int64_t low, int64_t high) {
  return (owi_margins){(uint64_t)value - (uint64_t)low, (uint64_t)high - (uint64_t)value};
}

// A lookup's element at the first corner of the box.
typedef struct owi_origin {
  int64_t value;    // Once wrapped.
  const char *name; // NULL if it comes from no tensor.
  owi_list position;
} owi_origin;

typedef struct owi_lookups {
  // Reached through pointers, so that ops without lookups link none of them.
  owi_margins (*margins)(owi_call *call, int lookup);
  void (*check_assumptions)(owi_call *call);
  void (*keep_table)(owi_call *call, int lookup); // Gives the builder a copy, if it has one.
  owi_gatherer *lower_gather;

  owi_lookup at[OWI_MAX_LOOKUPS];
  owi_origin origins[OWI_MAX_LOOKUPS];
  size_t entries_end[OWI_MAX_LOOKUPS]; // The entries that are in use up to each lookup.
  int64_t *entries;                    // Of all the tables of a box,
  size_t room;                         // which has this many and OWI_MAX_KEYS more.
  owi_write write;                     // Of the move that is waiting.
  struct owi_batch *batch;             // Set only for an op that has batches.
} owi_lookups;

#endif
