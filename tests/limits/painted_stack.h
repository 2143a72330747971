// Measures the stack that a function takes, by running it on a painted one.
#ifndef OPWEAVE_TESTS_PAINTED_STACK_H
#define OPWEAVE_TESTS_PAINTED_STACK_H

#include "harness/src/search.h"

// As docs/guarantees.md states them.
#define STATED_BYTES ((size_t)24 * 1024)
#define STATED_BYTES_TO_COMPUTE ((size_t)64 * 1024)

size_t stack_taken_by(void (*function)(void));

// The most that some random calls of an op take.
size_t stack_taken_by_calls(const ow_registry *registry, const owt_subject *subject);

#endif
