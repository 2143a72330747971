// The worked examples and expected refusals of an op's entry.
#ifndef OPWEAVE_HARNESS_EXAMPLES_H
#define OPWEAVE_HARNESS_EXAMPLES_H

#include "trial.h"

// Whether this build has the example's dtypes and ranks.
bool owt_is_built(const owt_example *example);

// Gives a call that has just been started the example's inputs, or returns false if it is full.
bool owt_take_example(owt_call *call, const owt_example *example);

// Returns false, with a report, unless the op and its reference loop do as the example says.
bool owt_test_example(owt_bench *bench, const owt_subject *subject, const ow_op *op,
                      const owt_example *example);

#endif
