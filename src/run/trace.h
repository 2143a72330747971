// Tells a context's trace of the steps that run.
#ifndef OPWEAVE_RUN_TRACE_H
#define OPWEAVE_RUN_TRACE_H

#include "common/compiler.h"
#include "run/step.h"

// Reports each kernel within `step`, with all the loops around it.
OWI_COLD void owi_trace_step(const ow_context *context, const owi_step *step, size_t parts);

#endif
