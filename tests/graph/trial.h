// Holds a drawn graph's plan to the results of its calls.
#ifndef OPWEAVE_TESTS_GRAPH_TRIAL_H
#define OPWEAVE_TESTS_GRAPH_TRIAL_H

#include "harness/src/random.h"

// How many values met each ow_fate.
typedef struct tally {
  size_t fates[8];
  size_t refusals;
} tally;

// Some graphs are damaged first, and must then be refused or run safely. On a fault it prints the
// graph, and returns false.
bool try_random_graph(owt_random *random, tally *total);

#endif
