// What generated tests tell the harness about a library of ops. It serves generated code alone,
// and changes with the generator.
#ifndef OPWEAVE_TESTING_H
#define OPWEAVE_TESTING_H

#include <math.h>
#include <opweave/registry.h>

// A tensor in an example. One of the three lists has its values in row-major order; with none,
// it counts 0, 1, 2, ...
typedef struct owt_literal {
  ow_dtype dtype;
  ow_ints shape;
  ow_ints integers;
  ow_floats reals;
  ow_floats complexes; // Real and imaginary parts in turn.
  bool none;           // A None in a list of tensors.
} owt_literal;

typedef struct owt_literals {
  const owt_literal *at;
  size_t count;
} owt_literals;

// Tensors stand in `tensors`, and all other kinds in `value`.
typedef struct owt_given {
  const char *name;
  ow_value value;
  owt_literals tensors;
} owt_given;

typedef struct owt_example {
  struct {
    const owt_given *at;
    size_t count;
  } arguments; // The others take their defaults.
  owt_literals results;
  bool typed;          // The outputs have the dtypes of `results`, rather than the op's default.
  const char *refusal; // Part of the message, if the call must fail.
} owt_example;

typedef const char *owt_string;

// An op under test.
typedef struct owt_subject {
  const char *name;
  ow_boxed_call *reference;
  // Per parameter, the dtypes that its entry lists (for the output, with those of `cast`), or 0.
  const ow_dtype_set *dtypes;
  struct {
    const owt_string *at;
    size_t count;
  } choices;       // Of all its `str` parameters.
  bool writes;     // It has a formula.
  bool computes;   // That is a `compute`.
  bool adds;       // Its formula has a `+=`.
  bool broadcasts; // A result may be broadcast into a larger output.
  const owt_example *examples;
  size_t example_count;
} owt_subject;

typedef struct owt_suite {
  const ow_registry *(*registry)(void);
  const owt_subject *const *subjects; // Ends with NULL.
} owt_suite;

// The generated tests/suite.c defines it.
extern const owt_suite owt_generated_suite;

// Runs each op's examples and random calls as CMocka tests. `--help` lists the options.
int owt_main(const owt_suite *suite, int argc, char **argv);

// Initializers for the structs above.
#define OWT_LIST(type, ...) \
  { (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) / sizeof(type) }
#define OWT_SHAPE(...) .shape = OWT_LIST(int64_t, __VA_ARGS__)
#define OWT_INTEGERS(...) .integers = OWT_LIST(int64_t, __VA_ARGS__)
#define OWT_REALS(...) .reals = OWT_LIST(double, __VA_ARGS__)
#define OWT_COMPLEXES(...) .complexes = OWT_LIST(double, __VA_ARGS__)

#define OWT_ARGUMENTS(...) .arguments = OWT_LIST(owt_given, __VA_ARGS__)
#define OWT_RESULTS(...) .results = OWT_LIST(owt_literal, __VA_ARGS__)

#define OWT_VALUE(type, member, ...) .value = {OW_KIND_##type, {.member = __VA_ARGS__}}
#define OWT_NONE OWT_VALUE(NONE, integer, 0)
#define OWT_BOOL(x) OWT_VALUE(BOOL, boolean, x)
#define OWT_INT(x) OWT_VALUE(INT, integer, x)
#define OWT_FLOAT(x) OWT_VALUE(FLOAT, real, x)
#define OWT_SCALAR(...) OWT_VALUE(SCALAR, scalar, {__VA_ARGS__})
#define OWT_MEMORY_FORMAT(x) OWT_VALUE(MEMORY_FORMAT, memory_format, x)
#define OWT_DTYPE(x) OWT_VALUE(DTYPE, dtype, x)
#define OWT_STRING(x) OWT_VALUE(STRING, string, x)
#define OWT_INTS(...) OWT_VALUE(INTS, ints, OWT_LIST(int64_t, __VA_ARGS__))
#define OWT_FLOATS(...) OWT_VALUE(FLOATS, floats, OWT_LIST(double, __VA_ARGS__))
#define OWT_EMPTY(type) OWT_VALUE(type, ints, {NULL, 0})
#define OWT_TENSORS(...) OWT_EMPTY(TENSORS), .tensors = OWT_LIST(owt_literal, __VA_ARGS__)
#define OWT_TENSOR(...) OWT_EMPTY(TENSOR), .tensors = OWT_LIST(owt_literal, {.dtype = __VA_ARGS__})

#endif
