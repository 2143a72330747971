// Makes the staged call through a plan that was prepared for other buffers.
#ifndef OPWEAVE_HARNESS_PREPARED_H
#define OPWEAVE_HARNESS_PREPARED_H

#include "trial.h"

// Leaves the result in `bench->fast`. A call that cannot be prepared is made as it is. Returns
// false, with a report, if preparing went wrong.
bool owt_call_through_plan(owt_bench *bench);

#endif
