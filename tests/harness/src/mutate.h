// Changes to a valid call that often leave it valid.
#ifndef OPWEAVE_HARNESS_MUTATE_H
#define OPWEAVE_HARNESS_MUTATE_H

#include "call.h"
#include "random.h"

// A size, an integer argument or an item of a list.
typedef struct owt_site {
  int64_t *number;
  size_t parameter;
  int from_end; // For a size, 1 for the last dimension, and so on; otherwise 0.
} owt_site;

typedef struct owt_sites {
  size_t count;
  owt_site at[256];
} owt_sites;

void owt_find_sites(owt_call *call, owt_sites *sites);

void owt_mutate(owt_call *call, owt_random *random);

// Makes a size, and numbers that may be tied to it, up to `factor` times larger.
void owt_grow(owt_call *call, int64_t factor, owt_random *random);

#endif
