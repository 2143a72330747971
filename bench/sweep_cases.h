// The calls of the sweep. Each family makes one call from a few seeded numbers.
#ifndef OPWEAVE_BENCH_SWEEP_CASES_H
#define OPWEAVE_BENCH_SWEEP_CASES_H

#include <opweave/opweave.h>

#define SWEEP_MAX_EXTENT 70

typedef struct sweep_case {
  const struct sweep_family *family;
  ow_dtype dtype;
  int64_t extent;    // The inner one, from 1 to SWEEP_MAX_EXTENT.
  bool power_of_two; // Whether the long stride is one; it is odd otherwise.
  int64_t choice;    // A random number, for the family's own choices.
  int64_t elements;  // About how many the output should have.
  char *to;
  char *from;

  // Set by the family.
  char text[80];
  int64_t planes;
  int64_t rows;
  int64_t step;
  bool inverse;
  ow_tensor input;
  ow_tensor output;
  ow_tensor pieces[SWEEP_MAX_EXTENT];
  ow_tensor *piece_list[SWEEP_MAX_EXTENT];
} sweep_case;

typedef struct sweep_family {
  const char *name;
  void (*prepare)(sweep_case *c);
  ow_status (*call)(ow_context *context, sweep_case *c);
  // Which element at `from` belongs at element `index` of `to`; -1 for a zero.
  int64_t (*source)(const sweep_case *c, int64_t index);
} sweep_family;

#define SWEEP_FAMILIES 6
extern const sweep_family sweep_families[SWEEP_FAMILIES];

// No output is more than twice the size asked for, and no input more than this many times.
#define SWEEP_INPUT_FACTOR 16

#endif
